//! The parts of a PEP 440 version, on borrowed text: their order and their normal form.

use serde::{Deserialize, Serialize};
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::{fmt, iter};

pub(super) const LOCAL_SEPARATORS: [char; 3] = ['-', '_', '.'];

/// The kind of a pre-release. It displays as in a normalized version, and is serialized so.
///
/// ```
/// use truewheel::format::PreReleaseKind;
/// use truewheel::Version;
///
/// let kind = "1.0-preview2".parse::<Version>()?.pre().unwrap().kind();
/// assert_eq!((kind, &*kind.to_string()), (PreReleaseKind::ReleaseCandidate, "rc"));
/// # Ok::<(), truewheel::format::ParseError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PreReleaseKind {
    /// `a` or `alpha`.
    #[serde(rename = "a")]
    Alpha,
    /// `b` or `beta`.
    #[serde(rename = "b")]
    Beta,
    /// `rc`, `c`, `pre` or `preview`.
    #[serde(rename = "rc")]
    ReleaseCandidate,
}

impl PreReleaseKind {
    fn label(self) -> &'static str {
        match self {
            Self::Alpha => "a",
            Self::Beta => "b",
            Self::ReleaseCandidate => "rc",
        }
    }
}

impl fmt::Display for PreReleaseKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.label())
    }
}

/// The parts of a version as they are written. `T` is a piece of text, or where one lies.
///
/// A number is its digits, and none stand for zero.
#[derive(Clone, Copy)]
pub(super) struct Parts<T> {
    pub epoch: T,
    /// Numbers with dots between them.
    pub release: T,
    pub pre: Option<Pre<T>>,
    pub post: Option<T>,
    pub dev: Option<T>,
    /// What follows `+`.
    pub local: Option<T>,
}

#[derive(Clone, Copy)]
pub(super) struct Pre<T> {
    pub kind: PreReleaseKind,
    pub number: T,
}

impl<T> Parts<T> {
    pub fn map<U>(&self, convert: impl Fn(&T) -> U) -> Parts<U> {
        Parts {
            epoch: convert(&self.epoch),
            release: convert(&self.release),
            pre: self.pre.as_ref().map(|pre| Pre {
                kind: pre.kind,
                number: convert(&pre.number),
            }),
            post: self.post.as_ref().map(&convert),
            dev: self.dev.as_ref().map(&convert),
            local: self.local.as_ref().map(&convert),
        }
    }

    pub fn is_prerelease(&self) -> bool {
        self.pre.is_some() || self.dev.is_some()
    }
}

impl<'a> Parts<&'a str> {
    pub fn release_numbers(&self) -> impl Iterator<Item = Number<'a>> + use<'a> {
        // Each comparison passes here, and `split` is slow to start on so few bytes.
        let mut rest = Some(self.release);
        iter::from_fn(move || {
            let text = rest?;
            let end = text.bytes().position(|byte| byte == b'.');
            rest = end.map(|dot| &text[dot + 1..]);
            Some(Number::new(&text[..end.unwrap_or(text.len())]))
        })
    }

    /// Whether the version has the epoch of `prefix`, and its release numbers at the start.
    pub fn starts_with(&self, prefix: &Self) -> bool {
        let padded = self.release_numbers().chain(iter::repeat(Number::ZERO));
        Number::new(self.epoch) == Number::new(prefix.epoch)
            && iter::zip(padded, prefix.release_numbers()).all(|(ours, theirs)| ours == theirs)
    }

    /// The same version without trailing zeros, so that equal versions have one normal form.
    pub fn without_trailing_zeros(mut self) -> Self {
        while let Some((head, last)) = self.release.rsplit_once(['.'])
            && Number::new(last) == Number::ZERO
        {
            self.release = head;
        }
        self
    }

    /// Appends the normal form.
    pub fn spell(&self, out: &mut String) {
        if Number::new(self.epoch) != Number::ZERO {
            out.push_str(Number::new(self.epoch).as_str());
            out.push('!');
        }
        for (index, number) in self.release_numbers().enumerate() {
            if index > 0 {
                out.push('.');
            }
            out.push_str(number.as_str());
        }
        if let Some(pre) = self.pre {
            out.push_str(pre.kind.label());
            out.push_str(Number::new(pre.number).as_str());
        }
        if let Some(post) = self.post {
            out.push_str(".post");
            out.push_str(Number::new(post).as_str());
        }
        if let Some(dev) = self.dev {
            out.push_str(".dev");
            out.push_str(Number::new(dev).as_str());
        }
        if let Some(local) = self.normalized_local() {
            out.push('+');
            out.push_str(&local);
        }
    }

    pub fn normalized(&self) -> String {
        let mut normalized = String::new();
        self.spell(&mut normalized);
        normalized
    }

    pub fn normalized_local(&self) -> Option<String> {
        self.local?;
        let mut normalized = String::new();
        for segment in self.local_segments() {
            if !normalized.is_empty() {
                normalized.push('.');
            }
            match segment {
                LocalSegment::Text(text) => normalized.push_str(&text),
                LocalSegment::Number(number) => normalized.push_str(number.as_str()),
            }
        }
        Some(normalized)
    }

    fn local_segments(&self) -> impl Iterator<Item = LocalSegment<'a>> + use<'a> {
        let local = self.local.unwrap_or_default();
        local
            .split_terminator(LOCAL_SEPARATORS)
            .map(LocalSegment::new)
    }

    /// The shorter release counts as padded with zeros.
    fn compare_releases(&self, other: &Self) -> Ordering {
        let mut ours = self.release_numbers();
        let mut theirs = other.release_numbers();
        loop {
            let order = match (ours.next(), theirs.next()) {
                (None, None) => return Ordering::Equal,
                (our, their) => our
                    .unwrap_or(Number::ZERO)
                    .cmp(&their.unwrap_or(Number::ZERO)),
            };
            if order.is_ne() {
                return order;
            }
        }
    }

    fn compare_locals(&self, other: &Self) -> Ordering {
        if self.local.is_none() && other.local.is_none() {
            return Ordering::Equal;
        }
        self.local_segments().cmp(other.local_segments())
    }

    /// The release in a form that compares quickly, if there is no epoch and it has at most four
    /// small numbers, as nearly all do.
    pub fn short_release(&self) -> Option<[u16; 4]> {
        if !self.epoch.is_empty() {
            return None;
        }
        let mut numbers = [0; 4];
        for (index, number) in self.release_numbers().enumerate() {
            *numbers.get_mut(index)? = number.as_str().parse().ok()?;
        }
        Some(numbers)
    }

    /// Where the version stands among those of its release.
    fn stage(&self) -> Stage<'a> {
        let phase = match self.pre {
            Some(pre) => Phase::PreRelease(pre.kind, Number::new(pre.number)),
            None if self.post.is_none() && self.dev.is_some() => Phase::Development,
            None => Phase::Final,
        };
        Stage {
            phase,
            post: self.post.map(Number::new),
            is_finished: self.dev.is_none(),
            dev: self.dev.map(Number::new),
        }
    }
}

impl Ord for Parts<&str> {
    fn cmp(&self, other: &Self) -> Ordering {
        Number::new(self.epoch)
            .cmp(&Number::new(other.epoch))
            .then_with(|| self.compare_releases(other))
            .then_with(|| self.stage().cmp(&other.stage()))
            .then_with(|| self.compare_locals(other))
    }
}

impl PartialOrd for Parts<&str> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Parts<&str> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Parts<&str> {}

impl Hash for Parts<&str> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.without_trailing_zeros().normalized().hash(state);
    }
}

/// The suffixes of a version, in the order in which they decide.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Stage<'a> {
    phase: Phase<'a>,
    post: Option<Number<'a>>,
    /// A development release comes before what it leads up to.
    is_finished: bool,
    dev: Option<Number<'a>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Phase<'a> {
    /// `1.0.dev1`, which comes before `1.0a1`.
    Development,
    PreRelease(PreReleaseKind, Number<'a>),
    Final,
}

/// A number of any length. Of two without leading zeros the longer is the greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Number<'a> {
    length: usize,
    digits: &'a str,
}

impl<'a> Number<'a> {
    const ZERO: Self = Self {
        length: 0,
        digits: "",
    };

    pub fn new(digits: &'a str) -> Self {
        let digits = digits.trim_start_matches('0');
        Self {
            length: digits.len(),
            digits,
        }
    }

    fn as_str(self) -> &'a str {
        if self.length == 0 { "0" } else { self.digits }
    }

    pub fn saturated(self) -> u64 {
        self.as_str().parse().unwrap_or(u64::MAX)
    }
}

/// Any text comes before any number.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum LocalSegment<'a> {
    Text(String),
    Number(Number<'a>),
}

impl<'a> LocalSegment<'a> {
    fn new(segment: &'a str) -> Self {
        if segment.bytes().all(|byte| byte.is_ascii_digit()) {
            Self::Number(Number::new(segment))
        } else {
            Self::Text(segment.to_ascii_lowercase())
        }
    }
}
