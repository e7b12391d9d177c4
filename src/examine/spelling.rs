//! Finding the member that a row of RECORD means, where the two are spelled differently.

use super::layout::Layout;
use super::names::NameIndex;
use crate::format::Record;
use crate::format::layout::{self, DATA, DIST_INFO};
use crate::report::{Finding, Rule};
use crate::text::quote;
use std::cell::OnceCell;
use std::collections::HashMap;

/// The path as PyPI and uv read it. selenium 4.1.2 has a slash before every row.
pub(crate) fn respell(path: &str) -> String {
    layout::tidy(&path.replace('\\', "/")).into_owned()
}

/// How a row spells its member.
pub(super) enum Spelling {
    Right,
    Wrong,
    /// Only the versioned folder is wrong, as in all of its rows.
    WrongFolder,
}

pub(super) struct Spellings<'a> {
    record: &'a Record,
    names: &'a NameIndex<'a>,
    layout: &'a Layout,
    /// Both are made for the first row that names no member.
    untidy_members: OnceCell<HashMap<String, usize>>,
    wrong_folders: OnceCell<Vec<WrongFolder<'a>>>,
}

/// A folder that no row spells right, and one that only rows have.
struct WrongFolder<'a> {
    in_archive: String,
    in_record: &'a str,
    first_line: usize,
}

impl<'a> Spellings<'a> {
    pub fn new(record: &'a Record, names: &'a NameIndex<'a>, layout: &'a Layout) -> Self {
        Self {
            record,
            names,
            layout,
            untidy_members: OnceCell::new(),
            wrong_folders: OnceCell::new(),
        }
    }

    /// The first member that a row's path clearly means.
    pub fn member_of(&self, path: &str) -> Option<(usize, Spelling)> {
        if let Some(member) = self.names.get(path) {
            return Some((member, Spelling::Right));
        }
        let respelled = respell(path);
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

    /// One finding for all the rows that were found by way of another folder.
    pub fn folder_finding(&self) -> Option<Finding> {
        let folder = self.wrong_folders.get()?.first()?;
        let fault = format!(
            "every row spells the folder {} as {}",
            quote(&folder.in_archive),
            quote(folder.in_record)
        );
        let path = self.layout.path("RECORD");
        let line = folder.first_line;
        Some(Finding::inside(
            Rule::RecordPathSpelling,
            &path,
            line,
            fault,
        ))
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
            && !self.names.is_folder(&respell(folder.in_record))
            && rows.all(|row| top_of(row.path()) == folder.in_record);
        is_wrong_throughout.then_some(folder)
    }
}
