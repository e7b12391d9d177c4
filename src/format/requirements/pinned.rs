//! The versions that a pin admits, in a form that is tested by comparing text.
//!
//! Each wheel of a run is compared with each entry of its name in a lock, and both can be many. So
//! neither side's version is parsed or normalized again for each pair.

use super::specifier::{Clause, Operator, Specifiers};
use super::version::Version;

/// A wheel's version, in each form that a pin may compare with.
pub(crate) struct Candidate {
    normalized: String,
    canonical: String,
    canonical_public: String,
}

impl Candidate {
    pub fn new(version: &Version) -> Self {
        Self {
            normalized: version.normalized(),
            canonical: version.canonical(),
            canonical_public: version.public().canonical(),
        }
    }
}

/// The versions that a pin admits. These differ at most in their `+local` part and trailing zeros.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Pinned {
    /// The version that the pin names, if it is among those that are admitted.
    pub version: Option<Version>,
    conditions: Vec<Condition>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Condition {
    /// `==1.0`
    PublicIs(String),
    /// `==1.0+cpu`
    Is(String),
    /// `!=1.0+cpu`
    IsNot(String),
    /// `===1.0`
    TextIs(String),
}

impl Pinned {
    /// Admits only this version, and none with another `+local` part.
    pub fn exactly(version: Version) -> Self {
        Self {
            conditions: vec![Condition::Is(version.canonical())],
            version: Some(version),
        }
    }

    /// The pin among some clauses. There is none if no clause names one version, or if another
    /// clause rules that version out.
    pub fn from_specifiers(specifiers: &Specifiers) -> Option<Self> {
        let pin = specifiers.clauses().find(Clause::is_pin)?;
        let version = Version::parse_exact(pin.operand)?;
        let mut conditions = vec![Condition::PublicIs(version.public().canonical())];
        for clause in specifiers.clauses() {
            match Condition::of(&clause) {
                Some(condition) => conditions.push(condition),
                None if clause.admits(version.parts()) => {}
                None => return None,
            }
        }
        let mut pinned = Self {
            version: None,
            conditions,
        };
        if pinned.admits(&Candidate::new(&version)) {
            pinned.version = Some(version);
        }
        Some(pinned)
    }

    pub fn admits(&self, candidate: &Candidate) -> bool {
        self.conditions.iter().all(|condition| match condition {
            Condition::PublicIs(text) => candidate.canonical_public == *text,
            Condition::Is(text) => candidate.canonical == *text,
            Condition::IsNot(text) => candidate.canonical != *text,
            Condition::TextIs(text) => candidate.normalized == *text,
        })
    }
}

impl Condition {
    /// The condition that a clause adds to a pin. A clause that treats all `+local` variants of a
    /// version alike adds none.
    fn of(clause: &Clause<'_>) -> Option<Self> {
        if clause.operator == Operator::Arbitrary {
            return Some(Self::TextIs(clause.operand.to_ascii_lowercase()));
        }
        if !clause.operand.contains('+') {
            return None;
        }
        let canonical = Version::parse_exact(clause.operand)?.canonical();
        Some(match clause.operator {
            Operator::Equal => Self::Is(canonical),
            _ => Self::IsNot(canonical),
        })
    }
}
