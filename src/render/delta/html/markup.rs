//! Text as HTML.

use crate::text::inert;

/// For text, and for an attribute in double quotes.
pub(in crate::render) fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in inert(text).chars() {
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            _ => escaped.push(character),
        }
    }
    escaped
}

pub(in crate::render) fn code(text: &str) -> String {
    format!("<code>{}</code>", escape(text))
}

/// `html` is escaped already. Without a target it stays as it is.
pub(in crate::render) fn link(target: Option<&str>, html: &str) -> String {
    match target {
        Some(id) => format!("<a href=\"#{id}\">{html}</a>"),
        None => html.to_owned(),
    }
}
