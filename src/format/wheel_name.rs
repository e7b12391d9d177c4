//! The file name of a wheel.

use crate::error::ParseError;
use crate::format::syntax::value::compared_by_meaning;
use crate::format::tag::DottedTags;
use crate::format::{PackageName, TagSet, Version};
use crate::serde_text::serde_as_text;
use std::str::FromStr;

/// A file name has at most a name, a version, a build tag and the three parts of its tags.
const MOST_PARTS: usize = 6;
const EXPECTED_FORM: &str = "expected `name-version[-build]-python-abi-platform.whl`";

/// A wheel's file name: `name-version[-build]-python-abi-platform.whl`. It displays and is
/// serialized as it was written, and equality is by meaning.
#[derive(Clone, Debug)]
pub struct WheelName {
    text: String,
    parts: WheelNameParts,
    tags: TagSet,
}

compared_by_meaning!(WheelName, parts);
serde_as_text!(WheelName);

impl WheelName {
    /// The text that was parsed.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The project's name.
    pub fn name(&self) -> &PackageName {
        &self.parts.name
    }

    /// The version.
    pub fn version(&self) -> &Version {
        &self.parts.version
    }

    /// The build tag, which starts with a digit.
    pub fn build(&self) -> Option<&str> {
        self.parts.build.as_deref()
    }

    /// The expanded tags.
    pub fn tags(&self) -> &TagSet {
        &self.tags
    }

    pub(crate) fn parts(&self) -> &WheelNameParts {
        &self.parts
    }
}

impl FromStr for WheelName {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let parts = WheelNameParts::parse(text)
            .map_err(|reason| ParseError::new("wheel file name", text, reason))?;
        Ok(Self {
            text: text.to_owned(),
            tags: parts.tags.expand(),
            parts,
        })
    }
}

/// What a file name means. Its tags are not expanded, since a lock may have thousands of names that
/// stand for thousands of tags each.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct WheelNameParts {
    pub name: PackageName,
    pub version: Version,
    build: Option<String>,
    tags: DottedTags,
}

impl WheelNameParts {
    /// Parses a file name. The error says what is wrong with it.
    pub fn parse(text: &str) -> Result<Self, String> {
        let Some(stem) = text.strip_suffix(".whl") else {
            return Err("it does not end in `.whl`".into());
        };
        let parts: Vec<&str> = stem.splitn(MOST_PARTS + 1, '-').collect();
        let [name, version, between @ .., python, abi, platform] = &parts[..] else {
            return Err(EXPECTED_FORM.into());
        };
        let build = build_tag(between)?;
        if stem.contains(|c: char| c.is_whitespace() || c.is_control()) {
            return Err("it has a space or a control character".into());
        }
        if name.contains("__") {
            return Err("the name contains `__`".into());
        }
        let reason = |error: ParseError| error.to_string();
        Ok(Self {
            name: name.parse().map_err(reason)?,
            version: version.parse().map_err(reason)?,
            build,
            tags: DottedTags::parse(&format!("{python}-{abi}-{platform}")).map_err(reason)?,
        })
    }

    /// The canonical form, which is the same for all equal names.
    pub fn canonical(&self) -> String {
        let name = self.name.normalized();
        let version = self.version.canonical();
        let build = self.build.as_deref().unwrap_or_default();
        format!("{name} {version} {build} {}", self.tags)
    }
}

/// Reads the parts between the version and the tags.
fn build_tag(parts: &[&str]) -> Result<Option<String>, &'static str> {
    match *parts {
        [] => Ok(None),
        [build] if build.starts_with(|c: char| c.is_ascii_digit()) => Ok(Some(build.to_owned())),
        [_] => Err("with six parts, the third is a build tag, which must start with a digit"),
        _ => Err(EXPECTED_FORM),
    }
}
