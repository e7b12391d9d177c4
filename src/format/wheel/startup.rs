//! The files that Python's `site` module runs at every interpreter start.

use super::layout;
use crate::format::syntax::lines::{BOM, is_exotic_break};

/// The modules that `site` imports if they are there.
const CUSTOMIZING_MODULES: [&str; 2] = ["sitecustomize", "usercustomize"];

/// `site` executes a line of a `.pth` file that starts with this word.
const IMPORT: &str = "import";
/// The bytes of such a line that are kept, which is more than a message shows.
const LONGEST_LINE: usize = 4096;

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

/// The first line of a `.pth` file that some version of Python executes, or the start of a long one.
pub(crate) fn import_line(mut content: &[u8]) -> Option<String> {
    while let Some(rest) = content.strip_prefix(BOM.encode_utf8(&mut [0; 4]).as_bytes()) {
        content = rest;
    }
    // Searching the bytes is many times quicker than decoding them and splitting the lines.
    let start = memchr::memmem::find_iter(content, IMPORT).find(|&start| {
        let next = content.get(start + IMPORT.len());
        matches!(next, Some(b' ' | b'\t')) && starts_line(content, start)
    })?;
    let end = content.len().min(start + LONGEST_LINE);
    let text = String::from_utf8_lossy(&content[start..end]);
    text.split(ends_line).next().map(str::to_owned)
}

fn starts_line(content: &[u8], offset: usize) -> bool {
    // No line end has more than three bytes.
    let before = &content[offset.saturating_sub(3)..offset];
    match before.utf8_chunks().last() {
        Some(chunk) => chunk.invalid().is_empty() && chunk.valid().ends_with(ends_line),
        None => true,
    }
}

fn ends_line(character: char) -> bool {
    matches!(character, '\n' | '\r') || is_exotic_break(character)
}
