//! A file and a line in the old or the new wheel.

use crate::sides::Side;
use serde::Serialize;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Location {
    pub side: Side,
    /// The path is shared, since one METADATA can cause any number of alerts.
    pub path: Arc<str>,
    pub line: Option<usize>,
}

impl Location {
    pub fn new(side: Side, path: &str) -> Self {
        Self {
            side,
            path: path.into(),
            line: None,
        }
    }

    pub fn at_line(&self, line: impl Into<Option<usize>>) -> Self {
        Self {
            line: line.into(),
            ..self.clone()
        }
    }
}

/// The JSON keys that say where an alert or a change of the API is.
#[derive(Serialize)]
pub(super) struct LocationJson<'a> {
    path: Option<&'a str>,
    line: Option<usize>,
    side: Option<Side>,
}

impl<'a> LocationJson<'a> {
    pub fn of(location: Option<&'a Location>) -> Self {
        Self {
            path: location.map(|location| &*location.path),
            line: location.and_then(|location| location.line),
            side: location.map(|location| location.side),
        }
    }
}
