//! The files that Python's `site` module runs at every interpreter start.

use crate::format::layout;
use crate::format::syntax::lines::{BOM, is_exotic_break};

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
        let (top, inside) = layout::split_top(path);
        let is_module = |file: &str, stem: &str| {
            let suffix = file
                .strip_prefix(stem)
                .and_then(|rest| rest.strip_prefix('.'));
            suffix.is_some_and(|s| {
                matches!(s, "py" | "pyc" | "pyw")
                    || matches!(s.rsplit('.').next(), Some("so" | "pyd"))
            })
        };
        let customizes = |stem: &str| match inside {
            "" => is_module(path, stem),
            _ => top == stem && !inside.contains('/') && is_module(inside, "__init__"),
        };
        if top == path && path.ends_with(".pth") {
            return Some(Self::PathFile);
        }
        (customizes("sitecustomize") || customizes("usercustomize")).then_some(Self::Module)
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

/// The first line of a `.pth` file that some version of Python executes.
pub(crate) fn import_line(content: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(content);
    let mut lines = text
        .trim_start_matches(BOM)
        .split(|c| matches!(c, '\n' | '\r') || is_exotic_break(c));
    lines
        .find(|line| line.starts_with("import ") || line.starts_with("import\t"))
        .map(str::to_owned)
}
