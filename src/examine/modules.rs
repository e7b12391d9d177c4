//! Giving a wheel's Python source to the parser.

use super::examined::{ExaminedFile, ExaminedWheel};
use crate::error::Result;
use crate::limits::Limit;
use crate::python::{self, Parsed, Purpose, Source, Unparsed};
use crate::source::ReadBuffers;

impl ExaminedWheel<'_> {
    pub fn parse(
        &self,
        source: &Source<ExaminedFile<'_>>,
        purpose: Purpose,
        buffers: &mut ReadBuffers,
    ) -> Result<Parsed> {
        let engine = self.contents.engine;
        let file = source.place;
        if file.sha256.is_none() {
            return Ok(Err(Unparsed::Damaged));
        }
        if let Err(excess) = engine.limits.check(Limit::SourceSize, file.member.size) {
            return Ok(Err(Unparsed::PastLimit(excess)));
        }
        let bytes = self.read(file, buffers)?;
        let parse = || python::parse(source, &bytes, purpose, &engine.limits);
        Ok(engine.threads.parse(bytes.len(), parse))
    }
}
