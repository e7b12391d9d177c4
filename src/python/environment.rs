//! The modules of several wheels that are installed together, and one importer's view of them.

use super::code::Code;
use pysource::{Budget, Environment, FileId, ModuleIndex, Parsed, Sources};
use std::sync::Arc;

/// The files of all wheels are numbered in one row.
pub(crate) struct Installed<'a> {
    wheels: Vec<&'a Code<'a>>,
    /// The number of each wheel's first file, and then the number of all files.
    starts: Vec<FileId>,
    index: Arc<ModuleIndex>,
}

impl<'a> Installed<'a> {
    pub fn new(wheels: Vec<&'a Code<'a>>) -> Self {
        let mut index = ModuleIndex::default();
        let mut starts = vec![0];
        for wheel in &wheels {
            let start = starts[starts.len() - 1];
            index.merge(wheel.index(), start);
            starts.push(start + wheel.files().len());
        }
        let index = Arc::new(index);
        Self {
            wheels,
            starts,
            index,
        }
    }

    pub fn index(&self) -> &ModuleIndex {
        &self.index
    }

    /// The importer's own modules hide those of the wheels, and its budget pays for the lookups.
    pub fn seen_by(&'a self, importer: &'a Code<'a>) -> View<'a> {
        let mut index = ModuleIndex::over(Arc::clone(&self.index));
        index.merge(importer.index(), self.starts[self.wheels.len()]);
        View {
            installed: self,
            importer,
            index,
        }
    }
}

pub(crate) struct View<'a> {
    installed: &'a Installed<'a>,
    importer: &'a Code<'a>,
    index: ModuleIndex,
}

impl<'a> View<'a> {
    /// The position of the code that has a file. The importer's comes after those of the wheels.
    fn position_of(&self, file: FileId) -> usize {
        self.installed
            .starts
            .partition_point(|start| *start <= file)
            - 1
    }

    /// The code that has a file, and the file's number there.
    fn locate(&self, file: FileId) -> (&'a Code<'a>, FileId) {
        let position = self.position_of(file);
        let code = self.installed.wheels.get(position).copied();
        (
            code.unwrap_or(self.importer),
            file - self.installed.starts[position],
        )
    }
}

impl Sources for View<'_> {
    fn index(&self) -> &ModuleIndex {
        &self.index
    }

    fn budget(&self) -> &Budget {
        self.importer.budget()
    }

    fn load(&self, files: &[FileId]) {
        let mut files = files.to_vec();
        files.sort_unstable();
        for group in files.chunk_by(|a, b| self.position_of(*a) == self.position_of(*b)) {
            let (code, _) = self.locate(group[0]);
            code.load(&Vec::from_iter(
                group.iter().map(|file| self.locate(*file).1),
            ));
        }
    }

    fn parsed(&self, file: FileId) -> &Parsed {
        let (code, file) = self.locate(file);
        code.parsed(file)
    }
}

impl Environment for View<'_> {
    fn modules_with(&self, word: &str, beside: &str) -> Vec<&str> {
        let files = self
            .index
            .existing_prefixes(beside)
            .filter_map(|it| self.index.file(it));
        let Some((code, _)) = files.last().map(|file| self.locate(file)) else {
            return Vec::new();
        };
        if self.budget().spend(code.files().len() as u64) {
            code.modules_with(word)
        } else {
            Vec::new()
        }
    }

    fn quotes(&self, module: &str, word: &str) -> bool {
        let found = self.index.file(module).map(|file| self.locate(file));
        found.is_some_and(|(code, file)| code.quotes(file, word))
    }
}
