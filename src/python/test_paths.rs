//! Which files of a wheel are tests, going by their paths.

use crate::examine::ExaminedWheel;
use crate::format::layout::file_name;
use std::collections::HashSet;

const TEST_FOLDERS: [&str; 2] = ["tests", "_tests"];
/// These folders hold tests, their data, or tools for writing them, as `numpy.testing` does.
const RELATED_FOLDERS: [&str; 6] = [
    "test",
    "testing",
    "_test",
    "testdata",
    "test_data",
    "fixtures",
];

/// Tells the paths of a wheel's tests from the rest.
pub(crate) struct TestPaths<'a> {
    /// The folders named `test` that hold tests. Others, such as Django's, hold tools for users.
    folders: HashSet<&'a str>,
}

impl<'a> TestPaths<'a> {
    pub fn of(wheel: &'a ExaminedWheel<'_>) -> Self {
        Self::among(wheel.files().map(|file| &*file.member.name))
    }

    pub(super) fn among(paths: impl Iterator<Item = &'a str>) -> Self {
        let tests = paths.filter(|path| is_named_like_a_test(path));
        Self {
            folders: tests.filter_map(folder_named_test).collect(),
        }
    }

    pub fn contain(&self, path: &str) -> bool {
        is_named_like_a_test(path) || self.is_in_their_folder(path)
    }

    pub(super) fn is_in_their_folder(&self, path: &str) -> bool {
        is_under(path, &TEST_FOLDERS)
            || folder_named_test(path).is_some_and(|folder| self.folders.contains(folder))
    }
}

/// Whether a path is in any folder that has to do with tests. Such folders hold all sorts of files
/// on purpose, so the rules for publishers leave them alone.
pub(crate) fn is_in_test_folder(path: &str) -> bool {
    is_under(path, &TEST_FOLDERS) || is_under(path, &RELATED_FOLDERS)
}

/// Whether a wheel may leave a file or folder out because only tests need it.
#[cfg(feature = "code")]
pub(crate) fn is_test_or_test_data(path: &str) -> bool {
    is_in_test_folder(path) || is_named_like_a_test(path) || file_name(path).starts_with("test_")
}

/// Each folder above a path, the topmost first.
#[cfg(feature = "code")]
pub(crate) fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[..slash])
}

fn is_under(path: &str, names: &[&str]) -> bool {
    let mut folders = path.rsplit('/').skip(1);
    folders.any(|folder| names.iter().any(|name| name.eq_ignore_ascii_case(folder)))
}

fn is_named_like_a_test(path: &str) -> bool {
    let Some(stem) = file_name(path).strip_suffix(".py") else {
        return false;
    };
    // aiohttp and others offer a module `test_utils` to their users.
    (stem.starts_with("test_") && stem != "test_utils")
        || stem.ends_with("_test")
        || matches!(stem, "conftest" | "tests")
}

/// The start of a path, up to its first folder named `test`.
fn folder_named_test(path: &str) -> Option<&str> {
    if path.starts_with("test/") {
        return Some("test");
    }
    Some(&path[..path.find("/test/")? + "/test".len()])
}
