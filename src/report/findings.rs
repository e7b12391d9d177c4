//! The findings of one target as they are gathered, within the limit on their number.

use super::finding::Finding;
use crate::limits::{Excess, Limit, Limits};
use std::collections::HashSet;
use std::sync::Arc;

/// Findings in the order in which they were found, at their rules' own levels.
#[derive(Clone, Debug)]
pub(crate) struct Findings {
    list: Vec<Finding>,
    /// How many the target has already, which count against the limit.
    earlier: usize,
    limits: Limits,
    /// Set once a finding had to be dropped.
    excess: Option<Excess>,
    /// One copy of each path. Thousands of findings can be about one file with a long name.
    paths: HashSet<Arc<str>>,
    /// The paths and messages so far of the rules that are said once.
    said: HashSet<(Option<String>, String)>,
}

impl Findings {
    pub fn new(limits: &Limits) -> Self {
        Self {
            list: Vec::new(),
            earlier: 0,
            limits: *limits,
            excess: None,
            paths: HashSet::new(),
            said: HashSet::new(),
        }
    }

    /// For a target that has a report with these already.
    #[cfg(feature = "code")]
    pub fn after(earlier: &[Finding], limits: &Limits) -> Self {
        Self {
            earlier: earlier.len(),
            ..Self::new(limits)
        }
    }

    /// Adds a finding, unless that would pass the limit.
    pub fn push(&mut self, mut finding: Finding) {
        if self.is_full() || self.is_repetition(&finding) {
            return;
        }
        let count = self.earlier + self.list.len() + 1;
        if let Err(excess) = self.limits.check(Limit::Findings, count as u64) {
            self.excess = Some(excess);
            return;
        }
        finding.share_path(&mut self.paths);
        self.list.push(finding);
    }

    fn is_repetition(&mut self, finding: &Finding) -> bool {
        if !finding.rule().definition().is_said_once {
            return false;
        }
        let path = finding.path().map(str::to_owned);
        !self.said.insert((path, finding.message().to_owned()))
    }

    /// Adds what was gathered apart, on another thread or before it was known to count.
    pub fn append(&mut self, other: Self) {
        self.extend(other.list);
        self.excess = self.excess.or(other.excess);
    }

    /// Whether the limit is passed, so that looking for more is in vain.
    pub fn is_full(&self) -> bool {
        self.excess.is_some()
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Finding> {
        self.list.iter()
    }

    /// The findings, and one for the limit if it was passed.
    pub fn into_vec(mut self) -> Vec<Finding> {
        if let Some(excess) = self.excess {
            self.list.push(Finding::excess("the report", excess));
        }
        self.list
    }
}

impl Extend<Finding> for Findings {
    fn extend<I: IntoIterator<Item = Finding>>(&mut self, findings: I) {
        for finding in findings {
            self.push(finding);
            if self.is_full() {
                break;
            }
        }
    }
}
