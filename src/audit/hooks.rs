//! Installed files that run whenever Python starts.

use crate::error::Result;
use crate::examine::describe_hook;
use crate::format::layout::module_name;
use crate::format::startup::{Hook, StartupFile};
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
    let Some(kind) = kind_of(path, label, reader) else {
        return Ok(None);
    };
    let content = match kind {
        Hook::Module => Vec::new(),
        _ => reader.read(path, Limit::MetadataSize)?,
    };
    let description = describe_hook(kind, &StartupFile::parse(&content));
    Ok(description.map(|words| words.to_string()))
}

fn kind_of(path: &Path, label: &str, reader: &Reader<'_>) -> Option<Hook> {
    if let Some(kind) = kind_by_name(label)
        && reader.is_file(path)
    {
        return Some(kind);
    }
    // A link to a folder stands for the package in it.
    let kind = kind_by_name(&format!("{label}/__init__.py"))?;
    reader.is_file(&path.join("__init__.py")).then_some(kind)
}

fn kind_by_name(label: &str) -> Option<Hook> {
    // virtualenv's `.pth` file imports whatever has this name.
    if label.starts_with("_virtualenv/__init__.") || module_name(label) == Some("_virtualenv") {
        return Some(Hook::Module);
    }
    Hook::at(label)
}
