//! Looking up modules and names, through star imports, re-exports and aliases.

use crate::definitions::{Binding, Definitions, DunderAll, Intent, Reference, Value};
use crate::index::{FileId, Form, Sources, is_public_module, with_parents};
use crate::module::{Import, Module};
use foldhash::{HashMap, HashSet};
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// The most imports or aliases in a row that are followed.
const LONGEST_CHAIN: usize = 30;
/// The budget that a name takes in the namespace into which a star import copies it.
const UNITS_PER_COPIED_NAME: u64 = 6;
/// The names that Python gives every module.
const IMPLICIT_NAMES: [&str; 12] = [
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

#[derive(Debug, PartialEq, Eq)]
pub enum Lookup {
    /// A file makes the module or a statement binds the name, perhaps under a condition.
    Present,
    Absent(Absence),
    /// Only running the code would tell, or the budget is spent.
    Unknown,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Absence {
    /// The dotted name, up to its first part that these files lack.
    pub name: String,
    /// Whether other files could make a module of this name: at the top of site-packages, in a
    /// namespace, or in a package that changes where its modules come from.
    pub may_be_elsewhere: bool,
}

/// A binding with the module that has it.
#[derive(Clone, Copy)]
pub struct Definition<'m> {
    pub module: &'m str,
    pub binding: &'m Binding,
}

#[derive(Clone, Copy)]
pub struct Name<'m> {
    pub definition: Definition<'m>,
    /// Whether the module offers the name to its users.
    pub is_public: bool,
    /// Whether the binding makes the name at run time. One under `TYPE_CHECKING` does not, and
    /// `from . import a` in `__init__.py` only finds an `a` that is there anyway.
    pub(crate) is_bound: bool,
}

/// What a chain of references ends in.
pub enum Target<'m> {
    Defined(Definition<'m>),
    Module(String),
    Unknown,
}

/// The names of a module, with those of its star imports.
#[derive(Default)]
pub struct Namespace<'m> {
    pub names: BTreeMap<&'m str, Name<'m>>,
    /// The module's own definitions, if it has source that is parsed.
    pub definitions: Option<&'m Definitions>,
    /// Whether the module may have any other name.
    pub is_dynamic: bool,
    /// The other names that the module may have.
    possible: BTreeSet<&'m str>,
    /// The modules whose submodules and assigned attributes a star import may have brought.
    starred_modules: BTreeSet<&'m str>,
    /// The modules that a circle of star imports leads back to. Which of their names it brings depends
    /// on the order of the imports.
    circular: BTreeSet<&'m str>,
    /// What a star import of this module brings. In generated code, hundreds of modules have one.
    exports: OnceCell<Box<Namespace<'m>>>,
}

impl<'m> Namespace<'m> {
    /// Whether the module's `__all__` has the name.
    pub fn lists(&self, name: &str) -> bool {
        self.dunder_all().is_some_and(|it| it.names.contains(name))
    }

    pub(crate) fn binds(&self, name: &str) -> bool {
        self.names.get(name).is_some_and(|found| found.is_bound)
    }

    /// Whether a star import of the module would bring a name that it has.
    pub(crate) fn may_export(&self, name: &str) -> bool {
        self.lists(name) || !(self.has_complete_list() || name.starts_with('_'))
    }

    fn dunder_all(&self) -> Option<&'m DunderAll> {
        self.definitions?.dunder_all.as_ref()
    }

    fn has_complete_list(&self) -> bool {
        self.dunder_all().is_some_and(|list| !list.is_partial)
    }

    fn insert(&mut self, name: &'m str, found: Name<'m>) {
        let earlier = self.names.entry(name).or_insert(found);
        if found.is_bound || !earlier.is_bound {
            *earlier = found;
        } else {
            earlier.is_public |= found.is_public;
        }
    }

    fn exports(&self, module: &'m str) -> Namespace<'m> {
        let list = self.dunder_all();
        let may_list_more = list.is_some_and(|list| list.is_partial || list.is_uncertain);
        let mut exports = Namespace::default();
        for (&name, &found) in &self.names {
            // A computed list is unlikely to have what the module imports for its own use.
            let is_doubtful = list.is_some()
                && !self.lists(name)
                && found.definition.binding.intent == Intent::Incidental;
            if self.may_export(name) && !is_doubtful {
                exports.names.insert(name, found);
            } else if may_list_more || (list.is_some() && is_decorated(found.definition.binding)) {
                // A decorator such as `@public` adds to `__all__`.
                exports.possible.insert(name);
            }
        }
        // A listed name that no statement binds is a submodule, or is made at run time.
        let listed = list.iter().flat_map(|list| &list.names).map(|name| &**name);
        let unbound = listed.filter(|name| !self.binds(name));
        exports.possible.extend(unbound);
        if list.is_none() || may_list_more {
            exports.is_dynamic = self.is_dynamic;
            exports.possible.extend(&self.possible);
            exports.starred_modules.extend(&self.starred_modules);
            exports.circular.extend(&self.circular);
        }
        exports.starred_modules.insert(module);
        exports
    }

    fn add_exports(&mut self, exports: &Namespace<'m>, are_passed_on: bool) {
        for (name, found) in &exports.names {
            let is_public = found.is_public && are_passed_on;
            self.insert(
                name,
                Name {
                    is_public,
                    ..*found
                },
            );
        }
        self.is_dynamic |= exports.is_dynamic || exports.binds("__getattr__");
        self.possible.extend(&exports.possible);
        self.starred_modules.extend(&exports.starred_modules);
        self.circular.extend(&exports.circular);
    }

    fn add_own_names(&mut self, module: &'m str, definitions: &'m Definitions) {
        for (name, binding) in &definitions.names {
            let imports_itself = matches!(
                &binding.value,
                Value::Reference(Reference::Imported { module: from, name: imported })
                    if **from == *module && imported == name
            );
            let found = Name {
                definition: Definition { module, binding },
                is_public: binding.intent != Intent::Incidental,
                is_bound: !binding.is_for_type_checkers && !imports_itself,
            };
            self.insert(name, found);
        }
        let served = definitions.served.iter().map(|name| &**name);
        self.possible.extend(served);
    }

    /// Applies `__all__` and underscores. What a package imports from its modules stays public.
    fn settle_public_names(&mut self, is_package: bool) {
        let offers_only_listed = self.has_complete_list() && !is_package;
        let list = self.dunder_all();
        for (name, found) in &mut self.names {
            if list.is_some_and(|list| list.names.contains(*name)) {
                found.is_public = !IMPLICIT_NAMES.contains(name);
            } else if *name != "__version__" && (offers_only_listed || name.starts_with('_')) {
                found.is_public = false;
            }
        }
    }
}

fn is_decorated(binding: &Binding) -> bool {
    match &binding.value {
        Value::Function(function) => !function.decorators.is_empty(),
        Value::Class(class) => class.is_dynamic,
        _ => false,
    }
}

/// The names that other modules set on each module. `None` stands for any name.
type Assigned<'m> = HashMap<String, HashSet<Option<&'m str>>>;

/// Answers questions about some [`Sources`], and parses modules as it needs them. Once their budget
/// is spent, whatever is not known yet is unknown.
pub struct Resolver<'m> {
    pub sources: &'m dyn Sources,
    namespaces: HashMap<&'m str, Rc<Namespace<'m>>>,
    unknown: Rc<Namespace<'m>>,
    /// The files whose assignments are not in `assigned` yet.
    assigners: Vec<FileId>,
    read_assigners: HashSet<FileId>,
    assigned: Assigned<'m>,
}

impl<'m> Resolver<'m> {
    /// `assigners` are the files that may set a name on another module. They are parsed only when a
    /// name would otherwise be absent.
    pub fn new(sources: &'m dyn Sources, assigners: Vec<FileId>) -> Self {
        Self {
            sources,
            namespaces: HashMap::default(),
            unknown: Rc::new(Namespace {
                is_dynamic: true,
                ..Namespace::default()
            }),
            assigners,
            read_assigners: HashSet::default(),
            assigned: Assigned::default(),
        }
    }

    pub(crate) fn add_assigners(&mut self, files: impl Iterator<Item = FileId>) {
        self.assigners.extend(files);
    }

    /// Says whether `import module` finds its module.
    pub fn find_module(&mut self, module: &str) -> Lookup {
        let index = self.sources.index();
        let mut parents = with_parents(module);
        let Some(missing) = parents.find(|name| !index.contains(name)) else {
            return Lookup::Present;
        };
        let Some((parent, name)) = missing.rsplit_once('.') else {
            return self.absent(missing.to_owned(), true);
        };
        if self.may_add_modules(parent) || self.is_assigned(parent, Some(name)) {
            return Lookup::Unknown;
        }
        self.absent(missing.to_owned(), index.is_namespace(parent))
    }

    /// Says whether `from module import name` finds its name.
    pub fn find_name(&mut self, module: &str, name: &str) -> Lookup {
        let index = self.sources.index();
        if !index.contains(module) {
            return self.find_module(module);
        }
        let namespace = self.namespace(module);
        let dotted = format!("{module}.{name}");
        if namespace.binds(name) || IMPLICIT_NAMES.contains(&name) || index.contains(&dotted) {
            return Lookup::Present;
        }
        let mut seen = HashSet::from_iter([module]);
        let mut pending = vec![module];
        while let Some(next) = pending.pop() {
            let namespace = self.namespace(next);
            if self.may_have(&namespace, next, name) {
                return Lookup::Unknown;
            }
            pending.extend(namespace.circular.iter().filter(|it| seen.insert(it)));
        }
        let may_be_elsewhere = index.is_namespace(module)
            || (index.is_package(module) && self.may_add_modules(module));
        self.absent(dotted, may_be_elsewhere)
    }

    /// Whether a module may have a name in any way, leaving circles of star imports aside.
    fn may_have(&mut self, namespace: &Namespace<'m>, module: &str, name: &str) -> bool {
        if namespace.binds(name) || namespace.is_dynamic || namespace.possible.contains(name) {
            return true;
        }
        let mut owners = namespace.starred_modules.iter().copied().chain([module]);
        owners.any(|owner| {
            !self.sources.budget().scan(owner.len() + name.len())
                || self.sources.index().contains(&format!("{owner}.{name}"))
                || self.is_assigned(owner, Some(name))
                || self.is_assigned(owner, None)
                || self.is_replaced(owner)
        })
    }

    fn absent(&self, name: String, may_be_elsewhere: bool) -> Lookup {
        if !self.sources.budget().scan(name.len()) {
            return Lookup::Unknown;
        }
        Lookup::Absent(Absence {
            name,
            may_be_elsewhere,
        })
    }

    /// The modules that `from package import names` or `from package import *` may ask for.
    pub fn submodules_in(&self, import: &Import) -> Vec<&'m str> {
        let (index, budget) = (self.sources.index(), self.sources.budget());
        let package = &*import.module;
        let mut names = Vec::from_iter(import.named());
        if names.len() < import.names.len()
            && index.is_package(package)
            && let Some(module) = self.sources.module(package)
            && let Some(list) = &module.definitions.dunder_all
            && !budget.is_spent()
        {
            names.extend(list.names.iter().map(|name| &**name));
        }
        let paid = names.into_iter();
        paid.take_while(|name| budget.scan(package.len() + name.len()))
            .filter_map(|name| Some(index.entry(&format!("{package}.{name}"))?.0))
            .collect()
    }

    /// Whether a package, or any package above it, changes how its submodules are imported.
    fn may_add_modules(&self, package: &str) -> bool {
        let (index, budget) = (self.sources.index(), self.sources.budget());
        let adds_modules = |module: &Module| {
            // An extension that a package wraps may register modules of its own in the package.
            let mut stars = module.definitions.star_imports.iter();
            module.definitions.adds_modules
                || stars.any(|it| !budget.scan(it.len()) || index.form(it) == Some(Form::Extension))
        };
        let mut packages = with_parents(package).filter(|name| !index.is_namespace(name));
        packages.any(|name| {
            !budget.scan(name.len()) || self.sources.module(name).is_none_or(adds_modules)
        })
    }

    pub(crate) fn is_assigned(&mut self, module: &str, name: Option<&str>) -> bool {
        if !self.assigners.is_empty() {
            self.read_new_assigners();
        }
        let names = self.assigned.get(module);
        names.is_some_and(|names| names.contains(&name))
    }

    /// Whether another module may put something else in this one's place in `sys.modules`.
    fn is_replaced(&mut self, module: &str) -> bool {
        let parts = module.rsplit_once('.');
        parts.is_some_and(|(parent, name)| self.is_assigned(parent, Some(name)))
    }

    fn read_new_assigners(&mut self) {
        let sources = self.sources;
        let mut files = std::mem::take(&mut self.assigners);
        files.retain(|file| self.read_assigners.insert(*file));
        sources.load(&files);
        for module in files.into_iter().flat_map(|file| sources.parsed(file)) {
            for assignment in &module.assignments {
                // The owner may be a module that another one re-exports.
                let owner = &*assignment.owner;
                let target = match owner.rsplit_once('.') {
                    Some((parent, name)) if !sources.index().contains(owner) => {
                        self.evaluate(parent, name)
                    }
                    _ => Target::Module(owner.to_owned()),
                };
                if let Target::Module(owner) = target {
                    let names = self.assigned.entry(owner).or_default();
                    names.insert(assignment.name.as_deref());
                }
            }
        }
    }

    pub fn namespace(&mut self, module: &str) -> Rc<Namespace<'m>> {
        self.namespace_within(module, LONGEST_CHAIN)
    }

    fn namespace_within(&mut self, module: &str, depth_left: usize) -> Rc<Namespace<'m>> {
        let (sources, budget) = (self.sources, self.sources.budget());
        let is_paid = budget.scan(module.len());
        if let Some(known) = self.namespaces.get(module) {
            return Rc::clone(known);
        }
        let (module, is_package) = match sources.index().entry(module) {
            Some((_, entry)) if entry.form == Form::Namespace => return Rc::default(),
            Some((name, entry)) if depth_left > 0 && is_paid => (name, entry.is_package),
            _ => return Rc::clone(&self.unknown),
        };
        let Some(Module { definitions, .. }) = sources.module(module) else {
            return Rc::clone(&self.unknown);
        };

        // A circle of star imports finds this entry.
        let unfinished = Namespace {
            circular: BTreeSet::from([module]),
            ..Namespace::default()
        };
        self.namespaces.insert(module, Rc::new(unfinished));
        let mut namespace = Namespace {
            is_dynamic: definitions.is_dynamic,
            definitions: Some(definitions),
            ..Namespace::default()
        };
        let mut own = definitions.names.values();
        let defines_nothing = own.all(|binding| binding.intent != Intent::Defined);
        sources.load_modules(&mut definitions.star_imports.iter().map(|star| &**star));
        for star in &definitions.star_imports {
            let other = self.namespace_within(star, depth_left - 1);
            let exports = other.exports.get_or_init(|| Box::new(other.exports(star)));
            let copied = exports.names.len() + exports.possible.len();
            let copied = (copied + exports.starred_modules.len() + exports.circular.len()) as u64;
            if !budget.spend(copied * UNITS_PER_COPIED_NAME) {
                namespace.is_dynamic = true;
                break;
            }
            let are_passed_on = is_package || defines_nothing || !is_public_module(star);
            namespace.add_exports(exports, are_passed_on);
        }
        namespace.add_own_names(module, definitions);
        namespace.settle_public_names(is_package);

        let namespace = Rc::new(namespace);
        self.namespaces.insert(module, Rc::clone(&namespace));
        namespace
    }

    /// Follows re-exports and aliases to what defines a name.
    pub fn follow(&mut self, definition: Definition<'m>) -> Target<'m> {
        self.follow_within(definition, &mut { LONGEST_CHAIN })
    }

    /// Finds what a dotted name means in a module.
    pub(crate) fn evaluate(&mut self, module: &str, dotted: &str) -> Target<'m> {
        self.evaluate_within(module, dotted, &mut { LONGEST_CHAIN })
    }

    fn follow_within(&mut self, definition: Definition<'m>, hops_left: &mut usize) -> Target<'m> {
        let Value::Reference(reference) = &definition.binding.value else {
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
                _ if !self.sources.budget().scan(name.len()) => return Target::Unknown,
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
        if self.sources.index().contains(&dotted) {
            Target::Module(dotted)
        } else {
            Target::Unknown
        }
    }
}

/// A method is left unknown, since it has one more parameter when it is taken from its class.
fn nested_class<'m>(owner: Definition<'m>, name: &str) -> Target<'m> {
    if let Value::Class(class) = &owner.binding.value
        && let Some(binding) = class.members.get(name)
        && matches!(binding.value, Value::Class(_))
    {
        return Target::Defined(Definition { binding, ..owner });
    }
    Target::Unknown
}
