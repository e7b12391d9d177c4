//! What a path says of a file's purpose.

use crate::format::layout;

const TEST_FOLDERS: [&str; 8] = [
    "test",
    "tests",
    "testing",
    "_test",
    "_tests",
    "testdata",
    "test_data",
    "fixtures",
];

pub(super) fn is_in_test_folder(path: &str) -> bool {
    let mut folders = path.rsplit('/').skip(1);
    folders.any(|folder| {
        TEST_FOLDERS
            .iter()
            .any(|name| name.eq_ignore_ascii_case(folder))
    })
}

pub(super) fn is_of_tests(path: &str) -> bool {
    let file = layout::file_name(path);
    is_in_test_folder(path)
        || file.starts_with("test_")
        || file.ends_with("_test.py")
        || matches!(file, "conftest.py" | "tests.py")
}

/// Each folder above a path, the topmost first.
pub(super) fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[..slash])
}
