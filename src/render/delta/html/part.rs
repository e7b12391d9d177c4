//! One comparison on a page, piece by piece.

use super::links::Links;
use super::{files, summary};
use crate::diff::{Alert, Delta};
use crate::render::delta::lines::{LineSplitter, Marking};
use crate::render::delta::overview;
use crate::render::options::Options;
use std::io::{self, Write};

pub(in crate::render) struct Part<'a> {
    delta: &'a Delta,
    links: Links<'a>,
    splitter: LineSplitter,
    options: &'a Options,
}

impl<'a> Part<'a> {
    /// Its files are numbered on from those that the page has before it.
    pub fn new(delta: &'a Delta, files_before: usize, options: &'a Options) -> Self {
        Self {
            delta,
            links: Links::new(delta, files_before, options),
            splitter: LineSplitter::new(Marking::AllLines),
            options,
        }
    }

    pub fn write_alerts(&self, out: &mut dyn Write, alerts: &[Alert]) -> io::Result<()> {
        summary::write_alerts(out, alerts, &self.links, self.options)?;
        summary::write_unexamined(out, self.delta, &self.links, self.options)
    }

    /// The API and metadata deltas, and the repeated edits.
    pub fn write_summary(&mut self, out: &mut dyn Write) -> io::Result<()> {
        summary::write_api(out, self.delta, &self.links, self.options)?;
        summary::write_metadata(out, self.delta, self.options)?;
        summary::write_edits(out, self.delta, &self.links, &mut self.splitter)
    }

    /// It gives whether there are any.
    pub fn write_files_heading(&self, out: &mut dyn Write) -> io::Result<bool> {
        let has_files = !self.delta.files().is_empty();
        if has_files {
            writeln!(out, "<h2>{}</h2>", overview::file_totals(self.delta))?;
        } else {
            writeln!(out, "<p>No file differs.</p>")?;
        }
        Ok(has_files)
    }

    pub fn write_files(&mut self, out: &mut dyn Write) -> io::Result<()> {
        files::write_files(
            out,
            self.delta,
            &self.links,
            &mut self.splitter,
            self.options,
        )
    }
}

/// For a package that has no comparison to link into.
#[cfg(feature = "code")]
pub(in crate::render) fn write_alerts_alone(
    out: &mut dyn Write,
    alerts: &[Alert],
    options: &Options,
) -> io::Result<()> {
    summary::write_alerts(out, alerts, &Links::default(), options)
}
