//! Which findings of a report to show, and the parts of one that text and annotations share.

use super::options::Options;
use crate::report::{Finding, Level, Report};
use std::borrow::Cow;

/// The longest group that is shown whole, of errors and of other findings.
const MOST_ERRORS: usize = 10;
const MOST_OTHERS: usize = 4;
/// How much of a longer one is shown.
const SAMPLE: usize = 3;

/// Findings with one level, rule and help.
pub(super) struct Group<'a> {
    /// Never empty.
    pub shown: &'a [Finding],
    pub left_out: usize,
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
        // A planted hook can be listed in RECORD like a sound one, so only a reader can tell.
        if report.kind().is_installed() && first.is_startup_hook() {
            groups.push(Group {
                shown: findings,
                left_out: 0,
            });
            continue;
        }
        // A note that makes the outcome incomplete has to be there to explain it.
        let is_minor = first.level() == Level::Note && !first.rule().definition().leaves_unchecked;
        if is_silenced || (is_minor && !options.verbose) {
            continue;
        }
        let longest = if first.level() == Level::Error {
            MOST_ERRORS
        } else {
            MOST_OTHERS
        };
        let (shown, left_out) = options.abridge(findings, longest, SAMPLE);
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

pub(super) struct LabelledValue<'a> {
    pub label: &'static str,
    pub text: &'a str,
}

/// The two values of a finding, or none if its message gives them.
pub(super) fn labelled_values(finding: &Finding) -> Vec<LabelledValue<'_>> {
    match (
        finding.rule().definition().value_labels,
        finding.expected(),
        finding.actual(),
    ) {
        (Some(labels), Some(expected), Some(actual)) => vec![
            LabelledValue {
                label: labels.expected,
                text: expected,
            },
            LabelledValue {
                label: labels.actual,
                text: actual,
            },
        ],
        _ => Vec::new(),
    }
}

pub(super) fn help(finding: &Finding, options: &Options) -> Cow<'static, str> {
    match finding.limit() {
        Some(limit) => Cow::Owned(options.limit_help(limit)),
        None => Cow::Borrowed(options.help(finding.help_kind())),
    }
}
