//! Comparing wheels by their tags, to find the one that is closest to a given wheel.

use super::platforms::is_same_family;
use crate::format::{NEWEST_MINOR, Tag, TagSet, WheelName};

/// Real wheels have fewer tags than this.
const MAX_COMPARED_TAGS: usize = 20;

/// The tags that a fetched wheel should match: those of the other side of a comparison, or those
/// of an installed package.
#[derive(Clone)]
pub(super) struct TagMatch {
    pub tags: TagSet,
    /// The build tag of an installed package.
    pub build: Option<String>,
    /// Whether a wheel must share a tag. Otherwise the same system and processor are enough.
    pub is_required: bool,
}

/// How close a wheel is to a [`TagMatch`]. Earlier fields weigh more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    has_same_tags: bool,
    shares_a_tag: bool,
    has_same_interpreter: bool,
    is_equally_standard: bool,
    has_same_build: bool,
}

impl TagMatch {
    /// The first wheel with the best score, among those for the same system and processor.
    pub fn closest<'a>(&self, files: &[&'a WheelName]) -> Option<&'a WheelName> {
        let with_score = |file: &&'a WheelName| Some(((self.score(file)?, tie_break(file)), *file));
        let scored = files.iter().filter_map(with_score);
        let (_, closest) = scored.min_by(|(a, _), (b, _)| b.cmp(a))?;
        Some(closest)
    }

    fn score(&self, file: &WheelName) -> Option<Score> {
        let tags = file.tags();
        let shares_a_tag = tags.iter().any(|tag| self.tags.contains(tag));
        // A wheel's tags are nearly identical, so only the last, with the newest Python, is compared.
        let own = self.tags.iter().last()?;
        let is_related = |tag: &Tag| is_same_family(tag.platform(), own.platform());
        if !shares_a_tag && (self.is_required || !tags.iter().any(is_related)) {
            return None;
        }
        let is_same_interpreter =
            |tag: &Tag| tag.python() == own.python() && tag.abi() == own.abi();
        Some(Score {
            has_same_tags: *tags == self.tags,
            shares_a_tag,
            has_same_interpreter: tags.iter().any(is_same_interpreter),
            is_equally_standard: tags.iter().any(|tag| is_standard(tag) == is_standard(own)),
            has_same_build: self.is_required && file.build() == self.build.as_deref(),
        })
    }

    /// Whether the tags are for a platform or for Python 2. A wheel for any Python 3 gives no hint
    /// of which wheel is wanted.
    pub fn is_specific(&self) -> bool {
        !is_pure(&self.tags) || self.tags.iter().all(|tag| tag.python().starts_with("py2"))
    }
}

/// The wheel of an older release that a new wheel takes the place of. A wheel for a further platform
/// follows the other platforms' wheels, and not a pure one.
pub(crate) fn counterpart<'a>(new: &WheelName, old: &'a [WheelName]) -> Option<&'a WheelName> {
    let tag_match = TagMatch {
        tags: new.tags().clone(),
        build: None,
        is_required: false,
    };
    let any = || {
        old.iter()
            .min_by_key(|it| (is_pure(it.tags()) != is_pure(new.tags()), it.as_str()))
    };
    tag_match.closest(&Vec::from_iter(old)).or_else(any)
}

pub(crate) fn is_pure(tags: &TagSet) -> bool {
    tags.iter().all(|tag| tag.platform() == "any")
}

/// Whether an installer that took the old wheel might take the new one, if it had both.
pub(crate) fn may_replace(old: &TagSet, new: &TagSet) -> bool {
    let runs_on_abi_of =
        |tag: &Tag, other: &Tag| tag.abi() == "none" || (tag.abi() == "abi3" && is_standard(other));
    let overlap = |a: &Tag, b: &Tag| {
        is_same_family(a.platform(), b.platform())
            && (a.abi() == b.abi() || runs_on_abi_of(a, b) || runs_on_abi_of(b, a))
    };
    let overlaps_new = |old| {
        new.iter()
            .take(MAX_COMPARED_TAGS)
            .any(|it| overlap(old, it))
    };
    is_pure(old) || old.iter().take(MAX_COMPARED_TAGS).any(overlaps_new)
}

/// Whether a tag is for CPython 3 with the GIL, or for any Python 3.
fn is_standard(tag: &Tag) -> bool {
    (tag.python().starts_with("cp3") || tag.python().starts_with("py3"))
        && !tag.abi().ends_with('t')
}

/// The 12 of `cp312`, `pp312` or `py312`.
pub(super) fn minor_version(tag: &Tag) -> Option<u8> {
    let digits = tag.python().trim_start_matches(char::is_alphabetic);
    digits.strip_prefix('3')?.parse().ok()
}

/// The sort key of a build tag. Installers order by its number, and then by the rest.
pub(super) fn build_rank(file: &WheelName) -> Option<(u64, &str)> {
    let build = file.build()?;
    let rest = build.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = &build[..build.len() - rest.len()];
    Some((number.parse().unwrap_or(u64::MAX), rest))
}

/// The sort key for wheels that nothing else tells apart. A standard build for the newest released
/// Python is greatest, and then the highest build tag.
pub(super) fn tie_break(file: &WheelName) -> impl Ord {
    let minors = || file.tags().iter().filter_map(minor_version);
    let is_released = minors().min().is_none_or(|minor| minor <= NEWEST_MINOR);
    let is_standard = file.tags().iter().any(is_standard);
    (is_released, is_standard, minors().max(), build_rank(file))
}
