//! Finds the modules and names that an API comparison has to look at.
//!
//! The search starts from the modules whose definitions differ, and their packages. If none of these exposes a changed
//! name publicly, as with a private base class, the text of the other modules is searched for that name.

use super::comparer::Comparer;
use crate::diff::text::is_word_byte;
use crate::format::field_grammar::is_identifier;
use crate::python::{Code, Tests};
use crate::sides::Sides;
use foldhash::HashSet;
use memchr::memmem;
use pysource::{
    Binding, FileId, Intent, Name, Reference, Sources, Value, is_public_module, with_parents,
};
use std::collections::BTreeSet;

/// The longest chain of unchanged modules that is followed from a private change to a public name.
const MOST_SEARCHES: usize = 4;
/// The longest chain of aliases and subclasses that is followed in the modules that are loaded.
const MOST_LINKS: usize = 20;

#[derive(Default)]
pub(super) struct Scope<'m> {
    /// The old wheel's modules that were removed or have changed definitions, their packages, and the unchanged modules
    /// that may re-export or inherit a change.
    pub modules: BTreeSet<&'m str>,
    /// The unqualified names whose definitions may have changed.
    pub touched: HashSet<&'m str>,
    /// `modules`, and every module that one of them star-imports.
    loaded: BTreeSet<&'m str>,
}

/// The words to search the unchanged modules for.
#[derive(Default)]
struct Needles<'m> {
    names: HashSet<&'m str>,
    /// The last component of each defining module's name, since a star import does not spell out the imported names.
    modules: HashSet<&'m str>,
}

impl<'m> Scope<'m> {
    pub fn find(old_tests: &Tests<'_>, comparer: &mut Comparer<'m>) -> Self {
        let code = comparer.code;
        let mut scope = Self::default();
        let changed = changed_modules(code, old_tests);
        scope.add(&changed, code);
        for module in changed {
            scope.touch_changed_names(module, comparer);
        }
        scope.touch_dependent_names(code.old);

        let mut searched = HashSet::default();
        for _ in 0..MOST_SEARCHES {
            let needles = scope.unoffered_names(&searched, comparer);
            if needles.names.is_empty() {
                break;
            }
            scope.add(&scope.search(&needles, code.old, old_tests), code);
            scope.touch_dependent_names(code.old);
            searched.extend(needles.names);
        }
        scope
    }

    fn add(&mut self, modules: &[&'m str], code: Sides<&'m Code<'m>>) {
        let mut pending = Vec::from_iter(modules.iter().flat_map(|name| with_parents(name)));
        self.modules.extend(&pending);
        while !pending.is_empty() {
            pending.retain(|name| self.loaded.insert(name));
            code.old.load_modules(&mut pending.iter().copied());
            code.new.load_modules(&mut pending.iter().copied());
            let modules = pending.iter().filter_map(|name| code.old.module(name));
            let stars = modules.flat_map(|module| &module.definitions.star_imports);
            pending = stars.map(|star| &**star).collect();
        }
    }

    fn touch_changed_names(&mut self, module: &str, comparer: &mut Comparer<'m>) {
        let old = comparer.resolvers.old.namespace(module);
        let new = comparer.resolvers.new.namespace(module);
        let names = Sides {
            old: &Vec::from_iter(&old.names)[..],
            new: &Vec::from_iter(&new.names)[..],
        };
        for group in names.groups(|(a, _), (b, _)| a.cmp(b)) {
            match (group.old, group.new) {
                ([(_, old)], [(_, new)]) if is_same(old, new, module) => {}
                ([(name, _)], _) | (_, [(name, _)]) => drop(self.touched.insert(name)),
                _ => {}
            }
        }
    }

    /// Adds the aliases and subclasses of the names in `touched` to that set.
    fn touch_dependent_names(&mut self, old: &'m Code<'m>) {
        for _ in 0..MOST_LINKS {
            let before = self.touched.len();
            let modules = self.loaded.iter().filter_map(|name| old.module(name));
            for (name, binding) in modules.flat_map(|module| &module.definitions.names) {
                if !old.budget().scan(name.len()) {
                    return;
                }
                if depends_on(&self.touched, binding) {
                    self.touched.insert(name);
                }
            }
            if self.touched.len() == before {
                return;
            }
        }
    }

    /// The touched names that the old wheel defines, but that no public module in the scope exposes.
    fn unoffered_names(
        &self,
        searched: &HashSet<&str>,
        comparer: &mut Comparer<'m>,
    ) -> Needles<'m> {
        let mut offered = HashSet::default();
        for module in self.modules.iter().filter(|name| is_public_module(name)) {
            let namespace = comparer.resolvers.old.namespace(module);
            let public = namespace.names.iter().filter(|(_, found)| found.is_public);
            offered.extend(public.map(|(name, _)| *name));
        }

        let mut needles = Needles::default();
        for module in &self.modules {
            let parsed = comparer.code.old.module(module).into_iter();
            for (name, binding) in parsed.flat_map(|it| &it.definitions.names) {
                let name = &**name;
                let may_be_passed_on = matches!(binding.value, Value::Class(_))
                    || (binding.intent != Intent::Incidental && !name.starts_with('_'));
                let is_new = !offered.contains(name) && !searched.contains(name);
                if may_be_passed_on && is_new && self.touched.contains(name) {
                    needles.names.insert(name);
                    needles.modules.extend(module.rsplit('.').next());
                }
            }
        }
        needles
    }

    /// The modules outside the scope that mention one of the names, or may star-import its module.
    fn search(&self, needles: &Needles<'_>, old: &'m Code<'m>, tests: &Tests<'_>) -> Vec<&'m str> {
        let index = old.index();
        let mut others = importable_names(old);
        others.retain(|name| !self.modules.contains(name));
        let mut files = Vec::from_iter(others.iter().filter_map(|name| index.file(name)));
        files.retain(|file| !tests.may_contain(*file));

        let names = WordFinder::new(&needles.names);
        let modules = WordFinder::new(&needles.modules);
        let found = HashSet::from_iter(old.search(&files, |text| {
            let has_star_import = memmem::find(text, b"import *").is_some();
            names.finds_one_in(text) || (has_star_import && modules.finds_one_in(text))
        }));
        others.retain(|name| index.file(name).is_some_and(|file| found.contains(&file)));
        others
    }
}

/// Whether a module's file can be part of the API. Tests are excluded.
pub(super) fn is_api(file: FileId, tests: &Tests<'_>) -> bool {
    !tests.is_in_their_folder(file) && !tests.contain(file)
}

/// The modules that an import statement can name.
fn importable_names<'m>(code: &'m Code<'m>) -> Vec<&'m str> {
    let mut names = code.index().names();
    names.retain(|name| name.split('.').all(is_identifier));
    names
}

fn depends_on(touched: &HashSet<&str>, binding: &Binding) -> bool {
    let has_touched = |dotted: &str| dotted.split('.').any(|part| touched.contains(part));
    match &binding.value {
        Value::Reference(Reference::Local(name) | Reference::Imported { name, .. }) => {
            has_touched(name)
        }
        Value::Class(class) => class.bases.iter().any(|base| has_touched(base)),
        _ => false,
    }
}

/// Whether a name is unchanged in `module`. A definition from another module is compared in that module instead.
fn is_same(old: &Name<'_>, new: &Name<'_>, module: &str) -> bool {
    old.is_public == new.is_public
        && old.definition.module == new.definition.module
        && (old.definition.module != module || old.definition.binding == new.definition.binding)
}

/// The old wheel's modules that were removed or have changed definitions.
fn changed_modules<'m>(code: Sides<&'m Code<'m>>, old_tests: &Tests<'_>) -> Vec<&'m str> {
    let index = code.map(Code::index);
    let has_same_file = |name: &str| {
        let digests = code.map(|code| code.sha256(code.index().file(name)?));
        digests.old == digests.new && index.old.is_package(name) == index.new.is_package(name)
    };
    let mut names = importable_names(code.old);
    names.retain(|name| {
        let file = index.old.file(name).filter(|_| !has_same_file(name));
        file.is_some_and(|file| !old_tests.is_in_their_folder(file))
    });
    code.old.load_modules(&mut names.iter().copied());
    code.new.load_modules(&mut names.iter().copied());
    names.retain(|name| {
        let definitions = code.map(|code| Some(&code.module(name)?.definitions));
        let is_same = definitions.old == definitions.new
            && index.old.is_package(name) == index.new.is_package(name);
        !is_same && index.old.file(name).is_some_and(|it| is_api(it, old_tests))
    });
    names
}

/// Tests whether a text contains any word from a set.
struct WordFinder<'a> {
    words: HashSet<&'a [u8]>,
    /// This table rules out most words of a text without hashing them.
    is_first_byte: [bool; 256],
}

impl<'a> WordFinder<'a> {
    fn new(words: &HashSet<&'a str>) -> Self {
        let mut is_first_byte = [false; 256];
        for first in words.iter().filter_map(|word| word.bytes().next()) {
            is_first_byte[usize::from(first)] = true;
        }
        Self {
            words: words.iter().map(|word| word.as_bytes()).collect(),
            is_first_byte,
        }
    }

    fn finds_one_in(&self, text: &[u8]) -> bool {
        let starts_a_word = |start: usize| start == 0 || !is_word_byte(text[start - 1]);
        let starts = (0..text.len()).filter(|start| self.is_first_byte[usize::from(text[*start])]);
        starts.filter(|start| starts_a_word(*start)).any(|start| {
            let length = text[start..].iter().take_while(|byte| is_word_byte(**byte));
            self.words.contains(&text[start..start + length.count()])
        })
    }
}
