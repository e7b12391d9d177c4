//! The versions of Python that Requires-Python and a wheel's tags allow.

use crate::format::{Specifiers, Tag, TagSet, Version};
use crate::python::{NEWEST_MINOR, OLDEST_MINOR};
use std::collections::BTreeSet;

/// A major and minor version of Python, such as 3.12.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Series {
    pub major: u64,
    pub minor: u64,
}

/// Minor versions below this are always tested. A later one is tested only if a Requires-Python clause names it.
const TRIED_MINORS: u64 = 40;
const TRIED_CLAUSES: usize = 100;
const LATE_MICRO: u64 = 99;

pub(super) struct Pythons {
    /// The versions with at least one patch release that Requires-Python allows.
    pub required: BTreeSet<Series>,
    /// The subset of `required` that the wheel's tags also allow.
    pub allowed: BTreeSet<Series>,
}

impl Pythons {
    pub fn of(required: Option<&Specifiers>, tags: Option<&TagSet>) -> Self {
        let mut candidates = Vec::new();
        for major in [2, 3, 4] {
            for minor in 0..TRIED_MINORS {
                candidates.extend([0, LATE_MICRO].map(|micro| (Series { major, minor }, micro)));
            }
        }
        for clause in required
            .iter()
            .flat_map(|clauses| clauses.iter().take(TRIED_CLAUSES))
        {
            if let Some(version) = clause.version() {
                let series = Series {
                    major: version.major(),
                    minor: version.minor(),
                };
                candidates.push((series, version.micro()));
                candidates.push((series, version.micro().saturating_add(1)));
            }
        }

        let mut admitted = BTreeSet::new();
        for (series, micro) in candidates {
            let admits = |specifiers: &Specifiers| {
                let version =
                    format!("{}.{}.{micro}", series.major, series.minor).parse::<Version>();
                version.is_ok_and(|version| specifiers.contains(&version))
            };
            if required.is_none_or(admits) {
                admitted.insert(series);
            }
        }
        let is_tagged =
            |series: &&Series| tags.is_none_or(|tags| tags.iter().any(|tag| allows(tag, **series)));
        Self {
            allowed: admitted.iter().filter(is_tagged).copied().collect(),
            required: admitted,
        }
    }

    /// The minor version of the oldest allowed Python 3 that the parser supports.
    pub fn oldest_minor(&self) -> Option<u8> {
        self.known_minors().next()
    }

    pub fn allows_python_2(&self) -> bool {
        self.allowed.iter().any(|series| series.major == 2)
    }

    /// The minor versions of the allowed Pythons 3 that the parser supports.
    pub fn known_minors(&self) -> impl Iterator<Item = u8> {
        (OLDEST_MINOR..=NEWEST_MINOR).filter(|minor| {
            self.allowed.contains(&Series {
                major: 3,
                minor: (*minor).into(),
            })
        })
    }
}

/// The version in a tag such as `cp312` or `py38`. `py3` has none.
pub(super) fn series_of(python_tag: &str) -> Option<Series> {
    let digits = python_tag.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let (major, minor) = digits.split_at_checked(1)?;
    Some(Series {
        major: major.parse().ok()?,
        minor: minor.parse().ok()?,
    })
}

/// Whether a tag also covers later Python versions than the one it names, as `py38` and `abi3` do.
pub(super) fn is_for_later_ones(tag: &Tag) -> bool {
    tag.python().starts_with("py") || tag.abi().starts_with("abi3")
}

fn allows(tag: &Tag, series: Series) -> bool {
    match series_of(tag.python()) {
        Some(named) if is_for_later_ones(tag) => series.major == named.major && series >= named,
        Some(named) => series == named,
        None if tag.python().ends_with('2') => series.major == 2,
        None => series.major == 3,
    }
}
