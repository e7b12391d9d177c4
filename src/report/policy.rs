//! Which findings fail a check.

use super::finding::Finding;
use super::glob::Glob;
use super::level::Level;
use super::rule::Rule;

#[derive(Clone, Debug, Default)]
pub(crate) struct Policy {
    /// Whether warnings fail. `None` leaves it to the command: only `check` is strict by default.
    pub strict: Option<bool>,
    /// The last one that fits a finding sets its level.
    overrides: Vec<Override>,
}

/// A rule that is allowed or denied.
#[derive(Clone, Debug)]
struct Override {
    rule: Rule,
    /// Without it, the override holds everywhere.
    paths: Option<Glob>,
    level: Level,
}

impl Override {
    fn fits(&self, finding: &Finding) -> bool {
        if self.rule != finding.rule() {
            return false;
        }
        match &self.paths {
            Some(glob) => finding.path().is_some_and(|path| glob.matches(path)),
            None => true,
        }
    }
}

impl Policy {
    pub fn set_level(&mut self, rule: Rule, paths: Option<Glob>, level: Level) {
        self.overrides.push(Override { rule, paths, level });
    }

    fn overridden_level(&self, finding: &Finding) -> Option<Level> {
        let last = self
            .overrides
            .iter()
            .rfind(|setting| setting.fits(finding))?;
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
