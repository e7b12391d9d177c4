//! The checks of RECORD that need no digest: each row by itself, and rows against members by name.

use super::documents::passed_limit;
use super::layout::Layout;
use super::names::NameIndex;
use super::row::{RecordRow, row_finding};
use super::spelling::{Spelling, Spellings, respell};
use crate::digest::Hash;
use crate::error::Result;
use crate::format::{Record, RecordEntry};
use crate::report::{Finding, Findings, Help, Rule};
use crate::source::Contents;
use crate::text::{counted, quote};
use std::collections::{HashMap, HashSet};
use std::fmt::Display;

/// A row that is to be compared with a member.
pub(super) struct MemberRow {
    /// The first member of the row's name.
    pub member: usize,
    pub row: RecordRow,
}

pub(super) fn check(
    record: &Record,
    contents: &Contents<'_>,
    names: &NameIndex<'_>,
    layout: &Layout,
    findings: &mut Findings,
) -> Result<Vec<MemberRow>> {
    let path = layout.path("RECORD");
    let defects = record.defects().iter();
    findings.extend(defects.map(|defect| Finding::from_defect(Rule::RecordSyntax, &path, defect)));
    if passed_limit(record.defects()).is_some() {
        return Ok(Vec::new());
    }

    let mut check = RowCheck {
        names,
        layout,
        findings,
        record_member: layout
            .record
            .and_then(|index| names.get(&names.members[index].name)),
        rows_of_member: vec![Rows::None; names.members.len()],
        rows_of_absent: HashMap::new(),
        repeated_rows: HashSet::new(),
        member_rows: Vec::with_capacity(record.entries().len()),
    };
    let spellings = Spellings::new(record, names, layout);
    for entry in record.entries() {
        contents.check_interruption()?;
        if check.findings.is_full() {
            return Ok(Vec::new());
        }
        match spellings.member_of(entry.path()) {
            Some((member, spelling)) if !names.members[member].is_folder() => {
                check.row_of_member(entry, member, spelling);
            }
            _ => check.row_without_member(entry),
        }
    }
    check.findings.extend(spellings.folder_finding());
    check.members_without_row(record);
    Ok(check.member_rows)
}

/// How many rows have named a path so far.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Rows {
    #[default]
    None,
    One,
    Two,
    More,
}

impl Rows {
    /// Counts one more, and gives the new count.
    fn add_one(&mut self) -> Self {
        *self = match self {
            Self::None => Self::One,
            Self::One => Self::Two,
            Self::Two | Self::More => Self::More,
        };
        *self
    }
}

struct RowCheck<'a> {
    names: &'a NameIndex<'a>,
    layout: &'a Layout,
    findings: &'a mut Findings,
    /// RECORD itself.
    record_member: Option<usize>,
    rows_of_member: Vec<Rows>,
    rows_of_absent: HashMap<&'a str, Rows>,
    /// The path, hash and size of the third and later rows of members.
    repeated_rows: HashSet<[&'a str; 3]>,
    member_rows: Vec<MemberRow>,
}

impl<'a> RowCheck<'a> {
    fn report(&mut self, rule: Rule, path: &str, entry: &RecordEntry, fault: impl Display) {
        self.findings
            .push(row_finding(rule, path, entry.line(), fault));
    }

    fn row_of_member(&mut self, entry: &'a RecordEntry, member: usize, spelling: Spelling) {
        let path = &*self.names.members[member].name;
        let rows = self.rows_of_member[member].add_one();
        self.check_repetition(path, entry, rows);
        // Millions of copies of a row deflate to nearly nothing, and tell nothing new.
        let fields = [entry.path(), entry.hash_text(), entry.size_text()];
        if rows == Rows::More && !entry.is_damaged() && !self.repeated_rows.insert(fields) {
            return;
        }
        if let Spelling::Wrong = spelling {
            let fault = format!("is listed as {}", quote(entry.path()));
            self.report(Rule::RecordPathSpelling, path, entry, fault);
        }
        if Some(member) != self.record_member {
            let row = RecordRow {
                hash: self.checked_hash(path, entry),
                size: entry.size(),
                line: entry.line(),
            };
            self.member_rows.push(MemberRow { member, row });
        } else if !entry.hash_text().is_empty() || !entry.size_text().is_empty() {
            self.report(
                Rule::RecordSelf,
                path,
                entry,
                "gives a hash or size for itself",
            );
        }
    }

    fn row_without_member(&mut self, entry: &'a RecordEntry) {
        let path = entry.path();
        let rows = self.rows_of_absent.entry(path).or_default().add_one();
        self.check_repetition(path, entry, rows);
        if path.ends_with(['/', '\\']) || self.names.is_folder(&respell(path)) {
            self.report(Rule::RecordDirectory, path, entry, "is a folder");
        } else if rows == Rows::One && !entry.is_damaged() {
            self.report(Rule::FileMissing, path, entry, "is not in the wheel");
        }
    }

    fn check_repetition(&mut self, path: &str, entry: &RecordEntry, rows: Rows) {
        if rows == Rows::Two && !entry.is_damaged() {
            self.report(
                Rule::RecordDuplicate,
                path,
                entry,
                "is listed more than once",
            );
        }
    }

    fn checked_hash(&mut self, path: &str, entry: &RecordEntry) -> Option<Hash> {
        let (hash, misspelling) = match Hash::parse(entry.hash_text()) {
            Ok(parsed) => parsed,
            // The damage has its finding.
            Err(_) if entry.is_damaged() => return None,
            Err(_) if entry.hash_text().is_empty() => {
                self.report(Rule::HashMissing, path, entry, "has no hash");
                return None;
            }
            Err(error) => {
                self.report(
                    Rule::HashInvalid,
                    path,
                    entry,
                    format!("cannot be checked: {error}"),
                );
                return None;
            }
        };
        if hash.algorithm().is_weak() {
            let fault = format!(
                "is hashed with {}, which is weaker than sha256",
                hash.algorithm()
            );
            self.report(Rule::HashWeak, path, entry, fault);
        }
        if let Some(misspelling) = misspelling {
            let fault = format!("has a hash written with {misspelling}");
            self.report(Rule::HashEncoding, path, entry, fault);
        }
        if entry.size_text().is_empty() && !entry.is_damaged() {
            self.report(Rule::SizeMissing, path, entry, "has no size");
        }
        Some(hash)
    }

    fn lacks_row(&self, index: usize) -> bool {
        let member = &self.names.members[index];
        self.rows_of_member[index] == Rows::None
            && !member.is_folder()
            && self.names.is_first_of_name(index)
            && !self.layout.is_signature(&member.name)
    }

    fn members_without_row(&mut self, record: &Record) {
        let members = self.names.members;
        let unlisted: Vec<usize> = (0..members.len())
            .filter(|index| self.lacks_row(*index))
            .collect();
        if unlisted.len() > 1
            && let Some(line) = unreadable_from(record)
        {
            let files = counted(unlisted.len(), "file");
            let message = format!(
                "{files} cannot be checked, since RECORD is unreadable from line {line} on"
            );
            let finding = Finding::new(Rule::FileUnlisted, message);
            self.findings
                .push(finding.with_help(Help::OfRule(Rule::RecordSyntax)));
            return;
        }
        let record_member = self.record_member;
        self.findings.extend(unlisted.into_iter().map(|index| {
            let name = &members[index].name;
            if Some(index) == record_member {
                Finding::about(Rule::RecordSelf, name, "has no row for itself")
            } else {
                Finding::about(Rule::FileUnlisted, name, "is not listed in RECORD")
            }
        }));
    }
}

/// An unclosed quote, another encoding or another separator takes many rows with it, which is one
/// fault. This is the line where it starts.
fn unreadable_from(record: &Record) -> Option<usize> {
    let entries = record.entries();
    if let Some(entry) = entries.iter().find(|entry| has_swallowed_rows(entry)) {
        return Some(entry.line());
    }
    if entries.iter().all(RecordEntry::is_damaged) {
        return entries.first().map(RecordEntry::line);
    }
    None
}

fn has_swallowed_rows(entry: &RecordEntry) -> bool {
    let fields = [entry.path(), entry.hash_text(), entry.size_text()];
    entry.is_damaged()
        && fields
            .iter()
            .any(|field| field.contains(['\0', '\r', '\n']))
}
