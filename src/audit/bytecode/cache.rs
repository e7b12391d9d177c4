//! The names in Python's cache of compiled modules.

use crate::source::files;
use std::path::{Path, PathBuf};

pub(crate) const CACHE_FOLDER: &str = "__pycache__";

pub(crate) fn is_bytecode(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "pyc")
}

/// Whether it is bytecode that Python rewrites whenever it likes, even if it came in the wheel.
pub(crate) fn is_cached(path: &Path) -> bool {
    is_bytecode(path)
        && path
            .parent()
            .is_some_and(|folder| folder.ends_with(CACHE_FOLDER))
}

/// Each `STEM.py` that `__pycache__/STEM.*.pyc` could be compiled from. A stem may have dots itself.
pub(crate) fn possible_sources(path: &Path) -> Vec<PathBuf> {
    if !is_cached(path) {
        return Vec::new();
    }
    let Some(package) = path.parent().and_then(Path::parent) else {
        return Vec::new();
    };
    let name = files::name_of(path);
    let stem_and_tag = name.trim_end_matches(".pyc");
    let mut sources = Vec::new();
    for (dot, _) in stem_and_tag.match_indices('.') {
        sources.push(package.join(format!("{}.py", &stem_and_tag[..dot])));
    }
    sources
}
