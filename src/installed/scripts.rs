//! What installers do in the scripts folder.

use super::names::is_python;
use crate::format::lines;
use std::collections::HashSet;
use std::path::Path;

/// How a script starts in a wheel if installers are to replace its first line.
pub(crate) const PLACEHOLDER: &[u8] = b"#!python";

/// For a long or spaced path, uv writes three lines that are both shell and a Python string.
const SHELL_START: &str = "#!/bin/sh";
const SHELL_END: &str = "' '''";
/// What precedes the interpreter in those lines, in a relocatable environment.
const OWN_FOLDER: &str = r#""$(dirname -- "$(realpath -- "$0")")"/"#;

const WINDOWS_SUFFIXES: [&str; 3] = [".exe", "-script.py", "-script.pyw"];
/// pip names copies of these after the version of Python.
const VERSIONED_COMMANDS: [&str; 2] = ["pip", "easy_install"];

/// Whether a file in the scripts folder is made for one of these entry points.
pub(crate) fn is_command(file: &str, commands: &HashSet<String>) -> bool {
    let stem = WINDOWS_SUFFIXES
        .iter()
        .find_map(|suffix| file.strip_suffix(suffix))
        .unwrap_or(file);
    let unversioned = stem.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | '-'));
    commands.contains(stem)
        || (VERSIONED_COMMANDS.contains(&unversioned) && commands.contains(unversioned))
}

/// What follows the first line of a script in a wheel.
pub(crate) fn shipped_body(script: &[u8]) -> &[u8] {
    after_lines(script, 1)
}

/// What follows the header of an installed script, if that header does nothing but name a Python.
pub(crate) fn installed_body(script: &[u8]) -> Option<&[u8]> {
    for line_count in [1, 3] {
        let body = after_lines(script, line_count);
        let header = str::from_utf8(&script[..script.len() - body.len()]).ok()?;
        // Python ends a line at a lone CR too, which would let code hide in the header.
        let header_lines: Vec<&str> = lines::without_ends(header).take(4).collect();
        let only_names_python = match header_lines[..] {
            [line] => is_python_shebang(line),
            [SHELL_START, exec, SHELL_END] => is_python_exec(exec),
            _ => false,
        };
        if only_names_python {
            return Some(body);
        }
    }
    None
}

fn after_lines(text: &[u8], count: usize) -> &[u8] {
    match memchr::memchr_iter(b'\n', text).nth(count - 1) {
        Some(end) => &text[end + 1..],
        None => &[],
    }
}

fn is_python_shebang(line: &str) -> bool {
    let Some(command) = line.strip_prefix("#!") else {
        return false;
    };
    let path = command.trim_start_matches("/usr/bin/env ");
    // After a space come arguments, except in a Windows path.
    let has_drive = path.get(1..3) == Some(":\\");
    names_python(path) && (has_drive || !path.contains(char::is_whitespace))
}

fn is_python_exec(line: &str) -> bool {
    let Some(command) = line.strip_prefix("'''exec' ") else {
        return false;
    };
    let quoted = command.strip_prefix(OWN_FOLDER).unwrap_or(command);
    let path = quoted
        .strip_prefix('\'')
        .and_then(|rest| rest.strip_suffix(r#"' "$0" "$@""#));
    path.is_some_and(|path| names_python(path) && !path.contains('\''))
}

/// The path may be from Windows or not, whatever system this is.
fn names_python(path: &str) -> bool {
    let after_backslashes = path.rsplit('\\').next().unwrap_or(path);
    is_python(Path::new(after_backslashes))
}
