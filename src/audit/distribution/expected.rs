//! The files that a distribution should have, and what each should be.

use crate::digest::Hash;
use crate::examine::RecordRow;
use foldhash::HashMap;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

/// A file that a distribution lists, or that its wheel has.
pub(crate) struct ExpectedFile {
    path: Arc<OsStr>,
    /// Its rows in the installed RECORD.
    pub rows: Vec<RecordRow>,
    /// What it was installed from, if the original wheel is at hand and has it.
    pub member: Option<Arc<WheelMember>>,
    /// A row names it with a final slash.
    pub is_folder: bool,
}

impl ExpectedFile {
    pub fn path(&self) -> &Path {
        Path::new(&*self.path)
    }

    /// Every digest that its rows and its wheel give.
    pub fn hashes(&self) -> impl Iterator<Item = Hash> {
        let recorded = self.rows.iter().filter_map(|row| row.hash);
        recorded.chain(self.member.as_ref().map(|member| member.hash))
    }

    pub fn add_row(&mut self, row: RecordRow) {
        // Nearly every file has one row, and a first push would make room for four.
        if self.rows.is_empty() {
            self.rows.reserve_exact(1);
        }
        self.rows.push(row);
    }
}

/// A file in an original wheel.
pub(crate) struct WheelMember {
    /// Without needless segments.
    pub name: String,
    /// Its place in the wheel.
    pub index: usize,
    pub size: u64,
    pub hash: Hash,
    /// The wheel's own RECORD is wrong about it.
    pub is_shipped_broken: bool,
    /// For a script whose `#!python` line installers replace: the SHA-256 of what follows that line.
    pub script_body: Option<Box<Hash>>,
}

/// Each path once, in the order in which they were first named.
#[derive(Default)]
pub(crate) struct ExpectedFiles {
    list: Vec<ExpectedFile>,
    positions: HashMap<Arc<OsStr>, usize>,
}

impl ExpectedFiles {
    pub fn all(&self) -> &[ExpectedFile] {
        &self.list
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.positions.contains_key(path.as_os_str())
    }

    pub fn reserve(&mut self, count: usize) {
        self.list.reserve(count);
        self.positions.reserve(count);
    }

    /// The file at a path, which is added if it is new.
    pub fn entry(&mut self, path: &Path) -> &mut ExpectedFile {
        if let Some(&position) = self.positions.get(path.as_os_str()) {
            return &mut self.list[position];
        }
        let path: Arc<OsStr> = path.as_os_str().into();
        let position = self.list.len();
        self.positions.insert(Arc::clone(&path), position);
        self.list.push(ExpectedFile {
            path,
            rows: Vec::new(),
            member: None,
            is_folder: false,
        });
        &mut self.list[position]
    }
}
