//! Text, lines and white space as Python sees them.

use std::iter;

/// The byte order mark.
pub(crate) const BOM: char = '\u{feff}';

/// Counts LF, CRLF and lone CR.
pub(crate) fn count_breaks(bytes: &[u8]) -> usize {
    count_breaks_up_to(bytes, usize::MAX)
}

/// Like [`count_breaks`], but stops counting at `most`.
pub(crate) fn count_breaks_up_to(bytes: &[u8], most: usize) -> usize {
    memchr::memchr2_iter(b'\n', b'\r', bytes)
        .filter(|&offset| !bytes[offset..].starts_with(b"\r\n"))
        .take(most)
        .count()
}

/// The line, from 1, that holds a byte.
pub(crate) fn line_at(bytes: &[u8], offset: usize) -> usize {
    1 + count_breaks(&bytes[..offset.min(bytes.len())])
}

/// The first line with its end: LF, CRLF or lone CR.
pub(crate) fn first_with_end(text: &str) -> &str {
    match memchr::memchr2(b'\n', b'\r', text.as_bytes()) {
        Some(offset) if text[offset..].starts_with("\r\n") => &text[..offset + 2],
        Some(offset) => &text[..offset + 1],
        None => text,
    }
}

pub(crate) fn with_ends(mut text: &str) -> impl Iterator<Item = &str> {
    iter::from_fn(move || {
        if text.is_empty() {
            return None;
        }
        let line = first_with_end(text);
        text = &text[line.len()..];
        Some(line)
    })
}

pub(crate) fn without_ends(text: &str) -> impl Iterator<Item = &str> {
    with_ends(text).map(|line| line.trim_end_matches(['\r', '\n']))
}

/// Whether `str.splitlines` ends a line at this character, although it is neither LF nor CR.
pub(crate) fn is_rare_line_break(character: char) -> bool {
    matches!(
        character,
        '\x0b' | '\x0c' | '\x1c'..='\x1e' | '\u{85}' | '\u{2028}' | '\u{2029}'
    )
}

/// Python's `str.isspace`.
pub(crate) fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\x1c'..='\x1f')
}

/// Python's `str.strip`.
pub(crate) fn strip(text: &str) -> &str {
    text.trim_matches(is_space)
}

/// Like [`str::trim`], but in place, since the text may be megabytes long.
pub(crate) fn trimmed(mut text: String) -> String {
    text.truncate(text.trim_end().len());
    let leading = text.len() - text.trim_start().len();
    text.drain(..leading);
    text
}

/// The text up to the first of these characters, or all of it.
pub(crate) fn before<'a>(text: &'a str, ends: &[char]) -> &'a str {
    match text.find(ends) {
        Some(end) => &text[..end],
        None => text,
    }
}
