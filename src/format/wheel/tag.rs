//! Compatibility tags, alone and in sets.

use crate::error::ParseError;
use crate::serde_text::serde_as_text;
use serde::{Deserialize, Deserializer, Serialize};
use std::collections::BTreeSet;
use std::str::FromStr;
use std::sync::Arc;
use std::{fmt, slice};

/// Dotted parts multiply, so a short text could expand to gigabytes. Real sets stay under 100 tags.
pub(super) const MOST_TAGS: usize = 4096;
const LONGEST_TEXT: usize = 1024;

/// One compatibility tag, such as `cp312-abi3-win_amd64`, in lower case. It is serialized as such
/// text.
///
/// ```
/// let tag: truewheel::format::Tag = "CP312-abi3-win_amd64".parse()?;
/// assert_eq!([tag.python(), tag.abi(), tag.platform()], ["cp312", "abi3", "win_amd64"]);
/// # Ok::<(), truewheel::format::ParseError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tag {
    python: Arc<str>,
    abi: Arc<str>,
    platform: Arc<str>,
}

serde_as_text!(Tag);

impl Tag {
    /// The interpreter, such as `py3`.
    pub fn python(&self) -> &str {
        &self.python
    }

    /// The ABI, such as `none`.
    pub fn abi(&self) -> &str {
        &self.abi
    }

    /// The platform, such as `any`.
    pub fn platform(&self) -> &str {
        &self.platform
    }
}

impl FromStr for Tag {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let mut set: TagSet = text.parse()?;
        match set.tags.pop() {
            Some(tag) if !text.contains('.') => Ok(tag),
            _ => Err(ParseError::new("tag", text, "it is a dotted set of tags")),
        }
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}-{}", self.python, self.abi, self.platform)
    }
}

/// A set of tags, parsed from the dotted form: `py2.py3-none-any` is two.
///
/// It displays in that form if it has one, and otherwise as its tags with commas between them. It
/// is serialized as a list of tags. [`SupportedTags`](crate::SupportedTags) ranks it.
///
/// ```
/// let tags: truewheel::format::TagSet = "py3.py2-none-any".parse()?;
/// assert!(tags.iter().map(|tag| tag.python()).eq(["py2", "py3"]));
/// assert_eq!(tags.to_string(), "py2.py3-none-any");
/// # Ok::<(), truewheel::format::ParseError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(transparent)]
pub struct TagSet {
    /// Sorted, and without repeats.
    tags: Vec<Tag>,
}

impl TagSet {
    /// The tags in order.
    pub fn iter(&self) -> impl Iterator<Item = &Tag> {
        self.tags.iter()
    }

    /// The number of tags.
    pub fn len(&self) -> usize {
        self.tags.len()
    }

    /// Whether there is no tag.
    pub fn is_empty(&self) -> bool {
        self.tags.is_empty()
    }

    /// Whether the set has this tag.
    pub fn contains(&self, tag: &Tag) -> bool {
        self.tags.binary_search(tag).is_ok()
    }

    /// The dotted form of the smallest set that has one and holds these tags.
    pub(crate) fn dotted(&self) -> String {
        DottedTags::around(self).to_string()
    }
}

impl FromStr for TagSet {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Ok(DottedTags::parse(text)?.expand())
    }
}

impl fmt::Display for TagSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dotted = DottedTags::around(self);
        if !self.is_empty() && dotted.count() == self.len() {
            return dotted.fmt(f);
        }
        let tags: Vec<String> = self.iter().map(Tag::to_string).collect();
        f.write_str(&tags.join(", "))
    }
}

impl FromIterator<Tag> for TagSet {
    fn from_iter<I: IntoIterator<Item = Tag>>(tags: I) -> Self {
        let mut tags = Vec::from_iter(tags);
        tags.sort_unstable();
        tags.dedup();
        Self { tags }
    }
}

impl<'a> IntoIterator for &'a TagSet {
    type Item = &'a Tag;
    type IntoIter = slice::Iter<'a, Tag>;

    fn into_iter(self) -> Self::IntoIter {
        self.tags.iter()
    }
}

impl<'de> Deserialize<'de> for TagSet {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::from_iter(Vec::<Tag>::deserialize(deserializer)?))
    }
}

/// A set of tags in its dotted form, which can be checked and compared without being expanded.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct DottedTags {
    pythons: BTreeSet<Arc<str>>,
    abis: BTreeSet<Arc<str>>,
    platforms: BTreeSet<Arc<str>>,
}

impl DottedTags {
    pub fn parse(text: &str) -> Result<Self, ParseError> {
        let invalid = |reason: &str| Err(ParseError::new("tag", text, reason));
        if text.len() > LONGEST_TEXT {
            return invalid("it is longer than any file name");
        }
        let lower = text.to_ascii_lowercase();
        let parts: Vec<&str> = lower.split('-').collect();
        let [pythons, abis, platforms] = parts[..] else {
            return invalid("expected `python-abi-platform`");
        };
        if !lower.split(['-', '.']).all(is_word) {
            return invalid("each part must be letters, digits and `_`");
        }
        let starts_with_digit = |python: &str| python.starts_with(|c: char| c.is_ascii_digit());
        if pythons.split('.').any(starts_with_digit) {
            return invalid("the Python tag cannot start with a digit");
        }
        let dotted = Self {
            pythons: pythons.split('.').map(Arc::from).collect(),
            abis: abis.split('.').map(Arc::from).collect(),
            platforms: platforms.split('.').map(Arc::from).collect(),
        };
        if dotted.count() > MOST_TAGS {
            return invalid("it expands to too many tags");
        }
        Ok(dotted)
    }

    /// The smallest that holds these tags.
    fn around(tags: &TagSet) -> Self {
        let mut dotted = Self::default();
        for tag in tags {
            dotted.pythons.insert(Arc::clone(&tag.python));
            dotted.abis.insert(Arc::clone(&tag.abi));
            dotted.platforms.insert(Arc::clone(&tag.platform));
        }
        dotted
    }

    /// The number of tags that it stands for.
    fn count(&self) -> usize {
        let interpreters = self.pythons.len().saturating_mul(self.abis.len());
        interpreters.saturating_mul(self.platforms.len())
    }

    pub fn expand(&self) -> TagSet {
        // The parts are sorted, so the tags come out sorted.
        let mut tags = Vec::with_capacity(self.count());
        for python in &self.pythons {
            for abi in &self.abis {
                for platform in &self.platforms {
                    tags.push(Tag {
                        python: Arc::clone(python),
                        abi: Arc::clone(abi),
                        platform: Arc::clone(platform),
                    });
                }
            }
        }
        TagSet { tags }
    }
}

impl fmt::Display for DottedTags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dotted = |words: &BTreeSet<Arc<str>>| Vec::from_iter(words.clone()).join(".");
        let pythons = dotted(&self.pythons);
        let abis = dotted(&self.abis);
        let platforms = dotted(&self.platforms);
        write!(f, "{pythons}-{abis}-{platforms}")
    }
}

fn is_word(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    !text.is_empty() && text.bytes().all(is_allowed)
}
