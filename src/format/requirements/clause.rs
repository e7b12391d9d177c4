//! One version clause such as `>=1.0`, on borrowed text: its grammar, and what it admits.

use super::operator::Operator;
use super::version_grammar::parse_version;
use super::version_parts::Parts;
use crate::format::syntax::lines::{is_space, strip};
use crate::format::syntax::scanner::Scanner;
use crate::text::quote;

pub(super) const WILDCARD: &str = ".*";

pub(super) struct Clause<'a> {
    pub operator: Operator,
    /// What follows the operator.
    pub operand: &'a str,
    bound: Bound<'a>,
}

/// What a candidate is compared with.
enum Bound<'a> {
    /// The operand of `===`, which need not be a version.
    Text,
    /// The `1.2` of `==1.2.*`.
    Prefix(Parts<&'a str>),
    Version(Parts<&'a str>),
}

impl<'a> Clause<'a> {
    /// Parses text that has no white space around it. An error is the reason, for people.
    pub fn parse(text: &'a str) -> Result<Self, String> {
        let mut scanner = Scanner::new(text);
        let Some(operator) = Operator::take(&mut scanner) else {
            return Err(scanner.expected("an operator such as `>=`"));
        };
        let operand = strip(scanner.rest());
        let Some(bound) = Bound::parse(operator, operand) else {
            return Err(format!("{} is not one PEP 440 version", quote(operand)));
        };
        if let Some(reason) = bound.misfit(operator) {
            return Err(reason.to_owned());
        }
        Ok(Self {
            operator,
            operand,
            bound,
        })
    }

    pub fn is_wildcard(&self) -> bool {
        matches!(self.bound, Bound::Prefix(_))
    }

    /// Whether it names exactly one version.
    pub fn is_pin(&self) -> bool {
        matches!(self.operator, Operator::Equal | Operator::Arbitrary) && !self.is_wildcard()
    }

    /// Appends a spelling that equal clauses share.
    pub fn spell(&self, out: &mut String) {
        out.push_str(self.operator.as_str());
        match self.bound {
            Bound::Text => out.push_str(&self.operand.to_lowercase()),
            Bound::Prefix(prefix) => {
                prefix.spell(out);
                out.push_str(WILDCARD);
            }
            // `~=1.0` and `~=1.0.0` admit different versions.
            Bound::Version(version) if self.operator == Operator::Compatible => version.spell(out),
            Bound::Version(version) => version.without_trailing_zeros().spell(out),
        }
    }

    pub fn admits(&self, candidate: Parts<&str>) -> bool {
        match self.bound {
            Bound::Text => self.operand.eq_ignore_ascii_case(&candidate.normalized()),
            Bound::Prefix(prefix) if self.operator == Operator::Equal => {
                candidate.starts_with(&prefix)
            }
            Bound::Prefix(prefix) => !candidate.starts_with(&prefix),
            Bound::Version(bound) => compare(candidate, self.operator, bound),
        }
    }

    /// Like [`admits`](Self::admits), for text that may be no version. Only `===` admits such text.
    pub fn admits_text(&self, candidate: &str) -> bool {
        if self.operator == Operator::Arbitrary {
            return candidate.to_lowercase() == self.operand.to_lowercase();
        }
        parse_version(strip(candidate)).is_some_and(|version| self.admits(version))
    }
}

impl<'a> Bound<'a> {
    fn parse(operator: Operator, operand: &'a str) -> Option<Self> {
        if operator == Operator::Arbitrary {
            let ends_operand = |c: char| is_space(c) || matches!(c, ';' | ')');
            let is_valid = !operand.is_empty() && !operand.contains(ends_operand);
            return is_valid.then_some(Self::Text);
        }
        match operand.strip_suffix(WILDCARD) {
            Some(prefix) => parse_version(prefix).map(Self::Prefix),
            None => parse_version(operand).map(Self::Version),
        }
    }

    /// Why PEP 440 does not allow this after the operator.
    fn misfit(&self, operator: Operator) -> Option<&'static str> {
        match self {
            Self::Prefix(_) if !operator.is_equality() => Some("`.*` goes only with `==` and `!=`"),
            Self::Prefix(prefix)
                if prefix.is_prerelease() || prefix.post.is_some() || prefix.local.is_some() =>
            {
                Some("`.*` can only follow release numbers")
            }
            Self::Version(version) if version.local.is_some() && !operator.is_equality() => {
                Some("a `+local` part goes only with `==` and `!=`")
            }
            Self::Version(version)
                if operator == Operator::Compatible && !version.release.contains('.') =>
            {
                Some("`~=` needs two release numbers")
            }
            _ => None,
        }
    }
}

fn compare<'a>(mut candidate: Parts<&'a str>, operator: Operator, bound: Parts<&'a str>) -> bool {
    if bound.local.is_none() {
        candidate.local = None;
    }
    match operator {
        Operator::Equal | Operator::Arbitrary => candidate == bound,
        Operator::NotEqual => candidate != bound,
        Operator::LessOrEqual => candidate <= bound,
        Operator::GreaterOrEqual => candidate >= bound,
        Operator::Less => is_less(candidate, bound),
        Operator::Greater => is_greater(candidate, bound),
        Operator::Compatible => candidate >= bound && candidate.starts_with(&series(bound)),
    }
}

/// `<1.0` leaves out the pre-releases of 1.0.
fn is_less<'a>(candidate: Parts<&'a str>, mut bound: Parts<&'a str>) -> bool {
    if !bound.is_prerelease() {
        bound.dev = Some("0");
    }
    candidate < bound
}

/// `>1.0` leaves out the post-releases of 1.0.
fn is_greater<'a>(mut candidate: Parts<&'a str>, bound: Parts<&'a str>) -> bool {
    if bound.post.is_none() && bound.dev.is_none() && candidate.post.is_some() {
        candidate.post = None;
        candidate.dev = None;
    }
    candidate > bound
}

/// The `1.4` of `~=1.4.2`.
fn series(mut bound: Parts<&str>) -> Parts<&str> {
    if let Some((head, _)) = bound.release.rsplit_once('.') {
        bound.release = head;
    }
    bound
}
