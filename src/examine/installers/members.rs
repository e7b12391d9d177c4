//! Members that an installer refuses by their name, or puts in another place.

use super::commands::is_interpreter;
use crate::error::Result;
use crate::format::EntryPoints;
use crate::format::layout::{self, DATA, DIST_INFO, LONGEST_FILE_NAME, Scheme, Stem};
use crate::report::{Finding, Findings, Rule};
use crate::source::Contents;
use crate::text::{quote, shorten_path};
use std::collections::HashSet;

pub(crate) fn check_members(
    contents: &Contents<'_>,
    dist_info: Option<&str>,
    entry_points: Option<&EntryPoints>,
    findings: &mut Findings,
) -> Result<()> {
    let mut check = MemberCheck {
        dist_info,
        findings,
        seen_folders: HashSet::new(),
        commands: HashSet::new(),
        data_in_scripts_folder: Vec::new(),
    };
    for member in &contents.members {
        contents.check_interruption()?;
        check.member(&member.name);
    }
    let entries = entry_points.into_iter().flatten();
    let commands = entries.filter(|entry| entry.is_script());
    check.commands.extend(commands.map(|entry| entry.name()));
    check.rivals();
    Ok(())
}

struct MemberCheck<'a> {
    dist_info: Option<&'a str>,
    findings: &'a mut Findings,
    /// A fault of a folder is said once, however much the folder holds.
    seen_folders: HashSet<&'a str>,
    /// From entry points and from `.data/scripts`.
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
        // The folder of another release has its own finding.
        if folder.strip_suffix(DATA) != dist_info.strip_suffix(DIST_INFO)
            && self.seen_folders.insert(folder)
            && Stem::parse(folder) == Stem::parse(dist_info)
        {
            let fault = format!(
                "is in a folder that is not spelled like {}: pip installs its files, and uv copies \
                 the folder as it is",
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
            let fault = "would replace the interpreter, which pip does and uv refuses";
            self.report(name, fault);
        }
    }

    fn subfolder(&mut self, name: &str, folder: &'a str) {
        if self.seen_folders.insert(folder) {
            let fault = "makes a folder among the scripts, which pip installs and uv refuses";
            self.report(name, fault);
        }
    }

    fn rivals(&mut self) {
        for name in std::mem::take(&mut self.data_in_scripts_folder) {
            let command = layout::file_name(name);
            if !command.is_empty() && self.commands.contains(command) {
                let fault = format!(
                    "goes where the command {} does: pip keeps the command, and uv may keep this file",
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
            "has a segment of {} bytes, and file systems take {LONGEST_FILE_NAME}, so pip and uv fail",
            segment.len()
        ));
    }
    let character = segment.chars().find(|c| is_in_category_c(*c))?;
    Some(format!(
        "has the invisible, private or unassigned character U+{:04X}, which uv refuses",
        u32::from(character)
    ))
}

/// Within a text, `escape_debug` spells out just Unicode's category C and its separators, which
/// spares a table of our own.
fn is_in_category_c(character: char) -> bool {
    if character.is_ascii() || character.is_whitespace() {
        return false;
    }
    let within_text = String::from_iter(['a', character]);
    within_text.escape_debug().nth(1) == Some('\\')
}
