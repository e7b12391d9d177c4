//! Whether a file that nobody lists can run, which makes it an error, or is only data.

use crate::format::layout::{file_name, split_top};
use crate::format::startup::{Hook, StartupFile};
use crate::installed::{FileState, Reader, Site, SiteEntry, names};
use crate::limits::Limit;
use crate::report::{Finding, Rule};
use std::path::Path;

/// What Python imports, what the dynamic loader loads, and what a shell runs by its name alone.
const CODE_EXTENSIONS: [&str; 12] = [
    "py", "pyc", "pyo", "pyw", "so", "pyd", "dll", "dylib", "exe", "bat", "cmd", "ps1",
];
/// Beside the interpreter, these make it load another standard library. Windows runs the others.
const EXTENSIONS_IN_SCRIPTS: [&str; 5] = ["_pth", "com", "js", "vbs", "wsf"];
const NAMES_IN_SCRIPTS: [&str; 2] = ["pyvenv.cfg", "pybuilddir.txt"];

/// The finding for a file of which nothing is known.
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

/// Windows and macOS find a file in any letter case.
fn has_extension(path: impl AsRef<Path>, extensions: &[&str]) -> bool {
    let extension = path.as_ref().extension().unwrap_or_default();
    extensions
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

fn has_code(entry: &SiteEntry, reader: &Reader<'_>) -> bool {
    match entry.peek(reader) {
        FileState::Present(content) => content.is_machine_code() || content.head.starts_with(b"#!"),
        // A link to a folder is a package, and one that leads nowhere can become one.
        _ => entry.kind.is_symlink(),
    }
}

/// A shell runs any executable file on its PATH, and `source` needs not even that.
fn is_command(site: &Site, entry: &SiteEntry, reader: &Reader<'_>) -> bool {
    if !site.is_script(&entry.path) {
        return false;
    }
    let name = entry.path.file_name().unwrap_or_default().to_string_lossy();
    !name.contains('.')
        || has_extension(&entry.path, &EXTENSIONS_IN_SCRIPTS)
        || NAMES_IN_SCRIPTS.contains(&&*name.to_ascii_lowercase())
        || is_executable(&entry.path, reader)
}

#[cfg(unix)]
fn is_executable(path: &Path, reader: &Reader<'_>) -> bool {
    use std::os::unix::fs::MetadataExt;
    let metadata = reader.metadata(path);
    metadata.is_some_and(|metadata| metadata.mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_executable(_: &Path, _: &Reader<'_>) -> bool {
    false
}

/// Whether it is a `.pth` file that adds to the path, or declares plugins that programs load unasked.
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
