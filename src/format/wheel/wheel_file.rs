use crate::error::ParseError;
use crate::format::{Defect, FormatVersion, Header, Headers, TagSet};
use crate::limits::Limits;

/// The WHEEL file in dist-info. Values are trimmed, since real wheels put them on the line after the name.
#[derive(Clone, Debug, Default)]
pub struct WheelFile {
    headers: Headers,
}

impl WheelFile {
    /// Parses a file. It never fails: faults of syntax are in [`defects`](Self::defects).
    pub fn parse(bytes: &[u8]) -> Self {
        Self::parse_with(bytes, &Limits::new())
    }

    /// Parses under other limits than the defaults. Passing one is a defect.
    pub fn parse_with(bytes: &[u8], limits: &Limits) -> Self {
        Self {
            headers: Headers::parse_past_bom(bytes, limits),
        }
    }

    /// The headers with their source text and lines.
    pub fn headers(&self) -> &Headers {
        &self.headers
    }

    /// The faults of syntax, by line.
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
        let invalid = |text| {
            ParseError::new(
                "Root-Is-Purelib",
                text,
                "expected `true` or `false`, in lower case",
            )
        };
        self.values("Root-Is-Purelib")
            .next()
            .map(|text| text.parse().map_err(|_| invalid(text)))
    }

    /// `Build`.
    pub fn build(&self) -> Option<&str> {
        self.values("Build").next()
    }

    /// Every `Tag`, expanded.
    pub fn tags(&self) -> Result<TagSet, ParseError> {
        let (mut tags, mut expanded) = (TagSet::default(), 0);
        for text in self.values("Tag") {
            let line: TagSet = text.parse()?;
            expanded += line.len();
            if expanded > TagSet::MOST_TAGS {
                return Err(ParseError::new(
                    "tag",
                    text,
                    "the Tag lines expand to too many tags",
                ));
            }
            tags.add(line);
        }
        Ok(tags)
    }
}
