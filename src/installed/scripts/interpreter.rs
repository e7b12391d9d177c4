//! Whether the interpreter that a script names is that of its environment.

use crate::installed::names::is_interpreter;
use crate::installed::reader::Reader;
use crate::installed::site::{PrefixKind, Site};
use crate::source::files;
use std::path::Path;

pub(crate) enum Interpreter {
    /// All that follows `#!`, in which a space may be in the path or start the arguments.
    At(String),
    /// A path in the shell's quotes.
    Quoted(String),
    /// A name for `/usr/bin/env` to look up.
    OnPath(String),
    /// A name in the script's own folder.
    BesideScript(String),
}

impl Interpreter {
    pub fn as_written(&self) -> &str {
        match self {
            Self::At(text) | Self::Quoted(text) | Self::OnPath(text) | Self::BesideScript(text) => {
                text
            }
        }
    }

    fn may_have_arguments(&self) -> bool {
        !matches!(self, Self::Quoted(_)) && self.as_written().contains(char::is_whitespace)
    }

    /// Whether it is named like a Python, wherever that is.
    pub fn is_some_python(&self) -> bool {
        let name = self.as_written().rsplit(['/', '\\']).next();
        name.is_some_and(is_interpreter) && !self.may_have_arguments()
    }

    /// Where the environment has no interpreter, any Python is its own.
    pub fn belongs_to(&self, site: &Site, reader: &Reader<'_>) -> bool {
        let path = match self {
            Self::BesideScript(name) => return is_interpreter(name),
            Self::OnPath(name) => return is_interpreter(name) && !site.is_virtual(),
            Self::At(path) | Self::Quoted(path) => path,
        };
        // A path from Windows cannot be compared on another system, and Windows ignores the line.
        if path.get(1..3) == Some(":\\") {
            let name = path.rsplit('\\').next().unwrap_or_default();
            return site.may_be_windows() && is_interpreter(name);
        }
        let path = Path::new(path);
        if !path.has_root() || !is_interpreter(&files::name_of(path)) {
            return false;
        }
        match site.kind {
            PrefixKind::Virtual => is_in_scripts_folder(path, site, reader),
            PrefixKind::Installation => is_of_installation(path, site, reader),
            PrefixKind::Bare if self.may_have_arguments() => {
                site.readings_of(path).any(|path| reader.is_file(&path))
            }
            PrefixKind::Bare => true,
        }
    }
}

fn is_in_scripts_folder(path: &Path, site: &Site, reader: &Reader<'_>) -> bool {
    let folder = path.parent().unwrap_or(path);
    let scripts = Some(site.scripts());
    site.readings_of(folder)
        .any(|folder| reader.real_path(&folder) == scripts)
}

/// An installation is often reached through a link, or looked at outside the system that it is of.
fn is_of_installation(path: &Path, site: &Site, reader: &Reader<'_>) -> bool {
    let folder = path.parent().unwrap_or(path);
    let mut targets = site
        .readings_of(path)
        .filter_map(|path| reader.real_path(&path));
    is_in_scripts_folder(path, site, reader)
        || site.scripts().ends_with(files::without_root(folder))
        || targets.any(|target| target.starts_with(&site.prefix))
}
