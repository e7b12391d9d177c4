//! What a row of RECORD says of a file, for wheels and installed distributions alike.

use crate::digest::Hash;
use crate::report::{Finding, Rule};
use crate::text::{counted, grouped};
use std::fmt::Display;

/// What RECORD does for a member. With several rows, the latest variant counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    Unlisted,
    /// It has a row, but no digest in it, or the member could not be read.
    Listed,
    Confirmed,
    Contradicted,
}

/// What one row says of a file.
#[derive(Clone, Copy)]
pub(crate) struct Claim {
    pub hash: Option<Hash>,
    pub size: Option<u64>,
    pub line: usize,
}

impl Claim {
    /// The finding if a file of this size and hash is not as claimed. `hash` is in the claim's algorithm.
    pub fn judge(&self, path: &str, hash: Option<Hash>, size: u64) -> Option<Finding> {
        let line = self.line;
        let finding = match (self.hash.zip(hash), self.size) {
            (Some((expected, actual)), _) if expected != actual => {
                let sizes = match self.size {
                    Some(recorded) if recorded == size => {
                        format!("same size, {}", counted(size, "byte"))
                    }
                    Some(recorded) => format!(
                        "{}, recorded as {}",
                        counted(size, "byte"),
                        grouped(recorded)
                    ),
                    None => counted(size, "byte"),
                };
                Finding::about(
                    Rule::HashMismatch,
                    path,
                    format_args!("differs from RECORD, line {line} ({sizes})"),
                )
                .with_values(expected, actual)
            }
            (_, Some(recorded)) if recorded != size => {
                let fault = format!(
                    "has {}, but RECORD, line {line}, says {}",
                    counted(size, "byte"),
                    grouped(recorded)
                );
                Finding::about(Rule::SizeMismatch, path, fault).with_values(recorded, size)
            }
            _ => return None,
        };
        Some(finding.with_line(line))
    }
}

/// A finding about a row, under the path of its file.
pub(crate) fn row_finding(rule: Rule, path: &str, line: usize, fault: impl Display) -> Finding {
    Finding::about(rule, path, format_args!("(RECORD, line {line}) {fault}")).with_line(line)
}

/// The path as PyPI and uv read it. selenium 4.1.2 has a slash before every row.
pub(crate) fn respell(path: &str) -> String {
    path.replace('\\', "/")
        .trim_start_matches('/')
        .trim_start_matches("./")
        .to_owned()
}
