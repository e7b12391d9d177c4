//! From errors to exceptions.

use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use std::io;
use truewheel::ErrorKind;
use truewheel::format::ParseError;
use truewheel_cli::SetupError;

pyo3::import_exception!(truewheel._errors, Error);

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Input(#[from] truewheel::Error),
    #[error(transparent)]
    Value(#[from] ParseError),
    #[error("{0}")]
    Usage(String),
    /// Only a bug in truewheel leads here.
    #[error("internal error: {0}")]
    Internal(String),
}

impl From<SetupError> for Failure {
    fn from(error: SetupError) -> Self {
        match error {
            SetupError::Input(error) => Self::Input(error),
            SetupError::Usage(message) => Self::Usage(message),
        }
    }
}

/// All is written to memory, so only the reading of a streamed diff can fail.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.downcast() {
            Ok(input) => Self::Input(input),
            Err(other) => Self::Internal(other.to_string()),
        }
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Self::Internal(error.to_string())
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        let text = failure.to_string();
        match failure {
            Failure::Input(error) => of_input(&error, text),
            Failure::Value(_) => PyValueError::new_err(text),
            Failure::Usage(_) => {
                Error::new_err((truewheel::render::inert(&text).into_owned(), "usage"))
            }
            Failure::Internal(_) => Error::new_err((text, "internal")),
        }
    }
}

fn of_input(error: &truewheel::Error, text: String) -> PyErr {
    let ErrorKind::Io(kind) = error.kind() else {
        let path = error.path().as_os_str().to_owned();
        return Error::new_err((
            text,
            id_of(error.kind()),
            path,
            error.limit().map(|limit| limit.id()),
        ));
    };
    let Some(code) = error.io_error().and_then(io::Error::raw_os_error) else {
        return io::Error::new(kind, text).into();
    };
    // From the number, Python picks the subclass, such as `FileNotFoundError`.
    let cause = error.message().replace(&format!(" (os error {code})"), "");
    let windows_code = cfg!(windows).then_some(code);
    PyOSError::new_err((
        code,
        cause,
        error.path().as_os_str().to_owned(),
        windows_code,
    ))
}

/// `NotAWheel` is `not-a-wheel`.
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
