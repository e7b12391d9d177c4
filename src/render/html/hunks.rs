//! Writes hunks in the short form that `script/hunks.js` turns into elements.
//!
//! Markup for each line would be most of a large page. So each line is only a marker and its escaped text:
//!
//! | Marker | The rest of the line |
//! |---|---|
//! | `@` | The header of a hunk |
//! | `=` | The old and the new number of the next line, where counting does not give them |
//! | `\|`, `+`, `-`, `~` | An unchanged, added, removed or folded line |
//! | `*` | An unchanged line that is highlighted |
//! | `\` | A remark on the line above |
//! | `!` | A link from the line above to an alert |

use super::markup::{Html, Page, html};
use crate::diff::text::NO_NEWLINE;
use crate::diff::{Hunk, Line, LineKind};
use crate::render::delta::lines::{LineSplitter, ShownLine, write_in_parts};
use std::io;

/// Writes a hunk. `notes_on` gives the links that stand under a line.
pub(super) fn write_hunk<'a>(
    page: &mut Page<'_>,
    splitter: &mut LineSplitter,
    header: Html,
    hunk: &Hunk,
    notes_on: impl Fn(&Line<'_>) -> &'a [Html],
) -> io::Result<()> {
    page.line(html!("@{}", header))?;
    let (mut next_old, mut next_new) = (0, 0);
    for shown in splitter.lines(hunk) {
        let (old, new) = (shown.line.old_number(), shown.line.new_number());
        let numbers = (old.unwrap_or(next_old), new.unwrap_or(next_new));
        if numbers != (next_old, next_new) {
            page.line(html!("={},{}", numbers.0, numbers.1))?;
        }
        next_old = numbers.0 + usize::from(old.is_some());
        next_new = numbers.1 + usize::from(new.is_some());
        write_line(page, &shown)?;
        for note in notes_on(&shown.line) {
            page.line(html!("!{}", note))?;
        }
    }
    Ok(())
}

fn write_line(page: &mut Page<'_>, shown: &ShownLine<'_>) -> io::Result<()> {
    page.write(match shown.line.kind() {
        LineKind::Removed => html!("-"),
        LineKind::Added => html!("+"),
        LineKind::Folded => html!("~"),
        LineKind::Context => html!("|"),
    })?;
    for piece in &shown.pieces {
        if piece.is_changed_word {
            page.write(html!("<mark>"))?;
        }
        write_in_parts([&*piece.bytes], |part| page.write(Html::text(part)))?;
        if piece.is_changed_word {
            page.write(html!("</mark>"))?;
        }
    }
    page.write(html!("\n"))?;
    if shown.line.lacks_newline() {
        page.line(Html::text(NO_NEWLINE))?;
    }
    Ok(())
}

/// Writes numbered lines of a file that need not have changed, and highlights one of them.
#[cfg(feature = "code")]
pub(crate) fn write_source(
    page: &mut Page<'_>,
    lines: &[(usize, String)],
    highlighted: usize,
) -> io::Result<()> {
    let size = lines.iter().map(|(_, text)| text.len() as u64).sum();
    page.stored("hunks source", size, |page| {
        let mut next = 0;
        for (number, text) in lines {
            if *number != next {
                page.line(html!("={0},{0}", number))?;
            }
            next = number + 1;
            let marker = if *number == highlighted { "*" } else { "|" };
            page.line(html!("{}{}", marker, text))?;
        }
        Ok(())
    })
}
