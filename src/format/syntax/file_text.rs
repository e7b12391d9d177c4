//! The text of a parsed file, which its rows, headers or entries share.
//!
//! A file may have two million lines of one letter each. So a line owns no text, only a [`Span`].

use super::defect::{DefectKind, DefectLog};
use super::lines::{self, BOM};
use super::value::range_in;
use crate::limits::{Excess, Limit, Limits};
use crate::text::grouped;
use std::ops::Index;
use std::string::FromUtf8Error;
use std::sync::Arc;

/// Offsets have 32 bits, and a byte that is not UTF-8 is read as three. No limit can raise this.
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

/// A file after it was read as UTF-8.
pub(crate) struct Decoded {
    pub text: FileText,
    /// The file's bytes, if the text is not just those.
    pub original: Option<Vec<u8>>,
}

impl FileText {
    /// Reads UTF-8, and notes the first invalid byte and a byte order mark, which stays in the
    /// text. A file past a limit gives no text. `size_limit` is blamed if it has too many bytes.
    pub fn decode(bytes: Vec<u8>, size_limit: Limit, log: &mut DefectLog<'_>) -> Decoded {
        if let Err(excess) = check_length(&bytes, size_limit, log.limits()) {
            log.stop(1, excess);
            return Decoded {
                text: Self::default(),
                original: Some(bytes),
            };
        }
        let decoded = match String::from_utf8(bytes) {
            Ok(text) => Decoded {
                text: Self::from(text),
                original: None,
            },
            Err(error) => Decoded {
                text: Self::from(replace_invalid_bytes(&error, log)),
                original: Some(error.into_bytes()),
            },
        };
        if decoded.text.as_str().starts_with(BOM) {
            let message =
                "starts with a byte order mark (BOM), which Python reads as part of the first line";
            log.add(DefectKind::ByteOrderMark, 1, message);
        }
        decoded
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The text after any byte order marks.
    pub fn past_bom(&self) -> &str {
        self.0.trim_start_matches(BOM)
    }

    /// Where `piece` lies, which must be a slice of this very text.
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

/// Each replacement is three times as long as its byte, so each counts towards [`Limit::Findings`].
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
