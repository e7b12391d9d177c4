//! The view for programs.

use crate::render::json;
use crate::review::Review;
use std::io::{self, Write};

/// Writes one line of JSON for each of a review's [packages](Review::packages).
pub fn review_json(out: &mut dyn Write, review: &Review) -> io::Result<()> {
    review
        .packages()
        .iter()
        .try_for_each(|package| json::write_line(out, package))
}
