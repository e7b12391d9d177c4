//! Compatibility tags: alone, in the sets of a wheel, and in the order in which an interpreter
//! prefers them.

use crate::error::ParseError;
use crate::serde_text::serde_as_text;
use serde::{Deserialize, Deserializer, Serialize};
use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::str::FromStr;
use std::sync::Arc;
use std::{fmt, slice};

/// Dotted parts multiply, so a short text could expand to gigabytes. Real sets stay under 100 tags.
pub(super) const MOST_TAGS: usize = 4096;
const LONGEST_TEXT: usize = 1024;

/// One compatibility tag, such as `cp312-abi3-win_amd64`, in lower case. It is serialized as such
/// text.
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
            _ => Err(ParseError::new(
                "tag",
                text,
                "it combines several tags with dots",
            )),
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
/// A set displays in that form if it has one, and otherwise as its tags with commas between them.
/// A set is serialized as a list of tags. [`SupportedTags`] ranks sets as pip does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(transparent)]
pub struct TagSet {
    /// The tags are sorted, and have no repeats.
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

    /// The shortest dotted form that covers all these tags. It may stand for more.
    pub(crate) fn dotted(&self) -> String {
        DottedTags::covering(self).to_string()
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
        let dotted = DottedTags::covering(self);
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

    /// The smallest dotted set that covers these tags.
    fn covering(tags: &TagSet) -> Self {
        let mut dotted = Self::default();
        for tag in tags {
            dotted.pythons.insert(Arc::clone(&tag.python));
            dotted.abis.insert(Arc::clone(&tag.abi));
            dotted.platforms.insert(Arc::clone(&tag.platform));
        }
        dotted
    }

    /// The number of tags after expansion.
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

/// The newest minor version of Python 3 that is released.
pub(crate) const NEWEST_MINOR: u8 = 15;
const FIRST_WITH_STABLE_ABI: (u8, u8) = (3, 2);

/// The tags that an interpreter supports, the most preferred first.
///
/// Collect the list from tags, or let [`cpython`](Self::cpython) make it. A tag that is repeated
/// keeps its first place. Serde writes a list of tags.
///
/// ```
/// use truewheel::SupportedTags;
///
/// let supported = SupportedTags::cpython(3, 12, ["win_amd64"])?;
/// assert_eq!(supported.rank(&"cp312-cp312-win_amd64".parse()?), Some(0));
/// assert!(supported.rank(&"py2.py3-none-any".parse()?) > Some(0));
/// assert_eq!(supported.rank(&"cp313-abi3-win_amd64".parse()?), None);
/// # Ok::<(), truewheel::format::ParseError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct SupportedTags {
    tags: Vec<Tag>,
    #[serde(skip)]
    ranks: HashMap<Tag, usize>,
}

impl SupportedTags {
    /// The tags of a standard build of CPython, as `packaging.tags.sys_tags` orders them.
    ///
    /// `platforms` must have every platform tag that the machine runs, the most preferred first:
    /// `manylinux_2_28_x86_64` does not bring `manylinux_2_17_x86_64` with it. A platform that
    /// cannot be part of a tag is an error.
    pub fn cpython(
        major: u8,
        minor: u8,
        platforms: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, ParseError> {
        // The ABI lost its flag for wide Unicode in 3.3, and that for pymalloc in 3.8.
        let flags = match (major, minor) {
            (..3, _) | (3, ..3) => "mu",
            (3, ..8) => "m",
            _ => "",
        };
        let abi = format!("cp{major}{minor}{flags}");
        Self::cpython_with_abi(major, minor, &abi, platforms)
    }

    /// Like [`cpython`](Self::cpython), for a build with another ABI, such as the free-threaded
    /// `cp313t`.
    pub fn cpython_with_abi(
        major: u8,
        minor: u8,
        abi: &str,
        platforms: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, ParseError> {
        let platforms = Vec::from_iter(platforms);
        let mut tags = Vec::new();
        for python_and_abi in platform_specific(major, minor, abi) {
            for platform in &platforms {
                tags.push(format!("{python_and_abi}-{}", platform.as_ref()));
            }
        }
        tags.push(format!("cp{major}{minor}-none-any"));
        for python in generic_pythons(major, minor) {
            tags.push(format!("{python}-none-any"));
        }
        tags.iter().map(|tag| tag.parse()).collect()
    }

    /// The place, from 0, of the most preferred of a wheel's tags, or `None` if the wheel cannot be
    /// installed. Of several wheels, installers take the one with the lowest rank.
    pub fn rank(&self, tags: &TagSet) -> Option<usize> {
        let ranks = tags.iter().filter_map(|tag| self.ranks.get(tag));
        ranks.min().copied()
    }

    /// The tags, the most preferred first.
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
}

impl FromIterator<Tag> for SupportedTags {
    fn from_iter<I: IntoIterator<Item = Tag>>(tags: I) -> Self {
        let mut supported = Self::default();
        for tag in tags {
            if let Entry::Vacant(entry) = supported.ranks.entry(tag.clone()) {
                entry.insert(supported.tags.len());
                supported.tags.push(tag);
            }
        }
        supported
    }
}

impl<'a> IntoIterator for &'a SupportedTags {
    type Item = &'a Tag;
    type IntoIter = slice::Iter<'a, Tag>;

    fn into_iter(self) -> Self::IntoIter {
        self.tags.iter()
    }
}

impl<'de> Deserialize<'de> for SupportedTags {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::from_iter(Vec::<Tag>::deserialize(deserializer)?))
    }
}

/// Each `python-abi` that goes with every platform, the most preferred first.
fn platform_specific(major: u8, minor: u8, abi: &str) -> Vec<String> {
    let abi = abi.to_ascii_lowercase();
    let is_free_threaded = abi == "abi3t" || (abi.starts_with("cp") && abi.contains('t'));
    let stable_abi = if is_free_threaded { "abi3t" } else { "abi3" };
    let has_stable_abi = (major, minor) >= FIRST_WITH_STABLE_ABI;

    let mut pairs = Vec::new();
    if abi != stable_abi && abi != "none" {
        pairs.push(format!("cp{major}{minor}-{abi}"));
    }
    if has_stable_abi {
        pairs.push(format!("cp{major}{minor}-{stable_abi}"));
    }
    pairs.push(format!("cp{major}{minor}-none"));
    if has_stable_abi {
        for earlier in (FIRST_WITH_STABLE_ABI.1..minor).rev() {
            pairs.push(format!("cp{major}{earlier}-{stable_abi}"));
        }
    }
    for python in generic_pythons(major, minor) {
        pairs.push(format!("{python}-none"));
    }
    pairs
}

/// The generic Python tags, which for 3.12 are `py312`, `py3`, `py311` and so on down to
/// `py30`.
fn generic_pythons(major: u8, minor: u8) -> Vec<String> {
    let mut pythons = vec![format!("py{major}{minor}"), format!("py{major}")];
    for earlier in (0..minor).rev() {
        pythons.push(format!("py{major}{earlier}"));
    }
    pythons
}
