//! The view for programs.

use crate::diff::Delta;
use crate::render::json;
use std::io::{self, Write};

/// Writes all of a delta but its hunks as one line of JSON.
pub fn delta_json(out: &mut dyn Write, delta: &Delta) -> io::Result<()> {
    json::write_line(out, delta)
}
