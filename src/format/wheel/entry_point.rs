//! One entry of entry_points.txt, and the parts of its value.

use crate::format::syntax::file_text::{FileText, Span};
use crate::format::syntax::lines;
use serde::{Serialize, Serializer};
use std::fmt;

/// One `name = module:attribute [extras]` line.
///
/// It is serialized as its `group`, `name`, `value` and `line`.
///
/// ```
/// let file = truewheel::format::EntryPoints::parse(b"[gui_scripts]\ndemo = demo.app:run [qt]\n");
/// let entry = &file.entries()[0];
/// assert_eq!((entry.module(), entry.attribute()), ("demo.app", Some("run")));
/// assert!(entry.is_script() && entry.extras().eq(["qt"]));
/// ```
#[derive(Clone)]
pub struct EntryPoint {
    text: FileText,
    group: Span,
    name: Span,
    value: Span,
    line: u32,
}

/// What an [`EntryPoint`] stands for.
#[derive(Debug, PartialEq, Serialize)]
pub(super) struct EntryPointFields<'a> {
    pub group: &'a str,
    pub name: &'a str,
    pub value: &'a str,
    pub line: usize,
}

impl EntryPoint {
    /// The fields must be slices of `text`.
    pub(super) fn within(text: &FileText, fields: &EntryPointFields<'_>) -> Self {
        Self {
            text: text.clone(),
            group: text.span_of(fields.group),
            name: text.span_of(fields.name),
            value: text.span_of(fields.value),
            line: fields.line as u32,
        }
    }

    /// The group, such as `console_scripts`.
    pub fn group(&self) -> &str {
        &self.text[self.group]
    }

    /// The name; for a script, its command.
    pub fn name(&self) -> &str {
        &self.text[self.name]
    }

    /// What follows `=`, as written.
    pub fn value(&self) -> &str {
        &self.text[self.value]
    }

    /// Its line, from 1.
    pub fn line(&self) -> usize {
        self.line as usize
    }

    /// The module to import.
    pub fn module(&self) -> &str {
        lines::before(self.reference(), &[':']).trim()
    }

    /// The object in that module.
    pub fn attribute(&self) -> Option<&str> {
        let (_, attribute) = self.reference().split_once(':')?;
        Some(attribute.trim())
    }

    /// The extras in brackets.
    pub fn extras(&self) -> impl Iterator<Item = &str> {
        let (_, list) = self.value().split_once('[').unwrap_or_default();
        list.trim_end_matches(']')
            .split(',')
            .map(str::trim)
            .filter(|extra| !extra.is_empty())
    }

    /// Whether installers make a command of it.
    pub fn is_script(&self) -> bool {
        matches!(self.group(), "console_scripts" | "gui_scripts")
    }

    /// The value without its extras.
    fn reference(&self) -> &str {
        lines::before(self.value(), &['['])
    }

    fn fields(&self) -> EntryPointFields<'_> {
        EntryPointFields {
            group: self.group(),
            name: self.name(),
            value: self.value(),
            line: self.line(),
        }
    }
}

impl PartialEq for EntryPoint {
    fn eq(&self, other: &Self) -> bool {
        self.fields() == other.fields()
    }
}

impl Eq for EntryPoint {}

impl fmt::Debug for EntryPoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.fields().fmt(f)
    }
}

impl Serialize for EntryPoint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.fields().serialize(serializer)
    }
}
