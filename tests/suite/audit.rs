//! Layouts, package managers, locks and what an audit says of causes.

use crate::support::environment::{COMMAND, COMMAND_TEXT, Environment, RECORD, SITE};
use crate::support::{CHANGED_TEXT, CORE, CORE_TEXT, demo, project, put};
use crate::{findings, scratch};
use truewheel::report::Level;
use truewheel::{Algorithm, Auditor, ErrorKind, Hash, Lock, Verifier};

#[test]
fn site_packages_is_found_in_each_layout_and_by_its_own_name() {
    let layouts = [
        "lib/python3.13t/site-packages",
        "lib64/pypy3.10/site-packages",
        "Lib/site-packages",
        "local/lib/python3.11/dist-packages",
        "",
    ];
    for site in layouts {
        let environment = Environment::empty(site);
        environment.install(&demo().build().tampered());
        for path in [environment.root(), environment.path("")] {
            assert_eq!(
                findings(&truewheel::audit(path).unwrap(), Level::Note),
                ["hash-mismatch:demo/core.py"],
                "{site}"
            );
        }
    }
    assert_eq!(
        truewheel::audit(scratch()).unwrap_err().kind(),
        ErrorKind::NotAnEnvironment
    );
}

#[test]
fn rows_are_read_as_windows_and_pip_target_write_them() {
    for (site, file, row) in [
        (
            "Lib/site-packages",
            "../../Scripts/demo.exe",
            "..\\..\\Scripts\\demo.exe",
        ),
        ("", "bin/demo", "../../bin/demo"),
        ("", "lib/x.so", "../x.so"),
    ] {
        let environment = Environment::empty(site);
        environment.install(&demo().build());
        environment.put(file, "changed");
        environment.add_row(&format!("{row},,1"));
        assert_eq!(environment.faults(false), format!("size-mismatch:{file}"));
    }
}

#[test]
fn what_is_not_verified_is_counted_apart() {
    let environment = Environment::with_demo();
    environment.put("demo/__pycache__/core.cpython-312.pyc", "");
    environment.put("egg-1.egg-info/PKG-INFO", "Name: egg\nVersion: 1\n");
    environment.put("egg/module.py", "");
    let counts = |with_wheels| {
        Vec::from_iter(
            environment
                .audit(with_wheels)
                .iter()
                .map(|report| (report.files(), report.unverified().unwrap())),
        )
    };
    assert_eq!(counts(false), [(8, 0), (0, 2), (0, 1)]);
    // No wheel has the generated command, but its form is known.
    assert_eq!(counts(true)[0], (8, 0));
    let reports = environment.audit(false);
    assert_eq!(
        reports[2].unverified_paths(),
        ["demo/__pycache__/core.cpython-312.pyc"]
    );
}

#[test]
fn a_change_at_the_end_of_a_file_of_any_size_is_found() {
    let environment = Environment::with_demo();
    let sizes = [1, 900_000, 900_001, 900_002, 3_000_000];
    sizes
        .iter()
        .for_each(|size| environment.add_listed(&format!("demo/{size}"), &"a".repeat(*size)));
    assert_eq!(environment.faults(false), "");
    sizes
        .iter()
        .for_each(|size| environment.put(&format!("demo/{size}"), "a".repeat(size - 1) + "b"));
    assert_eq!(
        environment.faults(false),
        sizes
            .map(|size| format!("hash-mismatch:demo/{size}"))
            .join(" ")
    );
}

#[test]
fn a_planted_egg_excuses_no_planted_file() {
    let environment = Environment::with_demo();
    environment.put("x.egg-info/PKG-INFO", "Name: x\nVersion: 1\n");
    environment.put("x.egg-info/top_level.txt", "demo\nsitecustomize\n");
    environment.put("demo/core/__init__.py", "");
    environment.put("sitecustomize.py", "");
    assert_eq!(
        environment.faults(false),
        "file-unowned:demo/core/__init__.py startup-hook-unowned:sitecustomize.py"
    );
}

#[test]
fn wheels_tell_shipped_broken_from_changed_after_install() {
    let message = |environment: &Environment| {
        let reports = environment.audit(true);
        let mut findings = reports[0].findings().iter();
        let installed = findings.find(|finding| finding.wheel().is_none());
        installed.unwrap().message().to_owned()
    };
    let environment = Environment::empty("lib/python3.12/site-packages");
    environment.install(&demo().build().tampered());
    assert!(message(&environment).ends_with("was published with an incorrect RECORD"));
    environment.put(CORE, "edited");
    assert!(message(&environment).ends_with("changed after installation"));
}

#[test]
fn a_wheel_is_compared_even_if_record_is_gone() {
    let environment = Environment::with_demo();
    environment.remove(RECORD);
    environment.put(CORE, CHANGED_TEXT);
    assert_eq!(environment.faults(true), "origin-mismatch:demo/core.py");
}

#[test]
fn a_lock_covers_versions_and_with_wheels_digests() {
    let environment = Environment::with_demo();
    environment.install(&project("pip", "24.0").build());
    let faults = |lock: &str, with_wheels: bool| {
        let auditor = Auditor::new()
            .verifier(Verifier::new().lock(Lock::from_bytes("lock", lock.as_bytes()).unwrap()));
        let auditor = if with_wheels {
            auditor.wheels(environment.wheels())
        } else {
            auditor
        };
        findings(&auditor.audit(environment.root()).unwrap(), Level::Note).join(" ")
    };
    assert_eq!(faults("demo==1.0", false), "unverifiable");
    assert_eq!(
        faults("demo==1.1\npip==25.0", false),
        "lock-unlisted lock-unlisted"
    );
    assert_eq!(faults("demo==1.0", true), "lock-mismatch unverifiable");
    let hash = Hash::of_bytes(
        Algorithm::Sha256,
        &std::fs::read(environment.wheels().join("demo-1.0-py3-none-any.whl")).unwrap(),
    );
    assert_eq!(
        faults(&format!("demo==1.0 --hash=sha256:{}", hash.to_hex()), true),
        "unverifiable"
    );
}

#[test]
fn dpkg_s_patches_pass_and_later_edits_do_not() {
    const SITE: &str = "usr/lib/python3/dist-packages";
    let environment = Environment::empty(SITE);
    environment.install(&demo().build().tampered());
    environment.add_row("../scripts/demo,,");
    environment.put("extra.py", CORE_TEXT);
    let md5 = |text: &str| Hash::of_bytes(Algorithm::Md5, text.as_bytes()).to_hex();
    let files = [CORE, "extra.py", "demo-1.0.dist-info/METADATA"];
    put(
        &environment.root(),
        "var/lib/dpkg/info/python3-demo.list",
        files.map(|file| format!("/{SITE}/{file}\n")).concat(),
    );
    let sums = format!(
        "{}  {SITE}/{CORE}\n{}  {SITE}/extra.py\n",
        md5(CHANGED_TEXT),
        md5(CORE_TEXT)
    );
    put(
        &environment.root(),
        "var/lib/dpkg/info/python3-demo.md5sums",
        sums,
    );
    let faults = || {
        findings(
            &truewheel::audit(environment.root().join("usr")).unwrap(),
            Level::Warning,
        )
        .join(" ")
    };
    assert_eq!(faults(), "");
    environment.put(CORE, "edited");
    environment.put("extra.py", "edited");
    assert_eq!(
        faults(),
        "hash-mismatch:demo/core.py hash-mismatch:extra.py"
    );
}

#[test]
fn conda_s_list_counts_until_pip_replaces_the_package() {
    let environment = Environment::empty("lib/python3.12/site-packages");
    environment.install(&demo().build().tampered());
    environment.add_listed("../../../bin/demo", "as pip wrote it");
    environment.put("../../../bin/demo", "as conda wrote it");
    let patched = Hash::of_bytes(Algorithm::Sha256, CHANGED_TEXT.as_bytes()).to_hex();
    let list = |version: &str| {
        let paths = serde_json::json!([{"_path": "bin/demo"}, {"_path": "site-packages/demo/core.py", "sha256_in_prefix": patched}, {"_path": format!("site-packages/demo-{version}.dist-info/METADATA")}]);
        put(
            &environment.root(),
            "conda-meta/demo.json",
            serde_json::json!({"paths_data": {"paths": paths}}).to_string(),
        );
        environment.faults(false)
    };
    assert_eq!(
        [list("1.0"), list("0.9")],
        [
            "",
            "hash-mismatch:demo/core.py hash-mismatch:../../../bin/demo"
        ]
    );
}

#[cfg(unix)]
#[test]
fn links_are_read_through_but_not_searched_and_fifos_not_opened() {
    use std::os::unix::fs::symlink;
    let environment = Environment::with_demo();
    environment.remove(CORE);
    symlink(
        put(&environment.wheels(), "outside/core.py", CORE_TEXT),
        environment.path(CORE),
    )
    .unwrap();
    symlink("lib", environment.root().join("lib64")).unwrap();
    assert_eq!(
        (environment.faults(false), environment.audit(false).len()),
        (String::new(), 2)
    );

    symlink(environment.wheels(), environment.path("linked")).unwrap();
    environment.remove("demo/__init__.py");
    ["demo/__init__.py", "x.pth"]
        .iter()
        .for_each(|path| crate::make_fifo(&environment.path(path)));
    assert_eq!(
        environment.faults(false),
        "file-missing:demo/__init__.py file-unowned:linked file-unowned:x.pth"
    );
}

#[test]
fn with_wheels_a_planted_conda_list_excuses_nothing() {
    let environment = Environment::with_demo();
    environment.put("x.pth", "import os");
    environment.remove(CORE);
    for files in [
        r#"["site-packages/x.pth"]"#,
        r#"["site-packages/x.pth", "site-packages/demo-1.0.dist-info/METADATA"]"#,
    ] {
        put(
            &environment.root(),
            "conda-meta/x.json",
            format!(r#"{{"files": {files}}}"#),
        );
        assert_eq!(
            environment.faults(true),
            "file-missing:demo/core.py startup-hook-unowned:x.pth"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_linked_folder_cannot_hide_code() {
    let environment = Environment::with_demo();
    let package = put(&environment.wheels(), "package/__init__.py", "")
        .parent()
        .unwrap()
        .to_owned();
    for link in ["sitecustomize", "demo/core", "../../../out"] {
        std::os::unix::fs::symlink(&package, environment.path(link)).unwrap();
    }
    environment.add_row("demo/core,,\r\n../../../out/__init__.py,,");
    assert_eq!(
        environment.faults(true),
        "file-missing:demo/core path-outside-environment:../../../out/__init__.py startup-hook-unowned:sitecustomize"
    );
}

#[cfg(unix)]
#[test]
fn a_changed_hard_link_gets_a_hint() {
    let environment = Environment::with_demo();
    std::fs::hard_link(environment.path(CORE), environment.wheels().join("cached")).unwrap();
    environment.put(CORE, CHANGED_TEXT);
    assert!(
        environment.audit(false)[0].findings()[0]
            .help()
            .contains("uv cache clean")
    );
}

#[test]
fn an_unowned_file_is_an_error_if_it_can_run_and_else_a_warning() {
    let (code, data) = ("file-unowned", "data-unowned");
    for (path, content, rule) in [
        ("demo/core.cpython-312-x86_64-linux-gnu.so", "", code),
        ("demo/core/__init__.pyc", "", code),
        ("demo/NEW.PY", "", code),
        ("demo.libs/libc.so.6", "\x7fELF and more", code),
        ("demo/helper", "#!/bin/sh\n", code),
        ("other-1.dist-info/entry_points.txt", "[pytest11]\n", code),
        ("demo/weights.pth", "/a/path\n", data),
        ("empty.pth", "# nothing\n", data),
        ("demo/core.pyi", "", data),
        ("demo/core.py.orig", "", data),
    ] {
        let environment = Environment::with_demo();
        environment.install(&project("other", "1").build());
        environment.put(path, content);
        assert_eq!(environment.faults(false), format!("{rule}:{path}"));
        let has_passed = environment.audit(false).iter().all(|it| it.passed());
        assert_eq!(has_passed, rule == data, "{path}");
    }
}

#[test]
fn a_bare_folder_with_an_egg_s_name_excuses_no_module() {
    let environment = Environment::with_demo();
    environment.put("simplejson.egg-info/top_level.txt", "simplejson\n");
    environment.put("simplejson.py", "");
    assert_eq!(environment.faults(false), "file-unowned:simplejson.py");
}

#[test]
fn an_install_by_setup_py_develop_passes_and_excuses_nothing_else() {
    let environment = Environment::empty(SITE);
    put(&environment.root(), "pyvenv.cfg", "");
    let sources = environment.wheels().join("src");
    for (file, text) in [
        ("PKG-INFO", "Name: My-App\nVersion: 1.0\n"),
        ("entry_points.txt", "[console_scripts]\napp = app:main\n"),
        ("SOURCES.txt", "bin/tool\nsrc/app.py\n"),
        ("top_level.txt", "app\n"),
    ] {
        put(&sources.join("My_App.egg-info"), file, text);
    }
    let line = format!("{}\n", sources.display());
    environment.put("My-App.egg-link", format!("{line}../"));
    environment.put("easy-install.pth", &line);
    environment.put("../../../bin/app", "#!/env/bin/python\n");
    environment.put("../../../bin/tool", "#!/env/bin/python\n");
    assert_eq!(environment.faults(false), "");

    environment.put("app.py", "");
    environment.put("easy-install.pth", format!("{line}/planted\n"));
    assert_eq!(
        environment.faults(false),
        "file-unowned:app.py file-unowned:easy-install.pth"
    );
}

#[test]
fn a_seed_that_the_lock_lacks_vouches_only_for_its_own_files() {
    let faults = |seed: crate::support::Built| {
        let environment = Environment::empty(SITE);
        environment.install(&seed);
        let lock = Lock::from_bytes("lock", b"demo==1.0").unwrap();
        let auditor = Auditor::new().verifier(Verifier::new().lock(lock));
        findings(&auditor.audit(environment.root()).unwrap(), Level::Warning)
    };
    let setuptools = || project("setuptools", "80").file("_distutils_hack/__init__.py", "");
    assert_eq!(faults(setuptools().build()), [""; 0]);
    let with_plant = setuptools().file("setuptools.pth", "import os").build();
    assert_eq!(faults(with_plant), ["lock-unlisted"]);
}

#[test]
fn a_command_that_conda_generated_is_judged_by_its_form() {
    let environment = Environment::with_demo();
    let files = ["bin/demo", "site-packages/demo-1.0.dist-info/METADATA"];
    let list = serde_json::json!({ "files": files }).to_string();
    put(&environment.root(), "conda-meta/demo.json", list);
    let for_a_spaced_path = "#!/bin/sh\n'''exec' \"/a b/python\" \"$0\" \"$@\" #'''";
    let by_conda = COMMAND_TEXT
        .replace("#!/env/bin/python", for_a_spaced_path)
        .replace("demo.core", "demo");
    environment.put(COMMAND, &by_conda);
    assert_eq!(environment.faults(false), "");
    environment.put(COMMAND, by_conda + "print(1)\n");
    assert_eq!(
        environment.faults(false),
        format!("script-modified:{COMMAND}")
    );
}
