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

    /// The folder of the interpreter that the environment was made from.
    pub fn home(&self) -> Option<PathBuf> {
        self.get("home").map(PathBuf::from)
    }
}
