//! The parts of a PEP 440 version on borrowed text: their order, their normal form, and their
//! grammar, which parses without allocating.

use crate::format::syntax::value::Scanner;
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::{fmt, iter};

const LOCAL_SEPARATORS: [char; 3] = ['-', '_', '.'];

/// The kind of a pre-release. It displays and is serialized as in a normalized version.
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

/// The parts of a version as they are written. `T` is a piece of text, or the range of one.
///
/// Numbers are kept as their digits. A number without digits is zero.
#[derive(Clone, Copy)]
pub(super) struct VersionParts<T> {
    pub epoch: T,
    /// Numbers with dots between them.
    pub release: T,
    pub pre: Option<Pre<T>>,
    pub post: Option<T>,
    pub dev: Option<T>,
    /// The text after `+`.
    pub local: Option<T>,
}

#[derive(Clone, Copy)]
pub(super) struct Pre<T> {
    pub kind: PreReleaseKind,
    pub number: T,
}

impl<T> VersionParts<T> {
    pub fn map<U>(&self, convert: impl Fn(&T) -> U) -> VersionParts<U> {
        VersionParts {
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

impl<'a> VersionParts<&'a str> {
    pub fn release_numbers(&self) -> impl Iterator<Item = Number<'a>> + use<'a> {
        // Every comparison runs this, and the setup cost of `split` dominates on so few bytes.
        let mut rest = Some(self.release);
        iter::from_fn(move || {
            let text = rest?;
            let end = text.bytes().position(|byte| byte == b'.');
            rest = end.map(|dot| &text[dot + 1..]);
            Some(Number::new(&text[..end.unwrap_or(text.len())]))
        })
    }

    /// Whether the version has the epoch of `prefix`, and starts with its release numbers.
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
    pub fn write_normalized(&self, out: &mut String) {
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
        self.write_normalized(&mut normalized);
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

    /// Compares the release numbers, with the shorter list padded with zeros.
    fn compare_releases(&self, other: &Self) -> Ordering {
        let mut ours = self.release_numbers();
        let mut theirs = other.release_numbers();
        loop {
            let (our, their) = (ours.next(), theirs.next());
            if our.is_none() && their.is_none() {
                return Ordering::Equal;
            }
            let order = our.unwrap_or_default().cmp(&their.unwrap_or_default());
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

    /// The key that orders the versions of one release.
    fn suffix_order(&self) -> SuffixOrder<'a> {
        let phase = match self.pre {
            Some(pre) => Phase::PreRelease(pre.kind, Number::new(pre.number)),
            None if self.post.is_none() && self.dev.is_some() => Phase::Development,
            None => Phase::Final,
        };
        SuffixOrder {
            phase,
            post: self.post.map(Number::new),
            is_not_dev: self.dev.is_none(),
            dev: self.dev.map(Number::new),
        }
    }
}

impl Ord for VersionParts<&str> {
    fn cmp(&self, other: &Self) -> Ordering {
        Number::new(self.epoch)
            .cmp(&Number::new(other.epoch))
            .then_with(|| self.compare_releases(other))
            .then_with(|| self.suffix_order().cmp(&other.suffix_order()))
            .then_with(|| self.compare_locals(other))
    }
}

impl PartialOrd for VersionParts<&str> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for VersionParts<&str> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for VersionParts<&str> {}

impl Hash for VersionParts<&str> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.without_trailing_zeros().normalized().hash(state);
    }
}

/// The suffixes of a version, in the order in which they are compared.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SuffixOrder<'a> {
    phase: Phase<'a>,
    post: Option<Number<'a>>,
    /// A development release comes before what it leads up to.
    is_not_dev: bool,
    dev: Option<Number<'a>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Phase<'a> {
    /// `1.0.dev1`, which comes before `1.0a1`.
    Development,
    PreRelease(PreReleaseKind, Number<'a>),
    Final,
}

/// A number of any length. Without leading zeros, the number with more digits is the greater.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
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

/// One segment of a `+local` part. Any text sorts before any number.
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

/// Parses text that has no white space around it. Every part is a slice of that text.
pub(super) fn parse_version(text: &str) -> Option<VersionParts<&str>> {
    let scanner = &mut Scanner::new(text);
    scanner.eat("v");
    let epoch = scanner.attempt(epoch).unwrap_or(&text[..0]);
    let release = release(scanner)?;
    let mut parts = VersionParts {
        epoch,
        release,
        pre: None,
        post: None,
        dev: None,
        local: None,
    };
    if scanner.rest().is_empty() {
        return Some(parts);
    }
    parts.pre = scanner.attempt(pre_release);
    parts.post = post_release(scanner);
    parts.dev = scanner.attempt(|scanner| labelled_number(scanner, &["dev"]));
    if scanner.eat("+") {
        parts.local = Some(local(scanner.rest())?);
    } else if !scanner.rest().is_empty() {
        return None;
    }
    Some(parts)
}

/// Takes one or more digits.
fn number<'a>(scanner: &mut Scanner<'a>) -> Option<&'a str> {
    let digits = scanner.take_while(|c| c.is_ascii_digit());
    (!digits.is_empty()).then_some(digits)
}

fn number_after<'a>(scanner: &mut Scanner<'a>, separator: &str) -> Option<&'a str> {
    scanner.attempt(|scanner| {
        if !scanner.eat(separator) {
            return None;
        }
        number(scanner)
    })
}

fn epoch<'a>(scanner: &mut Scanner<'a>) -> Option<&'a str> {
    let digits = number(scanner)?;
    scanner.eat("!").then_some(digits)
}

fn release<'a>(scanner: &mut Scanner<'a>) -> Option<&'a str> {
    let start = *scanner;
    number(scanner)?;
    while number_after(scanner, ".").is_some() {}
    Some(scanner.taken_since(start))
}

fn pre_release<'a>(scanner: &mut Scanner<'a>) -> Option<Pre<&'a str>> {
    skip_separator(scanner);
    let label = scanner.eat_any(&["alpha", "a", "beta", "b", "preview", "pre", "c", "rc"])?;
    let kind = match label {
        "alpha" | "a" => PreReleaseKind::Alpha,
        "beta" | "b" => PreReleaseKind::Beta,
        _ => PreReleaseKind::ReleaseCandidate,
    };
    let number = optional_number(scanner);
    Some(Pre { kind, number })
}

/// `1.0-1` is short for `1.0.post1`.
fn post_release<'a>(scanner: &mut Scanner<'a>) -> Option<&'a str> {
    if let Some(digits) = number_after(scanner, "-") {
        return Some(digits);
    }
    scanner.attempt(|scanner| labelled_number(scanner, &["post", "rev", "r"]))
}

/// Takes a suffix such as `.post1`, whose separators and number are optional, and gives its number.
fn labelled_number<'a>(scanner: &mut Scanner<'a>, labels: &[&'static str]) -> Option<&'a str> {
    skip_separator(scanner);
    scanner.eat_any(labels)?;
    Some(optional_number(scanner))
}

fn optional_number<'a>(scanner: &mut Scanner<'a>) -> &'a str {
    skip_separator(scanner);
    scanner.take_while(|c| c.is_ascii_digit())
}

fn skip_separator(scanner: &mut Scanner<'_>) {
    scanner.eat_any(&["-", "_", "."]);
}

fn local(text: &str) -> Option<&str> {
    let is_segment = |segment: &str| {
        !segment.is_empty() && segment.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    text.split(LOCAL_SEPARATORS).all(is_segment).then_some(text)
}
