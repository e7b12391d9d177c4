//! The wheels that a list of paths stands for, found one path at a time.

use crate::error::Result;
use crate::source::discover::{self, Found};
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

pub(super) struct Targets<Paths, Search> {
    paths: std::iter::Fuse<Paths>,
    search: Search,
    found: VecDeque<Result<PathBuf>>,
    sdists_in_folders: u64,
    /// As from `dist/*`. If nothing else is named they are verified, and fail.
    named_sdists: VecDeque<PathBuf>,
    has_other_paths: bool,
}

impl<Paths: Iterator, Search: Fn(&Path) -> Found> Targets<Paths, Search> {
    pub fn new(paths: Paths, search: Search) -> Self {
        Self {
            paths: paths.fuse(),
            search,
            found: VecDeque::new(),
            sdists_in_folders: 0,
            named_sdists: VecDeque::new(),
            has_other_paths: false,
        }
    }

    pub fn sdists_passed_over(&self) -> u64 {
        self.sdists_in_folders + self.named_sdists.len() as u64
    }

    fn add(&mut self, path: &Path) {
        if discover::is_sdist(path) && path.is_file() {
            self.named_sdists.push_back(path.to_owned());
            return;
        }
        self.has_other_paths = true;
        let found = (self.search)(path);
        self.sdists_in_folders += found.sdists.len() as u64;
        self.found.extend(found.wheels);
    }
}

impl<Paths, Search> Iterator for Targets<Paths, Search>
where
    Paths: Iterator<Item: AsRef<Path>>,
    Search: Fn(&Path) -> Found,
{
    type Item = Result<PathBuf>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.found.is_empty() {
            match self.paths.next() {
                Some(path) => self.add(path.as_ref()),
                None if self.has_other_paths => return None,
                None => return self.named_sdists.pop_front().map(Ok),
            }
        }
        self.found.pop_front()
    }
}
