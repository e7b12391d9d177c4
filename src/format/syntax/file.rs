//! What the parsers of whole files share: the log of defects, and the decoded text.
//!
//! A file may have two million lines of one letter each. So a row, header or entry owns no text,
//! only a [`Span`] of its file.

use super::lines::{self, BOM};
use super::value::range_in;
use crate::limits::{Excess, Limit, Limits};
use crate::text::{grouped, inert};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::Index;
use std::string::FromUtf8Error;
use std::sync::Arc;

/// A fault in a file's syntax, which the parser noted and read past.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Defect {
    kind: DefectKind,
    line: usize,
    message: String,
}

/// The class of a [`Defect`].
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
    /// A line that is not a header, and so ends the headers early.
    StrayLine,
    /// A line that readers drop, refuse or disagree on.
    InvalidLine,
    /// A name that must be unique and is not.
    Duplicate,
    /// The file exceeds a limit, so some of it was not read.
    LimitExceeded(Limit),
}

impl Defect {
    /// The class of the fault.
    pub fn kind(&self) -> DefectKind {
        self.kind
    }

    /// The line, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// What is wrong. The message may quote the file's text unescaped.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Defect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, inert(&self.message))
    }
}

/// The defects of one file so far. Parsing stops at the first limit that is exceeded.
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

    /// Whether a file may have one more header or entry point after `count`. If not, the log stops.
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

    /// Stops because the whole file is past a limit.
    pub fn stop(&mut self, line: usize, excess: Excess) {
        self.stop_because(line, excess.limit, excess.to_string());
    }

    /// Stops because something on this line is past a limit.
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

    /// Gives the defects, sorted by line.
    pub fn finish(mut self) -> Vec<Defect> {
        self.defects.sort_by_key(Defect::line);
        self.defects
    }
}

/// A hard cap on file size: offsets are `u32`, and each invalid byte decodes to three (U+FFFD).
const LARGEST_FILE: u64 = 1 << 30;

/// The text of a file. A clone shares it.
#[derive(Clone, Default)]
pub(crate) struct FileText(Arc<String>);

/// Where a piece lies in a [`FileText`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl FileText {
    /// Decodes UTF-8, and logs the first invalid byte and any byte order mark, which stays in the
    /// text. A file past a limit gives no text. If it has too many bytes, the defect names
    /// `size_limit`.
    ///
    /// The file's bytes are given back too, if they differ from the text.
    pub fn decode(
        bytes: Vec<u8>,
        size_limit: Limit,
        log: &mut DefectLog<'_>,
    ) -> (Self, Option<Vec<u8>>) {
        if let Err(excess) = check_length(&bytes, size_limit, log.limits()) {
            log.stop(1, excess);
            return (Self::default(), Some(bytes));
        }
        let (text, original) = match String::from_utf8(bytes) {
            Ok(text) => (text, None),
            Err(error) => (replace_invalid_bytes(&error, log), Some(error.into_bytes())),
        };
        if text.starts_with(BOM) {
            let message =
                "starts with a byte order mark (BOM), which Python reads as part of the first line";
            log.add(DefectKind::ByteOrderMark, 1, message);
        }
        (Self::from(text), original)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The text after any byte order marks.
    pub fn past_bom(&self) -> &str {
        self.0.trim_start_matches(BOM)
    }

    /// The span of `piece`, which must be a slice of this text.
    pub fn span_of(&self, piece: &str) -> Span {
        let range = range_in(&self.0, piece);
        Span {
            start: range.start as u32,
            end: range.end as u32,
        }
    }
}

impl From<String> for FileText {
    fn from(text: String) -> Self {
        Self(Arc::new(text))
    }
}

impl Index<Span> for FileText {
    type Output = str;

    fn index(&self, span: Span) -> &str {
        &self.0[span.start as usize..span.end as usize]
    }
}

/// Replaces invalid bytes with U+FFFD. That triples their size, so each counts towards
/// [`Limit::Findings`].
fn replace_invalid_bytes(error: &FromUtf8Error, log: &mut DefectLog<'_>) -> String {
    let bytes = error.as_bytes();
    let offset = error.utf8_error().valid_up_to();
    let line = lines::line_at(bytes, offset);
    let byte = bytes[offset];
    let message = format!("is not UTF-8 (byte 0x{byte:02X}); save it as UTF-8");
    log.add(DefectKind::NotUtf8, line, message);

    let allowed = log.limits().get(Limit::Findings);
    let mut text = String::with_capacity(bytes.len());
    for (replaced, chunk) in (0..).zip(bytes.utf8_chunks()) {
        text.push_str(chunk.valid());
        if chunk.invalid().is_empty() {
            break;
        }
        if replaced == allowed {
            let allowed = grouped(allowed);
            let message = format!("has more invalid bytes than the limit of {allowed} findings");
            log.stop_because(line, Limit::Findings, message);
            return String::new();
        }
        text.push(char::REPLACEMENT_CHARACTER);
    }
    text
}

fn check_length(bytes: &[u8], size_limit: Limit, limits: &Limits) -> Result<(), Excess> {
    let size = bytes.len() as u64;
    let ceiling = limits.with(size_limit, LARGEST_FILE);
    ceiling.check(size_limit, size)?;
    // A file cannot have more lines than bytes, so most need no count.
    let allowed = limits.get(Limit::Lines);
    if size <= allowed {
        return Ok(());
    }
    let count = lines::count_breaks_up_to(bytes, allowed as usize + 1);
    limits.check(Limit::Lines, count as u64)
}

/// Compares, debugs and serializes a type as if it had the given fields, each of which has the
/// value of a method. A derive would show spans and the text of the whole file.
macro_rules! shown_by_fields {
    ($type:ident { $($field:ident: $method:ident()),+ $(,)? }) => {
        impl PartialEq for $type {
            fn eq(&self, other: &Self) -> bool {
                $(self.$method() == other.$method())&&+
            }
        }

        impl Eq for $type {}

        impl std::fmt::Debug for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let mut fields = f.debug_struct(stringify!($type));
                $(fields.field(stringify!($field), &self.$method());)+
                fields.finish()
            }
        }

        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeStruct;
                let count = [$(stringify!($field)),+].len();
                let mut fields = serializer.serialize_struct(stringify!($type), count)?;
                $(fields.serialize_field(stringify!($field), &self.$method())?;)+
                fields.end()
            }
        }
    };
}
pub(crate) use shown_by_fields;
