//! The tallies of all the reports of one environment.

use super::distribution::Distribution;
use super::tally::Tally;
use crate::installed::Site;
use crate::limits::Limits;
use foldhash::HashMap;
use std::path::{Path, PathBuf};

pub(super) struct Tallies {
    /// By the path of a distribution or a site.
    by_target: HashMap<PathBuf, Tally>,
    limits: Limits,
}

impl Tallies {
    pub fn new(limits: &Limits) -> Self {
        Self {
            by_target: HashMap::default(),
            limits: *limits,
        }
    }

    pub fn of_distribution(&mut self, distribution: &Distribution<'_>) -> &mut Tally {
        self.at(&distribution.path)
    }

    /// For the files that belong to no distribution.
    pub fn of_site(&mut self, site: &Site) -> &mut Tally {
        self.at(&site.path)
    }

    fn at(&mut self, target: &Path) -> &mut Tally {
        let entry = self.by_target.entry(target.to_owned());
        entry.or_insert_with(|| Tally::new(&self.limits))
    }

    pub fn take(&mut self, target: &Path) -> Tally {
        let tally = self.by_target.remove(target);
        tally.unwrap_or_else(|| Tally::new(&self.limits))
    }
}
