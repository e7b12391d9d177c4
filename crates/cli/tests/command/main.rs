//! Tests that run the binary, in one program so that they link once.
#![cfg_attr(
    not(unix),
    allow(unused, reason = "some tests need links, modes or FIFOs")
)]

#[path = "../../../../tests/support/mod.rs"]
mod support;

mod bytecode;
mod fetch;
mod general;
#[cfg(unix)]
mod installers;
#[cfg(unix)]
mod manual;
#[cfg(unix)]
mod open_files;
mod review;

use std::process::Command;

/// Commands run here, so that tests can name the fixtures by short paths.
const WORKSPACE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn scratch() -> tempfile::TempDir {
    tempfile::tempdir().unwrap()
}

fn truewheel(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_truewheel"));
    command.args(arguments.split_whitespace());
    command.current_dir(WORKSPACE);
    ["VIRTUAL_ENV", "NO_COLOR", "CLICOLOR_FORCE"]
        .iter()
        .for_each(|name| _ = command.env_remove(name));
    command
}

/// The exit status, and standard output followed by standard error.
fn run(command: &mut Command) -> (i32, String) {
    let output = command.output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[track_caller]
fn expect(command: &mut Command, status: i32, words: &str) {
    let (found, output) = run(command);
    assert!(
        found == status && output.contains(words),
        "{command:?} exits {found}:\n{output}"
    );
}
