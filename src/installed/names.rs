//! What the names of files and folders in an environment say about them.

use crate::format::layout::{DIST_INFO, INSTALLER_FILES};
use crate::source::files;
use std::path::Path;

const DISTRIBUTION_SUFFIXES: [&str; 4] = [DIST_INFO, ".egg-info", ".egg-link", ".egg"];
const INTERPRETERS: [&str; 3] = ["python", "pypy", "graalpy"];
const UV_FILES: [&str; 2] = ["uv_cache.json", "uv_build.json"];

/// Whether a file or folder at the top of a site stands for an installed distribution.
pub(crate) fn is_distribution(path: &Path) -> bool {
    let name = files::name_of(path);
    DISTRIBUTION_SUFFIXES
        .iter()
        .any(|suffix| name.ends_with(suffix))
}

/// Whether a folder or a program is named for an interpreter.
pub(crate) fn is_python(path: &Path) -> bool {
    let name = files::name_of(path);
    INTERPRETERS.iter().any(|start| name.starts_with(start))
}

/// Whether installers write this file of dist-info themselves, whatever the wheel has.
pub(crate) fn is_written_by_installer(file: &str) -> bool {
    file == "RECORD" || INSTALLER_FILES.contains(&file) || UV_FILES.contains(&file)
}
