//! The files that tools leave in a site, and list nowhere.

use crate::audit::distribution::Distribution;
use crate::format::startup::StartupFile;
use crate::installed::{Reader, Site, shipped};
use crate::limits::Limit;

pub(super) const VIRTUALENV_PATCH: &str = "_virtualenv.py";

/// The tool that makes a file like this one. `distributions` are those of its site.
pub(super) fn tool(
    site: &Site,
    label: &str,
    distributions: &[Distribution<'_>],
    reader: &Reader<'_>,
) -> Option<&'static str> {
    // A file that cannot be read is not excused, and so is reported.
    let content = || {
        reader
            .read(&site.path.join(label), Limit::MetadataSize)
            .ok()
    };
    let has_eggs = || distributions.iter().any(|one| !one.is_dist_info());
    let is_of_pipx = || reader.is_file(&site.prefix.join("pipx_metadata.json"));
    let is_virtualenv_mark = label.ends_with(".virtualenv") && !label.contains('/');
    match label {
        VIRTUALENV_PATCH if shipped::is_virtualenv_patch(&content()?) => Some("virtualenv or uv"),
        "_virtualenv.pth" if content()?.trim_ascii() == b"import _virtualenv" => {
            Some("virtualenv or uv")
        }
        "README" | "README.txt" => Some("CPython"),
        ".lock" if content()?.is_empty() => Some("uv"),
        "easy-install.pth" if has_eggs() && runs_nothing(&content()?) => Some("setuptools"),
        "pipx_shared.pth" if is_of_pipx() && adds_only_sites(&content()?) => Some("pipx"),
        _ if is_virtualenv_mark && content()?.is_empty() => Some("virtualenv"),
        _ => None,
    }
}

fn runs_nothing(path_file: &[u8]) -> bool {
    StartupFile::parse(path_file).import_line().is_none()
}

/// pipx adds the site of the environment that has its pip.
fn adds_only_sites(path_file: &[u8]) -> bool {
    let file = StartupFile::parse(path_file);
    let mut paths = file.added_paths();
    file.import_line().is_none() && paths.all(|path| path.ends_with("site-packages"))
}
