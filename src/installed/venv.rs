//! What venv, virtualenv and uv make along with a virtual environment.

use super::reader::Reader;
use super::site::{Site, VENV_CONFIG};
use crate::limits::Limit;
use std::path::PathBuf;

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

/// The folder of the interpreter that the environment was made from. Python takes the first.
pub(crate) fn home(site: &Site, reader: &Reader<'_>) -> Option<PathBuf> {
    let config = reader.read(&site.prefix.join(VENV_CONFIG), Limit::MetadataSize);
    let config = config.ok()?;
    let text = String::from_utf8_lossy(&config);
    let mut settings = text.lines().filter_map(|line| line.split_once('='));
    let (_, home) = settings.find(|(key, _)| key.trim().eq_ignore_ascii_case("home"))?;
    Some(home.trim().into())
}
