use super::lines::{self, BOM, strip};
use super::{Defect, DefectKind};
use crate::text::quote;
use std::collections::HashSet;
use std::sync::Arc;

/// An entry_points.txt file.
///
/// Installers read it with `configparser` or with `importlib.metadata`. What the first refuses, or the two
/// read differently, is a [`Defect`].
#[derive(Clone, Debug, Default)]
pub struct EntryPoints {
    entries: Vec<EntryPoint>,
    defects: Vec<Defect>,
}

/// One `name = module:attribute [extras]` line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryPoint {
    group: Arc<str>,
    name: String,
    value: String,
    line: usize,
}

impl EntryPoint {
    /// The group, such as `console_scripts`.
    pub fn group(&self) -> &str {
        &self.group
    }

    /// The name; for a script, its command.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What follows `=`, as written.
    pub fn value(&self) -> &str {
        &self.value
    }

    /// Its line, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The module to import.
    pub fn module(&self) -> &str {
        self.value
            .split([':', '['])
            .next()
            .unwrap_or_default()
            .trim()
    }

    /// The object in that module.
    pub fn attribute(&self) -> Option<&str> {
        Some(self.value.split('[').next()?.split_once(':')?.1.trim())
    }

    /// The extras in brackets.
    pub fn extras(&self) -> impl Iterator<Item = &str> {
        let list = self
            .value
            .split_once('[')
            .map_or("", |(_, list)| list.trim_end_matches(']'));
        list.split(',')
            .map(str::trim)
            .filter(|extra| !extra.is_empty())
    }

    /// Whether installers make a command of it.
    pub fn is_script(&self) -> bool {
        matches!(self.group(), "console_scripts" | "gui_scripts")
    }

    fn script_fault(&self) -> Option<&'static str> {
        let is_dotted = |text: &str| text.split('.').all(super::field_grammar::is_identifier);
        match self.attribute() {
            _ if self.name.contains(['/', '\\']) || matches!(self.name(), "." | "..") => {
                Some("has a path in its name")
            }
            None => Some("names no callable: expected `module:function`"),
            Some(attribute) if !is_dotted(attribute) || !is_dotted(self.module()) => {
                Some("is not `module:function` of Python identifiers")
            }
            Some(_) if self.value.contains('[') && !self.value.ends_with(']') => {
                Some("has no closing `]`")
            }
            Some(_) => None,
        }
    }
}

impl EntryPoints {
    /// Parses a file. It never fails: faults are in [`defects`](Self::defects).
    pub fn parse(bytes: &[u8]) -> Self {
        let (mut entries, mut defects) = (Vec::new(), Vec::new());
        let text = lines::decode(bytes, &mut defects);
        let (mut groups, mut names) = (HashSet::new(), HashSet::new());
        let mut group: Option<Arc<str>> = None;
        let mut previous_indent = None;
        for (raw, line) in lines::without_ends(text.trim_start_matches(BOM)).zip(1..) {
            let mut defect = |kind, message: String| defects.push(Defect::new(kind, line, message));
            let content = strip(raw);
            if content.contains(lines::is_exotic_break) {
                defect(
                    DefectKind::InvalidLine,
                    "has a separator at which only some readers end the line".into(),
                );
            }
            if content.is_empty() || content.starts_with(['#', ';']) {
                continue;
            }
            let indent = raw.chars().take_while(|&c| lines::is_space(c)).count();
            if previous_indent
                .take()
                .is_some_and(|previous| indent > previous)
            {
                let message = format!(
                    "indents {}, which makes it part of the entry above",
                    quote(content)
                );
                defect(DefectKind::InvalidLine, message);
            }
            if let Some(name) = content
                .strip_prefix('[')
                .and_then(|rest| rest.strip_suffix(']'))
                .filter(|name| !name.is_empty())
            {
                if name == "DEFAULT" {
                    defect(
                        DefectKind::InvalidLine,
                        "has `[DEFAULT]`, whose entries some readers add to every group".into(),
                    );
                }
                if !groups.insert(name) {
                    defect(
                        DefectKind::Duplicate,
                        format!("repeats the group {}", quote(name)),
                    );
                }
                group = Some(name.into());
                names = HashSet::new();
                continue;
            }
            match (content.split_once('='), &group) {
                // configparser takes this for a group, and importlib.metadata for an entry.
                _ if content.starts_with('[') && content.contains(']') => {
                    defect(
                        DefectKind::InvalidLine,
                        format!("has {}, not just `[group]`", quote(content)),
                    );
                }
                (None | Some(("", _)), _) => {
                    defect(
                        DefectKind::InvalidLine,
                        format!("has {}, not `name = value`", quote(content)),
                    );
                }
                (_, None) => defect(
                    DefectKind::InvalidLine,
                    format!("has {} before any `[group]`", quote(content)),
                ),
                (Some((name, value)), Some(group)) => {
                    let (name, value) = (strip(name), strip(value));
                    let entry = EntryPoint {
                        group: group.clone(),
                        name: name.into(),
                        value: value.into(),
                        line,
                    };
                    if !names.insert(name) {
                        defect(
                            DefectKind::Duplicate,
                            format!("repeats {} in {}", quote(name), quote(group)),
                        );
                    }
                    if let Some(fault) = entry.script_fault().filter(|_| entry.is_script()) {
                        defect(
                            DefectKind::InvalidValue,
                            format!("has the script {}, which {fault}", quote(content)),
                        );
                    }
                    entries.push(entry);
                    previous_indent = Some(indent);
                }
            }
        }
        Self { entries, defects }
    }

    /// The entries in order, faulty ones included where they have a group, a name and a value.
    pub fn entries(&self) -> &[EntryPoint] {
        &self.entries
    }

    /// The faults.
    pub fn defects(&self) -> &[Defect] {
        &self.defects
    }
}
