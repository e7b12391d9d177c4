//! What PyPI refuses.

use crate::rules::{Case, case};
use crate::support::{demo, project};

const REFUSED_FIELDS: [&str; 14] = [
    "Classifier: License :: OSI Approved :: X.Net License",
    "Classifier: Framework :: Django CMS :: 4.2",
    "Author-email: Demo Team team@example.org",
    "Requires-Dist: a @ https://example.org/a.zip",
    "Provides-Dist: not valid",
    "Classifier: Programming Language :: Pyhton",
    "Classifier: Private :: Do Not Upload",
    "Author-email: nobody",
    "Author-email: A <a@localhost>",
    "Home-page: example.org",
    "Project-URL: Source, git@example.org:a.git",
    "Description-Content-Type: text/markdown; variant=gfm",
    "Import-Name: demo",
    "Import-Namespace: space",
];
const TAKEN_FIELDS: [&str; 6] = [
    "Classifier: Programming Language :: Python :: 3.17",
    "Classifier: Programming Language :: Python :: Free Threading :: 2 - Beta",
    "Author-email: A <a@example.org>, B <b@example.org>",
    "Home-page: UNKNOWN",
    "Project-URL: Source, https://example.org",
    "Description-Content-Type: text/markdown; variant=GFM",
];

pub fn cases() -> Vec<Case> {
    let platform = |tag: &str| {
        demo()
            .build()
            .named(&format!("demo-1.0-py3-none-{tag}.whl"))
    };
    let field = |line: &str| demo().fields(format!("{line}\n"));
    let mut cases = vec![
        case(
            project("demo", "1.0+g1"),
            "upload-refused:demo-1.0+g1.dist-info/METADATA",
        ),
        case(project("Demo", "1.0"), "upload-refused"),
        case(
            demo().build().named("demo-1.0.0-py3-none-any.whl"),
            "upload-refused",
        ),
        case(field(&format!("Summary: {}", "é".repeat(512))), ""),
        case(
            field(&format!("Summary: {}", "é".repeat(513))),
            "upload-refused:METADATA",
        ),
        case(
            demo().info(
                "entry_points.txt",
                "[gui_scripts]\na+b = demo.core:answer\n",
            ),
            "upload-refused:entry_points.txt",
        ),
    ];
    cases.extend(REFUSED_FIELDS.map(|line| case(field(line), "upload-refused:METADATA")));
    cases.extend(TAKEN_FIELDS.map(|line| case(field(line), "")));
    let refused = [
        "linux_x86_64",
        "macosx_14_2_arm64",
        "manylinux1_aarch64",
        "freebsd_14_amd64",
    ];
    cases.extend(refused.map(|tag| case(platform(tag), "upload-refused")));
    let taken = [
        "linux_armv7l",
        "macosx_26_0_arm64",
        "android_24_arm64_v8a",
        "ios_13_0_arm64_iphoneos",
    ];
    cases.extend(taken.map(|tag| case(platform(tag), "")));
    cases
}
