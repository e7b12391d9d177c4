//! Which failures a handler catches, and which ones a condition is there to avoid.

use crate::syntax::{items, last_name};
use crate::uses::Failures;
use ruff_python_ast::{ExceptHandler, Expr, Stmt};

/// A condition that has one of these words in a name asks about a version, a platform or a
/// signature.
const PROBING_WORDS: [&str; 23] = [
    "cpython",
    "cygwin",
    "darwin",
    "getfullargspec",
    "implementation",
    "jython",
    "linux",
    "macos",
    "mypy",
    "osx",
    "platform",
    "posix",
    "pypy",
    "signature",
    "supports",
    "uname",
    "varnames",
    "ver",
    "version",
    "versions",
    "win",
    "win32",
    "windows",
];
/// With one of these words, a condition asks whether a package is installed.
const PRESENCE_WORDS: [&str; 4] = ["available", "installed", "modules", "spec"];
/// These context managers swallow the errors that they are given.
const SWALLOWERS: [&str; 4] = ["suppress", "raises", "assertRaises", "assertRaisesRegex"];

pub(super) struct Handled {
    pub caught: Failures,
    /// The failures whose handler ends the program or raises again, so that the code still fails.
    pub reraised: Failures,
}

pub(super) fn handled_by(handlers: &[ExceptHandler]) -> Handled {
    let (mut caught, mut reraised) = (Failures::NONE, Failures::NONE);
    for ExceptHandler::ExceptHandler(handler) in handlers {
        // The first handler that fits is the one that runs.
        let failures = caught_as(handler.type_.as_deref()).without(caught | reraised);
        if always_fails(&handler.body) {
            reraised |= failures;
        } else {
            caught |= failures;
        }
    }
    Handled { caught, reraised }
}

fn always_fails(body: &[Stmt]) -> bool {
    let Some((last, before)) = body.split_last() else {
        return false;
    };
    let is_simple = |statement: &Stmt| {
        matches!(
            statement,
            Stmt::Expr(_) | Stmt::Assign(_) | Stmt::Import(_) | Stmt::ImportFrom(_)
        )
    };
    let fails = match last {
        Stmt::Raise(_) => true,
        Stmt::Expr(call) => last_name(&call.value) == "exit",
        _ => false,
    };
    fails && before.iter().all(is_simple)
}

/// What `except classes:` catches. A bare `except:` has no classes.
pub(super) fn caught_as(classes: Option<&Expr>) -> Failures {
    let Some(classes) = classes else {
        return Failures::ALL;
    };
    let mut caught = Failures::NONE;
    for class in items(classes) {
        caught |= match last_name(class) {
            "Exception" | "BaseException" => Failures::ALL,
            "ImportError" => Failures::MODULE | Failures::IMPORTED_NAME,
            "ModuleNotFoundError" => Failures::MODULE,
            "AttributeError" => Failures::MODULE_ATTRIBUTE | Failures::MEMBER,
            "TypeError" => Failures::CALL,
            "NameError" => Failures::GLOBAL,
            _ => Failures::NONE,
        };
    }
    caught
}

/// What the context manager of a `with` swallows.
pub(super) fn swallowed_by(manager: &Expr) -> Failures {
    let mut caught = Failures::NONE;
    if let Expr::Call(call) = manager
        && SWALLOWERS.contains(&last_name(&call.func))
    {
        for classes in &call.arguments.args {
            caught |= caught_as(Some(classes));
        }
    }
    caught
}

/// What a flag that records the outcome of a `try` body guards against. A body that only imports
/// whole packages tells that they are installed, and nothing about their versions.
pub(super) fn probed_by(body: &[Stmt]) -> Failures {
    let only_finds_a_package = |statement: &Stmt| match statement {
        Stmt::Import(import) => import.names.iter().all(|it| !it.name.contains('.')),
        Stmt::Assign(assignment) => assignment.value.is_literal_expr(),
        _ => false,
    };
    if body.iter().all(only_finds_a_package) {
        Failures::MODULE
    } else {
        Failures::ALL
    }
}

/// What a condition guards against because it has this name in it.
pub(super) fn probed_by_name(name: &str) -> Failures {
    if matches!(name, "dir" | "vars" | "__dict__" | "TYPE_CHECKING") {
        return Failures::ALL;
    }
    let mut failures = Failures::NONE;
    for word in name.split('_') {
        let is_among = |words: &[&str]| words.iter().any(|it| it.eq_ignore_ascii_case(word));
        if is_among(&PROBING_WORDS) || word.ends_with("Version") || names_a_python(word) {
            return Failures::ALL;
        } else if is_among(&PRESENCE_WORDS) {
            failures = Failures::MODULE;
        }
    }
    failures
}

/// Whether a word is like `PY2`, `py311` or `py3k`.
fn names_a_python(word: &str) -> bool {
    matches!(word.as_bytes(), [b'p' | b'P', b'y' | b'Y', b'2' | b'3', ..])
}
