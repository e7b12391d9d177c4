//! The commands that installers generate from entry points.

use crate::format::field_grammar::is_identifier;
use crate::format::{EntryPoints, lines};
use std::collections::HashMap;

const LAUNCHER_SUFFIXES: [&str; 3] = [".exe", "-script.py", "-script.pyw"];
/// pip also installs these commands with the version of Python appended.
const VERSIONED_COMMANDS: [&str; 2] = ["pip", "easy_install"];

/// Every line that a release of pip, uv or installer writes around the import and the call. They
/// are harmless in any order. Each may also be written with double quotes.
const BOILERPLATE: [&str; 15] = [
    "# -*- coding: utf-8 -*-",
    "import re",
    "import sys",
    "if __name__ == '__main__':",
    r"sys.argv[0] = re.sub(r'(-script\.pyw|\.exe)?$', '', sys.argv[0])",
    r"sys.argv[0] = re.sub(r'(-script\.pyw?|\.exe)?$', '', sys.argv[0])",
    "sys.argv[0] = sys.argv[0].removesuffix('.exe')",
    "if sys.argv[0].endswith('-script.pyw'):",
    "if sys.argv[0].endswith('.exe'):",
    "elif sys.argv[0].endswith('.exe'):",
    "sys.argv[0] = sys.argv[0][:-11]",
    "sys.argv[0] = sys.argv[0][:-4]",
    "sys.argv[0] = sys.argv[0][: -11]",
    "sys.argv[0] = sys.argv[0][: -4]",
    "",
];

/// The function that a script's body calls, as `module:function`. Returns `None` unless the body
/// only imports and calls it.
pub(super) fn called_function(body: &[u8]) -> Option<String> {
    let lines = lines::without_ends(str::from_utf8(body).ok()?);
    let mut statements = lines
        .map(|line| line.trim_matches([' ', '\t']))
        .filter(|line| !is_boilerplate(line));
    let import = statements.next()?.strip_prefix("from ")?;
    let (module, imported) = import.split_once(" import ")?;
    let call = statements.next()?.strip_prefix("sys.exit(")?;
    let function = call.strip_suffix("())")?;

    // An entry point can be edited to inject code, which an installer would copy into the script.
    let is_dotted_name = |text: &str| text.split('.').all(is_identifier);
    let is_only_a_call = statements.next().is_none()
        && is_dotted_name(module)
        && is_dotted_name(function)
        && imported == lines::before(function, &['.']);
    is_only_a_call.then(|| format!("{module}:{function}"))
}

fn is_boilerplate(line: &str) -> bool {
    BOILERPLATE.contains(&line)
        || (!line.contains('\'') && BOILERPLATE.contains(&&*line.replace('"', "'")))
}

/// A file that is generated for an entry point.
#[derive(Clone, Copy)]
pub(crate) enum Command<'a> {
    /// A script that calls this `module:function`.
    Script(&'a str),
    /// A program for Windows, or the script that goes with one.
    Launcher,
}

/// The `module:function` that each of a distribution's commands calls, by the command's name.
#[derive(Default)]
pub(crate) struct Commands(HashMap<String, String>);

impl Commands {
    pub fn of(entry_points: &EntryPoints) -> Self {
        let mut commands = HashMap::new();
        for entry in entry_points {
            // Installers write GUI scripts last, over any console script of the same name.
            let is_overwritten =
                entry.group() == "console_scripts" && commands.contains_key(entry.name());
            if entry.is_script() && !is_overwritten {
                let function = entry.attribute().unwrap_or_default();
                let callable = format!("{}:{function}", entry.module());
                commands.insert(entry.name().to_owned(), callable);
            }
        }
        Self(commands)
    }

    /// The names of the commands, in no particular order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The command that a file of this name in the scripts folder belongs to.
    pub fn for_file(&self, file: &str) -> Option<Command<'_>> {
        if let Some(callable) = self.named(file) {
            return Some(Command::Script(callable));
        }
        let mut suffixes = LAUNCHER_SUFFIXES.iter();
        self.named(suffixes.find_map(|suffix| file.strip_suffix(suffix))?)?;
        Some(Command::Launcher)
    }

    fn named(&self, name: &str) -> Option<&String> {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | '-'));
        match self.0.get(name) {
            None if VERSIONED_COMMANDS.contains(&stem) => self.0.get(stem),
            found => found,
        }
    }
}
