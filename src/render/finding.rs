//! Chooses which findings of a report to show, and formats the parts that text and annotations share.

use super::options::Options;
use crate::report::{Finding, Level, Report, Rule};
use std::borrow::Cow;

/// The largest group of errors, and of other findings, that is shown whole.
const MOST_ERRORS: usize = 10;
const MOST_OTHERS: usize = 4;
/// How many findings of a larger group are shown.
const SAMPLE: usize = 3;

/// Findings with one level, rule and help.
pub(super) struct Group<'a> {
    /// The findings to show. There is always at least one.
    pub shown: &'a [Finding],
    pub left_out: &'a [Finding],
}

impl Group<'_> {
    pub fn first(&self) -> &Finding {
        &self.shown[0]
    }
}

pub(super) fn groups<'a>(report: &'a Report, options: &Options) -> Vec<Group<'a>> {
    let is_silenced = options.quiet && report.passed();
    let mut groups = Vec::new();
    for findings in report.findings().chunk_by(belong_together) {
        let first = &findings[0];
        // Start-up hooks are always shown, since RECORD can list a malicious hook just like a legitimate one.
        let is_hook = report.kind().is_installed() && first.is_startup_hook();
        // A note about something that was not checked is shown, since the verdict does not cover it.
        let is_a_gap =
            first.rule().definition().leaves_unchecked || first.rule() == Rule::NotExamined;
        let is_minor = first.level() == Level::Note && !is_a_gap;
        let longest = match first.level() {
            _ if is_hook => usize::MAX,
            _ if is_silenced || (is_minor && !options.verbose) => continue,
            Level::Error => MOST_ERRORS,
            Level::Warning | Level::Note => MOST_OTHERS,
        };
        let (shown, _) = options.abridge(findings, longest, SAMPLE);
        let left_out = &findings[shown.len()..];
        groups.push(Group { shown, left_out });
    }
    groups
}

fn belong_together(a: &Finding, b: &Finding) -> bool {
    a.level() == b.level()
        && a.rule() == b.rule()
        && a.help_kind() == b.help_kind()
        && a.limit() == b.limit()
}

/// The expected and actual value of a finding, each with its label. The list is empty if the message has the values.
pub(super) fn labelled_values(finding: &Finding) -> Vec<(&'static str, &str)> {
    let labels = finding.rule().definition().value_labels;
    match (labels, finding.expected(), finding.actual()) {
        (Some(labels), Some(expected), Some(actual)) => {
            vec![(labels.expected, expected), (labels.actual, actual)]
        }
        _ => Vec::new(),
    }
}

pub(super) fn help(finding: &Finding, options: &Options) -> Cow<'static, str> {
    match finding.limit() {
        Some(limit) => Cow::Owned(options.limit_help(limit)),
        None => Cow::Borrowed(options.help(finding.help_kind())),
    }
}
