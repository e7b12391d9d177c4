//! Files in memory as a set of modules. The fuzz target uses this file too.

use pysource::{
    Budget, Detail, Environment, FileId, Identity, ModuleIndex, ParseLimits, Parsed, Resolver,
    Sources, Text,
};
use std::cell::OnceCell;

pub const LIMITS: ParseLimits = ParseLimits {
    tokens: 1_000_000,
    nesting: 1_000,
};

pub fn parse_in(detail: Detail, path: &str, bytes: &[u8], budget: &Budget) -> Parsed {
    Text::read(bytes, &Identity::of_path(path), LIMITS, budget)?.parse(detail)
}

pub struct Package {
    files: Vec<File>,
    index: ModuleIndex,
    budget: Budget,
}

struct File {
    path: String,
    bytes: Vec<u8>,
    parsed: OnceCell<Parsed>,
}

impl Package {
    pub fn new(files: &[(impl AsRef<str>, impl AsRef<[u8]>)], budget: u64) -> Self {
        let mut package = Self {
            files: Vec::new(),
            index: ModuleIndex::default(),
            budget: Budget::new(budget),
        };
        for (path, bytes) in files {
            package.index.add(path.as_ref(), package.files.len());
            package.files.push(File {
                path: path.as_ref().to_owned(),
                bytes: bytes.as_ref().to_owned(),
                parsed: OnceCell::new(),
            });
        }
        package
    }

    pub fn resolver(&self) -> Resolver<'_> {
        Resolver::new(self, (0..self.files.len()).collect())
    }
}

impl Sources for Package {
    fn index(&self) -> &ModuleIndex {
        &self.index
    }

    fn budget(&self) -> &Budget {
        &self.budget
    }

    fn load(&self, _: &[FileId]) {}

    fn parsed(&self, file: FileId) -> &Parsed {
        let file = &self.files[file];
        let parse = || parse_in(Detail::Uses, &file.path, &file.bytes, &self.budget);
        file.parsed.get_or_init(parse)
    }
}

impl Environment for Package {
    fn modules_with(&self, _: &str, _: &str) -> Vec<&str> {
        self.index.names()
    }

    fn quotes(&self, _: &str, _: &str) -> bool {
        false
    }
}
