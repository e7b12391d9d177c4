//! Hunks as rows, with a column for each side's line numbers.

use super::markup::escape;
use crate::diff::{Hunk, Line, LineKind};
use crate::render::delta::lines::{LineSplitter, NO_NEWLINE, ShownLine, write_in_parts};
use std::io::{self, Write};

/// `header` is HTML. `id_of` gives the lines their addresses.
pub(super) fn write_hunk(
    out: &mut dyn Write,
    header: &str,
    hunk: &Hunk,
    id_of: impl Fn(&Line<'_>) -> Option<String>,
    splitter: &mut LineSplitter,
) -> io::Result<()> {
    writeln!(out, "<h3>{header}</h3>")?;
    for shown in splitter.lines(hunk) {
        write!(out, "<p")?;
        if let Some(id) = id_of(&shown.line) {
            write!(out, " id={id}")?;
        }
        write_rest_of_line(out, &shown)?;
    }
    Ok(())
}

fn write_rest_of_line(out: &mut dyn Write, shown: &ShownLine<'_>) -> io::Result<()> {
    let class = match shown.line.kind() {
        LineKind::Removed => " class=d",
        LineKind::Added => " class=a",
        LineKind::Folded => " class=f",
        LineKind::Context => "",
    };
    write!(out, "{class}")?;
    if let Some(number) = shown.line.old_number() {
        write!(out, " data-o={number}")?;
    }
    if let Some(number) = shown.line.new_number() {
        write!(out, " data-n={number}")?;
    }
    write!(out, ">")?;
    for piece in &shown.pieces {
        if piece.is_changed_word {
            write!(out, "<mark>")?;
        }
        write_in_parts([&*piece.bytes], |part| {
            out.write_all(escape(part).as_bytes())
        })?;
        if piece.is_changed_word {
            write!(out, "</mark>")?;
        }
    }
    writeln!(out, "</p>")?;
    if shown.lacks_newline() {
        writeln!(out, "<p class=dim>{NO_NEWLINE}</p>")?;
    }
    Ok(())
}
