//! Classifies files by their path alone.

use crate::examine::{ExaminedFile, ExaminedWheel};
use crate::format::field_grammar::is_identifier;
use crate::format::layout::{self, DIST_INFO, file_name};

pub(super) fn is_bytecode(path: &str) -> bool {
    path.ends_with(".pyc")
}

/// The path in site-packages, without suffixes, of a module that an import statement can name.
pub(super) fn module_stem(path: &str) -> Option<&str> {
    let path = layout::in_site_packages(path)?;
    let file = file_name(path);
    let name = layout::module_name(file)?;
    let is_plain_library = name.starts_with("lib") && file[name.len()..] == *".so";
    // Skip `lib*.so` libraries, cached bytecode, and mypyc's helper module, whose name changes with each build.
    if is_plain_library || name.ends_with("__mypyc") || path.contains("__pycache__/") {
        return None;
    }
    let stem = &path[..path.len() - file.len() + name.len()];
    stem.split('/').all(is_identifier).then_some(stem)
}

/// The files of a wheel that are not in its dist-info.
pub(super) fn content<'a>(wheel: &'a ExaminedWheel<'_>) -> impl Iterator<Item = ExaminedFile<'a>> {
    let files = wheel.files();
    files.filter(|file| !layout::split_top(&file.member.name).0.ends_with(DIST_INFO))
}
