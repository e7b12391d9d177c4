//! Whether a lock admits a version, and by which of its entries.

use super::file::Lock;
use crate::format::lock::Scope;
use crate::format::pinned::Candidate;
use crate::format::{LockedPackage, PackageName, Version};
use crate::report::{Finding, Rule};
use crate::source::files;
use crate::text::{counted, some_of_total};
use std::collections::HashMap;

/// Entries that a wheel must meet together.
pub(super) type Entries<'a> = Vec<&'a LockedPackage>;

/// The entries that admit one version. A wheel must meet the common ones, and one alternative.
pub(crate) struct Admission<'a> {
    pub(super) common: Entries<'a>,
    /// At least one, which may be empty.
    pub(super) alternatives: Vec<Entries<'a>>,
}

impl<'a> Admission<'a> {
    /// The error is the finding that the lock does not admit the version.
    pub fn of(lock: &'a Lock, name: &PackageName, version: &Version) -> Result<Self, Finding> {
        let candidate = Candidate::new(version);
        let pins = |entry: &&LockedPackage| entry.admits_candidate(&candidate);
        let allows = |entry: &&LockedPackage| pins(entry) || entry.has_in_range(version);

        let mut admission = Self::grouped(lock.entries(name));
        // A file that pins several versions, as for a wheelhouse, admits each. A constraint still forbids.
        if admission
            .common
            .iter()
            .any(|entry| entry.is_wanted && pins(entry))
        {
            let pins_another = |entry: &&LockedPackage| {
                entry.is_wanted && entry.version().is_some() && !pins(entry)
            };
            admission.common.retain(|entry| !pins_another(entry));
        }
        let is_pinned_in_common = admission.common.iter().any(pins);
        admission.alternatives.retain(|entries| {
            entries.iter().all(allows) && (is_pinned_in_common || entries.iter().any(pins))
        });
        if admission.alternatives.is_empty() {
            return Err(unlisted(lock, name, version));
        }
        if let Some(objection) = admission.common.iter().find(|entry| !allows(entry)) {
            return Err(forbidden(lock, objection, version));
        }
        Ok(admission)
    }

    /// Markers are not evaluated, so each stands for a platform on which its lines hold.
    fn grouped(entries: &'a [LockedPackage]) -> Self {
        let mut common = Vec::new();
        let mut alternatives: Vec<Entries<'a>> = Vec::new();
        let mut positions = HashMap::new();
        for entry in entries {
            match &entry.scope {
                Scope::Everywhere => common.push(entry),
                Scope::Alternative => alternatives.push(vec![entry]),
                Scope::Where(marker) => {
                    let position = *positions.entry(marker).or_insert(alternatives.len());
                    if position == alternatives.len() {
                        alternatives.push(Vec::new());
                    }
                    alternatives[position].push(entry);
                }
            }
        }
        // Where no marker holds, the common lines stand alone, unless they only constrain others.
        let is_wanted = |entry: &&LockedPackage| entry.is_wanted;
        if common.iter().any(is_wanted) || !alternatives.iter().flatten().any(is_wanted) {
            alternatives.push(Vec::new());
        }
        Self {
            common,
            alternatives,
        }
    }
}

/// Whether a lock says nothing of a project, or only constrains it to ranges with this version in
/// them.
pub(crate) fn leaves_open(lock: &Lock, name: &PackageName, version: &Version) -> bool {
    let mut entries = lock.entries(name).iter();
    entries.all(|entry| !entry.is_wanted && entry.has_in_range(version))
}

fn unlisted(lock: &Lock, name: &PackageName, version: &Version) -> Finding {
    let named = lock.entries(name);
    let lock_name = files::name_of(lock.path());
    let mut message = format!("{lock_name} has no {name} {version}");
    if !named.is_empty() {
        message += ", only ";
        message += &some_of_total(named.iter().map(describe_pin), named.len());
    } else if !lock.unnamed_sources().is_empty() {
        let lines = counted(lock.unnamed_sources().len(), "line");
        message += &format!(", and {lines} with a path or URL that tells no project");
    }
    Finding::new(Rule::LockUnlisted, message)
}

fn forbidden(lock: &Lock, objection: &LockedPackage, version: &Version) -> Finding {
    let lock_name = files::name_of(lock.path());
    let name = objection.name();
    let objection = some_of_total([objection], 1);
    let message =
        format!("{lock_name} has {name} {version}, but also {objection}, which forbids it");
    Finding::new(Rule::LockUnlisted, message)
}

fn describe_pin(entry: &LockedPackage) -> &str {
    match (entry.specifiers(), entry.version()) {
        (Some(specifiers), Some(_)) => specifiers.as_str(),
        (None, Some(version)) => version.as_str(),
        (_, None) => "an entry that pins no version",
    }
}
