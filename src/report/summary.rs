use super::{Level, Outcome, Report};

/// Totals over several reports.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    outcomes: [u64; 3],
    levels: [u64; 3],
    pub(crate) files: u64,
    pub(crate) bytes: u64,
    pub(crate) sdists: u64,
    pub(crate) unverified: Option<u64>,
    pub(crate) distributions: u64,
}

impl Summary {
    /// Counts one more report.
    pub fn add(&mut self, report: &Report) {
        self.outcomes[report.outcome() as usize] += 1;
        report
            .findings()
            .iter()
            .for_each(|finding| self.levels[finding.level() as usize] += 1);
        self.files += report.files();
        self.bytes += report.bytes();
        if let Some(unverified) = report.unverified() {
            *self.unverified.get_or_insert(0) += unverified;
            self.distributions += u64::from(report.name().is_some());
        }
    }

    /// The worst outcome. With no report at all it is incomplete, since nothing was checked.
    pub fn outcome(&self) -> Outcome {
        let mut worst_first = [Outcome::Incomplete, Outcome::Failed, Outcome::Passed].into_iter();
        worst_first
            .find(|outcome| self.reports(*outcome) > 0)
            .unwrap_or(Outcome::Incomplete)
    }

    /// How many reports have an outcome.
    pub fn reports(&self, outcome: Outcome) -> u64 {
        self.outcomes[outcome as usize]
    }

    /// How many findings have a level.
    pub fn findings(&self, level: Level) -> u64 {
        self.levels[level as usize]
    }

    /// How many sdists were passed over in folders.
    pub fn sdists(&self) -> u64 {
        self.sdists
    }
}

impl<'a> FromIterator<&'a Report> for Summary {
    fn from_iter<I: IntoIterator<Item = &'a Report>>(reports: I) -> Self {
        let mut summary = Self::default();
        reports.into_iter().for_each(|report| summary.add(report));
        summary
    }
}
