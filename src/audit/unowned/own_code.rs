//! The user's own code in a `--target` folder, such as a Lambda function beside its dependencies.

use crate::audit::bytecode::CACHE_FOLDER;
use crate::audit::owners::Owners;
use crate::audit::tally::Tally;
use crate::format::layout::{module_name, split_top};
use crate::installed::Site;
use crate::report::{Finding, Rule};
use foldhash::HashSet;
use std::path::Path;

pub(super) struct OwnCode {
    /// The top-level modules and folders that are the distributions', in lower case.
    taken_names: HashSet<String>,
    /// The top-level files and folders that have a note already.
    noted: HashSet<String>,
}

impl OwnCode {
    /// `None` for a site that holds only what installers put there.
    pub fn of(site: &Site, owners: &Owners<'_>) -> Option<Self> {
        if !site.may_hold_own_code() {
            return None;
        }
        let mut taken_names = HashSet::default();
        for distribution in owners.distributions_in(site) {
            let paths = distribution.files.all().iter().map(|file| file.path());
            for path in paths.chain([Path::new(&distribution.path)]) {
                taken_names.insert(import_name(&site.label(path)));
            }
        }
        // The top-level modules of the user and of the distributions share this folder.
        taken_names.remove(CACHE_FOLDER);
        Some(Self {
            taken_names,
            noted: HashSet::default(),
        })
    }

    /// Counts a file as the user's, unless it lies in a distribution's package or would hide one.
    pub fn claim(&mut self, label: &str, tally: &mut Tally) -> bool {
        if self.taken_names.contains(&import_name(label)) {
            return false;
        }
        let (top, _) = split_top(label);
        if self.noted.insert(top.to_owned()) {
            let what = "is outside the distributions' packages, so it is taken for your own code";
            tally.add(Finding::about(Rule::Unverifiable, top, what));
        }
        tally.count_unverified(label.to_owned());
        true
    }
}

/// `six.py`, `six.so` and `six/__init__.py` compete for one name.
fn import_name(label: &str) -> String {
    let (top, _) = split_top(label);
    module_name(top).unwrap_or(top).to_lowercase()
}
