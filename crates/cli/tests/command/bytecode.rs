//! How `audit` finds a Python to check bytecode with.

use crate::support::CHANGED_TEXT;
use crate::support::bytecode::{BY_TIME, planted, python_folder};
use crate::{expect, truewheel};
use std::path::PathBuf;

#[test]
fn the_command_checks_bytecode_unless_told_not_to_and_says_so() {
    let (environment, _) = planted(CHANGED_TEXT, BY_TIME);
    let audit = |arguments: &str, path: &PathBuf| {
        let mut command = truewheel(arguments);
        command.arg(environment.root()).env("PATH", path);
        for name in ["PYENV_ROOT", "UV_PYTHON_INSTALL_DIR"] {
            command.env(name, environment.wheels());
        }
        command
    };
    let (folder, nowhere) = (python_folder(), environment.wheels());
    expect(
        &mut audit("audit", &folder),
        1,
        "bytecode checked by Python 3.",
    );
    expect(&mut audit("audit", &nowhere), 2, "`--no-bytecode`");
    let mut skipping = audit("audit --no-bytecode", &nowhere);
    expect(&mut skipping, 0, "bytecode not checked");
}
