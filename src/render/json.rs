//! JSON on one line, which is also safe to show in a terminal or a CI log.

use crate::text::needs_escape;
use serde::Serialize;
use std::io::{self, Write};

pub(super) fn write_line(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(
        &mut *out,
        InertFormatter,
    ))?;
    writeln!(out)
}

/// Escapes what JSON allows raw but a display would act on. A parser gets the same strings.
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
