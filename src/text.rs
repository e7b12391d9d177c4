//! Untrusted text in messages: shortened, and unable to act on whatever displays it.

use std::borrow::Cow;
use std::fmt::Write;

/// Makes text safe to print on one line of a terminal or a CI log.
///
/// Control characters (but the tab), line separators and invisible or bidirectional formatting
/// characters are written as escapes, and the two forms that GitHub Actions runs as commands are broken.
///
/// ```
/// assert_eq!(truewheel::render::inert("a\x1b[2J\u{202e}"), r"a\x1b[2J\u{202e}");
/// ```
pub fn inert(text: &str) -> Cow<'_, str> {
    let command = text
        .trim_start()
        .starts_with("::")
        .then(|| text.len() - text.trim_start().len());
    if command.is_none() && !text.contains("##[") && !text.chars().any(needs_escape) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len() + 8);
    for (at, character) in text.char_indices() {
        if command.is_some_and(|start| at == start + 1)
            || (character == '[' && safe.ends_with("##"))
        {
            safe.push('\\');
        }
        // Writing to a String cannot fail.
        let _ = match character {
            '\n' => safe.write_str("\\n"),
            '\r' => safe.write_str("\\r"),
            _ if !needs_escape(character) => safe.write_char(character),
            _ if character.is_ascii() => write!(safe, "\\x{:02x}", u32::from(character)),
            _ => write!(safe, "{}", character.escape_unicode()),
        };
    }
    Cow::Owned(safe)
}

pub(crate) fn needs_escape(character: char) -> bool {
    let invisible = matches!(
        character,
        '\u{200b}' | '\u{2060}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}'
    );
    invisible || (character != '\t' && is_control(character))
}

/// Control characters, line separators and bidirectional controls.
pub(crate) fn is_control(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// At most `limit` characters, with an ellipsis where some were cut.
pub(crate) fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((end, _)) => Cow::Owned(format!("{}…", &text[..end])),
        None => Cow::Borrowed(text),
    }
}

/// A value as it stands in a message.
pub(crate) fn quote(text: &str) -> String {
    format!("`{}`", shorten(text, 120))
}

/// The first few items, and how many more there are.
pub(crate) fn some_of<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items
        .by_ref()
        .take(8)
        .map(|item| shorten(&item.to_string(), 120).into())
        .collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A number with thousands separators.
pub(crate) fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// `1 file`, `2,000 files`.
pub(crate) fn counted(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!(
        "{} {noun}{}",
        grouped(number),
        if number == 1 { "" } else { "s" }
    )
}

/// A size for people, in binary units.
pub(crate) fn size(bytes: u64) -> String {
    let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")];
    match units.into_iter().find(|(shift, _)| bytes >> shift > 0) {
        Some((shift, unit)) => format!("{:.1} {unit}", bytes as f64 / (1u64 << shift) as f64),
        None => format!("{bytes} B"),
    }
}

/// The known word that a mistyped one most likely stands for.
pub(crate) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> &'a str {
    let word = word.to_lowercase();
    let likeness =
        |other: &str| strsim::jaro_winkler(&word, other) + strsim::sorensen_dice(&word, other);
    known
        .into_iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
        .unwrap_or_default()
}
