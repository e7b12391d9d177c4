//! Listing an unpacked wheel.

use super::contents::Listing;
use super::{Member, Place, files};
use crate::error::{AtPath, Result};
use crate::limits::{Limit, Limits};
use crate::report::{Finding, Rule};
use std::fs;
use std::path::Path;
use walkdir::WalkDir;

pub(super) fn list(root: &Path, limits: &Limits) -> Result<Result<Listing, Finding>> {
    let mut listing = Listing::default();
    for entry in WalkDir::new(root).min_depth(1).sort_by_file_name() {
        let path = entry
            .map_err(|error| files::walk_error(error, root))?
            .into_path();
        let metadata = fs::symlink_metadata(&path).at(&path)?;
        if metadata.is_dir() {
            continue;
        }
        let name = files::relative(&path, root);
        if path
            .strip_prefix(root)
            .is_ok_and(|inside| inside.to_str().is_none())
        {
            listing.findings.push(Finding::about(
                Rule::PathUnsafe,
                &name,
                "has a name that is not UTF-8",
            ));
        }
        let (size, mode, place) = if metadata.is_symlink() {
            let target = fs::read_link(&path)
                .at(&path)?
                .into_os_string()
                .into_encoded_bytes();
            (target.len() as u64, Member::SYMLINK, Place::Link(target))
        } else if metadata.is_file() {
            (metadata.len(), mode(&metadata), Place::File(path))
        } else {
            listing.findings.push(Finding::about(
                Rule::MemberUnsupported,
                &name,
                "is not a regular file",
            ));
            (0, 0, Place::Nowhere)
        };
        listing.members.push(Member {
            name: name.into(),
            size,
            mode,
            place,
        });
        if let Err(excess) = limits.check(Limit::Members, listing.members.len() as u64) {
            return Ok(Err(Finding::new(
                Rule::LimitExceeded,
                format_args!("the folder {excess}"),
            )));
        }
    }
    Ok(Ok(listing))
}

#[cfg(unix)]
fn mode(metadata: &fs::Metadata) -> u32 {
    std::os::unix::fs::MetadataExt::mode(metadata)
}

#[cfg(not(unix))]
fn mode(_: &fs::Metadata) -> u32 {
    0
}
