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

/// Whether a folder is named for an interpreter.
pub(crate) fn is_python(path: &Path) -> bool {
    let name = files::name_of(path);
    INTERPRETERS.iter().any(|start| name.starts_with(start))
}

/// Whether a program is named as an interpreter is: `python3.13t`, `pythonw.exe`, `pypy3`.
pub(crate) fn is_interpreter(name: &str) -> bool {
    // Red Hat's own tools use `platform-python`, and venv creates `𝜋thon` since Python 3.14.
    if matches!(name, "platform-python" | "𝜋thon") {
        return true;
    }
    let name = name.to_ascii_lowercase();
    let name = name.strip_suffix(".exe").unwrap_or(&name);
    let name = name.strip_suffix("-c").unwrap_or(name);
    let is_version = |rest: &str| rest.chars().all(|c| "0123456789._dmtuw".contains(c));
    let mut after_each_start = INTERPRETERS
        .iter()
        .filter_map(|start| name.strip_prefix(start));
    after_each_start.any(is_version)
}

/// Whether installers write this file of dist-info themselves, whatever the wheel has.
pub(crate) fn is_written_by_installer(file: &str) -> bool {
    file == "RECORD" || INSTALLER_FILES.contains(&file) || UV_FILES.contains(&file)
}
