//! Which members of a wheel have a special role.

use crate::format::WheelName;
use crate::format::layout::{self, DIST_INFO, NameAndVersion, SIGNATURES};
use crate::format::startup::Hook;
use crate::limits::{Limit, Limits};
use crate::report::Finding;
use crate::source::Member;
use crate::text::quote;
use std::collections::{BTreeMap, BTreeSet};

/// The special members of a wheel, by index. If several have the same name, the last one counts, as
/// in Python.
#[derive(Default)]
pub(crate) struct Layout {
    /// The wheel's own top-level dist-info folder.
    pub dist_info: Option<String>,
    pub other_dist_infos: Vec<String>,
    pub record: Option<usize>,
    pub metadata: Option<usize>,
    pub wheel_file: Option<usize>,
    pub entry_points: Option<usize>,
    /// The members that run when Python starts, or that may run, depending on their content.
    pub possible_hooks: BTreeMap<usize, Hook>,
}

impl Layout {
    /// Fails if a dist-info name is past the length limit, since every finding would repeat it.
    pub fn of(
        members: &[Member],
        file_name: Option<&WheelName>,
        limits: &Limits,
    ) -> Result<Self, Finding> {
        let mut layout = Self::default();
        let mut folders = BTreeSet::new();
        for (index, member) in members.iter().enumerate() {
            let (top, _) = layout::split_top(member.name.trim_start_matches("./"));
            if top.ends_with(DIST_INFO) {
                if let Err(excess) = limits.check(Limit::NameSize, top.len() as u64) {
                    let subject = format!("the dist-info name {}", quote(top));
                    return Err(Finding::excess(subject, excess));
                }
                folders.insert(top);
            } else if let Some(kind) = Hook::in_wheel(&member.name) {
                layout.possible_hooks.insert(index, kind);
            }
        }
        let Some(own_folder) = choose_dist_info(&folders, file_name) else {
            return Ok(layout);
        };
        folders.remove(own_folder);
        layout.dist_info = Some(own_folder.to_owned());
        layout.other_dist_infos = folders.into_iter().map(str::to_owned).collect();
        layout.record = layout.find(members, "RECORD");
        layout.metadata = layout.find(members, "METADATA");
        layout.wheel_file = layout.find(members, "WHEEL");
        layout.entry_points = layout.find(members, "entry_points.txt");
        Ok(layout)
    }

    fn find(&self, members: &[Member], file: &str) -> Option<usize> {
        members
            .iter()
            .rposition(|member| self.is_own_file(&member.name, file))
    }

    /// Whether a member is this file in dist-info, also if its name has `./` or `//` in it.
    pub fn is_own_file(&self, member_name: &str, file: &str) -> bool {
        member_name.ends_with(file) && layout::tidy(member_name) == self.path(file)
    }

    /// Whether a member is RECORD.jws or RECORD.p7s, which need no row.
    pub fn is_signature(&self, member_name: &str) -> bool {
        SIGNATURES
            .iter()
            .any(|file| self.is_own_file(member_name, file))
    }

    /// Whether a member is parsed. Such a member is hashed when it is read for parsing, so the scan skips it.
    pub fn is_parsed(&self, index: usize) -> bool {
        let metadata_files = [
            self.record,
            self.metadata,
            self.wheel_file,
            self.entry_points,
        ];
        match self.possible_hooks.get(&index) {
            Some(kind) => *kind != Hook::Module,
            None => metadata_files.contains(&Some(index)),
        }
    }

    /// The path of a file in dist-info.
    pub fn path(&self, file: &str) -> String {
        format!("{}/{file}", self.dist_info.as_deref().unwrap_or_default())
    }
}

/// The first of the folders that fit the file name best. The name counts for more than the version.
fn choose_dist_info<'a>(
    folders: &BTreeSet<&'a str>,
    file_name: Option<&WheelName>,
) -> Option<&'a str> {
    let Some(file_name) = file_name else {
        return folders.first().copied();
    };
    // `max_by_key` returns the last of equal items, hence the reversal.
    folders.iter().copied().rev().max_by_key(|folder| {
        let stem = NameAndVersion::parse(folder);
        let has_name = stem.name == *file_name.name();
        let has_version = stem.version.as_ref() == Some(file_name.version());
        (has_name, has_version)
    })
}
