//! What the terms of a module stand for among one set of modules, and which attributes those have.

use crate::definitions::{Binding, Class, Intent, Reference, Value};
use crate::hierarchy::{ClassDefinition, Hierarchy};
use crate::resolve::{Definition, Lookup, Resolver};
use crate::syntax::{is_standard_member, top_level_name};
use crate::uses::{
    ClassHint, Failures, FunctionHint, FunctionKind, Guard, Hint, HintId, Term, TermId, Uses,
    Wrapper,
};
use foldhash::HashMap;
use std::rc::Rc;

/// A value whose evaluation goes deeper is unknown.
const DEEPEST: usize = 48;
/// The most alternatives of one value that are followed.
const MOST_OBJECTS: usize = 8;
/// The most star imports, stubs and `__getattr__` functions in a row that are searched for a name.
const LONGEST_SEARCH: usize = 4;
/// Every class and instance has these, whatever its bases.
const MEMBERS_OF_OBJECT: [&str; 16] = [
    "__annotations__",
    "__class__",
    "__doc__",
    "__eq__",
    "__getattribute__",
    "__getstate__",
    "__hash__",
    "__init__",
    "__init_subclass__",
    "__module__",
    "__ne__",
    "__new__",
    "__reduce__",
    "__repr__",
    "__setattr__",
    "__str__",
];

/// A module with its uses, whose terms and hints are numbered within it.
#[derive(Clone, Copy)]
pub(crate) struct Unit<'m> {
    pub module: &'m str,
    pub uses: &'m Uses,
}

impl<'m> Unit<'m> {
    /// The function or class that has a hint.
    pub fn definition(self, hint: HintId) -> Option<Definition<'m>> {
        let binding = match &self.uses.hints[hint] {
            Hint::Function(function) => &function.binding,
            Hint::Class(class) => &class.binding,
            Hint::Variable { .. } => return None,
        };
        let module = self.module;
        Some(Definition { module, binding })
    }
}

/// One thing that a value may be.
#[derive(Clone)]
pub(crate) enum Object<'m> {
    Module(&'m str),
    /// Something from the standard library, or from a package that is not at hand.
    Outside,
    Class(ClassDefinition<'m>),
    Instance {
        class: ClassDefinition<'m>,
        /// Whether a constructor made the value, so that it is of no subclass.
        is_exact: bool,
    },
    Super(ClassDefinition<'m>),
    Function(Callable<'m>),
    Wrapped(Wrapper, Objects<'m>),
}

/// All that a value is known to be. An unknown value has no objects.
pub(crate) type Objects<'m> = Rc<[Object<'m>]>;

#[derive(Clone, Copy)]
pub(crate) struct Callable<'m> {
    pub unit: Unit<'m>,
    pub hint: &'m FunctionHint,
    /// The class on which a method was looked up.
    pub receiver: Option<ClassDefinition<'m>>,
    /// Whether a call must give `self` as its first argument.
    pub needs_self: bool,
}

impl<'m> Object<'m> {
    /// The class in which the object's attributes are looked up.
    pub fn class(&self) -> Option<ClassDefinition<'m>> {
        match self {
            Self::Class(class) | Self::Instance { class, .. } | Self::Super(class) => Some(*class),
            _ => None,
        }
    }
}

/// Whether a module, a class or an instance has an attribute.
#[derive(Clone, Copy)]
pub(crate) enum Presence<'m> {
    Defined(Definition<'m>),
    /// A file, a stub, a table in `__getattr__` or a standard base class shows the name.
    Declared,
    /// Nothing shows the name, but code may make it at run time.
    Unshown,
    Absent,
    /// The owner has no source.
    Unknown,
}

impl Presence<'_> {
    pub fn is_shown(self) -> bool {
        matches!(self, Self::Defined(_) | Self::Declared)
    }
}

pub(crate) struct Evaluator<'m> {
    pub resolver: Resolver<'m>,
    values: HashMap<(*const Uses, TermId), Objects<'m>>,
    hierarchies: HashMap<*const Class, Rc<Hierarchy<'m>>>,
    flags: HashMap<*const Guard, Failures>,
    nothing: Objects<'m>,
    depth: usize,
}

/// Values.
impl<'m> Evaluator<'m> {
    pub fn new(resolver: Resolver<'m>) -> Self {
        Self {
            resolver,
            values: HashMap::default(),
            hierarchies: HashMap::default(),
            flags: HashMap::default(),
            nothing: Rc::default(),
            depth: 0,
        }
    }

    pub fn unit(&self, module: &str) -> Option<Unit<'m>> {
        let sources = self.resolver.sources;
        let (module, entry) = sources.index().entry(module)?;
        let uses = &sources.parsed(entry.file?).as_ref().ok()?.uses;
        Some(Unit { module, uses })
    }

    pub fn hint(&self, definition: Definition<'m>) -> Option<(Unit<'m>, &'m Hint)> {
        let unit = self.unit(definition.module)?;
        Some((unit, unit.uses.hints.get(definition.binding.hint?)?))
    }

    pub fn class_hint(&self, class: ClassDefinition<'m>) -> Option<(Unit<'m>, &'m ClassHint)> {
        match self.hint(class.definition)? {
            (unit, Hint::Class(hint)) => Some((unit, hint)),
            _ => None,
        }
    }

    pub fn function_hint(&self, definition: Definition<'m>) -> Option<&'m FunctionHint> {
        let unit = self.unit(definition.module)?;
        unit.uses.function(definition.binding.hint?)
    }

    fn deeper<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth == DEEPEST || !self.resolver.sources.budget().spend(1) {
            return T::default();
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    pub fn value(&mut self, unit: Unit<'m>, term: TermId) -> Objects<'m> {
        let key = (std::ptr::from_ref(unit.uses), term);
        if let Some(known) = self.values.get(&key) {
            return Rc::clone(known);
        }
        // A value that is defined by itself finds this entry.
        self.values.insert(key, Rc::clone(&self.nothing));
        let mut objects = self.deeper(|it| it.evaluate(unit, &unit.uses.terms[term]));
        if objects.is_empty() {
            return Rc::clone(&self.nothing);
        }
        objects.truncate(MOST_OBJECTS);
        let objects = Objects::from(objects);
        self.values.insert(key, Rc::clone(&objects));
        objects
    }

    fn evaluate(&mut self, unit: Unit<'m>, term: &'m Term) -> Vec<Object<'m>> {
        match term {
            Term::Unknown => Vec::new(),
            Term::Standard => vec![Object::Outside],
            Term::Module(name) => vec![self.module(name)],
            Term::ThisModule => vec![Object::Module(unit.module)],
            Term::Defined(hint) => {
                let definition = unit.definition(*hint);
                definition.map_or(Vec::new(), |it| self.objects_of(it))
            }
            Term::Attribute(owner, name) => {
                self.each(unit, *owner, |it, owner| it.attribute(owner, name))
            }
            Term::Result(callee) => {
                let mut results = self.each(unit, *callee, Self::result);
                results.extend(self.taken_by_method(unit, *callee));
                results
            }
            Term::Instance(class) => self.each(unit, *class, |_, class| match class {
                &Object::Class(class) => vec![instance(class, false)],
                Object::Outside => vec![Object::Outside],
                _ => Vec::new(),
            }),
            Term::Super(class) => {
                let class = unit.definition(*class).and_then(ClassDefinition::of);
                Vec::from_iter(class.map(Object::Super))
            }
            Term::Wrapped(wrapper, inner) => {
                vec![Object::Wrapped(*wrapper, self.value(unit, *inner))]
            }
            Term::Unwrapped(wrapper, outer) => {
                self.each(unit, *outer, |it, outer| it.unwrap(*wrapper, outer))
            }
            Term::Either(first, second) => {
                [self.value(unit, *first), self.value(unit, *second)].concat()
            }
            Term::Except { value, class } => {
                let excluded = self.value(unit, *class);
                self.each(unit, *value, |it, object| {
                    let mut bases = excluded.iter().filter_map(Object::class);
                    let class = object.class();
                    let is_excluded = bases.any(|base| class.is_some_and(|c| it.extends(c, base)));
                    Vec::from_iter((!is_excluded).then(|| object.clone()))
                })
            }
        }
    }

    fn each(
        &mut self,
        unit: Unit<'m>,
        term: TermId,
        convert: impl Fn(&mut Self, &Object<'m>) -> Vec<Object<'m>>,
    ) -> Vec<Object<'m>> {
        let objects = self.value(unit, term);
        objects.iter().flat_map(|it| convert(self, it)).collect()
    }

    pub fn module(&self, name: &str) -> Object<'m> {
        let entry = self.resolver.sources.index().entry(name);
        entry.map_or(Object::Outside, |(name, _)| Object::Module(name))
    }

    /// What a name holds. For a property, that is what its getter returns.
    pub fn objects_of(&mut self, definition: Definition<'m>) -> Vec<Object<'m>> {
        match (self.hint(definition), &definition.binding.value) {
            (Some((unit, Hint::Variable { value, .. })), _) => self.value(unit, *value).to_vec(),
            (Some((unit, Hint::Function(hint))), Value::Property) => {
                self.value(unit, hint.returns).to_vec()
            }
            (Some((unit, Hint::Function(hint))), Value::Function(_)) => {
                vec![Object::Function(Callable {
                    unit,
                    hint,
                    receiver: None,
                    needs_self: matches!(hint.kind, FunctionKind::Method(_)),
                })]
            }
            _ => Vec::from_iter(ClassDefinition::of(definition).map(Object::Class)),
        }
    }

    pub fn attribute(&mut self, owner: &Object<'m>, name: &str) -> Vec<Object<'m>> {
        match *owner {
            Object::Outside => vec![Object::Outside],
            Object::Module(module) => self.deeper(|it| it.module_attribute(module, name)),
            _ => self.member(owner, name),
        }
    }

    fn module_attribute(&mut self, module: &'m str, name: &str) -> Vec<Object<'m>> {
        let namespace = self.resolver.namespace(module);
        let found = namespace.names.get(name).copied();
        let mut objects = Vec::new();
        // What a lazy module tells type checkers says more than the placeholders of its star imports.
        let own = namespace.definitions.and_then(|it| it.names.get(name));
        if let Some(binding) = own.filter(|it| it.is_for_type_checkers && namespace.is_dynamic) {
            objects = self.objects_of(Definition { module, binding });
        }
        if !objects.is_empty() {
            return objects;
        } else if !found.is_some_and(|found| found.is_bound)
            && let submodule @ Object::Module(_) = self.module(&format!("{module}.{name}"))
        {
            objects.push(submodule);
        } else if let Some(found) = found {
            objects = self.objects_of(found.definition);
        }
        if objects.is_empty()
            && let Some(stub) = self.resolver.sources.index().stub_of(module)
            && let Some(found) = self.resolver.namespace(stub).names.get(name)
        {
            objects = self.objects_of(found.definition);
        }
        objects
    }

    fn member(&mut self, owner: &Object<'m>, name: &str) -> Vec<Object<'m>> {
        let Presence::Defined(definition) = self.presence(owner, name) else {
            return Vec::new();
        };
        let is_on_class = matches!(owner, Object::Class(_));
        if is_on_class && definition.binding.value == Value::Property {
            return Vec::new();
        }
        let is_method = matches!(definition.binding.value, Value::Function(_));
        let mut objects = self.objects_of(definition);
        objects.retain_mut(|object| match object {
            Object::Function(function) => {
                function.receiver = owner.class();
                function.needs_self &= is_on_class;
                // Whether any other function gets a `self` depends on where it was stored.
                is_method
            }
            // A descriptor gives something else than itself.
            Object::Instance { .. } => {
                !matches!(self.presence(object, "__get__"), Presence::Defined(_))
            }
            _ => true,
        });
        objects
    }

    fn result(&mut self, callee: &Object<'m>) -> Vec<Object<'m>> {
        match *callee {
            Object::Outside => vec![Object::Outside],
            Object::Class(class) => match self.presence(callee, "__new__") {
                // `__new__` may choose a subclass, or anything else.
                Presence::Defined(_) => Vec::new(),
                _ => vec![instance(class, true)],
            },
            Object::Function(Callable {
                receiver: Some(class),
                hint,
                ..
            }) if hint.returns_receiver => {
                let receiver = instance(class, false);
                match &hint.binding.value {
                    Value::Function(function) if function.is_async => {
                        vec![Object::Wrapped(Wrapper::Awaitable, Rc::new([receiver]))]
                    }
                    _ => vec![receiver],
                }
            }
            Object::Function(it) => self.value(it.unit, it.hint.returns).to_vec(),
            _ => Vec::new(),
        }
    }

    /// What `x.get(…)`, `x.pop(…)` and `x.values()` take out of a standard container.
    fn taken_by_method(&mut self, unit: Unit<'m>, callee: TermId) -> Vec<Object<'m>> {
        let Term::Attribute(owner, method) = &unit.uses.terms[callee] else {
            return Vec::new();
        };
        self.each(unit, *owner, |_, owner| match (owner, method.as_str()) {
            (Object::Wrapped(Wrapper::Mapping | Wrapper::Iterable, inner), "get" | "pop") => {
                inner.to_vec()
            }
            (Object::Wrapped(Wrapper::Mapping, inner), "values") => {
                vec![Object::Wrapped(Wrapper::Iterable, Rc::clone(inner))]
            }
            _ => Vec::new(),
        })
    }

    fn unwrap(&mut self, wanted: Wrapper, outer: &Object<'m>) -> Vec<Object<'m>> {
        use Wrapper::{Awaitable, ContextManager, Iterable, Mapping};
        match (outer, wanted) {
            (Object::Wrapped(wrapper, inner), _) if *wrapper == wanted => inner.to_vec(),
            (Object::Wrapped(Iterable, inner), Mapping) => inner.to_vec(),
            // `Class[int]` is the class.
            (Object::Outside, _) | (Object::Class(_), Mapping) => vec![outer.clone()],
            (Object::Instance { .. }, Mapping) => self.result_of_method(outer, "__getitem__", None),
            (Object::Instance { .. }, Iterable) => {
                self.result_of_method(outer, "__iter__", Some(Iterable))
            }
            (Object::Instance { .. }, ContextManager) => {
                let mut entered = self.result_of_method(outer, "__enter__", None);
                if entered.is_empty() {
                    entered = self.result_of_method(outer, "__aenter__", Some(Awaitable));
                }
                entered
            }
            _ => Vec::new(),
        }
    }

    /// What a method returns, or with `wrapper`, what is inside that.
    fn result_of_method(
        &mut self,
        owner: &Object<'m>,
        name: &str,
        wrapper: Option<Wrapper>,
    ) -> Vec<Object<'m>> {
        let mut objects = Vec::new();
        for method in self.member(owner, name) {
            for result in self.result(&method) {
                match (result, wrapper) {
                    (result, None) => objects.push(result),
                    (Object::Wrapped(found, inner), _) if Some(found) == wrapper => {
                        objects.extend_from_slice(&inner);
                    }
                    _ => {}
                }
            }
        }
        objects
    }
}

fn instance(class: ClassDefinition<'_>, is_exact: bool) -> Object<'_> {
    Object::Instance { class, is_exact }
}

/// Attributes.
impl<'m> Evaluator<'m> {
    /// The bases are found by their terms, which also know local names and fallbacks.
    pub fn hierarchy(&mut self, class: ClassDefinition<'m>) -> Rc<Hierarchy<'m>> {
        let key = std::ptr::from_ref(class.class);
        if let Some(known) = self.hierarchies.get(&key) {
            return Rc::clone(known);
        }
        let budget = self.resolver.sources.budget();
        let hierarchy = Rc::new(Hierarchy::with_bases(class, budget, |class, position| {
            let (unit, hint) = self.class_hint(class)?;
            match *self.value(unit, hint.bases[position]) {
                [Object::Class(base)] => Some(base),
                _ => None,
            }
        }));
        self.hierarchies.insert(key, Rc::clone(&hierarchy));
        hierarchy
    }

    pub fn extends(&mut self, class: ClassDefinition<'m>, base: ClassDefinition<'m>) -> bool {
        self.hierarchy(class).classes.iter().any(|it| it.is(&base))
    }

    /// The first metaclass in a hierarchy that has source.
    pub fn metaclass(&mut self, class: ClassDefinition<'m>) -> Option<ClassDefinition<'m>> {
        self.hierarchy(class).classes.iter().find_map(|ancestor| {
            let (unit, hint) = self.class_hint(*ancestor)?;
            self.value(unit, hint.metaclass).first()?.class()
        })
    }

    pub fn presence(&mut self, owner: &Object<'m>, name: &str) -> Presence<'m> {
        if let Object::Module(module) = owner {
            return self.presence_in_module(module, name);
        }
        let Some(class) = owner.class() else {
            return Presence::Unknown;
        };
        let hierarchy = self.hierarchy(class);
        if !self
            .resolver
            .sources
            .budget()
            .scan(hierarchy.classes.len() * name.len())
        {
            return Presence::Unknown;
        }
        let skipped = usize::from(matches!(owner, Object::Super(_)));
        if let Some(definition) = hierarchy.member(name, skipped) {
            return Presence::Defined(definition);
        }
        let metaclass = self
            .metaclass(class)
            .filter(|_| matches!(owner, Object::Class(_)));
        let index = self.resolver.sources.index();
        if MEMBERS_OF_OBJECT.contains(&name)
            || (hierarchy.may_inherit(name) && is_standard_member(name))
            || metaclass.is_some_and(|it| self.hierarchy(it).member(name, 0).is_some())
        {
            Presence::Declared
        } else if hierarchy.may_serve(name)
            // A stub may leave members out.
            || hierarchy.classes.iter().any(|it| index.is_stub(it.definition.module))
        {
            Presence::Unshown
        } else {
            Presence::Absent
        }
    }

    pub fn presence_in_module(&mut self, module: &str, name: &str) -> Presence<'m> {
        let namespace = self.resolver.namespace(module);
        if let Some(found) = namespace.names.get(name).filter(|found| found.is_bound) {
            return Presence::Defined(found.definition);
        }
        let sources = self.resolver.sources;
        match self.resolver.find_name(module, name) {
            Lookup::Present => Presence::Declared,
            Lookup::Absent(_) => Presence::Absent,
            Lookup::Unknown if sources.budget().is_spent() => Presence::Unknown,
            Lookup::Unknown if self.declares(module, name, LONGEST_SEARCH) => Presence::Declared,
            Lookup::Unknown => match namespace.definitions {
                Some(definitions) if definitions.refused.contains(name) => Presence::Absent,
                None if sources.index().stub_of(module).is_none() => Presence::Unknown,
                _ => Presence::Unshown,
            },
        }
    }

    /// Whether anything says that a module has a name which it makes at run time.
    fn declares(&mut self, module: &str, name: &str, steps_left: usize) -> bool {
        let namespace = self.resolver.namespace(module);
        let (served, delegates) = match namespace.definitions {
            Some(it) if steps_left > 0 => (it.served.contains(name), &it.delegates[..]),
            _ => (false, &[][..]),
        };
        // A lazy module imports its names for type checkers.
        namespace.names.contains_key(name)
            || served
            || self.resolver.is_assigned(module, Some(name))
            || self.is_listed_or_in_stub(module, name, steps_left)
            || delegates.iter().any(|other| {
                self.resolver.sources.budget().spend(1)
                    && self.declares(other, name, steps_left - 1)
            })
    }

    /// Looks at the `__all__` and the stub of a module, and of those that it star-imports.
    fn is_listed_or_in_stub(&mut self, module: &str, name: &str, steps_left: usize) -> bool {
        let sources = self.resolver.sources;
        if steps_left == 0 || !sources.budget().scan(module.len()) {
            return false;
        }
        if let Some(stub) = sources.index().stub_of(module)
            && let Some(found) = self.resolver.namespace(stub).names.get(name)
        {
            // A stub does not pass on what it imports from other packages for its own use.
            let Binding { value, intent, .. } = found.definition.binding;
            let is_foreign = matches!(value, Value::Reference(Reference::Imported { module: from, .. }) if top_level_name(from) != top_level_name(module));
            if !is_foreign || *intent != Intent::Incidental {
                return true;
            }
        }
        let namespace = self.resolver.namespace(module);
        let mut stars = namespace
            .definitions
            .into_iter()
            .flat_map(|it| &it.star_imports);
        namespace.lists(name)
            || stars.any(|star| {
                self.resolver.namespace(star).may_export(name)
                    && self.is_listed_or_in_stub(star, name, steps_left - 1)
            })
    }

    /// What a condition guards against, with the flags that it names in other modules and classes.
    pub fn guarded_failures(&mut self, unit: Unit<'m>, guard: &'m Guard) -> Failures {
        let mut failures = guard.failures;
        for term in &guard.names {
            let mut flags = Vec::new();
            match &unit.uses.terms[*term] {
                Term::Defined(hint) => flags.extend(unit.definition(*hint)),
                Term::Attribute(owner, name) => {
                    for owner in self.value(unit, *owner).iter() {
                        if let Presence::Defined(definition) = self.presence(owner, name) {
                            flags.push(definition);
                        }
                    }
                }
                _ => {}
            }
            for flag in flags {
                failures |= self.deeper(|it| it.guarded_by_flag(flag));
            }
        }
        failures
    }

    fn guarded_by_flag(&mut self, flag: Definition<'m>) -> Failures {
        let (unit, guard) = match self.hint(flag) {
            Some((unit, Hint::Variable { guard, .. })) => (unit, guard),
            Some((unit, Hint::Function(function))) => (unit, &function.guard),
            _ => return Failures::NONE,
        };
        let key = std::ptr::from_ref(guard);
        if let Some(known) = self.flags.get(&key) {
            return *known;
        }
        // A flag that is defined by itself finds this entry.
        self.flags.insert(key, guard.failures);
        let failures = self.guarded_failures(unit, guard);
        self.flags.insert(key, failures);
        failures
    }
}
