//! Commands under a low limit on open files.

use crate::support::environment::{Environment, SITE};
use crate::support::project;

#[test]
fn a_low_limit_on_open_files_fails_nothing() {
    let environment = Environment::empty(SITE);
    for number in 0..40 {
        let name = format!("p{number}");
        let deep = format!("{name}/{}x.txt", "d/".repeat(20));
        let wheel = project(&name, "1").file(&deep, crate::support::source_like(number, 200_000));
        environment.install(&wheel.build());
    }
    let output = std::process::Command::new("sh")
        .args(["-c", r#"ulimit -n 12 && exec "$@""#, "sh"])
        .args([env!("CARGO_BIN_EXE_truewheel"), "audit", "--jobs", "32"])
        .args(["--strict", "--no-config", "--wheels"])
        .args([environment.wheels(), environment.root()])
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn a_low_limit_on_open_files_fails_no_diff() {
    let folder = crate::scratch();
    for (name, project) in [
        ("old", project("demo", "1.0")),
        ("new", project("demo", "1.1")),
    ] {
        let files = (0..300).map(|number| (format!("demo/m{number}.py"), name.repeat(2_000)));
        project
            .files(files)
            .build()
            .unpack(&folder.path().join(name));
    }
    for format in ["json", "listing"] {
        let script = r#"ulimit -n 8; exec "$0" diff --jobs 16 --format "$1" old new"#;
        let output = std::process::Command::new("sh")
            .args(["-c", script, env!("CARGO_BIN_EXE_truewheel"), format])
            .current_dir(&folder)
            .output()
            .unwrap();
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.success() && complaint.is_empty(),
            "{complaint}"
        );
        assert!(String::from_utf8_lossy(&output.stdout).contains("demo/m99.py"));
    }
}
