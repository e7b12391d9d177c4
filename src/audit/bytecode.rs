//! Python's cache of compiled modules.

use crate::report::{Finding, Rule};
use crate::source::files;
use std::path::{Path, PathBuf};

/// The bytes of a `.pyc` file up to the end of its flags.
pub(super) const HEAD: usize = 8;

pub(super) fn is_cached(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "pyc")
        && path
            .parent()
            .is_some_and(|folder| folder.ends_with("__pycache__"))
}

/// Each `STEM.py` that `__pycache__/STEM.*.pyc` could be compiled from. A stem may have dots itself.
pub(super) fn sources(path: &Path) -> Vec<PathBuf> {
    let Some(folder) = path.ancestors().nth(2).filter(|_| is_cached(path)) else {
        return Vec::new();
    };
    let name = files::name_of(path);
    let tagged = name.trim_end_matches(".pyc");
    tagged
        .match_indices('.')
        .map(|(end, _)| folder.join(format!("{}.py", &tagged[..end])))
        .collect()
}

/// The finding for bytecode that PEP 552 marks as hash-based and not to be checked against its source.
pub(super) fn check(label: impl FnOnce() -> String, head: &[u8; HEAD]) -> Option<Finding> {
    (head[4..] == [1, 0, 0, 0]).then(|| {
        Finding::about(
            Rule::BytecodeUnchecked,
            &label(),
            "runs without being compared with its source",
        )
    })
}
