//! The page for one comparison.

use super::frame;
use super::part::Part;
use crate::diff::Delta;
use crate::render::delta::overview;
use crate::render::options::Options;
use std::io::{self, Write};

/// Writes a self-contained page: alerts, API and metadata deltas and repeated edits, which link
/// into a list of files that can be filtered and marked as read.
pub fn delta_html(out: &mut dyn Write, delta: &Delta, options: &Options) -> io::Result<()> {
    let mut part = Part::new(delta, 0, options);
    frame::write_head(out, &overview::title(delta))?;
    part.write_alerts(out, delta.alerts())?;
    part.write_summary(out)?;
    if part.write_files_heading(out)? {
        writeln!(out, "<div id=files>")?;
        frame::write_tools(out, &[delta])?;
        part.write_files(out)?;
        writeln!(out, "</div>")?;
    }
    frame::write_foot(out)
}
