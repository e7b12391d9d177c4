//! The files that Python's `site` module runs at every interpreter start.

use crate::format::layout;
use crate::format::syntax::lines::{BOM, is_rare_line_break, is_space, strip};
use std::borrow::Cow;

/// The modules that `site` imports if they are anywhere on the path.
pub(crate) const CUSTOMIZING_MODULES: [&str; 2] = ["sitecustomize", "usercustomize"];

/// A kind of file that may run at start-up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hook {
    /// A `.pth` file, which runs only if it has an `import` line.
    PathFile,
    /// A `.start` file (PEP 829), each line of which names a function to call.
    StartFile,
    /// sitecustomize or usercustomize.
    Module,
}

impl Hook {
    /// The kind of hook that a file at this path in site-packages could be.
    pub fn at(path: &str) -> Option<Self> {
        if !path.contains('/') {
            if path.ends_with(".pth") {
                return Some(Self::PathFile);
            }
            // A hidden `.pth` file ran before Python 3.11.8. A hidden `.start` file never did.
            if path.ends_with(".start") && !path.starts_with('.') {
                return Some(Self::StartFile);
            }
        }
        folder_that_would_run(path)?
            .is_empty()
            .then_some(Self::Module)
    }

    /// The kind of hook that a member of a wheel could be once it is installed.
    pub fn in_wheel(path: &str) -> Option<Self> {
        // Fast path for nearly all members, since hashing cannot start until this has run.
        if !path.ends_with(".pth") && !path.ends_with(".start") && !path.contains("customize") {
            return None;
        }
        Self::at(layout::in_site_packages(&layout::tidy(path))?)
    }
}

/// The folder that must be on `sys.path` for this file to run as sitecustomize or usercustomize.
/// The folder ends in a slash, or is empty.
pub(crate) fn folder_that_would_run(path: &str) -> Option<&str> {
    let (mut folder, file) = split_last(path);
    let mut module = layout::module_name(file)?;
    if module == "__init__" {
        (folder, module) = split_last(folder.strip_suffix('/')?);
    }
    CUSTOMIZING_MODULES.contains(&module).then_some(folder)
}

fn split_last(path: &str) -> (&str, &str) {
    path.split_at(path.len() - layout::file_name(path).len())
}

/// A `.pth` or `.start` file.
pub(crate) struct StartupFile<'a>(Cow<'a, str>);

impl<'a> StartupFile<'a> {
    pub fn parse(content: &'a [u8]) -> Self {
        Self(String::from_utf8_lossy(content))
    }

    fn lines(&self) -> impl Iterator<Item = &str> {
        let ends_line = |c: char| matches!(c, '\n' | '\r') || is_rare_line_break(c);
        let lines = self.0.trim_start_matches(BOM).split(ends_line);
        lines.filter(|line| !line.is_empty() && !line.starts_with('#'))
    }

    /// The first line of a `.start` file that names a function.
    pub fn entry_point(&self) -> Option<&str> {
        let mut lines = self.lines().map(strip);
        lines.find(|line| !line.is_empty() && !line.starts_with('#'))
    }

    /// The first line of a `.pth` file that some version of Python executes. From 3.15 on, it may
    /// be indented.
    pub fn import_line(&self) -> Option<&str> {
        if !self.0.contains("import") {
            return None;
        }
        self.lines().map(strip).find(|line| is_import(line))
    }

    /// The paths that a `.pth` file adds to `sys.path`. An indented line gives two, since Python
    /// strips it only from 3.15 on.
    pub fn added_paths(&self) -> impl Iterator<Item = &str> {
        let lines = self.lines().filter(|line| !is_import(line));
        let readings = lines.flat_map(|line| {
            let indented = line.starts_with(is_space).then(|| line.trim_end());
            indented.into_iter().chain([strip(line)])
        });
        readings.filter(|path| !path.is_empty())
    }
}

fn is_import(line: &str) -> bool {
    line.starts_with("import ") || line.starts_with("import\t")
}
