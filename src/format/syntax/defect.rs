//! The faults that a parser of a file notes and reads past.

use crate::limits::{Excess, Limit, Limits};
use crate::text::inert;
use serde::{Deserialize, Serialize};
use std::fmt;

/// A fault in a file's syntax, which the parser noted and read past.
///
/// ```
/// let record = truewheel::format::Record::parse(b"a.py,,\nb.py\n");
/// let defect = &record.defects()[0];
/// assert_eq!(defect.to_string(), "line 2: has 1 field instead of 3 for `b.py`");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Defect {
    kind: DefectKind,
    line: usize,
    message: String,
}

/// The class of a [`Defect`].
///
/// ```
/// use truewheel::format::{DefectKind, Record};
/// use truewheel::{Limit, Limits};
///
/// let limits = Limits::new().with(Limit::RowSize, 4);
/// let record = Record::parse_with(b"demo.py,,\n", &limits);
/// assert_eq!(record.defects()[0].kind(), DefectKind::LimitExceeded(Limit::RowSize));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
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

/// The defects of one file so far. The first limit that the file passes ends the parsing.
pub(crate) struct DefectLog<'a> {
    limits: &'a Limits,
    defects: Vec<Defect>,
    stopped: bool,
}

impl<'a> DefectLog<'a> {
    pub fn new(limits: &'a Limits) -> Self {
        Self {
            limits,
            defects: Vec::new(),
            stopped: false,
        }
    }

    pub fn limits(&self) -> &'a Limits {
        self.limits
    }

    /// Whether a file may have one more header or entry point after `count`. If not, that is noted.
    pub fn admits_entry_after(&mut self, count: usize, line: usize) -> bool {
        if let Err(excess) = self.limits.check(Limit::Entries, count as u64 + 1) {
            self.stop(line, excess);
        }
        !self.stopped
    }

    /// Notes a fault, unless there are too many already.
    pub fn add(&mut self, kind: DefectKind, line: usize, message: impl Into<String>) {
        let count = self.defects.len() as u64 + 1;
        match self.limits.check(Limit::Findings, count) {
            Ok(()) => self.push(kind, line, message.into()),
            Err(excess) => self.stop(line, excess),
        }
    }

    /// Notes that the whole file is past a limit.
    pub fn stop(&mut self, line: usize, excess: Excess) {
        self.stop_because(line, excess.limit, excess.to_string());
    }

    /// Notes that something on this line is past a limit.
    pub fn stop_because(&mut self, line: usize, limit: Limit, message: String) {
        self.push(DefectKind::LimitExceeded(limit), line, message);
        self.stopped = true;
    }

    fn push(&mut self, kind: DefectKind, line: usize, message: String) {
        if !self.stopped {
            self.defects.push(Defect {
                kind,
                line,
                message,
            });
        }
    }

    /// Whether a limit was passed, so that nothing more is to be read.
    pub fn is_stopped(&self) -> bool {
        self.stopped
    }

    /// The defects by line.
    pub fn finish(mut self) -> Vec<Defect> {
        self.defects.sort_by_key(Defect::line);
        self.defects
    }
}
