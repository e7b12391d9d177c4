use crate::error::ParseError;
use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

/// One compatibility tag, such as `cp312-abi3-win_amd64`, in lower case.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tag([String; 3]);

impl Tag {
    /// The interpreter, such as `py3`.
    pub fn python(&self) -> &str {
        &self.0[0]
    }

    /// The ABI, such as `none`.
    pub fn abi(&self) -> &str {
        &self.0[1]
    }

    /// The platform, such as `any`.
    pub fn platform(&self) -> &str {
        &self.0[2]
    }
}

impl FromStr for Tag {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let single = text
            .parse::<TagSet>()?
            .0
            .pop_first()
            .filter(|_| !text.contains('.'));
        single.ok_or_else(|| ParseError::new("tag", text, "it is a dotted set of tags"))
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join("-"))
    }
}

/// A set of tags, parsed from the dotted form: `py2.py3-none-any` is two.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TagSet(BTreeSet<Tag>);

impl TagSet {
    /// Dotted parts multiply, so a short text could expand to gigabytes. Real sets stay under 100 tags.
    pub(crate) const MOST_TAGS: usize = 4096;
    const LONGEST_TEXT: usize = 1024;

    /// The tags in order.
    pub fn iter(&self) -> impl Iterator<Item = &Tag> {
        self.0.iter()
    }

    /// The number of tags.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there is no tag.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the set has this tag.
    pub fn contains(&self, tag: &Tag) -> bool {
        self.0.contains(tag)
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// The dotted form of the smallest set that has one and holds these tags.
    pub(crate) fn dotted(&self) -> String {
        let part = |index: usize| BTreeSet::from_iter(self.iter().map(|tag| tag.0[index].as_str()));
        [0, 1, 2]
            .map(|index| Vec::from_iter(part(index)).join("."))
            .join("-")
    }
}

impl FromStr for TagSet {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let invalid = |reason: &str| Err(ParseError::new("tag", text, reason));
        if text.len() > Self::LONGEST_TEXT {
            return invalid("it is longer than any file name");
        }
        let lower = text.to_ascii_lowercase();
        let parts: Vec<BTreeSet<&str>> = lower
            .split('-')
            .map(|part| part.split('.').collect())
            .collect();
        let [pythons, abis, platforms] = &parts[..] else {
            return invalid("expected `python-abi-platform`");
        };
        let is_word = |piece: &&str| {
            !piece.is_empty()
                && piece
                    .bytes()
                    .all(|b| b.is_ascii_alphanumeric() || b == b'_')
        };
        if !parts.iter().flatten().all(is_word) {
            return invalid("each part must be letters, digits and `_`");
        }
        if pythons
            .iter()
            .any(|python| python.starts_with(|c: char| c.is_ascii_digit()))
        {
            return invalid("the Python tag cannot start with a digit");
        }
        if pythons.len() * abis.len() * platforms.len() > Self::MOST_TAGS {
            return invalid("it expands to too many tags");
        }
        let mut tags = BTreeSet::new();
        for python in pythons {
            for abi in abis {
                tags.extend(
                    platforms
                        .iter()
                        .map(|platform| Tag([*python, abi, platform].map(str::to_owned))),
                );
            }
        }
        Ok(Self(tags))
    }
}
