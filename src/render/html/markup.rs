//! A type for escaped HTML, and a page writer that accepts only that type.

use crate::digest::{Algorithm, Hash};
use crate::text::inert;
use crate::wording::{Part, Wording};
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use base64::write::EncoderWriter;
use flate2::Compression;
use flate2::write::DeflateEncoder;
use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, BufWriter, Write};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = concat!(
    "\n",
    include_str!("script/hunks.js"),
    include_str!("script/items.js"),
    include_str!("script/filter.js"),
    include_str!("script/place.js"),
    include_str!("script/main.js"),
);
/// A page has this many bytes of hunks and long lists as they are, so that a small one can be read without scripts.
const MOST_PLAIN_BYTES: u64 = 500_000;

/// Safe HTML: the markup comes from this crate's source code, and all other text in it is escaped.
#[derive(Clone, Default)]
pub(crate) struct Html(Cow<'static, str>);

/// Makes [`Html`] as `format!` makes a string, and escapes each value that is text. An attribute
/// needs double quotes around a value that comes from a wheel or a lock.
///
/// The template goes through `concat!`, so that `{name}` cannot capture a variable unescaped.
macro_rules! html {
    ($markup:literal) => {
        $crate::render::html::markup::Html::from_macro($markup.into())
    };
    ($template:literal, $($value:expr),+) => {{
        use $crate::render::html::markup::{Html, ToHtml};
        Html::from_macro(format!(concat!($template), $($value.to_html()),+).into())
    }};
}
pub(crate) use html;

/// A value that can be inserted into a template of [`html!`].
pub(crate) trait ToHtml {
    fn to_html(&self) -> impl Display;
}

impl ToHtml for Html {
    fn to_html(&self) -> impl Display {
        &self.0
    }
}

impl ToHtml for usize {
    fn to_html(&self) -> impl Display {
        self
    }
}

impl ToHtml for str {
    fn to_html(&self) -> impl Display {
        Html::text(self).0
    }
}

impl Html {
    /// Wraps markup without escaping it. Only [`html!`] may call this.
    pub fn from_macro(markup: Cow<'static, str>) -> Self {
        Self(markup)
    }

    pub fn text(text: &str) -> Self {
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
        Self(escaped.into())
    }

    pub fn code(text: &str) -> Self {
        html!("<code>{}</code>", text)
    }

    /// Escapes a message, and formats each of its literals, such as paths and values, with `markup`.
    pub fn wording(wording: &Wording, markup: impl Fn(&str) -> Self) -> Self {
        let parts = wording.parts().into_iter().map(|part| match part {
            Part::Words(words) => Self::text(words).0,
            Part::Literal(literal) => markup(literal).0,
        });
        Self(String::from_iter(parts).into())
    }

    /// Makes this a link to the element with that id, if there is an id.
    pub fn link_to(self, id: Option<String>) -> Self {
        match id {
            Some(id) => html!("<a href=\"#{}\">{}</a>", id, self),
            None => self,
        }
    }

    /// Makes this a link to another site. The URL's scheme must have been checked.
    #[cfg(feature = "code")]
    pub fn link_out(self, url: &str) -> Self {
        html!(
            "<a href=\"{}\" rel=\"noopener noreferrer\">{}</a>",
            url,
            self
        )
    }
}

/// The key under which a browser stores a reader's mark. The key is a digest of what was marked, so the mark carries
/// over to any page with the same thing, and is long enough that an attacker cannot make two things collide.
pub(crate) fn mark_key(marked: &str) -> String {
    const LENGTH: usize = 16;
    hex::encode(&Hash::of_bytes(Algorithm::Sha256, marked.as_bytes()).digest()[..LENGTH])
}

/// A page that is being written. The page embeds its style and script, and loads no other resource.
pub(crate) struct Page<'a> {
    out: &'a mut dyn Write,
    plain_bytes_left: u64,
}

impl<'a> Page<'a> {
    pub fn start(out: &'a mut dyn Write, title: &str) -> io::Result<Self> {
        let Html(title) = Html::text(title);
        // Each word gets its own `<span>`, so that no version number breaks across lines.
        let words = title.replace(' ', "</span> <span>");
        // If escaping ever fails, the Content Security Policy still blocks all other scripts and all requests.
        let script = BASE64.encode(Hash::of_bytes(Algorithm::Sha256, SCRIPT.as_bytes()).digest());
        let policy =
            format!("default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{script}'");
        writeln!(
            out,
            r#"<!DOCTYPE html>
<html lang=en>
<meta charset=utf-8>
<meta http-equiv=Content-Security-Policy content="{policy}">
<meta name=viewport content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{STYLE}</style>
<h1 id=top><span>{words}</span></h1>
<noscript><style>#tools {{ display: none; }}</style><p>Without scripts, this page has no filter or marks, and a large one shows only its first changes.</p></noscript>"#
        )?;
        Ok(Self {
            out,
            plain_bytes_left: MOST_PLAIN_BYTES,
        })
    }

    pub fn write(&mut self, html: Html) -> io::Result<()> {
        self.out.write_all(html.0.as_bytes())
    }

    pub fn line(&mut self, html: Html) -> io::Result<()> {
        writeln!(self.out, "{}", html.0)
    }

    /// Writes an element that the script prepares when it is first shown. Its content, which has about `size` bytes,
    /// is compressed into an attribute unless the page still has room for it.
    pub fn stored(
        &mut self,
        class: &str,
        size: u64,
        write_content: impl FnOnce(&mut Page<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        self.write(html!("<div class=\"stored {}\"", class))?;
        if size <= self.plain_bytes_left {
            self.plain_bytes_left -= size;
            self.write(html!(">"))?;
            write_content(self)?;
            return self.line(html!("</div>"));
        }
        self.write(html!(" data-deflated=\""))?;
        let base64 = EncoderWriter::new(&mut *self.out, &BASE64);
        let mut encoder = BufWriter::new(DeflateEncoder::new(base64, Compression::default()));
        write_content(&mut Page {
            out: &mut encoder,
            plain_bytes_left: 0,
        })?;
        encoder.into_inner()?.finish()?.finish()?;
        self.line(html!("\"></div>"))
    }

    pub fn finish(self) -> io::Result<()> {
        writeln!(self.out, "<script>{SCRIPT}</script>\n</html>")
    }
}

#[cfg(test)]
mod tests {
    use super::Html;
    use crate::wording::Wording;

    #[test]
    fn only_templates_stay_markup() {
        let message = Html::wording(&Wording::new("<words> ").name("<name>"), Html::code);
        let Html(paragraph) = html!("<p title=\"{}\">{}", "\"&", message);
        let expected = "<p title=\"&quot;&amp;\">&lt;words&gt; <code>&lt;name&gt;</code>";
        assert_eq!(paragraph, expected);
    }
}
