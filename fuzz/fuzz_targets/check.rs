//! Any bytes as a module, as a binary and as a tar file in an sdist: none stops the other checks.
#![no_main]

#[path = "../../tests/support/mod.rs"]
mod support;

use truewheel::{Checker, Rule, Verifier};

fn gzip(content: &[u8]) -> Vec<u8> {
    let trailer = [crc32fast::hash(content), content.len() as u32].map(u32::to_le_bytes);
    [
        b"\x1f\x8b\x08\0\0\0\0\0\0\xff",
        &support::zip::deflate(content)[..],
        &trailer.concat(),
    ]
    .concat()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let wheel = support::demo()
        .file("demo/__init__.py", bytes)
        .file("demo/binary", bytes)
        .file("README", "");
    wheel.build().write(folder.path());
    support::put(folder.path(), "demo-1.0.tar.gz", gzip(bytes));

    let mut rules = Vec::new();
    let checker = Checker::new().verifier(Verifier::new().jobs(1));
    let Ok(_) = checker.check_all([folder.path()], |report| {
        rules.extend(report.findings().iter().map(|finding| finding.rule()));
        Ok::<(), std::convert::Infallible>(())
    });
    assert!(rules.contains(&Rule::TopLevelStray));
});
