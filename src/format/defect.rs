use crate::limits::Limit;
use crate::text::inert;
use std::fmt;

/// A fault in a file's syntax, which the parser noted and read past.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Defect {
    kind: DefectKind,
    line: usize,
    message: String,
}

/// The class of a [`Defect`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DefectKind {
    /// Bytes that are not UTF-8. They are read as U+FFFD.
    NotUtf8,
    /// A byte order mark at the start.
    ByteOrderMark,
    /// One or more empty lines in RECORD.
    EmptyLine,
    /// A RECORD row without exactly three fields.
    FieldCount,
    /// A value that breaks its grammar.
    InvalidValue,
    /// A carriage return without a line feed, among headers.
    LoneCarriageReturn,
    /// A line that is no header, and so ends the headers early.
    StrayLine,
    /// A line that readers drop, refuse or disagree on.
    InvalidLine,
    /// A name that must be unique and is not.
    Duplicate,
    /// The file passes a limit, so some of it was not read.
    LimitExceeded(Limit),
}

impl Defect {
    pub(super) fn new(kind: DefectKind, line: usize, message: impl Into<String>) -> Self {
        Self {
            kind,
            line,
            message: message.into(),
        }
    }

    /// The class of the fault.
    pub fn kind(&self) -> DefectKind {
        self.kind
    }

    /// Its line, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// What is wrong, for people. It may quote the file's text unescaped.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Defect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, inert(&self.message))
    }
}
