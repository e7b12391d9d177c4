//! Hunks byte for byte as git writes them, for listings and patches.

use super::lines::{LineSplitter, Marking, NO_NEWLINE};
use super::text;
use crate::diff::Hunk;
use crate::render::options::Options;
use std::io::{self, Write};

pub(super) struct RawWriter<'a> {
    pub out: &'a mut dyn Write,
    pub options: &'a Options,
    /// For a terminal, which gets the hunks escaped as in the text view.
    splitter: LineSplitter,
}

impl<'a> RawWriter<'a> {
    pub fn new(out: &'a mut dyn Write, options: &'a Options) -> Self {
        Self {
            out,
            options,
            splitter: LineSplitter::new(Marking::LongLines),
        }
    }

    pub fn hunks(&mut self, hunks: &[Hunk]) -> io::Result<()> {
        for hunk in hunks {
            if self.options.terminal {
                text::write_hunk(self.out, hunk, &mut self.splitter, self.options)?;
            } else {
                write_hunk(self.out, hunk)?;
            }
        }
        Ok(())
    }
}

fn write_hunk(out: &mut dyn Write, hunk: &Hunk) -> io::Result<()> {
    writeln!(out, "{}", hunk.header())?;
    for line in hunk.lines() {
        out.write_all(&[line.kind().marker() as u8])?;
        out.write_all(line.text())?;
        if !line.text().ends_with(b"\n") {
            writeln!(out, "\n{NO_NEWLINE}")?;
        }
    }
    Ok(())
}
