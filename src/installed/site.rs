//! One site-packages folder.

use crate::source::files;
use std::path::{Path, PathBuf};

#[derive(Debug)]
pub(crate) struct Site {
    /// As the user would write it.
    pub shown: PathBuf,
    /// Without links.
    pub path: PathBuf,
    /// The folder that rows may not leave. For a `--target` folder it is the site itself.
    pub prefix: PathBuf,
}

impl Site {
    /// Whether it has the layout of Windows, on whatever system it is read.
    pub fn is_windows(&self) -> bool {
        self.path
            .parent()
            .is_some_and(|lib| files::name_of(lib) == "Lib")
    }

    /// Whether it is what `pip install --target` makes, with no prefix around it.
    pub fn is_target_folder(&self) -> bool {
        self.prefix == self.path
    }

    /// The folder for commands.
    pub fn scripts(&self) -> PathBuf {
        let name = if self.is_windows() { "Scripts" } else { "bin" };
        self.prefix.join(name)
    }

    /// A path as findings give it.
    pub fn label(&self, path: &Path) -> String {
        files::relative(path, &self.path)
    }
}
