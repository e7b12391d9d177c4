//! Which releases are installed: against each other, and against the lock.

use super::distribution::{Distribution, LockStatus};
use super::seeds::Seed;
use crate::error::Result;
use crate::format::lock::source::host_only;
use crate::installed::Reader;
use crate::lock::{self, Admission, Lock, Sources};
use crate::report::{Finding, Help, Rule};
use crate::source::files;
use crate::text::{counted, shorten_path, without_logins};
use foldhash::{HashMap, HashSet};
use std::collections::hash_map::Entry;

/// Of the packages that are locked and not installed.
const MOST_LISTED: usize = 1000;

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

/// Marks each distribution that the lock has, and reports the others. It gives the note on what is
/// locked and not installed.
pub(super) fn check_lock(
    distributions: &mut [Distribution<'_>],
    lock: &Lock,
    reader: &Reader<'_>,
) -> Result<Option<Finding>> {
    let sources = Sources::of(lock);
    let mut installed_sources = HashSet::default();
    for distribution in distributions.iter_mut() {
        reader.check()?;
        let Some(unlisted) = absence_from_lock(distribution, lock) else {
            distribution.lock_status = LockStatus::Locked;
            continue;
        };
        // One line stands for one project.
        let source = unnamed_source(distribution, lock, &sources);
        if source.is_some_and(|source| installed_sources.insert(source)) {
            distribution.lock_status = LockStatus::FromLockedSource;
        } else {
            distribution.lock_status = LockStatus::Unlisted;
            distribution.tally.add(unlisted);
        }
    }

    let mut absent = not_installed(lock, distributions);
    let sources = lock.unnamed_sources().iter().map(String::as_str);
    absent.extend(sources.filter(|source| !installed_sources.contains(source)));
    Ok(absence_note(lock, &absent))
}

fn absence_from_lock(distribution: &Distribution<'_>, lock: &Lock) -> Option<Finding> {
    let (Some(name), Some(version)) = (&distribution.name, &distribution.version) else {
        return Some(Finding::about(
            Rule::LockUnlisted,
            &distribution.folder,
            "has no valid name and version to look up in the lock",
        ));
    };
    let unlisted = Admission::of(lock, name, version).err()?;
    if let Some(seed) = Seed::named(name)
        && lock::leaves_open(lock, name, version)
    {
        if !seed.has_all_files_of(distribution) {
            let remark = format!(", and it lists files that {name} does not come with");
            return Some(unlisted.with_remark(&remark));
        }
        let message = format!("{name} is not in the lock, but comes with a new environment");
        return Some(Finding::new(Rule::Unverifiable, message).with_help(Help::LockIfNeeded));
    }
    Some(unlisted)
}

/// The path or URL in the lock that a distribution says it was installed from.
fn unnamed_source<'a>(
    distribution: &Distribution<'_>,
    lock: &Lock,
    sources: &Sources<'a>,
) -> Option<&'a str> {
    if !lock::leaves_open(
        lock,
        distribution.name.as_ref()?,
        distribution.version.as_ref()?,
    ) {
        return None;
    }
    let root = distribution.site.root.as_deref();
    let spellings = distribution.direct_url.as_ref()?.spellings();
    spellings.iter().find_map(|url| sources.find(url, root))
}

/// The names of the locked projects of which no version is installed.
fn not_installed<'a>(lock: &'a Lock, distributions: &[Distribution<'_>]) -> Vec<&'a str> {
    let installed = HashSet::from_iter(distributions.iter().filter_map(|one| one.name.as_ref()));
    let mut names = Vec::new();
    for package in lock {
        if package.is_wanted && !installed.contains(package.name()) {
            names.push(package.name().normalized());
        }
    }
    names.dedup();
    names
}

fn absence_note(lock: &Lock, absent: &[&str]) -> Option<Finding> {
    if absent.is_empty() {
        return None;
    }
    let listed = Vec::from_iter(
        absent
            .iter()
            .take(MOST_LISTED)
            .map(|name| shorten_path(&without_logins(&host_only(name))).into_owned()),
    );
    let mut message = format!(
        "the environment lacks {} of {}: {}",
        counted(absent.len(), "package"),
        files::name_of(lock.path()),
        listed.join(", ")
    );
    if absent.len() > MOST_LISTED {
        message += ", …";
    }
    Some(Finding::new(Rule::LockMissing, message))
}
