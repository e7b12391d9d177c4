//! The files that Python's `site` module runs at every interpreter start.

use super::layout;
use crate::format::syntax::lines::{BOM, is_exotic_break};

/// The modules that `site` imports if they are there.
const CUSTOMIZING_MODULES: [&str; 2] = ["sitecustomize", "usercustomize"];

/// A kind of file that may run at start-up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hook {
    /// A `.pth` file, which runs only if it has an `import` line.
    PathFile,
    /// sitecustomize or usercustomize.
    Module,
}

impl Hook {
    /// What a file at this path in site-packages could be.
    pub fn at(path: &str) -> Option<Self> {
        if path.ends_with(".pth") && !path.contains('/') {
            return Some(Self::PathFile);
        }
        let module = top_level_module(path)?;
        CUSTOMIZING_MODULES
            .contains(&module)
            .then_some(Self::Module)
    }

    /// What a member of a wheel could be once installed.
    pub fn in_wheel(path: &str) -> Option<Self> {
        // Hashing waits for this, so nearly all members are ruled out at once.
        if !path.contains(".pth") && !path.contains("customize") {
            return None;
        }
        Self::at(layout::in_site_packages(&layout::tidy(path))?)
    }
}

/// The module of `name.py`, or the package of `name/__init__.py`.
fn top_level_module(path: &str) -> Option<&str> {
    let Some((folder, file)) = path.split_once('/') else {
        return module_name(path);
    };
    if file.contains('/') || module_name(file)? != "__init__" {
        return None;
    }
    Some(folder)
}

/// The name that Python imports a file by. An extension module may have a tag before its suffix.
fn module_name(file: &str) -> Option<&str> {
    let (name, suffixes) = file.split_once('.')?;
    let is_python = matches!(suffixes, "py" | "pyc" | "pyw");
    let is_extension = file.ends_with(".so") || file.ends_with(".pyd");
    (is_python || is_extension).then_some(name)
}

/// The first line of a `.pth` file that some version of Python executes.
pub(crate) fn import_line(content: &[u8]) -> Option<String> {
    let ends_line = |c: char| matches!(c, '\n' | '\r') || is_exotic_break(c);
    String::from_utf8_lossy(content)
        .trim_start_matches(BOM)
        .split(ends_line)
        .find(|line| line.starts_with("import ") || line.starts_with("import\t"))
        .map(str::to_owned)
}
