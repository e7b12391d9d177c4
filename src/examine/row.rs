//! What a row of RECORD says of a file, for wheels and installed distributions alike.

use crate::digest::Hash;
use crate::report::{Finding, Rule};
use crate::text::{counted, grouped};
use std::fmt::Display;

/// How a member compares with RECORD. Of several rows, the one with the latest variant counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RecordStatus {
    Unlisted,
    /// It has a row, but no digest in it, or the member could not be read.
    Unhashed,
    Matches,
    Differs,
}

/// The values of a row that could be parsed.
#[derive(Clone, Copy)]
pub(crate) struct RecordRow {
    pub hash: Option<Hash>,
    pub size: Option<u64>,
    pub line: usize,
}

impl RecordRow {
    /// The finding if a file is not as the row says. `hash` is in the row's algorithm.
    pub fn compare(&self, path: &str, hash: Option<Hash>, size: u64) -> Option<Finding> {
        let line = self.line;
        if let (Some(recorded), Some(actual)) = (self.hash, hash)
            && recorded != actual
        {
            let fault = format!(
                "differs from RECORD, line {line} ({})",
                self.describe_size(size)
            );
            let finding = Finding::about(Rule::HashMismatch, path, fault);
            return Some(finding.with_values(recorded, actual).with_line(line));
        }
        if let Some(recorded) = self.size
            && recorded != size
        {
            let fault = format!(
                "has {}, but RECORD, line {line}, says {}",
                counted(size, "byte"),
                grouped(recorded)
            );
            let finding = Finding::about(Rule::SizeMismatch, path, fault);
            return Some(finding.with_values(recorded, size).with_line(line));
        }
        None
    }

    fn describe_size(&self, size: u64) -> String {
        let actual = counted(size, "byte");
        match self.size {
            Some(recorded) if recorded == size => format!("same size, {actual}"),
            Some(recorded) => format!("{actual}, recorded as {}", grouped(recorded)),
            None => actual,
        }
    }
}

/// A finding about a row, under the path of its file.
pub(crate) fn row_finding(rule: Rule, path: &str, line: usize, fault: impl Display) -> Finding {
    Finding::about(rule, path, format_args!("(RECORD, line {line}) {fault}")).with_line(line)
}
