//! Checks a wheel against a lock: first which entries admit its version, and then its digest and
//! size.

use super::lock_file::Lock;
use crate::digest::Hash;
use crate::engine::Engine;
use crate::error::Result;
use crate::format::lock::Scope;
use crate::format::pinned::Candidate;
use crate::format::{LockedFile, LockedPackage, PackageName, Version, WheelName};
use crate::report::{Finding, Help, Rule};
use crate::source::{Wheel, files};
use crate::text::{counted, some_of, some_of_total};
use std::collections::{BTreeSet, HashMap};

/// Checks a wheel's digest and size against a lock, and gives any finding. The wheel is looked up
/// by its file name, as installers do.
pub(crate) fn check_wheel(lock: &Lock, wheel: &Wheel, engine: &Engine) -> Result<Option<Finding>> {
    let Some(Ok(file_name)) = wheel.file_name().map(|name| name.parse::<WheelName>()) else {
        return Ok(Some(unnamed(lock)));
    };
    let locked = match AdmittingEntries::of(lock, file_name.name(), file_name.version()) {
        Ok(admission) => LockedFiles::new(admission, &file_name),
        Err(finding) => return Ok(Some(finding)),
    };
    let expected = Vec::from_iter(locked.all().flat_map(LockedFile::hashes));
    let [first_expected, others @ ..] = &expected[..] else {
        let finding = mismatch(lock, &file_name, "no strong hash for any of its wheels")
            .with_help(Help::LockWithHashes);
        return Ok(Some(finding));
    };

    let mut actual = Vec::new();
    for algorithm in BTreeSet::from_iter(expected.iter().map(|hash| hash.algorithm())) {
        actual.push(wheel.hash(algorithm, engine)?);
    }
    let matching = Vec::from_iter(locked.all().filter(|file| has_digests(file, &actual)));
    if locked.accept(&actual) {
        return Ok(wrong_size(lock, &file_name, &matching, wheel.size()));
    }
    if !matching.is_empty() {
        let lacks = "only some of its entries for that release have this file's hash";
        return Ok(Some(mismatch(lock, &file_name, lacks)));
    }

    let mut shown = as_in_lock(first_expected);
    if !others.is_empty() {
        shown += &format!(" or {} more", others.len());
    }
    let finding = mismatch(lock, &file_name, "not this file's hash")
        .with_values(shown, some_of(actual.iter().map(as_in_lock)));
    Ok(Some(finding))
}

/// The locked files that one wheel may be.
struct LockedFiles<'a> {
    admission: AdmittingEntries<'a>,
    /// The wheel's canonical name, if the lock names this very file. Another wheel of the release
    /// then does not count.
    required_name: Option<String>,
}

impl<'a> LockedFiles<'a> {
    fn new(admission: AdmittingEntries<'a>, file_name: &WheelName) -> Self {
        let mut files = Self {
            admission,
            required_name: None,
        };
        let name = file_name.parts().canonical();
        if files.all().any(|file| file.canonical_name() == Some(&name)) {
            files.required_name = Some(name);
        }
        files
    }

    fn of(&self, entry: &'a LockedPackage) -> impl Iterator<Item = &'a LockedFile> {
        let required = self.required_name.as_deref();
        let is_possible =
            move |file: &&LockedFile| required.is_none() || file.canonical_name() == required;
        entry.files().iter().filter(is_possible)
    }

    fn all(&self) -> impl Iterator<Item = &'a LockedFile> {
        let alternatives = self.admission.alternatives.iter().flatten();
        let entries = self.admission.common.iter().chain(alternatives);
        entries.flat_map(|entry| self.of(entry))
    }

    /// Whether the entries accept these digests. As in pip, a line without digests is ignored, and all other
    /// lines must match.
    fn accept(&self, actual: &[Hash]) -> bool {
        let accepts =
            |entry: &&'a LockedPackage| self.of(entry).any(|file| has_digests(file, actual));
        let rejects = |entry: &&'a LockedPackage| !entry.files().is_empty() && !accepts(entry);

        if self.admission.common.iter().any(rejects) {
            return false;
        }
        let is_accepted_in_common = self.admission.common.iter().any(accepts);
        self.admission.alternatives.iter().any(|entries| {
            !entries.iter().any(rejects) && (is_accepted_in_common || entries.iter().any(accepts))
        })
    }
}

/// Whether a locked file has these digests. All those of a named file must match, while those of a
/// requirement are alternatives.
fn has_digests(file: &LockedFile, actual: &[Hash]) -> bool {
    let holds = |hash: &Hash| actual.contains(hash);
    let hashes = file.hashes();
    match file.name() {
        Some(_) => !hashes.is_empty() && hashes.iter().all(holds),
        None => hashes.iter().any(holds),
    }
}

fn wrong_size(
    lock: &Lock,
    file_name: &WheelName,
    matching: &[&LockedFile],
    actual: u64,
) -> Option<Finding> {
    let mut sizes = matching.iter().filter_map(|file| file.size());
    let locked = sizes.find(|size| *size != actual)?;
    let finding = mismatch(lock, file_name, "with a different size");
    Some(finding.with_values(counted(locked, "byte"), counted(actual, "byte")))
}

fn unnamed(lock: &Lock) -> Finding {
    let lock_name = files::name_of(lock.path());
    let message = format!("only a wheel file with a valid name can be compared with {lock_name}");
    Finding::new(Rule::LockUnlisted, message).with_help(Help::VerifyAsDownloaded)
}

/// The finding that the lock has a wheel's release but not its file. `lacks` says what differs.
fn mismatch(lock: &Lock, file_name: &WheelName, lacks: &str) -> Finding {
    let lock_name = files::name_of(lock.path());
    let name = file_name.name();
    let version = file_name.version();
    let message = format!("{lock_name} has {name} {version}, but {lacks}");
    Finding::new(Rule::LockMismatch, message)
}

/// A digest as locks write it.
fn as_in_lock(hash: &Hash) -> String {
    format!("{}:{}", hash.algorithm(), hash.to_hex())
}

/// Entries that a wheel must meet together.
pub(super) type Entries<'a> = Vec<&'a LockedPackage>;

/// The entries that admit one version. A wheel must meet the common ones, and one alternative.
pub(crate) struct AdmittingEntries<'a> {
    pub(super) common: Entries<'a>,
    /// There is at least one alternative, which may be empty.
    pub(super) alternatives: Vec<Entries<'a>>,
}

impl<'a> AdmittingEntries<'a> {
    /// Finds the entries that admit a version. If the lock does not admit it, the error is the
    /// finding.
    pub fn of(lock: &'a Lock, name: &PackageName, version: &Version) -> Result<Self, Finding> {
        let candidate = Candidate::new(version);
        let pins = |entry: &&LockedPackage| entry.admits_candidate(&candidate);
        let allows = |entry: &&LockedPackage| pins(entry) || entry.has_in_range(version);

        let mut admission = Self::grouped(lock.entries(name));
        // A file that pins several versions, as for a wheelhouse, admits each of them. A constraint
        // still forbids the others.
        let asks_for_version = |entry: &&LockedPackage| entry.is_wanted && pins(entry);
        if admission.common.iter().any(asks_for_version) {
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
        if let Some(forbidding) = admission.common.iter().find(|entry| !allows(entry)) {
            return Err(forbidden(lock, forbidding, version));
        }
        Ok(admission)
    }

    /// Groups entries by their markers. Markers are not evaluated, so each stands for a platform on
    /// which its lines hold.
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
        // The empty alternative is a platform where no marker holds. It is left out if only lines with
        // markers request the package, and the common lines are just constraints.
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

/// Whether the lock has no entry for the project, or only range constraints that this version satisfies.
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
        message += &format!(", and {lines} with a path or URL that does not identify a project");
    }
    Finding::new(Rule::LockUnlisted, message)
}

fn forbidden(lock: &Lock, forbidding: &LockedPackage, version: &Version) -> Finding {
    let lock_name = files::name_of(lock.path());
    let name = forbidding.name();
    let forbidding = some_of_total([forbidding], 1);
    let message = format!(
        "{lock_name} has {name} {version}, but also {forbidding}, which excludes that version"
    );
    Finding::new(Rule::LockUnlisted, message)
}

fn describe_pin(entry: &LockedPackage) -> &str {
    match (entry.specifiers(), entry.version()) {
        (Some(specifiers), Some(_)) => specifiers.as_str(),
        (None, Some(version)) => version.as_str(),
        (_, None) => "an entry that pins no version",
    }
}
