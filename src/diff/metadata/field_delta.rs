//! A field whose values differ.

use serde::Serialize;

/// The values of one field that only one side has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FieldDelta {
    file: &'static str,
    field: String,
    removed: Vec<String>,
    added: Vec<String>,
}

impl FieldDelta {
    /// `None` if nothing was removed or added.
    pub(super) fn new(
        file: &'static str,
        field: &str,
        mut removed: Vec<String>,
        mut added: Vec<String>,
    ) -> Option<Self> {
        if removed.is_empty() && added.is_empty() {
            return None;
        }
        removed.shrink_to_fit();
        added.shrink_to_fit();
        Some(Self {
            file,
            field: field.to_owned(),
            removed,
            added,
        })
    }

    /// `METADATA` or `WHEEL`.
    pub fn file(&self) -> &str {
        self.file
    }

    /// The field's name; for a known one, as [`Field::name`](crate::Field::name) spells it.
    pub fn field(&self) -> &str {
        &self.field
    }

    /// The values that only the old side has, unfolded.
    pub fn removed(&self) -> &[String] {
        &self.removed
    }

    /// The values that only the new side has, unfolded.
    pub fn added(&self) -> &[String] {
        &self.added
    }
}
