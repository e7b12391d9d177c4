//! Turning errors into Python's exceptions.

use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use std::fmt::Display;
use std::io;
use truewheel::{ErrorKind, render};

pyo3::import_exception!(truewheel._errors, Error);

pub fn value_error(cause: impl Display) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

/// Only a bug in truewheel leads here.
pub fn internal_error(cause: impl Display) -> PyErr {
    Error::new_err((format!("internal error: {cause}"), "internal"))
}

pub fn command_error(error: truewheel_cli::Error) -> PyErr {
    match error {
        truewheel_cli::Error::Input(cause) => input_error(cause),
        truewheel_cli::Error::Usage(text) => {
            Error::new_err((render::inert(&text).into_owned(), "usage"))
        }
        // All output is written to memory, which cannot fail.
        truewheel_cli::Error::Output(cause) => internal_error(cause),
    }
}

pub fn input_error(error: truewheel::Error) -> PyErr {
    let text = error.to_string();
    let path = error.path().as_os_str().to_owned();
    let ErrorKind::Io(kind) = error.kind() else {
        let limit = error.limit().map(|limit| limit.id());
        return Error::new_err((text, id_of(error.kind()), path, limit));
    };
    let Some(code) = error.io_error().and_then(io::Error::raw_os_error) else {
        return io::Error::new(kind, text).into();
    };
    // Python picks the `OSError` subclass, such as `FileNotFoundError`, from the error code.
    let cause = error.message().replace(&format!(" (os error {code})"), "");
    let windows_code = cfg!(windows).then_some(code);
    PyOSError::new_err((code, cause, path, windows_code))
}

/// Spells `NotAWheel` as `not-a-wheel`.
fn id_of(kind: ErrorKind) -> String {
    let mut id = String::new();
    for letter in format!("{kind:?}").chars() {
        if letter.is_uppercase() && !id.is_empty() {
            id.push('-');
        }
        id.push(letter.to_ascii_lowercase());
    }
    id
}
