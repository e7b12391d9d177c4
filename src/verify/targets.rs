//! The wheels that a list of targets stands for, found one target at a time.

use crate::error::Result;
use crate::source::Target;
use crate::source::discover::{self, Found};
use std::collections::VecDeque;
use std::path::Path;

pub(super) struct Targets<Given, Search> {
    given: std::iter::Fuse<Given>,
    search: Search,
    found: VecDeque<Result<Target>>,
    sdists_in_folders: u64,
    /// As from `dist/*`. If nothing else is named they are verified, and fail.
    named_sdists: VecDeque<Target>,
    has_others: bool,
}

impl<Given: Iterator, Search: Fn(&Path) -> Found> Targets<Given, Search> {
    pub fn new(given: Given, search: Search) -> Self {
        Self {
            given: given.fuse(),
            search,
            found: VecDeque::new(),
            sdists_in_folders: 0,
            named_sdists: VecDeque::new(),
            has_others: false,
        }
    }

    pub fn sdists_passed_over(&self) -> u64 {
        self.sdists_in_folders + self.named_sdists.len() as u64
    }

    fn add(&mut self, target: Result<Target>) {
        let Some(path) = target.as_ref().ok().and_then(Target::plain_path) else {
            self.has_others = true;
            self.found.push_back(target);
            return;
        };
        if discover::is_sdist(path) && path.is_file() {
            self.named_sdists.push_back(Target::from(path));
            return;
        }
        self.has_others = true;
        let found = (self.search)(path);
        self.sdists_in_folders += found.sdists.len() as u64;
        let wheels = found.wheels.into_iter();
        self.found
            .extend(wheels.map(|wheel| wheel.map(Target::from)));
    }
}

impl<Given, Search> Iterator for Targets<Given, Search>
where
    Given: Iterator<Item = Result<Target>>,
    Search: Fn(&Path) -> Found,
{
    type Item = Result<Target>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.found.is_empty() {
            match self.given.next() {
                Some(target) => self.add(target),
                None if self.has_others => return None,
                None => return self.named_sdists.pop_front().map(Ok),
            }
        }
        self.found.pop_front()
    }
}
