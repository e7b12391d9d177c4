//! The small grammars of single METADATA fields.

use crate::error::ParseError;
use std::str::FromStr;

/// A `Project-URL` value: a label, a comma and a URL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProjectUrl {
    label: String,
    url: String,
}

impl ProjectUrl {
    /// The label as written.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The URL as written.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The label as PEP 753 normalizes it, with well-known aliases resolved: `Bug Tracker` is `issues`.
    pub fn canonical_label(&self) -> String {
        let mut label = self.label.to_lowercase();
        label.retain(|c| !c.is_ascii_punctuation() && !c.is_whitespace());
        match label.as_str() {
            "repository" | "sourcecode" | "github" => "source",
            "changes" | "whatsnew" | "history" => "changelog",
            "docs" => "documentation",
            "bugs" | "issue" | "tracker" | "issuetracker" | "bugtracker" => "issues",
            "sponsor" | "donate" | "donation" => "funding",
            other => other,
        }
        .to_owned()
    }
}

impl FromStr for ProjectUrl {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let invalid = |reason: &str| Err(ParseError::new("project URL", text, reason));
        match text
            .split_once(',')
            .map(|(label, url)| (label.trim(), url.trim()))
        {
            None | Some(("", _) | (_, "")) => invalid("expected `label, URL`"),
            Some((label, _)) if label.chars().count() > 32 => {
                invalid("the label has more than 32 characters")
            }
            Some((label, url)) => Ok(Self {
                label: label.to_owned(),
                url: url.to_owned(),
            }),
        }
    }
}

/// An `Import-Name` or `Import-Namespace` value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ImportName {
    name: String,
    private: bool,
}

impl ImportName {
    /// The dotted name. It is empty where a project declares that it has nothing to import.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is marked `; private`.
    pub fn is_private(&self) -> bool {
        self.private
    }
}

impl FromStr for ImportName {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        const KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else \
            except finally for from global if import in is lambda nonlocal not or pass raise return try while with yield";
        let invalid = |reason: &str| Err(ParseError::new("import name", text, reason));
        let (name, private) = match text.split_once(';') {
            None => (text.trim(), false),
            Some((name, option)) if option.trim() == "private" => (name.trim(), true),
            Some(_) => return invalid("only `private` may follow `;`"),
        };
        let importable =
            |part: &str| is_identifier(part) && !KEYWORDS.split(' ').any(|keyword| keyword == part);
        if !text.trim().is_empty() && !name.split('.').all(importable) {
            return invalid("expected Python identifiers joined by dots");
        }
        Ok(Self {
            name: name.to_owned(),
            private,
        })
    }
}

pub(crate) fn is_identifier(text: &str) -> bool {
    text.starts_with(|c| c == '_' || unicode_ident::is_xid_start(c))
        && text.chars().all(unicode_ident::is_xid_continue)
}

/// A `Description-Content-Type` with its defaults filled in, so that equal types have equal text.
pub(crate) fn content_type(text: &str) -> Result<String, ParseError> {
    let invalid = |reason: &str| Err(ParseError::new("content type", text, reason));
    let parsed = mailparse::parse_content_type(text);
    let parameter = |name: &str, default: &str| {
        parsed
            .params
            .get(name)
            .map_or(default, String::as_str)
            .to_lowercase()
    };
    if parameter("charset", "utf-8") != "utf-8" {
        return invalid("the charset must be UTF-8");
    }
    match (
        parsed.mimetype.as_str(),
        parameter("variant", "gfm").as_str(),
    ) {
        ("text/plain" | "text/x-rst", _) => Ok(parsed.mimetype),
        ("text/markdown", variant @ ("gfm" | "commonmark")) => {
            Ok(format!("text/markdown; variant={variant}"))
        }
        ("text/markdown", _) => invalid("the variant must be GFM or CommonMark"),
        _ => invalid("expected text/plain, text/x-rst or text/markdown"),
    }
}

/// Whether a value has an RFC 2047 word such as `=?utf-8?q?x?=`, which uv decodes and Python does not.
pub(crate) fn has_encoded_word(value: &str) -> bool {
    let pieces: Vec<&str> = value.split('?').collect();
    pieces.windows(3).enumerate().any(|(at, word)| {
        word[0].ends_with('=') && matches!(word[2], "q" | "Q" | "b" | "B") && at + 4 < pieces.len()
    }) && value.contains("?=")
}
