//! A file and a line in the old or the new wheel.

use crate::sides::Side;
use serde::{Serialize, Serializer};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Location {
    /// The path is shared, since one METADATA can cause any number of alerts.
    #[serde(serialize_with = "as_text")]
    pub path: Arc<str>,
    pub line: Option<usize>,
    pub side: Side,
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

fn as_text<S: Serializer>(path: &str, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(path)
}
