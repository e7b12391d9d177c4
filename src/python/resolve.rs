//! Following a name through star imports, re-exports and aliases to what defines it.

use super::index::{Entry, with_parents};
use super::model::{IMPLICIT_NAMES, Model};
use super::outline::{Binding, Intent, Meaning, Outline, Reference};
use foldhash::HashMap;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// The most imports in a row that are followed.
const LONGEST_CHAIN: usize = 30;

/// A binding, with where it is.
#[derive(Clone, Copy)]
pub(crate) struct Definition<'m> {
    pub module: &'m str,
    pub binding: &'m Binding,
}

#[derive(Clone, Copy)]
pub(crate) struct Name<'m> {
    pub definition: Definition<'m>,
    /// Whether the module offers it to its users.
    pub is_public: bool,
}

/// The names of a module, with those of its star imports.
#[derive(Default)]
pub(crate) struct Namespace<'m> {
    pub names: BTreeMap<&'m str, Name<'m>>,
    /// It may have others.
    pub is_open: bool,
    /// `None` if it has no source that is parsed.
    pub outline: Option<&'m Outline>,
    /// In generated code, hundreds of modules star-import the same one.
    starred: OnceCell<Starred<'m>>,
}

/// What a star import of a module brings.
struct Starred<'m> {
    names: BTreeMap<&'m str, Name<'m>>,
    is_open: bool,
}

impl Namespace<'_> {
    pub fn may_serve(&self, name: &str) -> bool {
        self.is_open || self.outline.is_some_and(|it| it.served.contains(name))
    }

    pub fn lists(&self, name: &str) -> bool {
        let listed = self.outline.and_then(|outline| outline.listed.as_ref());
        listed.is_some_and(|listed| listed.names.contains(name))
    }

    fn has_complete_list(&self) -> bool {
        let listed = self.outline.and_then(|outline| outline.listed.as_ref());
        listed.is_some_and(|listed| !listed.is_partial)
    }
}

pub(crate) enum Target<'m> {
    /// It is no reference.
    Defined(Definition<'m>),
    Module(String),
    Unknown,
}

/// It works with the modules that are loaded, and notes which others it would have needed.
pub(crate) struct Resolver<'m, Place> {
    pub model: &'m Model<'m, Place>,
    pub wanted: BTreeSet<String>,
    /// The work so far, for a caller that bounds it.
    pub steps: usize,
    most_steps: usize,
    namespaces: HashMap<&'m str, Rc<Namespace<'m>>>,
    unknown: Rc<Namespace<'m>>,
}

impl<'m, Place> Resolver<'m, Place> {
    pub fn new(model: &'m Model<'m, Place>, most_steps: usize) -> Self {
        Self {
            model,
            wanted: BTreeSet::new(),
            steps: 0,
            most_steps,
            namespaces: HashMap::default(),
            unknown: Rc::new(Namespace {
                is_open: true,
                ..Namespace::default()
            }),
        }
    }

    /// From then on, all that is not known yet is unknown.
    pub fn is_exhausted(&self) -> bool {
        self.steps > self.most_steps
    }

    pub fn namespace(&mut self, module: &str) -> Rc<Namespace<'m>> {
        self.namespace_within(module, LONGEST_CHAIN)
    }

    fn namespace_within(&mut self, module: &str, depth_left: usize) -> Rc<Namespace<'m>> {
        self.steps += 1;
        if let Some(known) = self.namespaces.get(module) {
            return Rc::clone(known);
        }
        let source = match self.model.index.get(module) {
            Some(Entry::Namespace) => return Rc::default(),
            Some(Entry::Source(source)) if depth_left > 0 && !self.is_exhausted() => source,
            _ => return Rc::clone(&self.unknown),
        };
        if self.model.parsed(module).is_none() {
            self.wanted.insert(module.to_owned());
        }
        let Some(parsed) = self.model.module(module) else {
            return Rc::clone(&self.unknown);
        };

        // This is what a circle of star imports finds.
        self.namespaces
            .insert(&source.name, Rc::clone(&self.unknown));
        let outline = &parsed.outline;
        let mut namespace = Namespace {
            is_open: outline.is_open,
            outline: Some(outline),
            ..Namespace::default()
        };
        let mut own = outline.bindings.values();
        let defines_nothing = own.all(|binding| binding.intent != Intent::Defined);
        for star in &outline.star_imports {
            let other = self.namespace_within(star, depth_left - 1);
            let passes_on = source.is_package || defines_nothing || !is_public_module(star);
            self.steps += other.names.len();
            if !self.is_exhausted() {
                add_star_import(&other, passes_on, &mut namespace);
            }
        }
        add_own_names(&source.name, outline, &mut namespace);
        settle_public_names(source.is_package, &mut namespace);

        let namespace = Rc::new(namespace);
        self.namespaces.insert(&source.name, Rc::clone(&namespace));
        namespace
    }

    pub fn follow(&mut self, definition: Definition<'m>) -> Target<'m> {
        self.follow_within(definition, &mut { LONGEST_CHAIN })
    }

    /// What a dotted name means in a module.
    pub fn evaluate(&mut self, module: &str, dotted: &str) -> Target<'m> {
        self.evaluate_within(module, dotted, &mut { LONGEST_CHAIN })
    }

    fn follow_within(&mut self, definition: Definition<'m>, hops_left: &mut usize) -> Target<'m> {
        let Meaning::Reference(reference) = &definition.binding.meaning else {
            return Target::Defined(definition);
        };
        if *hops_left == 0 {
            return Target::Unknown;
        }
        *hops_left -= 1;
        match reference {
            Reference::Local(dotted) => self.evaluate_within(definition.module, dotted, hops_left),
            Reference::Module(module) => Target::Module(module.to_string()),
            // `from . import name` in `__init__.py` would only find itself.
            Reference::Imported { module, name } if **module == *definition.module => {
                Target::Module(format!("{module}.{name}"))
            }
            Reference::Imported { module, name } => self.evaluate_within(module, name, hops_left),
        }
    }

    fn evaluate_within(&mut self, module: &str, dotted: &str, hops_left: &mut usize) -> Target<'m> {
        let mut target = Target::Module(module.to_owned());
        for name in dotted.split('.') {
            target = match target {
                Target::Module(module) => match self.namespace(&module).names.get(name) {
                    Some(found) => self.follow_within(found.definition, hops_left),
                    None => self.submodule(&module, name),
                },
                Target::Defined(owner) => nested_class(owner, name),
                Target::Unknown => break,
            };
        }
        target
    }

    fn submodule(&self, package: &str, name: &str) -> Target<'m> {
        let dotted = format!("{package}.{name}");
        match self.model.index.get(&dotted) {
            Some(_) => Target::Module(dotted),
            None => Target::Unknown,
        }
    }

    /// Whether a module that has no file may be had all the same.
    pub fn may_serve_module(&mut self, module: &str) -> bool {
        let Some((parent, name)) = module.rsplit_once('.') else {
            return false;
        };
        let namespace = self.namespace(parent);
        let is_bound = match namespace.names.get(name) {
            // An import of the module that is gone only fails.
            Some(found) => {
                !matches!(self.follow(found.definition), Target::Module(it) if it == module)
            }
            None => false,
        };
        let mut packages = with_parents(parent).filter_map(|name| self.model.module(name));
        is_bound || namespace.may_serve(name) || packages.any(|it| it.outline.adds_modules)
    }
}

/// A method is left unknown, since it has one more parameter when it is taken from its class.
fn nested_class<'m>(owner: Definition<'m>, name: &str) -> Target<'m> {
    if let Meaning::Class(class) = &owner.binding.meaning
        && let Some(binding) = class.members.get(name)
        && matches!(binding.meaning, Meaning::Class(_))
    {
        return Target::Defined(Definition { binding, ..owner });
    }
    Target::Unknown
}

impl<'m> Starred<'m> {
    fn of(namespace: &Namespace<'m>) -> Self {
        let has_list = namespace.has_complete_list();
        let mut names = namespace.names.clone();
        names.retain(|name, _| namespace.lists(name) || !(has_list || name.starts_with('_')));
        // What `__all__` has and no statement binds is a submodule, or is made at run time.
        let listed = namespace.outline.and_then(|it| it.listed.as_ref());
        let mut listed = listed.iter().flat_map(|listed| &listed.names);
        let has_unbound = listed.any(|name| !namespace.names.contains_key(&**name));
        Self {
            names,
            is_open: has_unbound || (namespace.is_open && !has_list),
        }
    }
}

fn add_star_import<'m>(other: &Namespace<'m>, passes_on: bool, namespace: &mut Namespace<'m>) {
    let starred = other.starred.get_or_init(|| Starred::of(other));
    let mut names = starred.names.clone();
    for name in names.values_mut() {
        name.is_public &= passes_on;
    }
    if namespace.names.is_empty() {
        namespace.names = names;
    } else {
        namespace.names.extend(names);
    }
    namespace.is_open |= starred.is_open;
}

fn add_own_names<'m>(module: &'m str, outline: &'m Outline, namespace: &mut Namespace<'m>) {
    for (name, binding) in &outline.bindings {
        let own = Name {
            definition: Definition { module, binding },
            is_public: binding.intent != Intent::Incidental,
        };
        namespace.names.insert(name, own);
    }
}

/// A package offers what it takes from its modules even if its `__all__` lacks that.
fn settle_public_names(is_package: bool, namespace: &mut Namespace<'_>) {
    let is_only_listed = namespace.has_complete_list() && !is_package;
    let listed = namespace
        .outline
        .and_then(|outline| outline.listed.as_ref());
    for (name, found) in &mut namespace.names {
        if listed.is_some_and(|listed| listed.names.contains(*name)) {
            found.is_public = !IMPLICIT_NAMES.contains(name);
        } else if *name != "__version__" && (is_only_listed || name.starts_with('_')) {
            found.is_public = false;
        }
    }
}

pub(crate) fn is_public_module(name: &str) -> bool {
    !name.split('.').any(|part| part.starts_with('_'))
}
