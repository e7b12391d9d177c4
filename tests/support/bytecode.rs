//! Environments with bytecode, compiled by the `python3` on the path.

use super::environment::Environment;
use super::{CORE, demo};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

pub const HEADER_LENGTH: usize = 16;

pub fn python_prints(code: &str, argument: impl AsRef<std::ffi::OsStr>) -> PathBuf {
    let mut command = Command::new("python3");
    let output = command.args(["-c", code]).arg(argument).output();
    let output = output.expect("these tests need python3");
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().into()
}

pub fn python() -> PathBuf {
    python_prints("import sys; print(sys.executable)", "")
}

/// Gives the path of the bytecode. `options` are those of `py_compile.compile`.
pub fn compile(environment: &Environment, source: &str, options: &str) -> PathBuf {
    let code = format!(
        "import sys; from py_compile import compile, PycInvalidationMode as Mode; \
         print(compile(sys.argv[1], doraise=True, {options}))"
    );
    python_prints(&code, environment.path(source))
}

/// The demo, in a site whose path names no version of Python.
pub fn with_demo() -> Environment {
    let environment = Environment::empty("lib/python3/site-packages");
    environment.install(&demo().build());
    environment
}

pub const BY_TIME: &str = "invalidation_mode=Mode.TIMESTAMP";

/// The demo, whose cached core has a sound header and the code of another source.
pub fn planted(source: &str, options: &str) -> (Environment, PathBuf) {
    let environment = with_demo();
    let cached = compile(&environment, CORE, options);
    environment.put("other.py", source);
    let other = compile(&environment, "other.py", options);
    let header = &fs::read(&cached).unwrap()[..HEADER_LENGTH];
    fs::write(
        &cached,
        [header, &fs::read(&other).unwrap()[HEADER_LENGTH..]].concat(),
    )
    .unwrap();
    fs::remove_file(other).unwrap();
    environment.remove("other.py");
    (environment, cached)
}

pub fn python_folder() -> PathBuf {
    let real_path = python().canonicalize().unwrap();
    real_path.parent().unwrap().to_owned()
}
