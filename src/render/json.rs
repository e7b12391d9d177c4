//! JSON on one line, which is also safe to show in a terminal or a CI log.

use crate::diff::Delta;
use crate::report::Report;
use crate::text::needs_escape;
use crate::verify::Inspection;
use serde::Serialize;
use std::io::{self, Write};

/// Writes a report as one line of JSON, with every finding.
///
/// The line is the serialized report, with escapes that make it safe to show in a terminal.
pub fn report_json(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    write_line(out, report)
}

/// Writes a wheel's metadata, tags, entry points and files as one line of JSON.
pub fn inspection_json(out: &mut dyn Write, inspection: &Inspection) -> io::Result<()> {
    write_line(out, inspection)
}

/// Writes a delta, without its hunks, as one line of JSON.
pub fn delta_json(out: &mut dyn Write, delta: &Delta) -> io::Result<()> {
    write_line(out, delta)
}

/// Writes one line of JSON for each of a review's [packages](crate::Review::packages).
#[cfg(feature = "code")]
pub fn review_json(out: &mut dyn Write, review: &crate::review::Review) -> io::Result<()> {
    for package in review.packages() {
        write_line(out, package)?;
    }
    Ok(())
}

pub(super) fn write_line(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    let mut serializer = serde_json::Serializer::with_formatter(&mut *out, InertFormatter);
    value.serialize(&mut serializer)?;
    writeln!(out)
}

/// Escapes characters that JSON allows but a terminal or CI log would interpret. A parser gets the same strings.
struct InertFormatter;

impl serde_json::ser::Formatter for InertFormatter {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        let mut written_up_to = 0;
        for (offset, character) in fragment.char_indices() {
            let starts_workflow_command = character == '[' && fragment[..offset].ends_with("##");
            if !needs_escape(character) && !starts_workflow_command {
                continue;
            }
            out.write_all(&fragment.as_bytes()[written_up_to..offset])?;
            for unit in character.encode_utf16(&mut [0; 2]) {
                write!(out, "\\u{unit:04x}")?;
            }
            written_up_to = offset + character.len_utf8();
        }
        out.write_all(&fragment.as_bytes()[written_up_to..])
    }
}
