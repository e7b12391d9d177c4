//! The modules of one or more wheels, each parsed when it is first needed, and what is sure to be
//! absent from them.

use super::index::{Entry, ModuleIndex, Source, with_parents};
use super::module::{Module, Parsed};
use crate::error::Result;
use foldhash::{HashMap, HashSet};

/// What Python gives every module.
pub(super) const IMPLICIT_NAMES: [&str; 12] = [
    "__annotations__",
    "__builtins__",
    "__cached__",
    "__class__",
    "__dict__",
    "__doc__",
    "__file__",
    "__loader__",
    "__name__",
    "__package__",
    "__path__",
    "__spec__",
];
/// A name that is behind more star imports than this may be there.
const MOST_STAR_IMPORTS: usize = 500;

/// Parses sources, in their order.
pub(super) type Parser<'a, Place> = dyn Fn(&[&Source<Place>]) -> Result<Vec<Parsed>> + 'a;

pub(crate) enum Lookup {
    /// It is there, or may be.
    Possible,
    /// Its top-level name is none of these wheels'.
    Foreign,
    /// This is the first part of the dotted name that is surely not there.
    Absent(String),
}

pub(crate) struct Model<'a, Place> {
    pub index: ModuleIndex<Place>,
    parser: &'a Parser<'a, Place>,
    parsed: HashMap<String, Parsed>,
}

impl<'a, Place> Model<'a, Place> {
    pub fn new(index: ModuleIndex<Place>, parser: &'a Parser<'a, Place>) -> Self {
        Self {
            index,
            parser,
            parsed: HashMap::default(),
        }
    }

    /// Parses all that a lookup in these modules needs: they, their packages and what they
    /// star-import.
    pub fn load(&mut self, mut names: Vec<String>) -> Result<()> {
        while !names.is_empty() {
            let mut seen = HashSet::default();
            let wanted = names.iter().flat_map(|name| self.present_part(name));
            let sources: Vec<&Source<Place>> = wanted
                .filter(|name| !self.parsed.contains_key(*name) && seen.insert(*name))
                .filter_map(|name| self.index.source(name))
                .collect();
            let results = (self.parser)(&sources)?;
            let parsed: Vec<String> = sources.iter().map(|source| source.name.clone()).collect();

            let stars = results
                .iter()
                .flatten()
                .flat_map(|module| &module.star_imports);
            names = stars.cloned().collect();
            self.parsed.extend(parsed.into_iter().zip(results));
        }
        Ok(())
    }

    /// A module's packages and then itself, as far as they are in these wheels.
    pub(super) fn present_part<'n>(&self, name: &'n str) -> impl Iterator<Item = &'n str> {
        with_parents(name).take_while(|name| self.index.get(name).is_some())
    }

    /// `None` for a module that has no source, or was not loaded.
    pub fn parsed(&self, name: &str) -> Option<&Parsed> {
        self.parsed.get(name)
    }

    pub fn module(&self, name: &str) -> Option<&Module> {
        self.parsed.get(name)?.as_deref().ok()
    }

    /// All that are loaded and parse, by name.
    pub fn modules(&self) -> impl Iterator<Item = &Module> {
        let mut names = Vec::from_iter(self.parsed.keys());
        names.sort_unstable();
        names.into_iter().filter_map(|name| self.module(name))
    }

    /// For a module that was loaded.
    pub fn find_module(&self, name: &str) -> Lookup {
        let mut parent = None;
        for part in with_parents(name) {
            if self.index.get(part).is_none() {
                return match parent {
                    None => Lookup::Foreign,
                    Some(parent) if self.may_have_any_module(parent) => Lookup::Possible,
                    Some(_) => Lookup::Absent(part.to_owned()),
                };
            }
            parent = Some(part);
        }
        Lookup::Possible
    }

    /// For `from module import name`, where the module was loaded.
    pub fn find_name(&self, module: &str, name: &str) -> Lookup {
        if self.index.get(module).is_none() {
            return self.find_module(module);
        }
        let dotted = format!("{module}.{name}");
        let is_package = self
            .index
            .source(module)
            .is_none_or(|source| source.is_package);
        if IMPLICIT_NAMES.contains(&name)
            || self.may_bind(module, name)
            || self.index.get(&dotted).is_some()
            || (is_package && self.may_have_any_module(module))
        {
            return Lookup::Possible;
        }
        Lookup::Absent(dotted)
    }

    fn may_have_any_module(&self, package: &str) -> bool {
        if matches!(self.index.get(package), Some(Entry::Namespace)) {
            return true;
        }
        // What a package above does to the import system reaches all the way down.
        with_parents(package).any(|name| match (self.index.get(name), self.module(name)) {
            (Some(Entry::Namespace), _) => false,
            (_, Some(module)) => module.may_have_any_module || self.wraps_an_extension(module),
            (_, None) => true,
        })
    }

    /// Such an extension may register modules of its own in the package.
    fn wraps_an_extension(&self, module: &Module) -> bool {
        let mut stars = module.star_imports.iter();
        stars.any(|name| matches!(self.index.get(name), Some(Entry::Compiled { .. })))
    }

    fn may_bind(&self, module: &str, name: &str) -> bool {
        let mut seen = HashSet::from_iter([module]);
        let mut pending = vec![module];
        while let Some(next) = pending.pop() {
            let Some(known) = self.module(next) else {
                return true;
            };
            // By way of `__all__`, a star import can also bring a package's modules.
            let is_its_module = || self.index.get(&format!("{next}.{name}")).is_some();
            if known.may_have_any_name || known.names.contains(name) || is_its_module() {
                return true;
            }
            if seen.len() + known.star_imports.len() > MOST_STAR_IMPORTS {
                return true;
            }
            let stars = known.star_imports.iter().map(String::as_str);
            pending.extend(stars.filter(|star| seen.insert(*star)));
        }
        false
    }
}
