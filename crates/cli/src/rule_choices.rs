//! Which rules fail a run, as one source has it: the flags, or pyproject.toml.

use std::str::FromStr;
use truewheel::format::ParseError;
use truewheel::report::Glob;
use truewheel::{Rule, Verifier};

/// `RULE` or `RULE:GLOB`.
#[derive(Clone)]
pub struct Allowance {
    rule: Rule,
    /// Without it, the rule is allowed everywhere.
    paths: Option<Glob>,
}

impl FromStr for Allowance {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        match text.split_once(':') {
            Some((rule, glob)) => Ok(Self {
                rule: rule.parse()?,
                paths: Some(glob.parse()?),
            }),
            None => Ok(Self {
                rule: text.parse()?,
                paths: None,
            }),
        }
    }
}

#[derive(Default)]
pub struct RuleChoices {
    pub strict: Option<bool>,
    pub allow: Vec<Allowance>,
    pub deny: Vec<Rule>,
}

impl RuleChoices {
    /// A denial beats a blanket allowance, and an allowance for certain paths beats both.
    pub fn apply(self, mut verifier: Verifier) -> Verifier {
        if let Some(strict) = self.strict {
            verifier = verifier.strict(strict);
        }
        for allowance in &self.allow {
            if allowance.paths.is_none() {
                verifier = verifier.allow(allowance.rule);
            }
        }
        for rule in self.deny {
            verifier = verifier.deny(rule);
        }
        for allowance in self.allow {
            if let Some(paths) = allowance.paths {
                verifier = verifier.allow_at(allowance.rule, paths);
            }
        }
        verifier
    }
}
