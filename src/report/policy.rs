//! Which findings fail a check: strictness, and the rules that the user allows or denies.

use super::finding::Finding;
use super::level::Level;
use super::rule::Rule;
use crate::error::ParseError;
use crate::serde_text::serde_as_text;
use std::fmt;
use std::str::FromStr;

#[derive(Clone, Debug, Default)]
pub(crate) struct Policy {
    /// Whether warnings fail. `None` leaves it to the command: only `check` is strict by default.
    pub strict: Option<bool>,
    /// The last override that matches a finding sets the finding's level.
    overrides: Vec<Override>,
}

/// A rule that is allowed or denied.
#[derive(Clone, Debug)]
struct Override {
    rule: Rule,
    /// The paths to which the override applies. `None` means all of them.
    paths: Option<Glob>,
    level: Level,
}

impl Policy {
    pub fn set_level(&mut self, rule: Rule, paths: Option<Glob>, level: Level) {
        self.overrides.push(Override { rule, paths, level });
    }

    fn overridden_level(&self, finding: &Finding) -> Option<Level> {
        let is_at = |glob: &Glob| finding.path().is_some_and(|path| glob.matches(path));
        let last = self.overrides.iter().rfind(|setting| {
            setting.rule == finding.rule() && setting.paths.as_ref().is_none_or(is_at)
        })?;
        Some(last.level)
    }

    pub(super) fn apply(&self, finding: &mut Finding) {
        if let Some(level) = self.overridden_level(finding) {
            finding.set_level(level);
        }
    }

    /// The least serious level that fails.
    pub(super) fn failing_level(&self) -> Level {
        if self.strict == Some(true) {
            Level::Warning
        } else {
            Level::Error
        }
    }

    /// Whether a report with this finding will not pass.
    pub fn fails(&self, finding: &Finding) -> bool {
        self.overridden_level(finding).unwrap_or(finding.level()) <= self.failing_level()
    }
}

/// A pattern for paths in a wheel. `*` matches any text, `/` included; `?` one character; `[a-z]`
/// one of a set. So `demo/*.so` matches `demo/native/fast.so`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Glob(glob::Pattern);

impl Glob {
    /// Whether the pattern matches the whole path, or equals it literally.
    pub fn matches(&self, path: &str) -> bool {
        self.0.as_str() == path || self.0.matches(path)
    }
}

impl FromStr for Glob {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        match glob::Pattern::new(text) {
            Ok(pattern) => Ok(Self(pattern)),
            Err(error) => Err(ParseError::new("pattern", text, error.msg)),
        }
    }
}

impl fmt::Display for Glob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_str())
    }
}

serde_as_text!(Glob);
