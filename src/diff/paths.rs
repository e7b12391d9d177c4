//! What a file is, going by its path alone.

use crate::examine::{ExaminedFile, ExaminedWheel};
use crate::format::field_grammar::is_identifier;
use crate::format::layout::{self, DIST_INFO, file_name};
use std::collections::HashSet;

const LIBRARY_SUFFIXES: [&str; 4] = [".so", ".pyd", ".dll", ".dylib"];

pub(super) fn has_native_suffix(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    path.ends_with(".exe") || LIBRARY_SUFFIXES.iter().any(|it| path.ends_with(it))
}

pub(super) fn is_library(path: &str) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    name.contains(".so.") || LIBRARY_SUFFIXES.iter().any(|it| name.ends_with(it))
}

pub(super) fn is_bytecode(path: &str) -> bool {
    path.ends_with(".pyc")
}

/// The path in site-packages, without suffixes, of a module that an import statement can name.
pub(super) fn module_stem(path: &str) -> Option<&str> {
    let path = layout::in_site_packages(path)?;
    let file = file_name(path);
    let name = layout::module_name(file)?;
    let is_plain_library = name.starts_with("lib") && file[name.len()..] == *".so";
    // mypyc puts a new digest into the name of this module with each build.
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

/// Tells a wheel's tests from the rest.
pub(super) struct Tests<'a> {
    /// Those named `test` that hold tests. Others, such as Django's, are tools for writing them.
    folders: HashSet<&'a str>,
}

impl<'a> Tests<'a> {
    pub fn of(wheel: &'a ExaminedWheel<'_>) -> Self {
        let paths = wheel.files().map(|file| &*file.member.name);
        let tests = paths.filter(|path| is_test_file(file_name(path)));
        Self {
            folders: tests.filter_map(folder_named_test).collect(),
        }
    }

    pub fn contain(&self, path: &str) -> bool {
        let mut folders = path.rsplit('/').skip(1);
        is_test_file(file_name(path))
            || folders.any(|folder| matches!(folder, "tests" | "_tests"))
            || folder_named_test(path).is_some_and(|folder| self.folders.contains(folder))
    }
}

fn is_test_file(name: &str) -> bool {
    let Some(stem) = name.strip_suffix(".py") else {
        return false;
    };
    // aiohttp and others offer a module of this name to their users.
    (stem.starts_with("test_") && stem != "test_utils")
        || stem.ends_with("_test")
        || matches!(stem, "conftest" | "tests")
}

/// The start of a path, up to its first folder of that name.
fn folder_named_test(path: &str) -> Option<&str> {
    if path.starts_with("test/") {
        return Some("test");
    }
    Some(&path[..path.find("/test/")? + "/test".len()])
}
