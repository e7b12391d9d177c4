use crate::error::ParseError;
use crate::format::syntax::lines::strip;
use crate::format::syntax::scanner::Scanner;
use crate::limits::Limits;
use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

/// A PEP 440 version. Equality and order are by meaning, and numbers may have any length.
///
/// ```
/// use truewheel::Version;
///
/// assert!("1.0a1".parse::<Version>()? < "1.0".parse()?);
/// assert_eq!("v1.0-RC.1".parse::<Version>()?.normalized(), "1.0rc1");
/// # Ok::<(), truewheel::ParseError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Version {
    text: String,
    pub(crate) epoch: Number,
    pub(crate) release: Vec<Number>,
    /// `a`, `b` or `rc`, which sort as text.
    pub(crate) pre: Option<(&'static str, Number)>,
    pub(crate) post: Option<Number>,
    pub(crate) dev: Option<Number>,
    pub(crate) local: Vec<LocalPart>,
}

crate::format::compared_by_meaning!(Version, |version| version.sort_key());

/// Decimal digits without leading zeros (none for zero), so that the longer number is the greater.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Number(usize, Box<str>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum LocalPart {
    Text(Box<str>),
    Number(Number),
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Stage<T> {
    BeforeAll,
    At(T),
    AfterAll,
}

impl Version {
    pub(crate) fn parse_with(text: &str, limits: &Limits) -> Result<Self, ParseError> {
        crate::format::syntax::scanner::check_size(text, limits)?;
        Self::parse_exact(strip(text))
            .ok_or_else(|| ParseError::new("version", text, "it does not follow PEP 440"))
    }

    /// The normal form, in which trailing zeros stay.
    pub fn normalized(&self) -> String {
        self.spell(&self.release)
    }

    /// A form that equal versions share.
    pub(crate) fn canonical(&self) -> String {
        self.spell(&self.release[..self.significant_release().len().max(1)])
    }

    /// Whether it is an alpha, a beta, a release candidate or a development release.
    pub fn is_prerelease(&self) -> bool {
        self.pre.is_some() || self.dev.is_some()
    }

    /// Whether it has a `+local` part.
    pub fn is_local(&self) -> bool {
        !self.local.is_empty()
    }

    fn spell(&self, release: &[Number]) -> String {
        let epoch = (self.epoch.0 > 0).then(|| format!("{}!", self.epoch));
        let release = release
            .iter()
            .map(Number::to_string)
            .collect::<Vec<_>>()
            .join(".");
        let pre = self
            .pre
            .as_ref()
            .map(|(kind, number)| format!("{kind}{number}"));
        let post = self.post.as_ref().map(|number| format!(".post{number}"));
        let dev = self.dev.as_ref().map(|number| format!(".dev{number}"));
        let local = self.local.iter().enumerate().map(|(index, part)| {
            let separator = if index == 0 { '+' } else { '.' };
            match part {
                LocalPart::Text(text) => format!("{separator}{text}"),
                LocalPart::Number(number) => format!("{separator}{number}"),
            }
        });
        [epoch, Some(release), pre, post, dev]
            .into_iter()
            .flatten()
            .chain(local)
            .collect()
    }

    fn significant_release(&self) -> &[Number] {
        let length = self
            .release
            .iter()
            .rposition(|number| number.0 > 0)
            .map_or(0, |last| last + 1);
        &self.release[..length]
    }

    fn sort_key(&self) -> impl Ord + std::hash::Hash {
        let pre = match (&self.pre, &self.post, &self.dev) {
            (Some(pre), ..) => Stage::At(pre),
            (None, None, Some(_)) => Stage::BeforeAll,
            _ => Stage::AfterAll,
        };
        let dev = self.dev.as_ref().map_or(Stage::AfterAll, Stage::At);
        (
            &self.epoch,
            self.significant_release(),
            pre,
            &self.post,
            dev,
            &self.local,
        )
    }

    /// Parses text that has no white space around it.
    pub(crate) fn parse_exact(text: &str) -> Option<Self> {
        let lower = text.to_ascii_lowercase();
        let scanner = &mut Scanner::new(&lower);
        scanner.eat("v");
        let epoch = scanner
            .attempt(|s| number(s).filter(|_| s.eat("!")))
            .unwrap_or_default();
        let mut release = vec![number(scanner)?];
        while let Some(next) = scanner.attempt(|s| s.eat(".").then(|| number(s))?) {
            release.push(next);
        }
        let pre = labelled(
            scanner,
            &["alpha", "a", "beta", "b", "preview", "pre", "c", "rc"],
        )
        .map(|(label, number)| match label {
            "alpha" | "a" => ("a", number),
            "beta" | "b" => ("b", number),
            _ => ("rc", number),
        });
        let post = scanner
            .attempt(|s| s.eat("-").then(|| number(s))?)
            .or_else(|| labelled(scanner, &["post", "rev", "r"]).map(|(_, number)| number));
        let dev = labelled(scanner, &["dev"]).map(|(_, number)| number);
        let local = match scanner.rest {
            "" => Vec::new(),
            rest => rest
                .strip_prefix('+')?
                .split(['-', '_', '.'])
                .map(local_part)
                .collect::<Option<_>>()?,
        };
        Some(Self {
            text: text.to_owned(),
            epoch,
            release,
            pre,
            post,
            dev,
            local,
        })
    }
}

fn number(scanner: &mut Scanner<'_>) -> Option<Number> {
    let digits = scanner.take_while(|c| c.is_ascii_digit());
    let significant = digits.trim_start_matches('0');
    (!digits.is_empty()).then(|| Number(significant.len(), significant.into()))
}

/// A label such as `.post1`, whose separators and number are optional.
fn labelled(scanner: &mut Scanner<'_>, labels: &[&'static str]) -> Option<(&'static str, Number)> {
    const SEPARATORS: &[&str] = &["-", "_", "."];
    scanner.attempt(|scanner| {
        scanner.eat_any(SEPARATORS);
        let label = scanner.eat_any(labels)?;
        scanner.eat_any(SEPARATORS);
        Some((label, number(scanner).unwrap_or_default()))
    })
}

fn local_part(text: &str) -> Option<LocalPart> {
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return number(&mut Scanner::new(text)).map(LocalPart::Number);
    }
    text.bytes()
        .all(|byte| byte.is_ascii_alphanumeric())
        .then(|| LocalPart::Text(text.into()))
}

impl FromStr for Version {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::parse_with(text, &Limits::new())
    }
}

impl Ord for Version {
    fn cmp(&self, other: &Self) -> Ordering {
        self.sort_key().cmp(&other.sort_key())
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0 == 0 { "0" } else { &self.1 })
    }
}
