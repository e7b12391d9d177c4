//! JSON on one line, which is also safe to show in a terminal or a CI log.

use crate::text::needs_escape;
use serde::Serialize;
use std::io::{self, Write};

pub(super) const SCHEMA: u32 = 1;

pub(super) fn write_line(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(
        &mut *out, Inert,
    ))?;
    writeln!(out)
}

/// Escapes what JSON allows raw but a display would act on. A parser gets the same strings.
struct Inert;

impl serde_json::ser::Formatter for Inert {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        let mut written = 0;
        for (at, character) in fragment.char_indices() {
            if needs_escape(character) || (character == '[' && fragment[..at].ends_with("##")) {
                out.write_all(&fragment.as_bytes()[written..at])?;
                character
                    .encode_utf16(&mut [0; 2])
                    .iter()
                    .try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
                written = at + character.len_utf8();
            }
        }
        out.write_all(&fragment.as_bytes()[written..])
    }
}
