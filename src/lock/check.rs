//! A wheel's digest and size against a lock file.

use super::admission::Admission;
use super::file::Lock;
use crate::digest::Hash;
use crate::error::Result;
use crate::format::{LockedFile, LockedPackage, WheelName};
use crate::report::{Finding, Help, Rule};
use crate::source::{Engine, Wheel, files};
use crate::text::{counted, some_of};
use std::collections::BTreeSet;

/// The finding for a wheel that the lock does not vouch for. It goes by the file name, as
/// installers do.
pub(crate) fn check_wheel(lock: &Lock, wheel: &Wheel, engine: &Engine) -> Result<Option<Finding>> {
    let Some(Ok(file_name)) = wheel.file_name().map(|name| name.parse::<WheelName>()) else {
        return Ok(Some(unnamed(lock)));
    };
    let locked = match Admission::of(lock, file_name.name(), file_name.version()) {
        Ok(admission) => LockedFiles::new(admission, &file_name),
        Err(finding) => return Ok(Some(finding)),
    };
    let expected = Vec::from_iter(locked.all().flat_map(LockedFile::hashes));
    let [first_expected, others @ ..] = &expected[..] else {
        let finding = mismatch(lock, &file_name, "no strong digest of a wheel")
            .with_help(Help::LockWithHashes);
        return Ok(Some(finding));
    };

    let mut actual = Vec::new();
    for algorithm in BTreeSet::from_iter(expected.iter().map(|hash| hash.algorithm())) {
        actual.push(wheel.hash(algorithm, engine)?);
    }
    let vouching = Vec::from_iter(locked.all().filter(|file| vouches_for(file, &actual)));
    if locked.vouch_together(&actual) {
        return Ok(wrong_size(lock, &file_name, &vouching, wheel.size()));
    }
    if !vouching.is_empty() {
        let lacks = "only some of its lines for it give this file's digest";
        return Ok(Some(mismatch(lock, &file_name, lacks)));
    }

    let mut shown = spell(first_expected);
    if !others.is_empty() {
        shown += &format!(" or {} more", others.len());
    }
    let finding = mismatch(lock, &file_name, "not this file's digest")
        .with_values(shown, some_of(actual.iter().map(spell)));
    Ok(Some(finding))
}

/// The locked files that one wheel may be.
struct LockedFiles<'a> {
    admission: Admission<'a>,
    /// The wheel's canonical name, if the lock names this very file. A sibling then will not do.
    required_name: Option<String>,
}

impl<'a> LockedFiles<'a> {
    fn new(admission: Admission<'a>, file_name: &WheelName) -> Self {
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

    /// As in pip, a line without digests has no say, and all others must agree.
    fn vouch_together(&self, actual: &[Hash]) -> bool {
        let vouches =
            |entry: &&'a LockedPackage| self.of(entry).any(|file| vouches_for(file, actual));
        let objects = |entry: &&'a LockedPackage| !entry.files().is_empty() && !vouches(entry);

        if self.admission.common.iter().any(objects) {
            return false;
        }
        let is_vouched_in_common = self.admission.common.iter().any(vouches);
        self.admission.alternatives.iter().any(|entries| {
            !entries.iter().any(objects) && (is_vouched_in_common || entries.iter().any(vouches))
        })
    }
}

/// The digests of a named file must all hold. Those of a requirement are alternatives.
fn vouches_for(file: &LockedFile, actual: &[Hash]) -> bool {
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
    vouching: &[&LockedFile],
    actual: u64,
) -> Option<Finding> {
    let mut sizes = vouching.iter().filter_map(|file| file.size());
    let locked = sizes.find(|size| *size != actual)?;
    let finding = mismatch(lock, file_name, "with another size");
    Some(finding.with_values(counted(locked, "byte"), counted(actual, "byte")))
}

fn unnamed(lock: &Lock) -> Finding {
    let lock_name = files::name_of(lock.path());
    let message = format!("only a wheel file with a valid name can be compared with {lock_name}");
    Finding::new(Rule::LockUnlisted, message).with_help(Help::VerifyAsDownloaded)
}

/// The finding that the lock has a wheel's release, but `lacks` what would vouch for the file.
fn mismatch(lock: &Lock, file_name: &WheelName, lacks: &str) -> Finding {
    let lock_name = files::name_of(lock.path());
    let name = file_name.name();
    let version = file_name.version();
    let message = format!("{lock_name} has {name} {version}, but {lacks}");
    Finding::new(Rule::LockMismatch, message)
}

/// A digest as locks write it.
fn spell(hash: &Hash) -> String {
    format!("{}:{}", hash.algorithm(), hash.to_hex())
}
