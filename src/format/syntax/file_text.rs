//! The text of a parsed file, which its rows, headers or entries share.
//!
//! A file may have two million lines of one letter each. So a line owns no text, only a [`Span`].

use super::defect::{DefectKind, DefectLog};
use super::lines::{self, BOM};
use super::value::range_in;
use crate::limits::{Excess, Limit, Limits};
use std::ops::Index;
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

impl FileText {
    /// Reads UTF-8, and notes the first invalid byte and a byte order mark, which stays in the
    /// text. A file that is too long gives no text. `size_limit` is the one that is blamed for that.
    pub fn decode(
        bytes: &[u8],
        size_limit: Limit,
        limits: &Limits,
        log: &mut DefectLog<'_>,
    ) -> Self {
        if let Err(excess) = check_length(bytes, size_limit, limits) {
            log.stop(1, excess);
            return Self::default();
        }
        let text = match str::from_utf8(bytes) {
            Ok(text) => text.to_owned(),
            Err(error) => {
                let offset = error.valid_up_to();
                let byte = bytes[offset];
                let message = format!("is not UTF-8 (byte 0x{byte:02X}); save it as UTF-8");
                log.add(DefectKind::NotUtf8, lines::line_at(bytes, offset), message);
                String::from_utf8_lossy(bytes).into_owned()
            }
        };
        if text.starts_with(BOM) {
            let message =
                "starts with a byte order mark (BOM), which Python reads as part of the first line";
            log.add(DefectKind::ByteOrderMark, 1, message);
        }
        Self::from(text)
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

fn check_length(bytes: &[u8], size_limit: Limit, limits: &Limits) -> Result<(), Excess> {
    let size = bytes.len() as u64;
    let ceiling = limits.with(size_limit, LARGEST_FILE);
    ceiling.check(size_limit, size)?;
    // A file cannot have more lines than bytes, so most need no count.
    if size <= limits.get(Limit::Lines) {
        return Ok(());
    }
    limits.check(Limit::Lines, lines::count_breaks(bytes) as u64)
}
