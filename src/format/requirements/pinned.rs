//! The versions that a pin admits, in a form that is tested by comparing text.
//!
//! Each wheel of a run is held against each entry of its name in a lock, and both can be many. So
//! neither side's version is parsed or normalized again for each pair.

use super::clause::Clause;
use super::operator::Operator;
use super::specifier::Specifiers;
use super::version::Version;

/// A version in the spellings that a pin may ask about.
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

/// Versions that differ at most in their `+local` part and their trailing zeros.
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
    IsSpelled(String),
}

impl Pinned {
    /// This very version, and none with another `+local` part.
    pub fn exactly(version: Version) -> Self {
        Self {
            conditions: vec![Condition::Is(version.canonical())],
            version: Some(version),
        }
    }

    /// Gives `None` if no clause names one version, or if another clause rules that one out.
    pub fn by(specifiers: &Specifiers) -> Option<Self> {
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
            Condition::IsSpelled(text) => candidate.normalized == *text,
        })
    }
}

impl Condition {
    /// Gives `None` for a clause that admits all versions of one public version, or none of them.
    fn of(clause: &Clause<'_>) -> Option<Self> {
        if clause.operator == Operator::Arbitrary {
            return Some(Self::IsSpelled(clause.operand.to_ascii_lowercase()));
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
