//! The files that tools leave in a site, and list nowhere.

use crate::audit::distribution::Distribution;
use crate::format::startup::StartupFile;
use crate::installed::{Reader, Site, pipx, shipped};
use crate::limits::Limit;
use crate::source::files;
use foldhash::HashSet;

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
    let is_virtualenv_mark = label.ends_with(".virtualenv") && !label.contains('/');
    match label {
        VIRTUALENV_PATCH if shipped::is_virtualenv_patch(&content()?) => Some("virtualenv or uv"),
        "_virtualenv.pth" if content()?.trim_ascii() == b"import _virtualenv" => {
            Some("virtualenv or uv")
        }
        "README" | "README.txt" => Some("CPython"),
        ".lock" if content()?.is_empty() => Some("uv"),
        "easy-install.pth" if adds_only_eggs(&content()?, site, distributions) => {
            Some("setuptools")
        }
        pipx::PATH_FILE if pipx::shared_sites(site, reader).is_some() => Some("pipx"),
        _ if is_virtualenv_mark && content()?.is_empty() => Some("virtualenv"),
        _ => None,
    }
}

/// Whether a `.pth` file only adds installed eggs, and the sources that egg-links name.
fn adds_only_eggs(path_file: &[u8], site: &Site, distributions: &[Distribution<'_>]) -> bool {
    let mut folders = HashSet::default();
    for egg in distributions.iter().filter(|one| !one.is_dist_info()) {
        folders.extend(egg.linked_sources.as_ref());
        if egg.folder.ends_with(".egg") {
            folders.insert(&egg.path);
        }
    }
    let file = StartupFile::parse(path_file);
    let is_an_egg = |line: &str| folders.contains(&files::without_dots(&site.path.join(line)));
    file.import_line().is_none() && file.added_paths().all(is_an_egg)
}
