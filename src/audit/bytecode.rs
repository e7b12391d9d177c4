//! Python's cache of compiled modules.

use super::tally::Tally;
use crate::installed::{Content, Site};
use crate::report::{Finding, Rule};
use crate::source::files;
use std::path::{Path, PathBuf};

pub(super) const CACHE_FOLDER: &str = "__pycache__";

/// The flags after the magic number, for bytecode that is hash-based and not to be checked against
/// its source (PEP 552).
const UNCHECKED_HASH_FLAGS: [u8; 4] = [1, 0, 0, 0];

pub(super) fn is_bytecode(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "pyc")
}

/// Whether it is bytecode that Python rewrites whenever it likes, even if it came in the wheel.
pub(super) fn is_cached(path: &Path) -> bool {
    is_bytecode(path)
        && path
            .parent()
            .is_some_and(|folder| folder.ends_with(CACHE_FOLDER))
}

/// Each `STEM.py` that `__pycache__/STEM.*.pyc` could be compiled from. A stem may have dots itself.
pub(super) fn possible_sources(path: &Path) -> Vec<PathBuf> {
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

/// Counts cached bytecode that no digest covers, and looks at its flags.
pub(super) fn check_unverified(site: &Site, path: &Path, content: &Content, tally: &mut Tally) {
    tally.count_unverified(1);
    if content.head.ends_with(&UNCHECKED_HASH_FLAGS) {
        tally.add(Finding::about(
            Rule::BytecodeUnchecked,
            &site.label(path),
            "runs without being compared with its source",
        ));
    }
}
