//! Which distribution without RECORD an unlisted file probably belongs to.

use crate::audit::distribution::{Distribution, FileList};
use crate::audit::owners::Owners;
use crate::format::layout::split_top;
use crate::installed::names::is_distribution;
use foldhash::HashMap;
use std::path::Path;

const MODULE_SUFFIXES: [&str; 3] = [".py", ".so", ".pyd"];
/// auditwheel puts a package's shared libraries beside it, in a folder with this ending.
const LIBRARIES_SUFFIX: &str = ".libs";

/// By a name at the top of a site.
pub(super) struct Guesses<'a>(HashMap<&'a str, &'a Distribution<'a>>);

impl<'a> Guesses<'a> {
    /// `distributions` are those of one site.
    pub fn new(distributions: &'a [Distribution<'a>]) -> Self {
        let mut by_name = HashMap::default();
        for distribution in distributions {
            let FileList::NoRecord { top_level } = &distribution.file_list else {
                continue;
            };
            // A wheel tells which files are its own, so nothing is left to guess.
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
        if is_distribution(Path::new(top)) {
            return self.0.get(top).copied();
        }
        if inside.is_empty() {
            return self.0.get(module_name(top)?).copied();
        }

        let owner = self.0.get(top.trim_end_matches(LIBRARIES_SUFFIX))?;
        // A planted egg-info must not excuse a file that is planted among listed ones.
        let depth = label.matches('/').count();
        let mut folders = path.ancestors().skip(1).take(depth);
        if folders.any(|folder| owners.has_file_in(folder)) {
            return None;
        }
        Some(owner)
    }
}

/// The name by which a file is imported, if it can be.
fn module_name(file: &str) -> Option<&str> {
    if !MODULE_SUFFIXES.iter().any(|suffix| file.ends_with(suffix)) {
        return None;
    }
    file.split('.').next()
}
