//! The first lines of an installed script, and whether they name its environment's interpreter.

use crate::format::lines;
use crate::installed::names;
use crate::installed::reader::Reader;
use crate::installed::site::{PrefixKind, Site};
use crate::source::files;
use std::path::Path;

/// How a script starts in a wheel if installers are to replace its first line.
pub(crate) const PLACEHOLDER: &[u8] = b"#!python";

/// If the path is long or has spaces, installers write three lines that are both shell and a Python string.
const SHELL_START: &str = "#!/bin/sh";
const SHELL_END: &str = "' '''";
/// conda writes two lines, and closes the Python string inside a shell comment.
const CONDA_END: &str = " #'''";
/// The shell expressions for the script's own folder, which a relocatable environment uses.
const OWN_FOLDERS: [&str; 2] = [
    r#"$(dirname -- "$(realpath -- "$0")")"#,
    r#"$(CDPATH= cd -- "$(dirname -- "$0")" && echo "$PWD")"#,
];
/// pipx adds `-E`, and Linux distributions the others. Each only keeps things off Python's path.
const ISOLATING_FLAGS: [char; 4] = ['E', 'I', 's', 'P'];

/// What follows the first line of a script in a wheel.
pub(crate) fn shipped_body(script: &[u8]) -> &[u8] {
    after_lines(script, 1)
}

/// Reads a `#!` line, or the shell lines that stand in for one. Returns the interpreter and the
/// text of those lines, or `None` if they do more than name an interpreter.
pub(super) fn parse(script: &[u8]) -> Option<(Interpreter, &str)> {
    let body = after_lines(script, line_count(script));
    let text = str::from_utf8(&script[..script.len() - body.len()]).ok()?;
    // Python ends a line at a lone CR too, which would let code hide in the shebang.
    let shebang_lines: Vec<&str> = lines::without_ends(text).take(4).collect();
    let interpreter = match shebang_lines[..] {
        [line] => parse_shebang_line(line)?,
        [SHELL_START, exec, SHELL_END] => parse_exec_line(exec)?,
        [SHELL_START, exec] => parse_exec_line(exec.strip_suffix(CONDA_END)?)?,
        _ => return None,
    };
    Some((interpreter, text))
}

fn line_count(script: &[u8]) -> usize {
    if !script.starts_with(SHELL_START.as_bytes()) {
        return 1;
    }
    let two_lines = &script[..script.len() - after_lines(script, 2).len()];
    if two_lines.trim_ascii_end().ends_with(CONDA_END.as_bytes()) {
        2
    } else {
        3
    }
}

fn after_lines(text: &[u8], count: usize) -> &[u8] {
    match memchr::memchr_iter(b'\n', text).nth(count - 1) {
        Some(end) => &text[end + 1..],
        None => &[],
    }
}

fn without_flags(command: &str) -> &str {
    match command.rsplit_once(" -") {
        Some((program, flags)) if flags.trim_matches(ISOLATING_FLAGS).is_empty() => program,
        _ => command,
    }
}

fn parse_shebang_line(line: &str) -> Option<Interpreter> {
    let command = without_flags(line.strip_prefix("#!")?.trim());
    Some(match command.strip_prefix("/usr/bin/env ") {
        Some(name) => Interpreter::OnPath(name.to_owned()),
        None => Interpreter::At(command.to_owned()),
    })
}

fn parse_exec_line(line: &str) -> Option<Interpreter> {
    let command = line.strip_prefix("'''exec' ")?;
    let word = without_flags(command.strip_suffix(r#" "$0" "$@""#)?);
    // Three quotes would end the Python string, and what follows them would run.
    if word.contains("'''") {
        return None;
    }
    for folder in OWN_FOLDERS {
        if let Some(rest) = word.strip_prefix(&format!("\"{folder}")) {
            let name = match rest.strip_prefix("\"/") {
                Some(quoted) => unquote(quoted)?,
                None => literal(rest.strip_prefix('/')?.strip_suffix('"')?)?,
            };
            return Some(Interpreter::BesideScript(name));
        }
    }
    if word.starts_with(['\'', '"']) {
        return unquote(word).map(Interpreter::Quoted);
    }
    unquote(word).map(Interpreter::At)
}

/// The value of a shell word, or `None` if the shell would expand it or run part of it.
fn unquote(word: &str) -> Option<String> {
    const APOSTROPHE: &str = r#"'"'"'"#;
    if let Some(inside) = word.strip_prefix('\'') {
        let pieces: Vec<&str> = inside.strip_suffix('\'')?.split(APOSTROPHE).collect();
        let is_one_word = !pieces.iter().any(|piece| piece.contains('\''));
        return is_one_word.then(|| pieces.join("'"));
    }
    if let Some(inside) = word.strip_prefix('"') {
        return literal(inside.strip_suffix('"')?);
    }
    if word.contains([';', '&', '|', '<', '>']) {
        return None;
    }
    literal(word)
}

/// The text itself, unless it has a character that the shell acts on inside double quotes.
fn literal(text: &str) -> Option<String> {
    (!text.contains(['$', '`', '\\', '"'])).then(|| text.to_owned())
}

pub(crate) enum Interpreter {
    /// Everything after `#!`. A space may be part of the path, or may start the arguments.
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

    /// Whether the program is named like a Python interpreter, wherever it is.
    pub fn is_some_python(&self) -> bool {
        let name = self.as_written().rsplit(['/', '\\']).next();
        name.is_some_and(names::is_interpreter) && !self.may_have_arguments()
    }

    /// Whether this is the site's interpreter. If the prefix has no interpreter, any Python counts.
    pub fn belongs_to(&self, site: &Site, reader: &Reader<'_>) -> bool {
        let path = match self {
            Self::BesideScript(name) => return names::is_interpreter(name),
            Self::OnPath(name) => return names::is_interpreter(name) && !site.is_virtual(),
            Self::At(path) | Self::Quoted(path) => path,
        };
        // A path from Windows cannot be compared on another system, and Windows ignores the line.
        if path.get(1..3) == Some(":\\") {
            let name = path.rsplit('\\').next().unwrap_or_default();
            return site.may_be_windows() && names::is_interpreter(name);
        }
        let path = Path::new(path);
        if !path.has_root() || !names::is_interpreter(&files::name_of(path)) {
            return false;
        }
        match site.kind {
            PrefixKind::Virtual => is_in_scripts_folder(path, site, reader),
            PrefixKind::Installation => is_of_installation(path, site, reader),
            PrefixKind::Bare if self.may_have_arguments() => {
                site.possible_paths(path).any(|path| reader.is_file(&path))
            }
            PrefixKind::Bare => true,
        }
    }
}

fn is_in_scripts_folder(path: &Path, site: &Site, reader: &Reader<'_>) -> bool {
    let folder = path.parent().unwrap_or(path);
    let scripts = Some(site.scripts());
    site.possible_paths(folder)
        .any(|folder| reader.real_path(&folder) == scripts)
}

/// An installation may be reached through a symlink, or be audited from outside its own system.
fn is_of_installation(path: &Path, site: &Site, reader: &Reader<'_>) -> bool {
    let folder = path.parent().unwrap_or(path);
    let mut targets = site
        .possible_paths(path)
        .filter_map(|path| reader.real_path(&path));
    is_in_scripts_folder(path, site, reader)
        || site.scripts().ends_with(files::without_root(folder))
        || targets.any(|target| target.starts_with(&site.prefix))
}
