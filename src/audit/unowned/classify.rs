//! What an unlisted file is: something that a tool leaves behind, code that can run, or only data.

use crate::audit::distribution::Distribution;
use crate::format::layout::{file_name, split_top};
use crate::format::startup::{Hook, StartupFile};
use crate::installed::{FileState, Reader, Site, SiteEntry, is_machine_code, names, venv};
use crate::limits::Limit;
use crate::report::{Finding, Rule};
use crate::source::files;
use foldhash::HashSet;
use std::path::Path;

pub(super) const VIRTUALENV_PATCH: &str = "_virtualenv.py";

/// What Python imports, what the dynamic loader loads, and what a shell runs by its name alone.
const CODE_EXTENSIONS: [&str; 12] = [
    "py", "pyc", "pyo", "pyw", "so", "pyd", "dll", "dylib", "exe", "bat", "cmd", "ps1",
];
/// Beside the interpreter, a `._pth` file changes the standard library. Windows runs the others.
const EXTENSIONS_IN_SCRIPTS: [&str; 5] = ["_pth", "com", "js", "vbs", "wsf"];
/// Beside the interpreter, these files make it load another standard library.
const NAMES_IN_SCRIPTS: [&str; 2] = ["pyvenv.cfg", "pybuilddir.txt"];

/// The finding for a file without an owner. The rule depends on whether the file can run.
pub(super) fn finding(site: &Site, entry: &SiteEntry, label: &str, reader: &Reader<'_>) -> Finding {
    let fault = if entry.kind.is_symlink() {
        "is a link that belongs to no distribution"
    } else {
        "belongs to no distribution"
    };
    let can_run = has_extension(label, &CODE_EXTENSIONS)
        || has_code(entry, reader)
        || is_command(site, entry, reader)
        || leads_to_code(entry, label, reader);
    let rule = if can_run {
        Rule::FileUnowned
    } else {
        Rule::DataUnowned
    };
    Finding::about(rule, label, fault)
}

/// Ignores letter case, as Windows and macOS do when they look for a file.
fn has_extension(path: impl AsRef<Path>, extensions: &[&str]) -> bool {
    let extension = path.as_ref().extension().unwrap_or_default();
    extensions
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

fn has_code(entry: &SiteEntry, reader: &Reader<'_>) -> bool {
    match entry.read_head(reader) {
        FileState::Present(content) => {
            is_machine_code(&content.head) || content.head.starts_with(b"#!")
        }
        // A link to a folder is a package, and one that leads nowhere can become one.
        _ => entry.kind.is_symlink(),
    }
}

/// Whether a file in the scripts folder can run, or affect Python. `source` needs no executable bit.
fn is_command(site: &Site, entry: &SiteEntry, reader: &Reader<'_>) -> bool {
    if !site.is_script(&entry.path) {
        return false;
    }
    let name = files::name_of(&entry.path);
    !name.contains('.')
        || has_extension(&entry.path, &EXTENSIONS_IN_SCRIPTS)
        || NAMES_IN_SCRIPTS.contains(&&*name.to_ascii_lowercase())
        || is_executable(&entry.path, reader)
}

fn is_executable(path: &Path, reader: &Reader<'_>) -> bool {
    let metadata = reader.metadata(path);
    metadata.is_some_and(|metadata| files::mode(&metadata) & 0o111 != 0)
}

/// Whether a file adds a folder to `sys.path`, or declares entry points that programs load as plugins.
fn leads_to_code(entry: &SiteEntry, label: &str, reader: &Reader<'_>) -> bool {
    if Hook::at(label) == Some(Hook::PathFile) {
        return match reader.read(&entry.path, Limit::MetadataSize) {
            Ok(content) => StartupFile::parse(&content).added_paths().next().is_some(),
            Err(_) => true,
        };
    }
    let (top, _) = split_top(label);
    names::is_distribution(Path::new(top)) && file_name(label) == "entry_points.txt"
}

/// The tool that leaves this file in a site without listing it. `distributions` are the site's.
pub(super) fn left_by_tool(
    site: &Site,
    label: &str,
    distributions: &[Distribution<'_>],
    reader: &Reader<'_>,
) -> Option<&'static str> {
    // A file that cannot be read is not excused, and so is reported.
    let path = site.path.join(label);
    let content = || reader.read(&path, Limit::MetadataSize).ok();
    let is_virtualenv_marker = label.ends_with(".virtualenv") && !label.contains('/');
    match label {
        VIRTUALENV_PATCH if venv::is_virtualenv_patch(&content()?) => Some("virtualenv or uv"),
        "_virtualenv.pth" if content()?.trim_ascii() == b"import _virtualenv" => {
            Some("virtualenv or uv")
        }
        "README" | "README.txt" => Some("CPython"),
        ".lock" if content()?.is_empty() => Some("uv"),
        "easy-install.pth" if adds_only_eggs(&content()?, site, distributions) => {
            Some("setuptools")
        }
        venv::PIPX_PATH_FILE if venv::pipx_shared_sites(site, reader).is_some() => Some("pipx"),
        _ if is_virtualenv_marker && content()?.is_empty() => Some("virtualenv"),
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
    let is_an_egg = |line: &str| folders.contains(&files::normalize_path(&site.path.join(line)));
    file.import_line().is_none() && file.added_paths().all(is_an_egg)
}
