//! The WHEEL file: the version of the format, and the tags.

use crate::error::ParseError;
use crate::format::syntax::file::{DefectLog, FileText};
use crate::format::tag::MOST_TAGS;
use crate::format::{Defect, FormatVersion, Header, Headers, TagSet};
use crate::limits::{Limit, Limits};
use serde::Serialize;

/// The WHEEL file in dist-info. Values are trimmed, since real wheels put them on the line after
/// the name. It is serialized as its [`Headers`] are.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(transparent)]
pub struct WheelFile {
    headers: Headers,
}

impl WheelFile {
    /// Parses a file. It never fails: faults of syntax are in [`defects`](Self::defects).
    pub fn parse(bytes: &[u8]) -> Self {
        Self::parse_with(bytes, &Limits::new())
    }

    /// Parses under other limits than the defaults, as
    /// [`Metadata::parse_with`](crate::Metadata::parse_with) does.
    pub fn parse_with(bytes: &[u8], limits: &Limits) -> Self {
        Self::parse_owned(bytes.to_vec(), limits)
    }

    /// Like `parse_with`, without a copy.
    pub(crate) fn parse_owned(bytes: Vec<u8>, limits: &Limits) -> Self {
        let mut log = DefectLog::new(limits);
        let (text, _) = FileText::decode(bytes, Limit::MetadataSize, &mut log);
        Self {
            headers: Headers::split(&text, text.past_bom(), log),
        }
    }

    /// The headers with their source text and lines.
    pub fn headers(&self) -> &Headers {
        &self.headers
    }

    /// The syntax errors, sorted by line.
    pub fn defects(&self) -> &[Defect] {
        self.headers.defects()
    }

    fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.headers.get_all(name).map(Header::value).map(str::trim)
    }

    /// `Wheel-Version`.
    pub fn wheel_version(&self) -> Option<Result<FormatVersion, ParseError>> {
        self.values("Wheel-Version").next().map(str::parse)
    }

    /// `Generator`, to which a tool that changes a built wheel may add.
    pub fn generators(&self) -> impl Iterator<Item = &str> {
        self.values("Generator")
    }

    /// `Root-Is-Purelib`. Only lower case is valid: installers disagree on `True`.
    pub fn root_is_purelib(&self) -> Option<Result<bool, ParseError>> {
        let text = self.values("Root-Is-Purelib").next()?;
        let reason = "expected `true` or `false`, in lower case";
        let invalid = |_| ParseError::new("Root-Is-Purelib", text, reason);
        Some(text.parse().map_err(invalid))
    }

    /// `Build`.
    pub fn build(&self) -> Option<&str> {
        self.values("Build").next()
    }

    /// Every `Tag`, expanded.
    pub fn tags(&self) -> Result<TagSet, ParseError> {
        let mut tags = Vec::new();
        for text in self.values("Tag") {
            let line: TagSet = text.parse()?;
            tags.extend(line.iter().cloned());
            if tags.len() > MOST_TAGS {
                let reason = "the Tag lines expand to too many tags";
                return Err(ParseError::new("tag", text, reason));
            }
        }
        Ok(TagSet::from_iter(tags))
    }
}
