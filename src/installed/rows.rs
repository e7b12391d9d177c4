//! From a row of an installed RECORD to the file that it means.

use super::reader::Reader;
use super::site::Site;
use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

/// The file that a row's path means, or `None` if it is outside the prefix.
pub(crate) fn resolve_row(row: &str, site: &Site, reader: &Reader<'_>) -> Option<PathBuf> {
    let mut row = if site.is_windows() {
        Cow::Owned(row.replace('\\', "/"))
    } else {
        Cow::Borrowed(row)
    };
    if site.is_target_folder()
        && let Some(moved) = row_in_target_folder(&row)
    {
        row = Cow::Owned(moved);
    }

    let mut path = PathBuf::with_capacity(site.path.as_os_str().len() + 1 + row.len());
    path.push(&site.path);
    let mut only_descends = true;
    for segment in Path::new(&*row).components() {
        only_descends &= matches!(segment, Component::Normal(_));
        match segment {
            Component::CurDir => {}
            Component::ParentDir => {
                path.pop();
            }
            other => path.push(other),
        }
    }
    if only_descends {
        return Some(path);
    }

    // Such a row may reach a site by way of lib64, or enter or leave the prefix by way of a link.
    let path = reader.in_real_folder(&path).unwrap_or(path);
    path.starts_with(&site.prefix).then_some(path)
}

/// `pip install --target` writes rows for lib/python in a temporary prefix, from which it then
/// moves the files. `None` for a row that the move leaves right.
pub(crate) fn row_in_target_folder(row: &str) -> Option<String> {
    let in_lib = row.strip_prefix("../")?;
    Some(match in_lib.strip_prefix("../") {
        Some(in_prefix) => in_prefix.to_owned(),
        None => format!("lib/{in_lib}"),
    })
}
