use super::{Finding, Level, Rule};
use crate::error::ParseError;
use std::str::FromStr;

/// A pattern for paths in a wheel. `*` matches any text, `/` included; `?` one character; `[a-z]` one of a set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Glob(glob::Pattern);

impl Glob {
    /// Whether the pattern matches the whole path, or is that path to the letter.
    pub fn matches(&self, path: &str) -> bool {
        self.0.as_str() == path || self.0.matches(path)
    }
}

impl FromStr for Glob {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        glob::Pattern::new(text)
            .map(Self)
            .map_err(|error| ParseError::new("pattern", text, error.msg))
    }
}

/// Which findings fail a check.
#[derive(Clone, Debug, Default)]
pub(crate) struct Policy {
    pub strict: bool,
    /// The last one that fits a finding sets its level.
    pub overrides: Vec<(Rule, Option<Glob>, Level)>,
}

impl Policy {
    pub fn apply(&self, finding: &mut Finding) {
        let fits = |glob: &Glob| finding.path().is_some_and(|path| glob.matches(path));
        let mut latest_first = self.overrides.iter().rev();
        if let Some(&(.., level)) = latest_first
            .find(|(rule, glob, _)| *rule == finding.rule() && glob.as_ref().is_none_or(fits))
        {
            finding.set_level(level);
        }
    }
}
