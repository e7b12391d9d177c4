//! The checks of RECORD that need no digest: each row by itself, and which member it names, even
//! if the two spell the path differently.

use super::layout::Layout;
use super::names::NameIndex;
use super::parsed_files::limit_defect;
use super::record_digests::{MemberRow, RecordRow, row_finding};
use crate::digest::Hash;
use crate::error::Result;
use crate::format::layout::{self, DATA, DIST_INFO};
use crate::format::{Record, RecordEntry};
use crate::report::{Finding, Findings, Help, Rule};
use crate::source::Contents;
use crate::text::{counted, quote};
use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::fmt::Display;

pub(super) fn check(
    record: &Record,
    contents: &Contents<'_>,
    names: &NameIndex<'_>,
    layout: &Layout,
    findings: &mut Findings,
) -> Result<Vec<MemberRow>> {
    findings.add_defects(Rule::RecordSyntax, &layout.path("RECORD"), record.defects());
    if limit_defect(record.defects()).is_some() {
        return Ok(Vec::new());
    }

    let mut check = RowCheck {
        names,
        layout,
        findings,
        record_member: layout
            .record
            .and_then(|index| names.get(&names.members[index].name)),
        rows_of_member: vec![0; names.members.len()],
        rows_of_absent: HashMap::new(),
        repeated_rows: HashSet::new(),
        member_rows: Vec::with_capacity(record.entries().len()),
    };
    let finder = MemberFinder {
        record,
        names,
        layout,
        untidy_members: OnceCell::new(),
        wrong_folders: OnceCell::new(),
    };
    for entry in record.entries() {
        contents.check_interruption()?;
        if check.findings.is_full() {
            return Ok(Vec::new());
        }
        match finder.member_of(entry.path()) {
            Some((member, spelling)) if !names.members[member].is_folder() => {
                check.row_of_member(entry, member, spelling);
            }
            _ => check.row_without_member(entry),
        }
    }
    check.findings.extend(finder.folder_finding());
    check.members_without_row(record);
    Ok(check.member_rows)
}

struct RowCheck<'a> {
    names: &'a NameIndex<'a>,
    layout: &'a Layout,
    findings: &'a mut Findings,
    /// The member that is RECORD itself.
    record_member: Option<usize>,
    /// How many rows have named each member so far.
    rows_of_member: Vec<usize>,
    /// How many rows have named each path that is not in the wheel.
    rows_of_absent: HashMap<&'a str, usize>,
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
        self.rows_of_member[member] += 1;
        let rows = self.rows_of_member[member];
        self.check_repetition(path, entry, rows);
        // Skip duplicate rows: millions of them compress to almost nothing, and add no information.
        let fields = [entry.path(), entry.hash_text(), entry.size_text()];
        if rows > 2 && !entry.is_damaged() && !self.repeated_rows.insert(fields) {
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
            let fault = "gives a hash or size for itself";
            self.report(Rule::RecordSelf, path, entry, fault);
        }
    }

    fn row_without_member(&mut self, entry: &'a RecordEntry) {
        let path = entry.path();
        *self.rows_of_absent.entry(path).or_default() += 1;
        let rows = self.rows_of_absent[path];
        self.check_repetition(path, entry, rows);
        if path.ends_with(['/', '\\']) || self.names.is_folder(&normalize_record_path(path)) {
            self.report(Rule::RecordDirectory, path, entry, "is a directory");
        } else if rows == 1 && !entry.is_damaged() {
            self.report(Rule::FileMissing, path, entry, "is not in the wheel");
        }
    }

    fn check_repetition(&mut self, path: &str, entry: &RecordEntry, rows: usize) {
        if rows == 2 && !entry.is_damaged() {
            let fault = "is listed more than once";
            self.report(Rule::RecordDuplicate, path, entry, fault);
        }
    }

    fn checked_hash(&mut self, path: &str, entry: &RecordEntry) -> Option<Hash> {
        let (hash, misspelling) = match Hash::parse(entry.hash_text()) {
            Ok(parsed) => parsed,
            // The row's syntax error gets its own finding.
            Err(_) if entry.is_damaged() => return None,
            Err(_) if entry.hash_text().is_empty() => {
                self.report(Rule::HashMissing, path, entry, "has no hash");
                return None;
            }
            Err(error) => {
                let fault = format!("cannot be checked: {error}");
                self.report(Rule::HashInvalid, path, entry, fault);
                return None;
            }
        };
        if hash.algorithm().is_weak() {
            let algorithm = hash.algorithm();
            let fault = format!("is hashed with {algorithm}, which is weaker than sha256");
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
        self.rows_of_member[index] == 0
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

/// The line from which RECORD is unreadable. An unclosed quote, another encoding or another
/// separator spoils many rows, and is reported as one fault.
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

/// Normalizes a path from RECORD as PyPI and uv do. selenium 4.1.2 starts every row with a slash.
pub(crate) fn normalize_record_path(path: &str) -> String {
    layout::tidy(&path.replace('\\', "/")).into_owned()
}

/// How a row spells its member.
enum Spelling {
    Right,
    Wrong,
    /// Only the `.dist-info` or `.data` folder is misspelled, as in all the rows for that folder.
    WrongFolder,
}

/// Finds the member that a row means.
struct MemberFinder<'a> {
    record: &'a Record,
    names: &'a NameIndex<'a>,
    layout: &'a Layout,
    /// This field and the next are built lazily, when a row first fails to match a member.
    untidy_members: OnceCell<HashMap<String, usize>>,
    wrong_folders: OnceCell<Vec<WrongFolder<'a>>>,
}

/// A `.dist-info` or `.data` folder that all of its rows misspell in the same way.
struct WrongFolder<'a> {
    in_archive: String,
    in_record: &'a str,
    first_line: usize,
}

impl<'a> MemberFinder<'a> {
    /// The first member that a row's path clearly means.
    fn member_of(&self, path: &str) -> Option<(usize, Spelling)> {
        if let Some(member) = self.names.get(path) {
            return Some((member, Spelling::Right));
        }
        let respelled = normalize_record_path(path);
        let untidy = || self.untidy_members().get(&respelled).copied();
        if let Some(member) = self.names.get(&respelled).or_else(untidy) {
            return Some((member, Spelling::Wrong));
        }
        let (top, inside) = layout::split_top(path);
        let mut folders = self.wrong_folders().iter();
        let folder = folders.find(|folder| folder.in_record == top)?;
        let member = self.names.get(&format!("{}/{inside}", folder.in_archive))?;
        Some((member, Spelling::WrongFolder))
    }

    /// The one finding for all the rows that misspell a folder.
    fn folder_finding(&self) -> Option<Finding> {
        let folder = self.wrong_folders.get()?.first()?;
        let fault = format!(
            "every row spells the directory {} as {}",
            quote(&folder.in_archive),
            quote(folder.in_record)
        );
        let path = self.layout.path("RECORD");
        let rule = Rule::RecordPathSpelling;
        Some(Finding::inside(rule, &path, folder.first_line, fault))
    }

    fn untidy_members(&self) -> &HashMap<String, usize> {
        self.untidy_members.get_or_init(|| {
            let mut by_tidy_name = HashMap::new();
            for (index, member) in self.names.members.iter().enumerate() {
                let tidy = layout::tidy(&member.name);
                if tidy != *member.name {
                    by_tidy_name.entry(tidy.into_owned()).or_insert(index);
                }
            }
            by_tidy_name
        })
    }

    fn wrong_folders(&self) -> &[WrongFolder<'a>] {
        self.wrong_folders.get_or_init(|| {
            let suffixes = [DIST_INFO, DATA].into_iter();
            suffixes
                .filter_map(|suffix| self.wrong_folder(suffix))
                .collect()
        })
    }

    fn wrong_folder(&self, suffix: &str) -> Option<WrongFolder<'a>> {
        let stem = self.layout.dist_info.as_ref()?.strip_suffix(DIST_INFO)?;
        let top_of = |path: &'a str| layout::split_top(path).0;
        let rows = self.record.entries().iter();
        let mut rows = rows.filter(|row| top_of(row.path()).ends_with(suffix));
        let first = rows.next()?;
        let folder = WrongFolder {
            in_archive: format!("{stem}{suffix}"),
            in_record: top_of(first.path()),
            first_line: first.line(),
        };
        let is_wrong_throughout = self.names.is_folder(&folder.in_archive)
            && !self
                .names
                .is_folder(&normalize_record_path(folder.in_record))
            && rows.all(|row| top_of(row.path()) == folder.in_record);
        is_wrong_throughout.then_some(folder)
    }
}
