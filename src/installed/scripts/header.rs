//! The first lines of an installed script, which name its interpreter.

use super::interpreter::Interpreter;
use crate::format::lines;

/// How a script starts in a wheel if installers are to replace its first line.
pub(crate) const PLACEHOLDER: &[u8] = b"#!python";

/// For a long or spaced path, installers write three lines that are both shell and a Python string.
const SHELL_START: &str = "#!/bin/sh";
const SHELL_END: &str = "' '''";
/// conda writes two lines, and ends the string in a comment of the shell.
const CONDA_END: &str = " #'''";
/// What precedes the interpreter's name in those lines, in a relocatable environment.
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

/// A header that does nothing but name an interpreter.
pub(super) struct Header<'a> {
    pub interpreter: Interpreter,
    pub text: &'a str,
}

impl<'a> Header<'a> {
    pub fn of(script: &'a [u8]) -> Option<Self> {
        let body = after_lines(script, line_count(script));
        let text = str::from_utf8(&script[..script.len() - body.len()]).ok()?;
        // Python ends a line at a lone CR too, which would let code hide in the header.
        let header_lines: Vec<&str> = lines::without_ends(text).take(4).collect();
        let interpreter = match header_lines[..] {
            [line] => of_shebang(line)?,
            [SHELL_START, exec, SHELL_END] => of_exec(exec)?,
            [SHELL_START, exec] => of_exec(exec.strip_suffix(CONDA_END)?)?,
            _ => return None,
        };
        Some(Self { interpreter, text })
    }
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

fn of_shebang(line: &str) -> Option<Interpreter> {
    let command = without_flags(line.strip_prefix("#!")?.trim());
    Some(match command.strip_prefix("/usr/bin/env ") {
        Some(name) => Interpreter::OnPath(name.to_owned()),
        None => Interpreter::At(command.to_owned()),
    })
}

fn of_exec(line: &str) -> Option<Interpreter> {
    let command = line.strip_prefix("'''exec' ")?;
    let word = without_flags(command.strip_suffix(r#" "$0" "$@""#)?);
    // This would end the Python string.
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

/// A word of the shell, if it stands for itself.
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

fn literal(text: &str) -> Option<String> {
    (!text.contains(['$', '`', '\\', '"'])).then(|| text.to_owned())
}
