//! The files that venv, virtualenv, uv and pipx create along with a virtual environment.

use super::reader::Reader;
use super::site::{Site, VENV_CONFIG};
use crate::digest::{Algorithm, Hash};
use crate::format::startup::StartupFile;
use crate::limits::Limit;
use crate::source::files;
use std::path::PathBuf;

pub(crate) const PIPX_PATH_FILE: &str = "pipx_shared.pth";
/// Each line starts with a SHA-256 digest. `tools/virtualenv_digests.py` generates the file.
const VIRTUALENV_PATCHES: &str = include_str!("virtualenv_digests.txt");

const ACTIVATION_SCRIPTS: [&str; 13] = [
    "_assign.bat",
    "activate",
    "activate.bat",
    "activate.csh",
    "activate.fish",
    "activate.nu",
    "activate.ps1",
    "activate.xsh",
    "activate_this.py",
    "deactivate.bat",
    "deactivate.csh",
    "deactivate.nu",
    "pydoc.bat",
];

pub(crate) fn is_activation_script(name: &str) -> bool {
    ACTIVATION_SCRIPTS.contains(&name) || name == "Activate.ps1"
}

/// Whether a file is named like a library that is copied along with an interpreter.
pub(crate) fn is_runtime_library(name: &str) -> bool {
    let is_dll = |start: &str| name.starts_with(start) && name.ends_with(".dll");
    is_dll("python") || is_dll("vcruntime") || name.starts_with("libpypy")
}

/// The settings in pyvenv.cfg. There are none if the file cannot be read.
pub(crate) struct Config(String);

impl Config {
    pub fn of(site: &Site, reader: &Reader<'_>) -> Self {
        let content = reader.read(&site.prefix.join(VENV_CONFIG), Limit::MetadataSize);
        Self(String::from_utf8_lossy(&content.unwrap_or_default()).into_owned())
    }

    /// The first value of a key, which is the one that Python takes for `home`.
    pub fn get(&self, key: &str) -> Option<&str> {
        let mut settings = self.0.lines().filter_map(|line| line.split_once('='));
        let (_, value) = settings.find(|(name, _)| name.trim().eq_ignore_ascii_case(key))?;
        Some(value.trim())
    }
}

/// Whether a release of virtualenv or uv wrote this as `_virtualenv.py`.
pub(crate) fn is_virtualenv_patch(content: &[u8]) -> bool {
    // On Windows the file has CRLF, which Python reads as LF.
    let Ok(text) = str::from_utf8(content) else {
        return false;
    };
    let digest = Hash::of_bytes(Algorithm::Sha256, text.replace("\r\n", "\n").as_bytes()).to_hex();
    VIRTUALENV_PATCHES
        .lines()
        .any(|line| line.starts_with(&digest))
}

/// The existing sites that pipx's `.pth` file adds to `sys.path`, which all its applications share.
/// Returns `None` if pipx did not make this environment, or if the file does anything else.
pub(crate) fn pipx_shared_sites(site: &Site, reader: &Reader<'_>) -> Option<Vec<PathBuf>> {
    if !reader.is_file(&site.prefix.join("pipx_metadata.json")) {
        return None;
    }
    let content = reader.read(&site.path.join(PIPX_PATH_FILE), Limit::MetadataSize);
    let content = content.ok()?;
    let file = StartupFile::parse(&content);
    if file.import_line().is_some() {
        return None;
    }
    let mut sites = Vec::new();
    for line in file.added_paths() {
        let added = files::normalize_path(&site.path.join(line));
        let existing = site
            .possible_paths(&added)
            .filter_map(|path| reader.real_path(&path));
        sites.extend(existing);
    }
    let are_sites = sites.iter().all(|path| Site::has_layout(path));
    are_sites.then_some(sites)
}
