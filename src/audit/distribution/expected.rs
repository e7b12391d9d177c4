//! The files that a distribution should have, and what each should contain.

use crate::digest::Hash;
use crate::examine::RecordRow;
use foldhash::HashMap;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

/// A file that a distribution lists, or that its wheel has.
pub(crate) struct ExpectedFile {
    path: Arc<OsStr>,
    /// The file's rows in the installed RECORD.
    pub rows: Vec<RecordRow>,
    /// The member that the file was installed from, if the original wheel is known and has it.
    pub member: Option<Arc<WheelMember>>,
    /// Whether a row names the path with a trailing slash.
    pub is_folder: bool,
}

impl ExpectedFile {
    pub fn path(&self) -> &Path {
        Path::new(&*self.path)
    }

    /// Every digest that RECORD and the original wheel give for the file.
    pub fn hashes(&self) -> impl Iterator<Item = Hash> {
        let recorded = self.rows.iter().filter_map(|row| row.hash);
        recorded.chain(self.member.as_ref().map(|member| member.hash))
    }
}

/// A file in an original wheel.
pub(crate) struct WheelMember {
    /// The member's path, without empty or `.` segments.
    pub name: String,
    /// The member's index in the archive.
    pub index: usize,
    pub size: u64,
    pub hash: Hash,
    /// Whether the wheel's own RECORD is wrong about this member.
    pub is_shipped_broken: bool,
    /// For a script whose `#!python` line installers replace, the SHA-256 of the lines after it.
    pub script_body: Option<Box<Hash>>,
}

/// The expected files without duplicates, in the order in which they were first named.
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
            // Nearly every file has one row, and the first push to an empty `Vec` would allocate four.
            rows: Vec::with_capacity(1),
            member: None,
            is_folder: false,
        });
        &mut self.list[position]
    }
}
