//! Text, lines and white space as Python sees them.

use super::{Defect, DefectKind};
use std::borrow::Cow;

pub(super) const BOM: char = '\u{feff}';

/// Reads UTF-8, and notes a byte order mark (which stays in the text) and the first invalid byte.
pub(super) fn decode<'a>(bytes: &'a [u8], defects: &mut Vec<Defect>) -> Cow<'a, str> {
    let text = str::from_utf8(bytes)
        .map(Cow::Borrowed)
        .unwrap_or_else(|error| {
            let at = error.valid_up_to();
            let message = format!("is not UTF-8 (byte 0x{:02X}); save it as UTF-8", bytes[at]);
            defects.push(Defect::new(
                DefectKind::NotUtf8,
                line_at(bytes, at),
                message,
            ));
            String::from_utf8_lossy(bytes)
        });
    if text.starts_with(BOM) {
        let message =
            "starts with a byte order mark (BOM), which Python reads as part of the first line";
        defects.push(Defect::new(DefectKind::ByteOrderMark, 1, message));
    }
    text
}

/// Counts LF, CRLF and lone CR.
pub(crate) fn count_breaks(bytes: &[u8]) -> usize {
    memchr::memchr2_iter(b'\n', b'\r', bytes)
        .filter(|at| !bytes[*at..].starts_with(b"\r\n"))
        .count()
}

pub(super) fn lone_carriage_returns(bytes: &[u8]) -> impl Iterator<Item = usize> {
    memchr::memchr_iter(b'\r', bytes).filter(|at| bytes.get(at + 1) != Some(&b'\n'))
}

/// The line, from 1, that holds a byte.
pub(crate) fn line_at(bytes: &[u8], offset: usize) -> usize {
    1 + count_breaks(&bytes[..offset.min(bytes.len())])
}

/// Lines with their ends: LF, CRLF or lone CR.
pub(crate) fn with_ends(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = match memchr::memchr2(b'\n', b'\r', text.as_bytes()) {
            Some(at) if text[at..].starts_with("\r\n") => at + 2,
            Some(at) => at + 1,
            None => text.len(),
        };
        let line;
        (line, text) = text.split_at(end);
        (!line.is_empty()).then_some(line)
    })
}

/// Lines without their ends.
pub(crate) fn without_ends(text: &str) -> impl Iterator<Item = &str> {
    with_ends(text).map(|line| line.trim_end_matches(['\r', '\n']))
}

/// The further characters at which `str.splitlines` ends a line.
pub(crate) fn is_exotic_break(character: char) -> bool {
    matches!(
        character,
        '\x0b' | '\x0c' | '\x1c'..='\x1e' | '\u{85}' | '\u{2028}' | '\u{2029}'
    )
}

/// `str.isspace`.
pub(super) fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\x1c'..='\x1f')
}

/// `str.strip`.
pub(super) fn strip(text: &str) -> &str {
    text.trim_matches(is_space)
}
