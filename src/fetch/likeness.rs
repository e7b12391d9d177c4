//! Which wheel is most like another, going by tags.

use super::platforms::Family;
use crate::format::{NEWEST_MINOR, Tag, TagSet, WheelName};

#[derive(Clone)]
pub(super) struct Likeness {
    pub tags: TagSet,
    build: Option<String>,
    /// Only a wheel that shares a tag will do.
    pub is_required: bool,
}

/// Earlier fields weigh more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    has_same_tags: bool,
    shares_a_tag: bool,
    has_same_interpreter: bool,
    is_of_same_sort: bool,
    has_same_build: bool,
}

impl Likeness {
    pub fn preferred(tags: TagSet) -> Self {
        Self {
            tags,
            build: None,
            is_required: false,
        }
    }

    pub fn required(tags: TagSet, build: Option<&str>) -> Self {
        Self {
            tags,
            build: build.map(str::to_owned),
            is_required: true,
        }
    }

    /// The first of the best fits, among the wheels for the same system and processor.
    pub fn closest<'a>(&self, files: &[&'a WheelName]) -> Option<&'a WheelName> {
        let fits = files
            .iter()
            .filter_map(|file| Some(((self.fit(file)?, preference(file)), *file)));
        let (_, closest) = fits.min_by(|(a, _), (b, _)| b.cmp(a))?;
        Some(closest)
    }

    fn fit(&self, file: &WheelName) -> Option<Fit> {
        let tags = file.tags();
        let shares_a_tag = tags.iter().any(|tag| self.tags.contains(tag));
        // The tags of one wheel are alike enough for the last, with the newest Python, to stand for all.
        let own = self.tags.iter().last()?;
        let is_related = |tag: &Tag| Family::of(tag.platform()) == Family::of(own.platform());
        if !shares_a_tag && (self.is_required || !tags.iter().any(is_related)) {
            return None;
        }
        let is_same_interpreter =
            |tag: &Tag| tag.python() == own.python() && tag.abi() == own.abi();
        Some(Fit {
            has_same_tags: *tags == self.tags,
            shares_a_tag,
            has_same_interpreter: tags.iter().any(is_same_interpreter),
            is_of_same_sort: tags.iter().any(|tag| is_standard(tag) == is_standard(own)),
            has_same_build: self.is_required && file.build() == self.build.as_deref(),
        })
    }
}

pub(crate) fn is_pure(tags: &TagSet) -> bool {
    tags.iter().all(|tag| tag.platform() == "any")
}

/// Whether an installer that took the old wheel may take the new one, if it has both.
#[cfg(feature = "code")]
pub(crate) fn may_replace(old: &TagSet, new: &TagSet) -> bool {
    let is_for_any_build =
        |tag: &Tag, other: &Tag| tag.abi() == "none" || (tag.abi() == "abi3" && is_standard(other));
    let meet = |a: &Tag, b: &Tag| {
        let have_a_system = Family::of(a.platform()) == Family::of(b.platform());
        have_a_system && (a.abi() == b.abi() || is_for_any_build(a, b) || is_for_any_build(b, a))
    };
    let mut old_tags = old.iter().take(MOST_COMPARED_TAGS);
    is_pure(old)
        || old_tags.any(|old| {
            new.iter()
                .take(MOST_COMPARED_TAGS)
                .any(|new| meet(old, new))
        })
}

/// Real wheels have under 20.
#[cfg(feature = "code")]
const MOST_COMPARED_TAGS: usize = 20;

/// Whether it is for CPython 3 with the GIL, or for any Python 3.
fn is_standard(tag: &Tag) -> bool {
    (tag.python().starts_with("cp3") || tag.python().starts_with("py3"))
        && !tag.abi().ends_with('t')
}

/// The 12 of `cp312`, `pp312` or `py312`.
pub(super) fn minor_version(tag: &Tag) -> Option<u8> {
    let digits = tag.python().trim_start_matches(char::is_alphabetic);
    digits.strip_prefix('3')?.parse().ok()
}

/// A build tag as installers order it: by its number, and then by the rest.
pub(super) fn build_rank(file: &WheelName) -> Option<(u64, &str)> {
    let build = file.build()?;
    let rest = build.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = &build[..build.len() - rest.len()];
    Some((number.parse().unwrap_or(u64::MAX), rest))
}

/// Where nothing else decides, the greatest is taken: a standard build for the newest released
/// Python, and then the highest build tag.
pub(super) fn preference(file: &WheelName) -> impl Ord {
    let tags = file.tags();
    let minors = || tags.iter().filter_map(minor_version);
    let is_unreleased = minors().min().is_some_and(|minor| minor > NEWEST_MINOR);
    (
        !is_unreleased,
        tags.iter().any(is_standard),
        minors().max(),
        build_rank(file),
    )
}
