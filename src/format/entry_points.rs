//! entry_points.txt: the commands and plug-ins that a distribution offers.

use crate::format::metadata::field_grammar::is_identifier;
use crate::format::syntax::file::{DefectLog, FileText, Span, shown_by_fields};
use crate::format::syntax::lines::{self, strip};
use crate::format::{Defect, DefectKind};
use crate::limits::{Limit, Limits};
use crate::text::quote;
use serde::Serialize;
use std::collections::HashSet;
use std::slice;

/// An entry_points.txt file.
///
/// Installers read the file with `configparser` or with `importlib.metadata`. Anything that `configparser`
/// rejects, or that the two read differently, is a [`Defect`].
///
/// Serde writes the fields `entries` and `defects`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct EntryPoints {
    entries: Vec<EntryPoint>,
    defects: Vec<Defect>,
}

impl EntryPoints {
    /// Parses a file. It never fails: faults are in [`defects`](Self::defects).
    pub fn parse(bytes: &[u8]) -> Self {
        Self::parse_with(bytes, &Limits::new())
    }

    /// Parses under other limits than the defaults. It stops with a defect at a group whose name is
    /// past [`Limit::NameSize`] or after [`Limit::Entries`] entries or [`Limit::Findings`] defects,
    /// and reads nothing of a file past [`Limit::Lines`].
    pub fn parse_with(bytes: &[u8], limits: &Limits) -> Self {
        Self::parse_owned(bytes.to_vec(), limits)
    }

    /// Like `parse_with`, without a copy.
    pub(crate) fn parse_owned(bytes: Vec<u8>, limits: &Limits) -> Self {
        let mut log = DefectLog::new(limits);
        let (text, _) = FileText::decode(bytes, Limit::MetadataSize, &mut log);
        let mut parser = Parser {
            text: &text,
            log,
            line: 0,
            entries: Vec::new(),
            group: None,
            groups: HashSet::new(),
            names_in_group: HashSet::new(),
            indent_of_entry_above: None,
        };
        for line in lines::without_ends(text.past_bom()) {
            if parser.log.is_stopped() {
                break;
            }
            parser.read_line(line);
        }
        Self {
            entries: parser.entries,
            defects: parser.log.finish(),
        }
    }

    /// The entries in order, faulty ones included where they have a group, a name and a value.
    pub fn entries(&self) -> &[EntryPoint] {
        &self.entries
    }

    /// The entries whose lines have no defect.
    pub(crate) fn valid_entries(&self) -> impl Iterator<Item = &EntryPoint> {
        let invalid_lines: HashSet<usize> = self.defects().iter().map(Defect::line).collect();
        let entries = self.entries().iter();
        entries.filter(move |entry| !invalid_lines.contains(&entry.line()))
    }

    /// The syntax errors and invalid entries, sorted by line.
    pub fn defects(&self) -> &[Defect] {
        &self.defects
    }
}

impl<'a> IntoIterator for &'a EntryPoints {
    type Item = &'a EntryPoint;
    type IntoIter = slice::Iter<'a, EntryPoint>;

    fn into_iter(self) -> Self::IntoIter {
        self.entries.iter()
    }
}

struct Parser<'a> {
    text: &'a FileText,
    log: DefectLog<'a>,
    /// The line that is being read.
    line: usize,
    entries: Vec<EntryPoint>,
    /// The group that the line is in.
    group: Option<&'a str>,
    groups: HashSet<&'a str>,
    names_in_group: HashSet<&'a str>,
    /// Tracked because `configparser` treats a more deeply indented line as a continuation of that entry.
    indent_of_entry_above: Option<usize>,
}

impl<'a> Parser<'a> {
    fn read_line(&mut self, line: &'a str) {
        self.line += 1;
        let content = strip(line);
        if content.contains(lines::is_rare_line_break) {
            self.invalid("has a separator character that only some parsers treat as a line break");
        }
        if content.is_empty() || content.starts_with(['#', ';']) {
            return;
        }

        let indent = line.chars().take_while(|&c| lines::is_space(c)).count();
        let indent_above = self.indent_of_entry_above.take();
        if indent_above.is_some_and(|above| indent > above) {
            let shown = quote(content);
            let message = format!("indents {shown}, which makes it part of the entry above");
            self.invalid(message);
        }

        if let Some(name) = group_name(content) {
            self.start_group(name);
        } else if content.starts_with('[') && content.contains(']') {
            // configparser takes this for a group, and importlib.metadata for an entry.
            self.invalid(format!("has {}, not just `[group]`", quote(content)));
        } else {
            self.add_entry(content, indent);
        }
    }

    fn start_group(&mut self, name: &'a str) {
        // Any listing repeats the group's name for each entry, so the name must be short.
        if let Err(excess) = self.log.limits().check(Limit::NameSize, name.len() as u64) {
            let message = format!("has a group whose name {excess}");
            self.log.stop_because(self.line, excess.limit, message);
            return;
        }
        if name == "DEFAULT" {
            self.invalid("has `[DEFAULT]`, whose entries some parsers add to every group");
        }
        if !self.log.admits_entry_after(self.groups.len(), self.line) {
            return;
        }
        if !self.groups.insert(name) {
            let message = format!("repeats the group {}", quote(name));
            self.log.add(DefectKind::Duplicate, self.line, message);
        }
        self.group = Some(name);
        // Not `clear`, which costs O(capacity) and would be paid again for every group.
        self.names_in_group = HashSet::new();
    }

    fn add_entry(&mut self, content: &'a str, indent: usize) {
        let (name, value) = match content.split_once('=') {
            Some((name, value)) if !name.is_empty() => (strip(name), strip(value)),
            _ => return self.invalid(format!("has {}, not `name = value`", quote(content))),
        };
        let Some(group) = self.group else {
            return self.invalid(format!("has {} before any `[group]`", quote(content)));
        };
        if !self.log.admits_entry_after(self.entries.len(), self.line) {
            return;
        }
        if !self.names_in_group.insert(name) {
            let message = format!("repeats {} in {}", quote(name), quote(group));
            self.log.add(DefectKind::Duplicate, self.line, message);
        }
        let entry = EntryPoint {
            text: self.text.clone(),
            group: self.text.span_of(group),
            name: self.text.span_of(name),
            value: self.text.span_of(value),
            line: self.line as u32,
        };
        if entry.is_script()
            && let Some(fault) = script_fault(&entry)
        {
            let message = format!("has the script {}, which {fault}", quote(content));
            self.log.add(DefectKind::InvalidValue, self.line, message);
        }
        self.entries.push(entry);
        self.indent_of_entry_above = Some(indent);
    }

    fn invalid(&mut self, message: impl Into<String>) {
        self.log.add(DefectKind::InvalidLine, self.line, message);
    }
}

/// The name in a line that is just `[name]`.
fn group_name(content: &str) -> Option<&str> {
    let name = content.strip_prefix('[')?.strip_suffix(']')?;
    (!name.is_empty()).then_some(name)
}

/// The reason why no installer can safely make a command of an entry, if there is one.
fn script_fault(script: &EntryPoint) -> Option<&'static str> {
    if script.name().contains(['/', '\\']) || matches!(script.name(), "." | "..") {
        return Some("has a path in its name");
    }
    let Some(attribute) = script.attribute() else {
        return Some("names no callable: expected `module:function`");
    };
    let is_dotted_name = |text: &str| text.split('.').all(is_identifier);
    if !is_dotted_name(script.module()) || !is_dotted_name(attribute) {
        return Some("is not `module:function` of Python identifiers");
    }
    if script.value().contains('[') && !script.value().ends_with(']') {
        return Some("has no closing `]`");
    }
    None
}

/// One `name = module:attribute [extras]` line.
///
/// Serde writes the fields `group`, `name`, `value` and `line`.
#[derive(Clone)]
pub struct EntryPoint {
    text: FileText,
    group: Span,
    name: Span,
    value: Span,
    line: u32,
}

shown_by_fields! {
    EntryPoint { group: group(), name: name(), value: value(), line: line() }
}

impl EntryPoint {
    /// The group, such as `console_scripts`.
    pub fn group(&self) -> &str {
        &self.text[self.group]
    }

    /// The name, which for a script is its command.
    pub fn name(&self) -> &str {
        &self.text[self.name]
    }

    /// The text after `=`, as written.
    pub fn value(&self) -> &str {
        &self.text[self.value]
    }

    /// The line, from 1.
    pub fn line(&self) -> usize {
        self.line as usize
    }

    /// The module to import.
    pub fn module(&self) -> &str {
        lines::before(self.reference(), &[':']).trim()
    }

    /// The object in that module.
    pub fn attribute(&self) -> Option<&str> {
        let (_, attribute) = self.reference().split_once(':')?;
        Some(attribute.trim())
    }

    /// The extras in brackets.
    pub fn extras(&self) -> impl Iterator<Item = &str> {
        let (_, list) = self.value().split_once('[').unwrap_or_default();
        list.trim_end_matches(']')
            .split(',')
            .map(str::trim)
            .filter(|extra| !extra.is_empty())
    }

    /// Whether installers make a command of this entry.
    pub fn is_script(&self) -> bool {
        matches!(self.group(), "console_scripts" | "gui_scripts")
    }

    /// The value without its extras.
    fn reference(&self) -> &str {
        lines::before(self.value(), &['['])
    }
}
