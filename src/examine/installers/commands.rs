//! Entry points of which an installer makes no command, or another one.

use crate::format::EntryPoint;
use crate::format::lines::before;
use crate::format::{EntryPoints, layout};
use crate::report::{Finding, Findings, Rule};
use crate::text::quote;

/// uv also reserves `python3.12`, `python3.13t` and the like.
const INTERPRETERS: [&str; 7] = [
    "python", "pythonw", "python3", "pypy", "pypy2", "pypy3", "graalpy",
];

pub(crate) fn check_commands(file: &EntryPoints, path: &str, findings: &mut Findings) {
    for entry in file.valid_entries() {
        if entry.is_script()
            && let Some(fault) = fault_of_command(entry)
        {
            let fault = format!("the command {} {fault}", quote(entry.name()));
            let line = entry.line();
            findings.push(Finding::inside(Rule::InstallersDiffer, path, line, fault));
        }
    }
}

fn fault_of_command(entry: &EntryPoint) -> Option<&'static str> {
    let name = entry.name();
    let reference = before(entry.value(), &['[']);
    let extras = &entry.value()[reference.len()..];
    if is_interpreter(&name.to_ascii_lowercase()) {
        Some("would replace the interpreter, which pip does and uv refuses")
    } else if name.len() > layout::LONGEST_FILE_NAME {
        Some("has a longer name than file systems take, so pip and uv fail")
    } else if name.contains(char::is_whitespace) {
        Some("has a space in its name, of which pip keeps only the end, and uv all")
    } else if reference.trim_end().contains(char::is_whitespace) {
        Some("has a space beside its colon, which pip refuses")
    } else if extras.is_empty() && name.contains(['[', ']']) {
        Some("has a bracket in its name, which pip refuses")
    } else if !extras.is_empty() && !pip_reads_extras(extras) {
        Some("has extras that pip refuses: it takes words, with `-` only in the first")
    } else {
        None
    }
}

/// `name` is in lower case.
pub(super) fn is_interpreter(name: &str) -> bool {
    let name = name.strip_suffix(".py").unwrap_or(name);
    let is_minor = |text: &str| text.parse::<u8>().is_ok();
    let is_free_threaded = |text: &str| text.strip_suffix('t').is_some_and(is_minor);
    match name.split_once('.') {
        Some(("python3", minor)) => is_minor(minor) || is_free_threaded(minor),
        Some(("pythonw3", minor)) => is_free_threaded(minor),
        _ => INTERPRETERS.contains(&name),
    }
}

/// `extras` starts with `[`.
fn pip_reads_extras(extras: &str) -> bool {
    let is_word = |text: &str| {
        !text.is_empty() && text.chars().all(|c: char| c.is_alphanumeric() || c == '_')
    };
    let is_flag = |flag: &str| match flag.split_once('=') {
        Some((key, value)) => is_word(key) && is_word(value),
        None => is_word(flag),
    };
    let mut flags = before(&extras[1..], &[']']).trim().split(',');
    let first = flags.next().unwrap_or_default();
    is_flag(&first.replace('-', "_")) && flags.all(|flag| is_flag(flag.trim_start()))
}
