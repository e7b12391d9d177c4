//! A wheel or an installed distribution against a lock file.

use super::Lock;
use crate::digest::Hash;
use crate::error::Result;
use crate::format::lock::{Locked, LockedFile, Pin};
use crate::format::{PackageName, Version, WheelName};
use crate::report::{Finding, Help, Rule};
use crate::source::{Engine, Wheel, files};
use crate::text::some_of;
use std::collections::BTreeSet;

/// The lock's entries for a name and version, or the finding that it has none.
pub(crate) fn entries<'a>(
    lock: &'a Lock,
    name: &PackageName,
    version: &Version,
) -> Result<Vec<&'a Locked>, Finding> {
    let all = lock.entries(name);
    let admitting = Vec::from_iter(all.iter().filter(|entry| entry.pin.admits(version)));
    if !admitting.is_empty() {
        return Ok(admitting);
    }
    let others = some_of(all.iter().map(|entry| match &entry.pin {
        Pin::Exact(version) => version.to_string(),
        Pin::Requirement(specifiers) if specifiers.is_pin() => specifiers.to_string(),
        _ => "an entry that pins no version".to_owned(),
    }));
    let instead = if all.is_empty() {
        String::new()
    } else {
        format!(", only {others}")
    };
    Err(Finding::new(
        Rule::LockUnlisted,
        format_args!(
            "{} has no {name} {version}{instead}",
            files::name_of(lock.path())
        ),
    ))
}

/// Goes by the file name, as installers do.
pub(crate) fn check_wheel(lock: &Lock, wheel: &Wheel, engine: &Engine) -> Result<Option<Finding>> {
    let lock_name = files::name_of(lock.path());
    let file_name = wheel
        .file_name()
        .and_then(|name| name.parse::<WheelName>().ok());
    let Some(file_name) = file_name else {
        let message =
            format!("only a wheel file with a valid name can be compared with {lock_name}");
        return Ok(Some(
            Finding::new(Rule::LockUnlisted, message).with_help(Help::VerifyAsDownloaded),
        ));
    };
    let locked: Vec<&LockedFile> = match entries(lock, file_name.name(), file_name.version()) {
        Ok(entries) => entries.into_iter().flat_map(|entry| &entry.files).collect(),
        Err(finding) => return Ok(Some(finding)),
    };
    // If the lock names this file, the digest of a sibling will not do.
    let is_named = |file: &&LockedFile| file.name.as_ref() == Some(&file_name);
    let any_named = locked.iter().any(is_named);
    let candidates = Vec::from_iter(
        locked
            .into_iter()
            .filter(|file| !any_named || is_named(file)),
    );
    let expected = Vec::from_iter(candidates.iter().flat_map(|file| &file.hashes));
    let mut actual = Vec::new();
    for algorithm in BTreeSet::from_iter(expected.iter().map(|hash| hash.algorithm())) {
        actual.push(wheel.hash(algorithm, engine)?);
    }
    // The digests of a named file must all hold; those of a requirement are alternatives.
    let matches = |file: &&LockedFile| {
        let held = file
            .hashes
            .iter()
            .filter(|hash| actual.contains(hash))
            .count();
        held > 0 && (file.name.is_none() || held == file.hashes.len())
    };
    let spell = |hash: &Hash| format!("{}:{}", hash.algorithm(), hash.to_hex());
    let mismatch = |fault: &str| {
        Finding::new(
            Rule::LockMismatch,
            format_args!(
                "{lock_name} has {} {}, but {fault}",
                file_name.name(),
                file_name.version()
            ),
        )
    };
    Ok(match &expected[..] {
        _ if candidates.iter().any(matches) => None,
        [] => Some(mismatch("no strong digest of a wheel").with_help(Help::LockWithHashes)),
        [first, more @ ..] => {
            let more = if more.is_empty() {
                String::new()
            } else {
                format!(" or {} more", more.len())
            };
            Some(
                mismatch("not this file's digest")
                    .with_values(spell(first) + &more, some_of(actual.iter().map(spell))),
            )
        }
    })
}
