//! Code spans and fences that no text can break out of.

use crate::render::delta::lines::{NO_NEWLINE, ShownLine};
use crate::text::{inert, shorten};

/// In characters.
const LONGEST_CODE: usize = 600;
pub(super) const SHORTEST_FENCE: usize = 3;

fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

pub(in crate::render) fn code(text: &str) -> String {
    let text = inert(&shorten(text, LONGEST_CODE)).into_owned();
    let ticks = "`".repeat(longest_backticks(&text) + 1);
    // One space is stripped from each end of a span that has one at both.
    let needs_padding = text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']);
    if needs_padding || text.is_empty() {
        format!("{ticks} {text} {ticks}")
    } else {
        format!("{ticks}{text}{ticks}")
    }
}

/// A fence is longer than any run of backticks in it.
pub(super) fn fence_length(body: &str) -> usize {
    SHORTEST_FENCE.max(longest_backticks(body) + 1)
}

pub(super) fn fenced(body: &str) -> String {
    let fence = "`".repeat(fence_length(body));
    format!("{fence}diff\n{body}{fence}\n")
}

/// Adds a line of a hunk to the body of a fence, cut to `width` characters.
pub(super) fn push_line(body: &mut String, shown: &ShownLine<'_>, width: usize) {
    let marker = shown.line.kind().marker();
    *body += &inert(&format!("{marker}{}", shorten(&shown.to_text(), width)));
    body.push('\n');
    if shown.lacks_newline() {
        *body += NO_NEWLINE;
        body.push('\n');
    }
}
