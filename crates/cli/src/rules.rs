//! Which rules fail a run, as the options and `[tool.truewheel]` in pyproject.toml choose them.

use crate::frontend::{Error, Frontend, Notice};
use clap::Args;
use serde::Deserialize;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use truewheel::format::ParseError;
use truewheel::report::Glob;
use truewheel::{Rule, Verifier};

pub const PYPROJECT: &str = "pyproject.toml";

// These options decide the verdict of `verify`, `check` and `audit`, and win over pyproject.toml.
#[derive(Args)]
pub struct RuleOptions {
    /// Check against a lock file: a requirements file with hashes, pylock.toml, uv.lock, poetry.lock, pdm.lock or
    /// Pipfile.lock
    #[arg(long, value_name = "FILE")]
    pub lock: Option<PathBuf>,
    /// Fail on warnings too, which `check` does by default
    #[arg(long, help_heading = "Rules", overrides_with = "no_strict")]
    pub strict: bool,
    /// Do not fail on warnings, even if pyproject.toml sets `strict`
    #[arg(long, help_heading = "Rules")]
    pub no_strict: bool,
    /// Report a rule's findings as notes, which do not fail; with GLOB, only for matching paths
    #[arg(long, help_heading = "Rules", value_name = "RULE[:GLOB]")]
    pub allow: Vec<Allowance>,
    /// Report a rule's findings as errors
    #[arg(long, help_heading = "Rules", value_name = "RULE")]
    pub deny: Vec<Rule>,
    /// Ignore `[tool.truewheel]` in the current directory's pyproject.toml
    #[arg(long, help_heading = "Rules")]
    pub no_config: bool,
}

/// `RULE` or `RULE:GLOB`.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Allowance {
    rule: Rule,
    /// Without a glob, the rule is allowed everywhere.
    paths: Option<Glob>,
}

impl FromStr for Allowance {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let (rule, paths) = match text.split_once(':') {
            Some((rule, glob)) => (rule.parse()?, Some(glob.parse()?)),
            None => (text.parse()?, None),
        };
        Ok(Self { rule, paths })
    }
}

impl TryFrom<String> for Allowance {
    type Error = ParseError;

    fn try_from(text: String) -> Result<Self, ParseError> {
        text.parse()
    }
}

/// The choices of one source: the options, or pyproject.toml.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub(crate) struct RuleChoices {
    pub strict: Option<bool>,
    pub allow: Vec<Allowance>,
    pub deny: Vec<Rule>,
}

impl RuleChoices {
    /// Precedence, from lowest to highest: `allow` without a glob, `deny`, `allow` with a glob.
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

/// Reads the current folder's pyproject.toml, unless it lies in one of the `checked` folders. What is being
/// checked could otherwise allow its own faults.
pub(crate) fn read_config(
    checked: &[&Path],
    frontend: &dyn Frontend,
) -> Result<RuleChoices, Error> {
    let Some(choices) = load().transpose() else {
        return Ok(RuleChoices::default());
    };
    if is_config_inside(checked) {
        let note =
            format!("{PYPROJECT} is part of what is being checked, so its settings are not used");
        frontend.notify(Notice::Note, &note);
        return Ok(RuleChoices::default());
    }
    choices
}

/// Returns `None` if there is no pyproject.toml, or if the file has no `[tool.truewheel]`.
fn load() -> Result<Option<RuleChoices>, Error> {
    if !Path::new(PYPROJECT).is_file() {
        return Ok(None);
    }
    let text = std::fs::read_to_string(PYPROJECT)
        .map_err(|error| Error::Usage(format!("{PYPROJECT}: {error}")))?;
    let pyproject: Pyproject = toml::from_str(&text).map_err(|error| {
        let before = text.bytes().take(error.span().unwrap_or_default().start);
        let line = 1 + before.filter(|byte| *byte == b'\n').count();
        Error::Usage(format!("{PYPROJECT}, line {line}: {}", error.message()))
    })?;
    Ok(pyproject.tool.and_then(|tools| tools.truewheel))
}

/// Whether the current folder, or the file that pyproject.toml links to, is in a folder among `checked`.
fn is_config_inside(checked: &[&Path]) -> bool {
    let mut places = Vec::new();
    places.extend(Path::new(".").canonicalize());
    places.extend(Path::new(PYPROJECT).canonicalize());
    for target in checked {
        if target.is_dir()
            && let Ok(folder) = target.canonicalize()
            && places.iter().any(|place| place.starts_with(&folder))
        {
            return true;
        }
    }
    false
}

#[derive(Deserialize)]
struct Pyproject {
    tool: Option<Tools>,
}

#[derive(Deserialize)]
struct Tools {
    truewheel: Option<RuleChoices>,
}
