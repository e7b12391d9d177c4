//! The `installers-differ` rule: wheels that break no other rule, but that pip or uv rejects, or
//! that the two install differently.
//!
//! The checks of this rule for requirements are in `format`, and those for ZIP records in
//! `source/archive`. `tests/differential/installers.py` tries them all on pip and uv themselves.

use super::layout::Layout;
use super::parsed_files::ParsedFiles;
use crate::error::Result;
use crate::format::layout::{self, DATA, DIST_INFO, LONGEST_FILE_NAME, NameAndVersion, Scheme};
use crate::format::lines::before;
use crate::format::{EntryPoint, EntryPoints, WheelFile, WheelName};
use crate::report::{Finding, Findings, Rule};
use crate::source::Contents;
use crate::text::{quote, shorten_path};
use std::collections::HashSet;

pub(super) fn check(
    contents: &Contents<'_>,
    layout: &Layout,
    file_name: Option<&WheelName>,
    parsed: &ParsedFiles,
    findings: &mut Findings,
) -> Result<()> {
    findings.extend(file_name.and_then(check_file_name));
    if let Some(file) = &parsed.wheel_file {
        findings.extend(check_wheel_file(file, &layout.path("WHEEL")));
    }
    if let Some(file) = &parsed.entry_points {
        check_commands(file, &layout.path("entry_points.txt"), findings);
    }
    let mut check = MemberCheck {
        dist_info: layout.dist_info.as_deref(),
        findings,
        seen_folders: HashSet::new(),
        commands: HashSet::new(),
        data_in_scripts_folder: Vec::new(),
    };
    for member in &contents.members {
        contents.check_interruption()?;
        check.member(&member.name);
    }
    let entries = parsed.entry_points.iter().flatten();
    let commands = entries.filter(|entry| entry.is_script());
    check.commands.extend(commands.map(|entry| entry.name()));
    check.files_that_shadow_commands();
    Ok(())
}

fn check_file_name(name: &WheelName) -> Option<Finding> {
    let fault = if let Some(build) = name.build()
        && !uv_reads_build_tag(build)
    {
        format!("the build tag {}", quote(build))
    } else if has_upper_case_tags(name) {
        "upper-case tags".to_owned()
    } else {
        return None;
    };
    let message = format!("the file name has {fault}, which pip reads and uv refuses");
    Some(Finding::new(Rule::InstallersDiffer, message))
}

fn uv_reads_build_tag(build: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.');
    let mut numbers = build.split(|c: char| !c.is_ascii_digit());
    let first_fits = numbers
        .next()
        .is_some_and(|digits| digits.parse::<u64>().is_ok());
    first_fits && build.chars().all(is_allowed)
}

/// Whether a part of the file name has only upper-case tags. uv ignores those, and then has no tag.
fn has_upper_case_tags(name: &WheelName) -> bool {
    let has_upper_case = |tag: &str| tag.bytes().any(|byte| byte.is_ascii_uppercase());
    let mut parts = name.as_str().trim_end_matches(".whl").rsplit('-').take(3);
    parts.any(|part| part.split('.').all(has_upper_case))
}

fn check_wheel_file(file: &WheelFile, path: &str) -> Option<Finding> {
    const NAME: &str = "Wheel-Version";
    let header = file.headers().get(NAME)?;
    // Any other major version is reported by the check of WHEEL.
    if file.wheel_version()?.ok()?.major() != 1 {
        return None;
    }
    let spelling = if header.name() != NAME {
        header.name()
    } else if !header.value().trim().starts_with("1.") {
        header.value().trim()
    } else {
        return None;
    };
    let fault = format!(
        "pip accepts the spelling {}, but uv accepts only `{NAME}: 1.0`",
        quote(spelling)
    );
    let line = header.line();
    Some(Finding::inside(Rule::InstallersDiffer, path, line, fault))
}

/// The interpreter names that uv reserves, besides `python3.12`, `python3.13t` and the like.
const INTERPRETERS: [&str; 7] = [
    "python", "pythonw", "python3", "pypy", "pypy2", "pypy3", "graalpy",
];

fn check_commands(file: &EntryPoints, path: &str, findings: &mut Findings) {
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
        Some("would replace the interpreter, which pip allows and uv refuses")
    } else if name.len() > LONGEST_FILE_NAME {
        Some("has a name that is too long for file systems, so pip and uv fail")
    } else if name.contains(char::is_whitespace) {
        Some(
            "has a space in its name: pip keeps only the part after it, and uv keeps the whole name",
        )
    } else if reference.trim_end().contains(char::is_whitespace) {
        Some("has a space beside its colon, which pip refuses")
    } else if extras.is_empty() && name.contains(['[', ']']) {
        Some("has a bracket in its name, which pip refuses")
    } else if !extras.is_empty() && !pip_reads_extras(extras) {
        Some("has extras that pip refuses: pip accepts only words, with `-` only in the first one")
    } else {
        None
    }
}

/// Whether uv reserves a command's name, which must be given in lower case.
fn is_interpreter(name: &str) -> bool {
    let name = name.strip_suffix(".py").unwrap_or(name);
    let is_minor = |text: &str| text.parse::<u8>().is_ok();
    let is_free_threaded = |text: &str| text.strip_suffix('t').is_some_and(is_minor);
    match name.split_once('.') {
        Some(("python3", minor)) => is_minor(minor) || is_free_threaded(minor),
        Some(("pythonw3", minor)) => is_free_threaded(minor),
        _ => INTERPRETERS.contains(&name),
    }
}

/// Whether pip can parse the extras of an entry point. `extras` must start with `[`.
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

/// Finds members that an installer refuses by their name, or installs in another place.
struct MemberCheck<'a> {
    dist_info: Option<&'a str>,
    findings: &'a mut Findings,
    /// The folders that were checked. A folder's fault is reported once, however much it holds.
    seen_folders: HashSet<&'a str>,
    /// The commands from entry points and from `.data/scripts`.
    commands: HashSet<&'a str>,
    /// The members in `.data/data/bin`.
    data_in_scripts_folder: Vec<&'a str>,
}

impl<'a> MemberCheck<'a> {
    fn report(&mut self, name: &str, fault: impl std::fmt::Display) {
        self.findings
            .push(Finding::about(Rule::InstallersDiffer, name, fault));
    }

    fn member(&mut self, name: &'a str) {
        let (top, _) = layout::split_top(name);
        let is_ordinary = name.is_ascii() && name.len() <= LONGEST_FILE_NAME;
        if (is_ordinary && !top.ends_with(DATA)) || layout::unsafe_because(name).is_some() {
            return;
        }
        self.segments(name);
        if top.ends_with(DATA) && layout::tidy(name) == name {
            self.data_folder(name, top);
            self.scripts_folder(name);
        }
    }

    fn segments(&mut self, name: &'a str) {
        let mut end = 0;
        for segment in name.split_inclusive('/') {
            end += segment.len();
            if let Some(fault) = fault_of_segment(segment.trim_end_matches('/')) {
                if self.seen_folders.insert(&name[..end]) {
                    self.report(name, fault);
                }
                return;
            }
        }
    }

    fn data_folder(&mut self, name: &str, folder: &'a str) {
        let Some(dist_info) = self.dist_info else {
            return;
        };
        // The folder of another release is reported by the check of paths.
        if folder.strip_suffix(DATA) != dist_info.strip_suffix(DIST_INFO)
            && self.seen_folders.insert(folder)
            && NameAndVersion::parse(folder) == NameAndVersion::parse(dist_info)
        {
            let fault = format!(
                "is in a directory that is not spelled like {}: pip installs its \
                 files, and uv copies the directory as it is",
                shorten_path(dist_info)
            );
            self.report(name, fault);
        }
    }

    fn scripts_folder(&mut self, name: &'a str) {
        let command = match layout::destination(name) {
            Some((Scheme::Scripts, inside)) => match inside.split_once('/') {
                Some((_, below)) => return self.subfolder(name, &name[..name.len() - below.len()]),
                None => {
                    self.commands.insert(inside);
                    inside
                }
            },
            Some((Scheme::Data, inside)) => match layout::in_prefix(inside) {
                (Scheme::Scripts, command) if !command.contains('/') => {
                    self.data_in_scripts_folder.push(name);
                    command
                }
                _ => return,
            },
            _ => return,
        };
        let command = command.to_ascii_lowercase();
        if is_interpreter(command.strip_suffix(".exe").unwrap_or(&command)) {
            let fault = "would replace the interpreter, which pip allows and uv refuses";
            self.report(name, fault);
        }
    }

    fn subfolder(&mut self, name: &str, folder: &'a str) {
        if self.seen_folders.insert(folder) {
            let fault = "creates a subdirectory in the scripts directory, which pip installs and uv refuses";
            self.report(name, fault);
        }
    }

    fn files_that_shadow_commands(&mut self) {
        for name in std::mem::take(&mut self.data_in_scripts_folder) {
            let command = layout::file_name(name);
            if !command.is_empty() && self.commands.contains(command) {
                let fault = format!(
                    "installs to the same path as the command {}: pip keeps \
                     the command, and uv may keep this file",
                    quote(command)
                );
                self.report(name, fault);
            }
        }
    }
}

fn fault_of_segment(segment: &str) -> Option<String> {
    if segment.len() > LONGEST_FILE_NAME {
        return Some(format!(
            "has a segment of {} bytes, but file systems allow {LONGEST_FILE_NAME}, so pip and uv fail",
            segment.len()
        ));
    }
    let character = segment.chars().find(|c| is_in_category_c(*c))?;
    Some(format!(
        "has the invisible, private or unassigned character U+{:04X}, which uv refuses",
        u32::from(character)
    ))
}

/// Whether a character is in Unicode's category C. Except at the start of a string, `escape_debug`
/// escapes only that category and separators, so no lookup table is needed.
fn is_in_category_c(character: char) -> bool {
    if character.is_ascii() || character.is_whitespace() {
        return false;
    }
    let within_text = String::from_iter(['a', character]);
    within_text.escape_debug().nth(1) == Some('\\')
}
