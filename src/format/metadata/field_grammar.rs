//! The small grammars of single METADATA fields.

use crate::error::ParseError;
use crate::format::syntax::value::check_size;
use crate::limits::Limits;
use crate::serde_text::serde_as_text;
use mailparse::ParsedContentType;
use std::fmt;
use std::str::FromStr;

/// The label of a `Project-URL` may have at most this many characters.
const LONGEST_LABEL: usize = 32;

const PYTHON_KEYWORDS: &[&str] = &[
    "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue",
    "def", "del", "elif", "else", "except", "finally", "for", "from", "global", "if", "import",
    "in", "is", "lambda", "nonlocal", "not", "or", "pass", "raise", "return", "try", "while",
    "with", "yield",
];

/// A `Project-URL` value: a label, a comma and a URL. It displays and is serialized as such text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ProjectUrl {
    label: String,
    url: String,
}

serde_as_text!(ProjectUrl);

impl ProjectUrl {
    /// The label as written.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The URL as written.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The label as PEP 753 normalizes it, with well-known aliases resolved: `Bug Tracker` is
    /// `issues`.
    pub fn canonical_label(&self) -> String {
        let mut label = self.label.to_lowercase();
        label.retain(|c| !c.is_ascii_punctuation() && !c.is_whitespace());
        let canonical = match label.as_str() {
            "repository" | "sourcecode" | "github" => "source",
            "changes" | "whatsnew" | "history" => "changelog",
            "docs" => "documentation",
            "bugs" | "issue" | "tracker" | "issuetracker" | "bugtracker" => "issues",
            "sponsor" | "donate" | "donation" => "funding",
            other => other,
        };
        canonical.to_owned()
    }
}

impl FromStr for ProjectUrl {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let invalid = |reason: &str| Err(ParseError::new("project URL", text, reason));
        let (label, url) = text.split_once(',').unwrap_or_default();
        let label = label.trim();
        let url = url.trim();
        if label.is_empty() || url.is_empty() {
            return invalid("expected `label, URL`");
        }
        if label.chars().count() > LONGEST_LABEL {
            let reason = format!("the label has more than {LONGEST_LABEL} characters");
            return invalid(&reason);
        }
        Ok(Self {
            label: label.to_owned(),
            url: url.to_owned(),
        })
    }
}

impl fmt::Display for ProjectUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", self.label, self.url)
    }
}

/// An `Import-Name` or `Import-Namespace` value. It displays and is serialized as such text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ImportName {
    name: String,
    private: bool,
}

serde_as_text!(ImportName);

impl ImportName {
    /// The dotted name, which is empty if a project declares that it has nothing to import.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the name is marked `; private`.
    pub fn is_private(&self) -> bool {
        self.private
    }
}

impl FromStr for ImportName {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let invalid = |reason: &str| Err(ParseError::new("import name", text, reason));
        let (name, private) = match text.split_once(';') {
            None => (text.trim(), false),
            Some((name, option)) if option.trim() == "private" => (name.trim(), true),
            Some(_) => return invalid("only `private` may follow `;`"),
        };
        let is_importable = |part: &str| is_identifier(part) && !PYTHON_KEYWORDS.contains(&part);
        if !text.trim().is_empty() && !name.split('.').all(is_importable) {
            return invalid("expected Python identifiers joined by dots");
        }
        Ok(Self {
            name: name.to_owned(),
            private,
        })
    }
}

impl fmt::Display for ImportName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        if self.private {
            f.write_str("; private")?;
        }
        Ok(())
    }
}

/// Python's `str.isidentifier`.
pub(crate) fn is_identifier(text: &str) -> bool {
    text.starts_with(|c| c == '_' || unicode_ident::is_xid_start(c))
        && text.chars().all(unicode_ident::is_xid_continue)
}

/// Whether a value has an RFC 2047 word such as `=?utf-8?q?x?=`, which uv decodes and Python does
/// not.
pub(crate) fn has_encoded_word(value: &str) -> bool {
    let starts_word = |(start, opening): (usize, &str)| {
        // The pieces are the character set, the encoding, the text, and what follows.
        let mut pieces = value[start + opening.len()..].split('?');
        matches!(pieces.nth(1), Some("q" | "Q" | "b" | "B")) && pieces.nth(1).is_some()
    };
    value.contains("?=") && value.match_indices("=?").any(starts_word)
}

/// Parses a `Description-Content-Type` and fills in its defaults, so that equal types have equal
/// text.
pub(crate) fn parse_content_type(text: &str, limits: &Limits) -> Result<String, ParseError> {
    check_size(text, limits)?;
    let invalid = |reason: &str| Err(ParseError::new("content type", text, reason));
    let parsed = mailparse::parse_content_type(text);
    if parameter(&parsed, "charset", "utf-8") != "utf-8" {
        return invalid("the charset must be UTF-8");
    }
    match parsed.mimetype.as_str() {
        "text/plain" | "text/x-rst" => Ok(parsed.mimetype),
        "text/markdown" => match parameter(&parsed, "variant", "gfm").as_str() {
            variant @ ("gfm" | "commonmark") => Ok(format!("text/markdown; variant={variant}")),
            _ => invalid("the variant must be GFM or CommonMark"),
        },
        _ => invalid("expected text/plain, text/x-rst or text/markdown"),
    }
}

/// A parameter's value in lower case.
fn parameter(content_type: &ParsedContentType, name: &str, default: &str) -> String {
    match content_type.params.get(name) {
        Some(value) => value.to_lowercase(),
        None => default.to_owned(),
    }
}
