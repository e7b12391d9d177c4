//! Who probably owns an unlisted file: a distribution without RECORD, or else the user, whose own
//! code may lie in a `--target` folder, such as a Lambda function beside its dependencies.

use crate::audit::bytecode::pyc;
use crate::audit::distribution::{Distribution, FileList};
use crate::audit::owners::Owners;
use crate::audit::report_builder::ReportBuilder;
use crate::format::layout::{module_name, split_top};
use crate::installed::{Site, names};
use crate::report::{Finding, Rule};
use foldhash::{HashMap, HashSet};
use std::path::Path;

const MODULE_SUFFIXES: [&str; 3] = [".py", ".so", ".pyd"];
/// auditwheel puts a package's shared libraries beside it, in a folder with this ending.
const LIBRARIES_SUFFIX: &str = ".libs";

/// The distributions without RECORD, by the top-level names that they probably installed.
pub(super) struct ProbableOwners<'a>(HashMap<&'a str, &'a Distribution<'a>>);

impl<'a> ProbableOwners<'a> {
    /// `distributions` are those of one site.
    pub fn new(distributions: &'a [Distribution<'a>]) -> Self {
        let mut by_name = HashMap::default();
        for distribution in distributions {
            let FileList::NoRecord { top_level } = &distribution.file_list else {
                continue;
            };
            // With an original wheel the file list is exact, so ownership is not guessed.
            if !distribution.has_wheel() {
                for name in top_level {
                    by_name.insert(name.as_str(), distribution);
                }
            }
            by_name.insert(distribution.folder.as_str(), distribution);
        }
        Self(by_name)
    }

    pub fn owner(
        &self,
        path: &Path,
        label: &str,
        owners: &Owners<'_>,
    ) -> Option<&'a Distribution<'a>> {
        let (top, inside) = split_top(label);
        if names::is_distribution(Path::new(top)) {
            return self.0.get(top).copied();
        }
        if inside.is_empty() {
            return self.0.get(importable_name(top)?).copied();
        }

        let owner = self.0.get(top.trim_end_matches(LIBRARIES_SUFFIX))?;
        // A planted egg-info must not claim a file in a folder that holds listed files.
        let depth = label.matches('/').count();
        let mut folders = path.ancestors().skip(1).take(depth);
        if folders.any(|folder| owners.has_file_in(folder)) {
            return None;
        }
        Some(owner)
    }
}

/// The name by which a source file or an extension module is imported.
fn importable_name(file: &str) -> Option<&str> {
    if !MODULE_SUFFIXES.iter().any(|suffix| file.ends_with(suffix)) {
        return None;
    }
    file.split('.').next()
}

pub(super) struct OwnCode {
    /// The top-level modules and folders of the distributions, in lower case.
    taken_names: HashSet<String>,
    /// The top-level files and folders that have a note already.
    noted: HashSet<String>,
}

impl OwnCode {
    /// Returns `None` for a site that holds only what installers put there.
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
        taken_names.remove(pyc::CACHE_FOLDER);
        Some(Self {
            taken_names,
            noted: HashSet::default(),
        })
    }

    /// Counts a file as the user's, unless it lies in a distribution's package or would hide one.
    pub fn claim(&mut self, label: &str, report: &mut ReportBuilder) -> bool {
        if self.taken_names.contains(&import_name(label)) {
            return false;
        }
        let (top, _) = split_top(label);
        if self.noted.insert(top.to_owned()) {
            let what =
                "is outside the distributions' packages, so it is assumed to be your own code";
            report.add(Finding::about(Rule::Unverifiable, top, what));
        }
        report.count_unverified(label.to_owned());
        true
    }
}

/// The top-level name that a file is imported under: `six` for `six.py` and `six/__init__.py`.
fn import_name(label: &str) -> String {
    let (top, _) = split_top(label);
    module_name(top).unwrap_or(top).to_lowercase()
}
