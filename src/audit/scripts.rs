//! What installers do in the scripts folder.

use crate::format::lines;
use crate::installed::site as environment;
use std::path::Path;

/// Whether a file in the scripts folder is made for an entry point. pip names its own after the Python version.
pub(super) fn is_command(file: &str, commands: &[String]) -> bool {
    let stem = [".exe", "-script.py", "-script.pyw"]
        .iter()
        .find_map(|suffix| file.strip_suffix(suffix))
        .unwrap_or(file);
    let unversioned = stem.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | '-'));
    commands.iter().any(|command| {
        command == stem || (command == unversioned && matches!(unversioned, "pip" | "easy_install"))
    })
}

/// Whether an installed script is the original's body under a header that does nothing but name a Python.
pub(super) fn is_rewritten(installed: &[u8], body: &[u8]) -> bool {
    const RELOCATABLE: &str = r#""$(dirname -- "$(realpath -- "$0")")"/"#;
    let Some(header) = installed
        .strip_suffix(body)
        .and_then(|header| str::from_utf8(header).ok())
    else {
        return false;
    };
    let is_python =
        |path: &str| environment::is_python(Path::new(path.rsplit('\\').next().unwrap_or(path)));
    // Python ends a line at a lone CR too, which would let code hide in the first one.
    match Vec::from_iter(lines::without_ends(header))[..] {
        // After a space come arguments, except in a Windows path.
        [line] => line
            .strip_prefix("#!")
            .map(|path| path.trim_start_matches("/usr/bin/env "))
            .is_some_and(|path| {
                is_python(path)
                    && (!path.contains(char::is_whitespace) || path.get(1..3) == Some(":\\"))
            }),
        // For a long or spaced path, uv writes a header that is both shell and a Python string.
        ["#!/bin/sh", exec, "' '''"] => {
            let quoted = exec
                .strip_prefix("'''exec' ")
                .map(|rest| rest.strip_prefix(RELOCATABLE).unwrap_or(rest));
            let path =
                quoted.and_then(|quoted| quoted.strip_prefix('\'')?.strip_suffix(r#"' "$0" "$@""#));
            path.is_some_and(|path| is_python(path) && !path.contains('\''))
        }
        _ => false,
    }
}
