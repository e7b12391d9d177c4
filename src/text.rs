//! Helpers for messages: escaping and shortening untrusted text, hiding the secrets in URLs, and
//! writing numbers and lists.

use std::borrow::Cow;

/// A message shows at most this many characters of a value, and of a path.
const LONGEST_VALUE: usize = 120;
const LONGEST_PATH: usize = 300;
/// A message shows at most this many items of a list.
pub(crate) const LONGEST_LIST: usize = 8;
/// The first of these after a URL's `://` ends its credentials, host and port.
pub(crate) const AUTHORITY_ENDS: [char; 4] = ['/', '\\', '?', '#'];

/// Makes text safe to print on one line of a terminal or a CI log.
///
/// Control characters (but the tab), line separators and invisible or bidirectional formatting
/// characters are written as escapes, and the two forms that GitHub Actions runs as commands are
/// broken.
///
/// ```
/// assert_eq!(truewheel::render::inert("a\x1b[2J\u{202e}"), r"a\x1b[2J\u{202e}");
/// ```
pub fn inert(text: &str) -> Cow<'_, str> {
    let second_colon = second_colon_of_command(text);
    if second_colon.is_none() && !text.contains("##[") && !text.chars().any(needs_escape) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len() + 8);
    for (offset, character) in text.char_indices() {
        let completes_command =
            Some(offset) == second_colon || (character == '[' && safe.ends_with("##"));
        if completes_command {
            safe.push('\\');
        }
        match character {
            '\n' => safe.push_str("\\n"),
            '\r' => safe.push_str("\\r"),
            _ if !needs_escape(character) => safe.push(character),
            _ if character.is_ascii() => {
                safe.extend((character as u8).escape_ascii().map(char::from))
            }
            _ => safe.extend(character.escape_unicode()),
        }
    }
    Cow::Owned(safe)
}

/// GitHub Actions runs a line that starts with `::`, also after white space.
fn second_colon_of_command(text: &str) -> Option<usize> {
    let rest = text.trim_start().strip_prefix("::")?;
    Some(text.len() - rest.len() - 1)
}

pub(crate) fn needs_escape(character: char) -> bool {
    let invisible = matches!(
        character,
        '\u{200b}' | '\u{2060}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}'
    );
    invisible || (character != '\t' && is_control(character))
}

/// Whether this is a control character, a line separator or a bidirectional control.
pub(crate) fn is_control(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Cuts text to `limit` characters, and adds an ellipsis if any were cut.
pub(crate) fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((end, _)) => Cow::Owned(format!("{}…", &text[..end])),
        None => Cow::Borrowed(text),
    }
}

pub(crate) fn shorten_path(path: &str) -> Cow<'_, str> {
    shorten(path, LONGEST_PATH)
}

pub(crate) fn shorten_value(value: &str) -> Cow<'_, str> {
    shorten(value, LONGEST_VALUE)
}

/// Puts a value in backticks for a message, shortened and without the credentials of any URL.
pub(crate) fn quote(text: &str) -> String {
    format!("`{}`", shorten_value(&without_credentials(text)))
}

/// Removes the user name and password from every URL in a text.
pub(crate) fn without_credentials(text: &str) -> String {
    let mut plain = String::new();
    let mut rest = text;
    while let Some(scheme_end) = rest.find("://") {
        let (start, url) = rest.split_at(scheme_end + "://".len());
        plain += start;
        rest = &url[credentials_length(url)..];
    }
    plain + rest
}

/// Removes a URL's query, which is often a token or a signature.
pub(crate) fn without_query(url: &str) -> &str {
    url.split_once('?').map_or(url, |(start, _)| start)
}

/// Cuts a URL down to its scheme, host and port. A local path stays, also in a `file:` URL.
pub(crate) fn host_only(location: &str) -> String {
    let Some((scheme, rest)) = location.split_once("://") else {
        return location.to_owned();
    };
    if scheme.ends_with("file") {
        return without_query(location).to_owned();
    }
    let host_of = |text: &str| {
        let authority = text.split(AUTHORITY_ENDS).next().unwrap_or_default();
        authority.rsplit('@').next().unwrap_or_default().to_owned()
    };
    let mut host = host_of(rest);
    let port = host.rsplit(']').next().and_then(|it| it.split_once(':'));
    // A port that is no number is really the start of a password that contains `/`, `?` or `#`.
    if port.is_some_and(|(_, port)| port.parse::<u16>().is_err()) {
        let (_, after_credentials) = rest.rsplit_once('@').unwrap_or_default();
        host = host_of(after_credentials);
    }
    format!("{scheme}://{host}")
}

/// Applies [`host_only`] to each word of a message.
pub(crate) fn hosts_only(message: &str) -> String {
    let shown = |word: &str| {
        let url = word.trim_end_matches(['`', '"', ',', ':']);
        host_only(url) + &word[url.len()..]
    };
    Vec::from_iter(message.split(' ').map(shown)).join(" ")
}

/// The length of the credentials and their `@` at the start of a URL that has lost its scheme.
fn credentials_length(url: &str) -> usize {
    let word = url.split(char::is_whitespace).next().unwrap_or_default();
    let word = word.split("://").next().unwrap_or_default();
    let authority = word.split('/').next().unwrap_or_default();
    let host = authority.rsplit(['@', ']']).next().unwrap_or_default();
    let port = host.split_once(':').map_or("0", |(_, port)| port);
    // If the text after the colon is not a port, it starts a password that has a `/` in it.
    let searched = match port.parse::<u16>() {
        Ok(_) => authority,
        Err(_) => word,
    };
    searched.rfind('@').map_or(0, |at| at + 1)
}

/// Lists the first few items, and says how many more there are.
pub(crate) fn some_of<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let first: Vec<T> = items.by_ref().take(LONGEST_LIST).collect();
    let total = first.len() + items.count();
    some_of_total(first, total)
}

/// Like [`some_of`], for items whose number is known, so that only the first few are looked at.
pub(crate) fn some_of_total<T: ToString>(
    items: impl IntoIterator<Item = T>,
    total: usize,
) -> String {
    let mut shown = Vec::new();
    for item in items.into_iter().take(LONGEST_LIST) {
        shown.push(shorten(&item.to_string(), LONGEST_VALUE).into_owned());
    }
    match total - shown.len() {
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

/// A number with its noun, such as `1 file` or `2,000 files`.
pub(crate) fn counted(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    let ending = if number == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", grouped(number))
}

/// A human-readable size, in binary units.
pub(crate) fn size(bytes: u64) -> String {
    for (unit, name) in [(1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")] {
        if bytes >= unit {
            return format!("{:.1} {name}", bytes as f64 / unit as f64);
        }
    }
    format!("{bytes} B")
}

/// The known word that a mistyped one most likely stands for.
pub(crate) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> &'a str {
    let word = word.to_lowercase();
    let similarity =
        |other: &str| strsim::jaro_winkler(&word, other) + strsim::sorensen_dice(&word, other);
    known
        .into_iter()
        .max_by(|a, b| similarity(a).total_cmp(&similarity(b)))
        .unwrap_or_default()
}
