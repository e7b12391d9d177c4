//! A wheel or an installed distribution against a lock file.

use super::file::Lock;
use crate::digest::Hash;
use crate::error::Result;
use crate::format::pinned::Candidate;
use crate::format::{LockedFile, LockedPackage, PackageName, Version, WheelName};
use crate::report::{Finding, Help, Rule};
use crate::source::{Engine, Wheel, files};
use crate::text::{some_of, some_of_total};
use std::collections::BTreeSet;

/// The lock's entries for a name and version, or the finding that it has none.
pub(crate) fn entries<'a>(
    lock: &'a Lock,
    name: &PackageName,
    version: &Version,
) -> Result<Vec<&'a LockedPackage>, Finding> {
    let named = lock.entries(name);
    let candidate = Candidate::new(version);
    let mut admitting = Vec::from_iter(named);
    admitting.retain(|entry| entry.admits_candidate(&candidate));
    if !admitting.is_empty() {
        return Ok(admitting);
    }
    let lock_name = files::name_of(lock.path());
    let mut message = format!("{lock_name} has no {name} {version}");
    if !named.is_empty() {
        message += ", only ";
        message += &some_of_total(named.iter().map(describe_pin), named.len());
    }
    Err(Finding::new(Rule::LockUnlisted, message))
}

fn describe_pin(entry: &LockedPackage) -> &str {
    match (entry.specifiers(), entry.version()) {
        (Some(specifiers), Some(_)) => specifiers.as_str(),
        (None, Some(version)) => version.as_str(),
        (_, None) => "an entry that pins no version",
    }
}

/// The finding for a wheel that the lock does not vouch for. It goes by the file name, as
/// installers do.
pub(crate) fn check_wheel(lock: &Lock, wheel: &Wheel, engine: &Engine) -> Result<Option<Finding>> {
    let Some(Ok(file_name)) = wheel.file_name().map(|name| name.parse::<WheelName>()) else {
        return Ok(Some(unnamed(lock)));
    };
    let locked_files = match entries(lock, file_name.name(), file_name.version()) {
        Ok(entries) => possible_files(&entries, &file_name),
        Err(finding) => return Ok(Some(finding)),
    };
    let expected = Vec::from_iter(locked_files.iter().flat_map(|file| file.hashes()));
    let [first_expected, others @ ..] = &expected[..] else {
        let finding = mismatch(lock, &file_name, "no strong digest of a wheel")
            .with_help(Help::LockWithHashes);
        return Ok(Some(finding));
    };

    let mut actual = Vec::new();
    for algorithm in BTreeSet::from_iter(expected.iter().map(|hash| hash.algorithm())) {
        actual.push(wheel.hash(algorithm, engine)?);
    }
    if locked_files.iter().any(|file| vouches_for(file, &actual)) {
        return Ok(None);
    }
    let mut shown = spell(first_expected);
    if !others.is_empty() {
        shown += &format!(" or {} more", others.len());
    }
    let finding = mismatch(lock, &file_name, "not this file's digest")
        .with_values(shown, some_of(actual.iter().map(spell)));
    Ok(Some(finding))
}

/// The locked files that a wheel may be. If the lock names this very file, a sibling will not do.
fn possible_files<'a>(entries: &[&'a LockedPackage], file_name: &WheelName) -> Vec<&'a LockedFile> {
    let all = Vec::from_iter(entries.iter().flat_map(|entry| entry.files()));
    let canonical_name = file_name.parts().canonical();
    let mut named = all.clone();
    named.retain(|file| file.canonical_name() == Some(&canonical_name));
    if named.is_empty() { all } else { named }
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
