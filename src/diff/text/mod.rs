//! Comparing two texts, by lines and then by words.

mod align;
mod anchors;
mod effort;
mod hunk;
mod line;
mod outline;
mod rough;
mod search;
pub(crate) mod words;

pub use hunk::Hunk;
pub use line::{Line, LineKind};
pub use outline::diff_text;

pub(crate) use align::{Alignment, Role, Unit};
#[cfg(feature = "code")]
pub(crate) use anchors::is_word_byte;
pub(crate) use effort::Effort;
pub(crate) use hunk::CONTEXT_LINES;
pub(crate) use line::{BINARY_PROBE, count_lines};
pub(crate) use outline::Outline;
pub(crate) use rough::Replacement;
