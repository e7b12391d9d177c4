//! Installed files that run whenever Python starts.

use crate::error::Result;
use crate::examine::describe_hook;
use crate::format::startup::Hook;
use crate::installed::{Reader, Site};
use crate::limits::Limit;
use std::path::Path;

/// The label of a regular file, if by its name and place it could be a hook.
pub(super) fn label_if_named_like_one(site: &Site, path: &Path) -> Option<String> {
    // A hook is at most one folder deep, and few files are.
    let mut folders = path.ancestors().skip(1).take(2);
    if !folders.any(|folder| folder.as_os_str() == site.path.as_os_str()) {
        return None;
    }
    let label = site.label(path);
    kind_by_name(&label).is_some().then_some(label)
}

/// How a file or link runs at start-up, or `None` if it does not. `label` is its path in the site.
pub(super) fn describe(path: &Path, label: &str, reader: &Reader<'_>) -> Result<Option<String>> {
    match kind_of(path, label) {
        Some(kind) => describe_hook(kind, || reader.read_if_present(path, Limit::MetadataSize)),
        None => Ok(None),
    }
}

fn kind_of(path: &Path, label: &str) -> Option<Hook> {
    if let Some(kind) = kind_by_name(label)
        && path.is_file()
    {
        return Some(kind);
    }
    // A link to a folder stands for the package in it.
    let kind = kind_by_name(&format!("{label}/__init__.py"))?;
    path.join("__init__.py").is_file().then_some(kind)
}

fn kind_by_name(label: &str) -> Option<Hook> {
    // A package is imported in place of the module that virtualenv's `.pth` file means.
    if label.starts_with("_virtualenv/__init__.") {
        return Some(Hook::Module);
    }
    Hook::at(label)
}
