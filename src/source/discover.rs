//! Finding the wheels that a path stands for.

use super::files;
use crate::error::{Error, ErrorKind, Result};
use crate::format::layout::DIST_INFO;
use crate::text::counted;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

#[derive(Default)]
pub(crate) struct Found {
    /// In order of their paths, with the parts of a folder that could not be searched.
    pub wheels: Vec<Result<PathBuf>>,
    pub sdists: u64,
}

/// A file or an unpacked wheel stands for itself. Any other folder is searched, and must hold a wheel.
pub(crate) fn wheels(path: &Path) -> Found {
    if !path.is_dir() || is_unpacked_wheel(path) {
        return Found {
            wheels: vec![Ok(path.to_owned())],
            sdists: 0,
        };
    }
    let (mut found, mut visited) = (Found::default(), HashSet::new());
    // Linked folders are searched too, but each only once, however many links lead to it.
    let walk = WalkDir::new(path)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| {
            !entry.file_type().is_dir()
                || entry
                    .path()
                    .canonicalize()
                    .map_or(true, |real| visited.insert(real))
        });
    for entry in walk {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) if ends_with(entry.path(), ".whl") => {
                found.wheels.push(Ok(entry.into_path()))
            }
            Ok(entry) => {
                found.sdists += u64::from(
                    [".tar.gz", ".zip"]
                        .iter()
                        .any(|end| ends_with(entry.path(), end)),
                )
            }
            // A link that leads nowhere, or back up, hides no wheel unless it is named like one.
            Err(error)
                if error.path().is_some_and(|link| {
                    link.is_symlink()
                        && !ends_with(link, ".whl")
                        && (error.loop_ancestor().is_some() || !link.exists())
                }) => {}
            Err(error) => found.wheels.push(Err(files::walk_error(error, path))),
        }
    }
    found
        .wheels
        .sort_by_cached_key(|wheel| wheel.as_deref().unwrap_or_else(Error::path).to_owned());
    if found.wheels.is_empty() {
        let only = if found.sdists > 0 {
            format!(", only {}", counted(found.sdists, "sdist"))
        } else {
            String::new()
        };
        found.wheels.push(Err(Error::new(
            ErrorKind::NoWheels,
            path,
            format!("the folder holds no wheel{only}"),
        )));
    }
    found
}

fn is_unpacked_wheel(folder: &Path) -> bool {
    let children = files::children(folder).unwrap_or_default();
    let has_wheels = children.iter().any(|child| ends_with(child, ".whl"));
    // Build tools leave a dist-info without RECORD beside the wheels that they write.
    children
        .iter()
        .any(|child| ends_with(child, DIST_INFO) && (!has_wheels || child.join("RECORD").exists()))
}

fn ends_with(path: &Path, suffix: &str) -> bool {
    files::name_of(path).to_ascii_lowercase().ends_with(suffix)
}
