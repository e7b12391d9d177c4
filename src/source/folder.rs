//! Listing an unpacked wheel.

use super::engine::Engine;
use super::files;
use super::listing::{ListFailure, Listing};
use super::member::{Member, Place};
use crate::error::{AtPath, Result};
use crate::report::{Finding, Findings, Rule};
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

pub(super) fn list(root: &Path, engine: &Engine) -> Result<Listing, ListFailure> {
    let mut listing = Listing::new(&engine.limits);
    for entry in WalkDir::new(root).min_depth(1).sort_by_file_name() {
        engine.interruption.check(root)?;
        let path = entry
            .map_err(|error| files::walk_error(error, root))?
            .into_path();
        let metadata = fs::symlink_metadata(&path).at(&path)?;
        if !metadata.is_dir() {
            let member = member_at(path, &metadata, root, &mut listing.findings)?;
            listing.add(member)?;
        }
    }
    Ok(listing)
}

fn member_at(
    path: PathBuf,
    metadata: &Metadata,
    root: &Path,
    findings: &mut Findings,
) -> Result<Member> {
    let name: Box<str> = files::relative(&path, root).into();
    if path
        .strip_prefix(root)
        .is_ok_and(|inside| inside.to_str().is_none())
    {
        findings.push(Finding::about(
            Rule::PathUnsafe,
            &name,
            "has a name that is not UTF-8",
        ));
    }
    if metadata.is_symlink() {
        let target = fs::read_link(&path)
            .at(&path)?
            .into_os_string()
            .into_encoded_bytes();
        Ok(Member {
            name,
            size: target.len() as u64,
            mode: Member::SYMLINK_MODE,
            place: Place::Link(target),
        })
    } else if metadata.is_file() {
        Ok(Member {
            name,
            size: metadata.len(),
            mode: mode(metadata),
            place: Place::File(path),
        })
    } else {
        findings.push(Finding::about(
            Rule::MemberUnsupported,
            &name,
            "is not a regular file",
        ));
        Ok(Member {
            name,
            size: 0,
            mode: 0,
            place: Place::Nowhere,
        })
    }
}

#[cfg(unix)]
fn mode(metadata: &Metadata) -> u32 {
    std::os::unix::fs::MetadataExt::mode(metadata)
}

#[cfg(not(unix))]
fn mode(_: &Metadata) -> u32 {
    0
}
