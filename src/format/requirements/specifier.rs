use crate::error::ParseError;
use crate::format::Version;
use crate::format::requirements::version::Number;
use crate::format::syntax::lines::{is_space, strip};
use crate::format::syntax::scanner::Scanner;
use crate::limits::Limits;
use crate::text::quote;
use std::collections::BTreeSet;
use std::str::FromStr;

/// Longer operators come before their prefixes.
pub(crate) const OPERATORS: &[&str] = &["===", "==", "~=", "!=", "<=", ">=", "<", ">"];

/// A PEP 440 set of version clauses, such as `>=3.8,<4`.
///
/// Sets are equal when they have the same clauses in any order and spelling. `>=1` equals `>=1.0`, while
/// `~=1.0` differs from `~=1.0.0`.
#[derive(Clone, Debug, Default)]
pub struct Specifiers {
    text: String,
    clauses: Vec<Clause>,
}

crate::format::compared_by_meaning!(Specifiers, |specifiers| specifiers.canonical());

#[derive(Clone, Debug)]
enum Clause {
    Arbitrary(String),
    /// `==1.*` or `!=1.*`.
    Prefix(&'static str, Version),
    Compare(&'static str, Version),
}

impl Specifiers {
    pub(crate) fn parse_with(text: &str, limits: &Limits) -> Result<Self, ParseError> {
        crate::format::syntax::scanner::check_size(text, limits)?;
        Self::parse(text).map_err(|reason| ParseError::new("version specifier", text, reason))
    }

    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let clauses = text
            .split(',')
            .map(strip)
            .filter(|clause| !clause.is_empty())
            .map(Clause::parse);
        Ok(Self {
            text: strip(text).to_owned(),
            clauses: clauses.collect::<Result<_, _>>()?,
        })
    }

    /// Whether there is no clause, so that every version is admitted.
    pub fn is_empty(&self) -> bool {
        self.clauses.is_empty()
    }

    /// Whether every clause admits a version. Pre-releases are admitted like any other.
    pub fn contains(&self, version: &Version) -> bool {
        self.clauses.iter().all(|clause| clause.contains(version))
    }

    /// Whether a clause names exactly one version.
    pub(crate) fn is_pin(&self) -> bool {
        self.clauses
            .iter()
            .any(|clause| matches!(clause, Clause::Arbitrary(_) | Clause::Compare("==", _)))
    }

    /// A form that equal sets share.
    pub(crate) fn canonical(&self) -> String {
        let clauses = self.clauses.iter().map(|clause| match clause {
            Clause::Arbitrary(text) => format!("==={}", text.to_lowercase()),
            Clause::Prefix(operator, version) => format!("{operator}{}.*", version.normalized()),
            Clause::Compare("~=", version) => format!("~={}", version.normalized()),
            Clause::Compare(operator, version) => format!("{operator}{}", version.canonical()),
        });
        Vec::from_iter(clauses.collect::<BTreeSet<_>>()).join(",")
    }
}

impl Clause {
    fn parse(text: &str) -> Result<Self, String> {
        let mut scanner = Scanner::new(text);
        let operator = scanner
            .eat_any(OPERATORS)
            .ok_or_else(|| scanner.expected("an operator such as `>=`"))?;
        let operand = strip(scanner.rest);
        let no_version = || format!("{} is not one PEP 440 version", quote(operand));
        if operator == "===" {
            let valid =
                !operand.is_empty() && !operand.contains(|c| is_space(c) || matches!(c, ';' | ')'));
            return if valid {
                Ok(Self::Arbitrary(operand.to_owned()))
            } else {
                Err(no_version())
            };
        }
        let prefix = operand.strip_suffix(".*");
        let version = Version::parse_exact(prefix.unwrap_or(operand)).ok_or_else(no_version)?;
        let equality = matches!(operator, "==" | "!=");
        let suffixed = version.is_prerelease() || version.post.is_some() || version.is_local();
        match prefix {
            Some(_) if !equality => Err("`.*` goes only with `==` and `!=`".into()),
            Some(_) if suffixed => Err("`.*` can only follow release numbers".into()),
            Some(_) => Ok(Self::Prefix(operator, version)),
            None if version.is_local() && !equality => {
                Err("a `+local` part goes only with `==` and `!=`".into())
            }
            None if operator == "~=" && version.release.len() < 2 => {
                Err("`~=` needs two release numbers".into())
            }
            None => Ok(Self::Compare(operator, version)),
        }
    }

    fn contains(&self, candidate: &Version) -> bool {
        let (operator, bound) = match self {
            Self::Arbitrary(text) => return text.eq_ignore_ascii_case(&candidate.normalized()),
            Self::Prefix(operator, prefix) => {
                return starts_with(candidate, &prefix.epoch, &prefix.release)
                    == (*operator == "==");
            }
            Self::Compare(operator, bound) => (*operator, bound),
        };
        let mut candidate = candidate.clone();
        if !bound.is_local() {
            candidate.local.clear();
        }
        match operator {
            "==" => candidate == *bound,
            "!=" => candidate != *bound,
            "<=" => candidate <= *bound,
            ">=" => candidate >= *bound,
            // `<1.0` leaves out the pre-releases of 1.0, and `>1.0` its post-releases.
            "<" if !bound.is_prerelease() => {
                let mut earliest = bound.clone();
                earliest.dev = Some(Number::default());
                candidate < earliest
            }
            ">" if bound.post.is_none() && bound.dev.is_none() => {
                if candidate.post.take().is_some() {
                    candidate.dev = None;
                }
                candidate > *bound
            }
            "<" => candidate < *bound,
            ">" => candidate > *bound,
            _ => {
                let series = &bound.release[..bound.release.len() - 1];
                candidate >= *bound && starts_with(&candidate, &bound.epoch, series)
            }
        }
    }
}

fn starts_with(version: &Version, epoch: &Number, release: &[Number]) -> bool {
    let zero = Number::default();
    version.epoch == *epoch
        && version
            .release
            .iter()
            .chain(std::iter::repeat(&zero))
            .zip(release)
            .all(|(a, b)| a == b)
}

impl FromStr for Specifiers {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::parse_with(text, &Limits::new())
    }
}
