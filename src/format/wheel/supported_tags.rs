//! The tags that an interpreter supports, in the order in which installers prefer them.

use super::tag::{Tag, TagSet};
use crate::error::ParseError;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::slice;

/// The newest minor version of Python 3 that is released.
pub(crate) const NEWEST_MINOR: u8 = 15;

/// The tags that an interpreter supports, the most preferred first.
///
/// Collect it from tags, or let [`cpython`](Self::cpython) list them. A tag that is repeated keeps
/// its first place. It is serialized as a list of tags.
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
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SupportedTags {
    tags: Vec<Tag>,
    ranks: HashMap<Tag, usize>,
}

impl SupportedTags {
    /// The tags of a standard build of CPython, as `packaging.tags.sys_tags` orders them.
    ///
    /// `platforms` are all that the machine runs, the most preferred first. They are taken as they
    /// are: `manylinux_2_28_x86_64` does not bring `manylinux_2_17_x86_64` with it. One that cannot
    /// be part of a tag is an error.
    pub fn cpython(
        major: u8,
        minor: u8,
        platforms: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, ParseError> {
        let abi = PythonVersion { major, minor }.standard_abi();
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
        let version = PythonVersion { major, minor };
        let platforms = Vec::from_iter(platforms);
        let mut tags = Vec::new();
        for python_and_abi in version.platform_specific(abi) {
            for platform in &platforms {
                tags.push(format!("{python_and_abi}-{}", platform.as_ref()));
            }
        }
        tags.push(format!("cp{major}{minor}-none-any"));
        for python in version.generic_pythons() {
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

impl Serialize for SupportedTags {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.tags.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for SupportedTags {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::from_iter(Vec::<Tag>::deserialize(deserializer)?))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct PythonVersion {
    major: u8,
    minor: u8,
}

impl PythonVersion {
    const FIRST_WITH_STABLE_ABI: Self = Self { major: 3, minor: 2 };
    const FIRST_WITHOUT_UNICODE_FLAG: Self = Self { major: 3, minor: 3 };
    const FIRST_WITHOUT_PYMALLOC_FLAG: Self = Self { major: 3, minor: 8 };

    fn standard_abi(self) -> String {
        let flags = if self < Self::FIRST_WITHOUT_UNICODE_FLAG {
            "mu"
        } else if self < Self::FIRST_WITHOUT_PYMALLOC_FLAG {
            "m"
        } else {
            ""
        };
        format!("cp{}{}{flags}", self.major, self.minor)
    }

    /// Each `python-abi` that goes with every platform, the most preferred first.
    fn platform_specific(self, abi: &str) -> Vec<String> {
        let Self { major, minor } = self;
        let abi = abi.to_ascii_lowercase();
        let is_free_threaded = abi == "abi3t" || (abi.starts_with("cp") && abi.contains('t'));
        let stable_abi = if is_free_threaded { "abi3t" } else { "abi3" };
        let has_stable_abi = self >= Self::FIRST_WITH_STABLE_ABI;

        let mut pairs = Vec::new();
        if abi != stable_abi && abi != "none" {
            pairs.push(format!("cp{major}{minor}-{abi}"));
        }
        if has_stable_abi {
            pairs.push(format!("cp{major}{minor}-{stable_abi}"));
        }
        pairs.push(format!("cp{major}{minor}-none"));
        if has_stable_abi {
            for earlier in (Self::FIRST_WITH_STABLE_ABI.minor..minor).rev() {
                pairs.push(format!("cp{major}{earlier}-{stable_abi}"));
            }
        }
        for python in self.generic_pythons() {
            pairs.push(format!("{python}-none"));
        }
        pairs
    }

    /// For 3.12: `py312`, `py3`, `py311` and so on down to `py30`.
    fn generic_pythons(self) -> Vec<String> {
        let Self { major, minor } = self;
        let mut pythons = vec![format!("py{major}{minor}"), format!("py{major}")];
        for earlier in (0..minor).rev() {
            pythons.push(format!("py{major}{earlier}"));
        }
        pythons
    }
}
