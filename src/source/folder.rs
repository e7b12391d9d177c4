//! Listing an unpacked wheel.

use super::files;
use super::member::{ListFailure, Listing, Location, Member};
use crate::engine::Engine;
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
    let inside = path.strip_prefix(root);
    if inside.is_ok_and(|inside| inside.to_str().is_none()) {
        let fault = "has a name that is not UTF-8";
        findings.push(Finding::about(Rule::PathUnsafe, &name, fault));
    }
    let (size, mode, location) = if metadata.is_symlink() {
        let target = fs::read_link(&path).at(&path)?;
        let target = target.into_os_string().into_encoded_bytes();
        let size = target.len() as u64;
        (size, Member::SYMLINK_MODE, Location::Link(target))
    } else if metadata.is_file() {
        (metadata.len(), files::mode(metadata), Location::File(path))
    } else {
        let fault = "is not a regular file";
        findings.push(Finding::about(Rule::MemberUnsupported, &name, fault));
        (0, 0, Location::Unreadable)
    };
    Ok(Member {
        name,
        size,
        mode,
        location,
    })
}
