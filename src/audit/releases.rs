//! Which releases are installed: against each other, and against the lock.

use super::distribution::Distribution;
use crate::error::Result;
use crate::installed::Reader;
use crate::lock::{self, Lock};
use crate::report::{Finding, Help, Rule};
use foldhash::HashMap;
use std::collections::hash_map::Entry;

/// What a new environment comes with, and locks leave out.
const SEED_PROJECTS: [&str; 3] = ["pip", "setuptools", "wheel"];

/// Reports each further dist-info folder that a project has in one site.
pub(super) fn check_duplicates(distributions: &mut [Distribution<'_>]) {
    for in_one_site in distributions.chunk_by_mut(|a, b| a.site.path == b.site.path) {
        let mut first_folders = HashMap::default();
        for distribution in in_one_site {
            if !distribution.is_dist_info() {
                continue;
            }
            match first_folders.entry(&distribution.name) {
                Entry::Vacant(slot) => {
                    slot.insert(&distribution.folder);
                }
                Entry::Occupied(first) => distribution.tally.add(Finding::about(
                    Rule::DistributionDuplicate,
                    &distribution.folder,
                    format_args!("is of the same project as {}", first.get()),
                )),
            }
        }
    }
}

/// Marks each distribution that the lock has, and reports the others.
pub(super) fn check_lock(
    distributions: &mut [Distribution<'_>],
    lock: &Lock,
    reader: &Reader<'_>,
) -> Result<()> {
    for distribution in distributions {
        reader.check()?;
        match absence_from_lock(distribution, lock) {
            Some(finding) => distribution.tally.add(finding),
            None => distribution.is_locked = true,
        }
    }
    Ok(())
}

fn absence_from_lock(distribution: &Distribution<'_>, lock: &Lock) -> Option<Finding> {
    let (Some(name), Some(version)) = (&distribution.name, &distribution.version) else {
        return Some(Finding::about(
            Rule::LockUnlisted,
            &distribution.folder,
            "has no valid name and version to look up in the lock",
        ));
    };
    let unlisted = lock::entries(lock, name, version).err()?;
    if SEED_PROJECTS.contains(&name.normalized()) && lock.entries(name).is_empty() {
        let message = format!("{name} is not in the lock, but comes with a new environment");
        return Some(Finding::new(Rule::Unverifiable, message).with_help(Help::LockIfNeeded));
    }
    Some(unlisted)
}
