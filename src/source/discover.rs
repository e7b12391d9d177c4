//! Expanding a path into a list of wheels.

use super::files;
use crate::engine::Engine;
use crate::error::{Error, ErrorKind, Result};
use crate::format::layout::{DIST_INFO, SDIST_SUFFIXES};
use crate::text::counted;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

const WHEEL_SUFFIX: &str = ".whl";

#[derive(Default)]
pub(crate) struct Found {
    /// The wheels, sorted by path, with an error for each folder that could not be searched.
    pub wheels: Vec<Result<PathBuf>>,
    pub sdists: Vec<PathBuf>,
}

/// Expands a path into wheels. A file or an unpacked wheel is returned as is. Any other folder is
/// searched, and must contain a wheel.
pub(crate) fn wheels(path: &Path, engine: &Engine) -> Found {
    let mut found = Found::default();
    match is_folder_to_search(path) {
        Ok(true) => match search(path, engine) {
            Ok(in_folder) => found = in_folder,
            Err(interruption) => found.wheels.push(Err(interruption)),
        },
        Ok(false) => found.wheels.push(Ok(path.to_owned())),
        Err(error) => found.wheels.push(Err(error)),
    }
    if found.wheels.is_empty() {
        let mut cause = "the directory contains no wheel".to_owned();
        if !found.sdists.is_empty() {
            cause += &format!(", only {}", counted(found.sdists.len(), "sdist"));
        }
        found
            .wheels
            .push(Err(Error::new(ErrorKind::NoWheels, path, cause)));
    }
    found
}

/// Like [`wheels`], for a path that must expand to exactly one. Subfolders are not searched.
pub(super) fn only_wheel(path: &Path) -> Result<PathBuf> {
    if !is_folder_to_search(path)? {
        return Ok(path.to_owned());
    }
    let mut wheels = files::children(path)?;
    wheels.retain(|child| ends_with(child, WHEEL_SUFFIX));
    let cause = match &wheels[..] {
        [only] => return Ok(only.clone()),
        [] => "this directory contains no wheel, and is not an unpacked wheel, since it has no `*.dist-info`"
            .to_owned(),
        _ => format!(
            "this directory contains {}; pass one of them",
            counted(wheels.len() as u64, "wheel")
        ),
    };
    Err(Error::new(ErrorKind::NotAWheel, path, cause))
}

/// Whether a path is a folder to search for wheels, and not itself an unpacked wheel.
fn is_folder_to_search(path: &Path) -> Result<bool> {
    if !path.is_dir() {
        return Ok(false);
    }
    let children = files::children(path)?;
    let has_wheels = children.iter().any(|child| ends_with(child, WHEEL_SUFFIX));
    // Build tools leave a dist-info without RECORD beside the wheels that they write.
    let is_own_dist_info = |child: &PathBuf| {
        ends_with(child, DIST_INFO) && (!has_wheels || child.join("RECORD").exists())
    };
    Ok(!children.iter().any(is_own_dist_info))
}

fn search(folder: &Path, engine: &Engine) -> Result<Found> {
    let mut found = Found::default();
    let mut visited = HashSet::new();
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    for entry in walk
        .into_iter()
        .filter_entry(|entry| is_first_visit(entry, &mut visited))
    {
        engine.interruption.check(folder)?;
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) if ends_with(entry.path(), WHEEL_SUFFIX) => {
                found.wheels.push(Ok(entry.into_path()))
            }
            Ok(entry) if is_sdist(entry.path()) => found.sdists.push(entry.into_path()),
            Ok(_) => {}
            Err(error) if is_harmless_link(&error) => {}
            Err(error) => found.wheels.push(Err(files::walk_error(error, folder))),
        }
    }
    found.wheels.sort_by(|a, b| path_of(a).cmp(path_of(b)));
    Ok(found)
}

/// Linked folders are searched too, but each only once, however many links lead to it.
fn is_first_visit(entry: &DirEntry, visited: &mut HashSet<PathBuf>) -> bool {
    if !entry.file_type().is_dir() {
        return true;
    }
    match entry.path().canonicalize() {
        Ok(real_path) => visited.insert(real_path),
        Err(_) => true,
    }
}

/// Whether an error is about a broken link or a loop. Such a link hides no wheel, unless it is
/// named like one.
fn is_harmless_link(error: &walkdir::Error) -> bool {
    let Some(link) = error.path() else {
        return false;
    };
    let leads_nowhere_new = error.loop_ancestor().is_some() || !link.exists();
    link.is_symlink() && leads_nowhere_new && !ends_with(link, WHEEL_SUFFIX)
}

fn path_of(wheel: &Result<PathBuf>) -> &Path {
    match wheel {
        Ok(path) => path,
        Err(error) => error.path(),
    }
}

pub(crate) fn is_sdist(path: &Path) -> bool {
    SDIST_SUFFIXES.iter().any(|suffix| ends_with(path, suffix))
}

fn ends_with(path: &Path, suffix: &str) -> bool {
    files::name_of(path).to_ascii_lowercase().ends_with(suffix)
}
