//! The modules that are sure to be imported, those that a user or a framework may import by name, and findings about them.

use crate::format::PackageName;
use crate::python::{Code, Tests, is_in_test_folder, is_stray_module};
use crate::report::{Finding, Rule};
use crate::text::{shorten, shorten_path};
use foldhash::HashSet;
use pysource::{
    FileId, Import, Module, Reach, Resolver, Sources, is_public_module, top_level_name,
    with_parents,
};
use std::collections::BTreeMap;
use std::fmt::Display;

/// What is in such a folder is copied or filled in before it runs.
const NOT_FOR_IMPORT: [&str; 2] = ["template", "templates"];
const LOADED_BY_DJANGO: [&str; 3] = ["admin", "apps", "models"];
/// An import chain with more modules than this is shown without its middle.
const LONGEST_CHAIN: usize = 8;
const LONGEST_CHAIN_TEXT: usize = 400;

pub(super) struct Reached<'a> {
    pub code: &'a Code<'a>,
    pub reach: Reach<'a>,
    /// The other modules, without tests, templates and data.
    pub others: Vec<(&'a str, FileId)>,
    /// The minor version of the oldest Python 3 that the wheel allows.
    pub minor: u8,
}

impl<'a> Reached<'a> {
    /// The name and file of each reached module that has source.
    pub fn files(&self) -> impl Iterator<Item = (&'a str, FileId)> {
        let names = self.reach.modules().iter();
        names.filter_map(|name| Some((*name, self.code.index().file(name)?)))
    }

    /// The name and parsed form of each reached module that could be parsed.
    pub fn modules(&self) -> impl Iterator<Item = (&'a str, &'a Module)> {
        let names = self.reach.modules().iter();
        names.filter_map(|name| Some((*name, self.code.module(name)?)))
    }

    /// The plain imports of the reached modules, each with its importer.
    pub fn sure_imports(&self) -> impl Iterator<Item = (&'a str, &'a Import)> {
        let all = self
            .modules()
            .flat_map(|(name, module)| module.imports.iter().map(move |it| (name, it)));
        all.filter(|(_, import)| import.is_sure_in(self.minor))
    }

    /// Adds the only module of each top-level package that imports nothing, since users can mean no other.
    pub fn add_only_modules(&mut self, resolver: &mut Resolver<'a>, tests: &Tests<'_>) {
        let mut inside: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (name, file) in self.code.modules() {
            if let Some((package, _)) = name.split_once('.').filter(|_| !tests.may_contain(file)) {
                inside.entry(package).or_default().push(name);
            }
        }
        let mut roots = Vec::new();
        for (package, module) in self.modules().filter(|(_, it)| it.imports.is_empty()) {
            let is_empty = module
                .definitions
                .names
                .keys()
                .all(|name| name.starts_with("__"));
            if let Some([only]) = inside.get(package).filter(|_| is_empty).map(Vec::as_slice) {
                roots.extend(Some(*only).filter(|it| is_public_module(it)));
            }
        }
        self.reach.add_roots(&roots, resolver);
    }

    /// Adds the modules that Django imports by name from each top-level package that is an app.
    pub fn add_django_modules(&mut self, resolver: &mut Resolver<'a>) {
        let mut roots = Vec::new();
        for (name, _) in self.code.modules() {
            let (package, inside) = name.split_once('.').unwrap_or_default();
            let is_loaded =
                LOADED_BY_DJANGO.contains(&inside) || inside.starts_with("templatetags.");
            if is_loaded && self.code.index().contains(&format!("{package}.apps")) {
                roots.push(name);
            }
        }
        self.reach.add_roots(&roots, resolver);
    }

    /// Finds and parses the `others`.
    pub fn add_others(&mut self, tests: &Tests<'_>, project: Option<&PackageName>) {
        let (code, index) = (self.code, self.code.index());
        let reached = HashSet::from_iter(self.reach.modules().iter().copied());
        self.others = code.modules();
        self.others.retain(|&(name, file)| {
            let (folder, _) = name.rsplit_once('.').unwrap_or_default();
            // The modules of a package may start with a digit, as migrations do.
            let is_named_like_code = name.split('.').all(|part| {
                !NOT_FOR_IMPORT.contains(&part)
                    && part.chars().all(|c| c.is_alphanumeric() || c == '_')
            });
            // A namespace at the top is usual. A folder without `__init__` inside a package holds data.
            let mut inside = with_parents(folder)
                .skip_while(|it| index.is_namespace(it))
                .peekable();
            let is_in_a_package =
                inside.peek().is_some() && inside.all(|it| !index.is_namespace(it));
            !reached.contains(name)
                && is_named_like_code
                && is_in_a_package
                && !is_stray_module(top_level_name(name), project)
                && !tests.may_contain(file)
                && !is_in_test_folder(code.path(file))
        });
        code.load(&Vec::from_iter(self.others.iter().map(|(_, file)| *file)));
    }

    /// A finding that gives the file, the line and the chain of imports.
    pub fn finding(
        &self,
        rule: Rule,
        module: &'a str,
        line: usize,
        fault: impl Display,
    ) -> Finding {
        let file = self.code.index().file(module);
        let path = file.map_or("", |file| self.code.path(file));
        let mut message = format!("{}, line {line}: {fault}", shorten_path(path));
        let mut chain = self.reach.chain(module);
        if chain.len() > LONGEST_CHAIN {
            chain.splice(LONGEST_CHAIN / 2..chain.len() - LONGEST_CHAIN / 2, ["…"]);
        }
        if chain.len() > 1 {
            let chain = chain.join(" → ");
            let chain = shorten(&chain, LONGEST_CHAIN_TEXT);
            message += &format!(" (imported via {chain})");
        }
        Finding::new(rule, message).with_path(path).with_line(line)
    }
}
