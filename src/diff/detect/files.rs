//! The alerts that one file raises by what it is: native code, bytecode, a program.

use crate::diff::alert::{Alert, AlertKind};
use crate::diff::files::{FileDelta, FileState, Start};
use crate::diff::paths::{has_native_suffix, is_bytecode, is_library};
use crate::wording::Wording;

pub(super) fn alerts(file: &FileDelta) -> Vec<Alert> {
    let Some(new) = file.new_file() else {
        return Vec::new();
    };
    let old_path = file.old_path().unwrap_or(file.path());
    let mut alerts = Vec::new();
    let mut raise = |kind, words| {
        alerts.push(Alert::about(kind, file.location(), &Wording::new(words)));
    };

    let was_native = file.old_file().is_some_and(|old| is_native(old_path, old));
    if is_native(file.path(), new) && !was_native {
        let words = "is new native code, which cannot be reviewed as text";
        raise(AlertKind::NativeCodeAdded, words);
    }
    if is_bytecode(file.path()) && (file.changes_content() || !is_bytecode(old_path)) {
        let words = "is new bytecode, which cannot be reviewed as text";
        raise(AlertKind::BytecodeAdded, words);
    }
    let was_executable = file.old_file().is_some_and(FileState::is_executable);
    if was_executable && !new.is_executable() && is_program(file.path(), new) {
        raise(AlertKind::ExecutableBitLost, "is no longer executable");
    }
    alerts
}

fn is_native(path: &str, state: &FileState) -> bool {
    state.start == Start::MachineCode || has_native_suffix(path)
}

/// A library is loaded whatever its mode.
fn is_program(path: &str, state: &FileState) -> bool {
    match state.start {
        Start::Shebang => true,
        Start::MachineCode => !is_library(path),
        Start::Other => false,
    }
}
