//! Checking the answer to a range request.

use std::ops::Range;
use ureq::http::{Response, header};

#[derive(Clone, Copy)]
pub(super) struct AnsweredRange {
    pub length: u64,
    pub whole_size: u64,
}

/// Reads the header Content-Range. Returns `None` unless it gives the range that was asked for, as
/// far as the file has that.
pub(super) fn answered<B>(response: &Response<B>, asked: Range<u64>) -> Option<AnsweredRange> {
    let text = response
        .headers()
        .get(header::CONTENT_RANGE)?
        .to_str()
        .ok()?;
    let (unit, text) = text.trim().split_once(' ')?;
    let (first, text) = text.split_once('-')?;
    let (last, whole_size) = text.split_once('/')?;
    let [first, last, whole_size] =
        [first, last, whole_size].map(|it| it.trim().parse::<u64>().ok());
    let (given, whole_size) = (first?..last?.checked_add(1)?, whole_size?);
    let is_right =
        unit.eq_ignore_ascii_case("bytes") && given == (asked.start..asked.end.min(whole_size));
    (is_right && !given.is_empty()).then(|| AnsweredRange {
        length: given.end - given.start,
        whole_size,
    })
}
