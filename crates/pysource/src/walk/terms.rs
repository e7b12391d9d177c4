//! Turning expressions and annotations into terms, once all scopes are complete.

use super::blocks::{Opener, Place};
use super::guards::probed_by_name;
use super::scopes::{Bound, Origin, Scopes};
use crate::budget::Budget;
use crate::syntax::{
    NEWEST_MINOR, dotted, is_name, is_part_of_python, items, last_name, string, top_level_name,
    without_alias,
};
use crate::uses::{BlockId, Failures, Guard, STANDARD, Term, TermId, UNKNOWN, Wrapper};
use foldhash::HashMap;
use ruff_python_ast::helpers::any_over_expr;
use ruff_python_ast::name::Name;
use ruff_python_ast::{Expr, ExprCall, ExprSubscript, Operator};
use ruff_python_stdlib::builtins::is_python_builtin;
use ruff_text_size::Ranged;

/// Parts of an expression, and bindings of its names, that lie deeper are unknown.
const DEEPEST: usize = 40;
/// The most items of a list or union, and the most names of a guard, that are kept.
const MOST_ITEMS: usize = 8;
/// The most blocks around a binding whose conditions are looked at.
const MOST_BLOCKS: usize = 8;
/// A longer annotation in quotes is not parsed, which also bounds its depth.
const LONGEST_QUOTED_ANNOTATION: usize = 120;
const STACK_FOR_AN_ANNOTATION: usize = 1 << 20;

/// These built-in and standard functions return their first argument, or something like it.
const PASSING_FUNCTIONS: [&str; 11] = [
    "closing",
    "copy",
    "deepcopy",
    "frozenset",
    "iter",
    "list",
    "nullcontext",
    "reversed",
    "set",
    "sorted",
    "tuple",
];

pub(super) struct Terms<'s, 'a> {
    pub all: Vec<Term>,
    ids: HashMap<Term, TermId>,
    /// What each binding gives as a value, as a type and as a condition, by its clock.
    values: HashMap<usize, TermId>,
    aliases: HashMap<usize, TermId>,
    flags: HashMap<usize, Guard>,
    conditions: HashMap<BlockId, Guard>,
    depth: usize,
    scopes: &'s Scopes<'a>,
    budget: &'s Budget,
}

impl<'s, 'a> Terms<'s, 'a> {
    pub fn new(scopes: &'s Scopes<'a>, budget: &'s Budget) -> Self {
        Self {
            all: vec![Term::Unknown, Term::Standard],
            ids: HashMap::default(),
            values: HashMap::default(),
            aliases: HashMap::default(),
            flags: HashMap::default(),
            conditions: HashMap::default(),
            depth: 0,
            scopes,
            budget,
        }
    }

    /// Equal terms get one id, so that each is evaluated once.
    pub fn add(&mut self, term: Term) -> TermId {
        *self.ids.entry(term).or_insert_with_key(|term| {
            self.budget.spend_on_bytes(size_of::<Term>());
            self.all.push(term.clone());
            self.all.len() - 1
        })
    }

    /// Adds a term that is made of another. Nothing is known of what comes from an unknown value.
    fn derive(&mut self, inner: TermId, make: impl FnOnce(TermId) -> Term) -> TermId {
        match inner {
            UNKNOWN | STANDARD => inner,
            _ => self.add(make(inner)),
        }
    }

    pub fn wrap(&mut self, wrapper: Wrapper, inner: TermId) -> TermId {
        self.derive(inner, |inner| Term::Wrapped(wrapper, inner))
    }

    /// A standard container may hold anything.
    pub fn unwrap(&mut self, wrapper: Wrapper, outer: TermId) -> TermId {
        match outer {
            STANDARD => UNKNOWN,
            _ => self.derive(outer, |outer| Term::Unwrapped(wrapper, outer)),
        }
    }

    fn attribute(&mut self, owner: TermId, name: &str) -> TermId {
        self.derive(owner, |owner| Term::Attribute(owner, Name::new(name)))
    }

    /// A value that is one of two keeps what is known of either.
    pub fn either(&mut self, first: TermId, second: TermId) -> TermId {
        let (low, high) = (first.min(second), first.max(second));
        if low == high || low <= STANDARD {
            return high;
        }
        self.add(Term::Either(low, high))
    }

    fn any_of<T>(&mut self, all: &[T], term_of: impl Fn(&mut Self, &T) -> TermId) -> TermId {
        let mut union = UNKNOWN;
        for item in all.iter().take(MOST_ITEMS) {
            let term = term_of(self, item);
            union = self.either(union, term);
        }
        union
    }

    fn deeper<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth == DEEPEST || !self.budget.spend(1) {
            return T::default();
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn module(&mut self, name: &str) -> TermId {
        match name {
            "" => UNKNOWN,
            _ if is_part_of_python(top_level_name(name)) => STANDARD,
            _ => self.add(Term::Module(without_alias(name).into())),
        }
    }
}

/// Values.
impl<'s, 'a> Terms<'s, 'a> {
    pub fn value(&mut self, expression: &Expr, place: Place) -> TermId {
        self.deeper(|terms| match expression {
            Expr::Name(name) => terms.name(&name.id, place),
            Expr::Attribute(attribute)
                if attribute.attr.as_str() == "urllib3"
                    && let Some(name) = dotted(expression)
                    && without_alias(&name) != name =>
            {
                terms.module(&name)
            }
            Expr::Attribute(attribute) => {
                let owner = terms.value(&attribute.value, place);
                terms.attribute(owner, &attribute.attr)
            }
            Expr::Call(call) => terms.result(call, place),
            Expr::Await(awaited) => terms.taken_from(Wrapper::Awaitable, &awaited.value, place),
            Expr::Subscript(item) if item.slice.is_slice_expr() => terms.value(&item.value, place),
            Expr::Subscript(item) => terms.taken_from(Wrapper::Mapping, &item.value, place),
            Expr::Named(named) => terms.value(&named.value, place),
            Expr::BoolOp(chain) => terms.any_of(&chain.values, |terms, it| terms.value(it, place)),
            Expr::If(choice) if terms.guard(&choice.test, place).failures == Failures::NONE => {
                let values = [&choice.body, &choice.orelse];
                terms.any_of(&values, |terms, it| terms.value(it, place))
            }
            Expr::List(_) | Expr::Tuple(_) | Expr::Set(_) => {
                let element = terms.any_of(items(expression), |terms, it| terms.value(it, place));
                terms.wrap(Wrapper::Iterable, element).max(STANDARD)
            }
            Expr::NoneLiteral(_) => UNKNOWN,
            Expr::Dict(dict) => {
                let value = terms.any_of(&dict.items, |terms, it| terms.value(&it.value, place));
                terms.wrap(Wrapper::Mapping, value).max(STANDARD)
            }
            Expr::FString(_) | Expr::ListComp(_) | Expr::DictComp(_) => STANDARD,
            _ if expression.is_literal_expr() => STANDARD,
            _ => UNKNOWN,
        })
    }

    fn taken_from(&mut self, wrapper: Wrapper, outer: &Expr, place: Place) -> TermId {
        let outer = self.value(outer, place);
        self.unwrap(wrapper, outer)
    }

    pub fn name(&mut self, name: &str, place: Place) -> TermId {
        let Some((bindings, place)) = self.scopes.reaching(name, place) else {
            if self.scopes.has_star_import && !is_python_builtin(name, NEWEST_MINOR, false) {
                let this_module = self.add(Term::ThisModule);
                return self.attribute(this_module, name);
            }
            return STANDARD;
        };
        self.value_of_any(bindings, place)
    }

    /// The value of a name that has one of these bindings at a place.
    pub fn value_of_any(&mut self, mut bindings: Vec<&'s Bound<'a>>, place: Place) -> TermId {
        let is_evaluated = |bound: &&Bound<'a>| {
            let mut openers = self.openers_between(bound, place);
            !openers.any(|(_, opener)| matches!(opener, Opener::Unevaluated))
        };
        if bindings.len() > 1 && bindings.iter().any(is_evaluated) {
            bindings.retain(is_evaluated);
        }
        bindings.retain(|bound| !self.depends_on_a_version(bound, place));
        self.any_of(&bindings, |terms, bound| terms.value_of(bound))
    }

    /// The blocks that decide whether a binding has been made when `place` is reached.
    fn openers_between(
        &self,
        bound: &Bound<'a>,
        place: Place,
    ) -> impl Iterator<Item = (BlockId, Opener<'a>)> + use<'s, 'a> {
        let blocks = &self.scopes.blocks;
        let between = blocks.apart_from(bound.place.block, place.block);
        let between = between.take(MOST_BLOCKS);
        between.map(|id| (id, blocks.all[id].opener))
    }

    /// Compatibility code binds one name to a different thing for each version. A use of that name
    /// is then no use of what the other branch has.
    fn depends_on_a_version(&mut self, bound: &Bound<'a>, place: Place) -> bool {
        let is_result = matches!(
            bound.origin,
            Origin::Value(Expr::Call(_)) | Origin::Item(Expr::Call(_))
        );
        let mut openers = self.openers_between(bound, place);
        openers.any(|(block, _)| {
            let guard = self.choice_of(block);
            guard.failures.without(Failures::MODULE) != Failures::NONE
                || (!guard.names.is_empty() && !is_result)
        })
    }

    pub fn value_of(&mut self, bound: &Bound<'a>) -> TermId {
        let place = bound.place;
        if let Some(known) = self.values.get(&place.clock) {
            return *known;
        }
        let term = self.deeper(|terms| match &bound.origin {
            Origin::Unknown | Origin::Default(_) => UNKNOWN,
            Origin::Module(module) => terms.module(module),
            Origin::Imported {
                module,
                name: "urllib3",
            } if **module == *"requests.packages" => terms.module("urllib3"),
            Origin::Imported { module, name } => {
                let module = terms.module(module);
                terms.attribute(module, name)
            }
            Origin::Value(value) => terms.value(value, place),
            Origin::Item(value) => {
                let value = terms.value(value, place);
                terms.wrap(Wrapper::Mapping, value)
            }
            Origin::Annotation(annotation) => terms.annotation(annotation, place),
            Origin::Element(iterable) => terms.taken_from(Wrapper::Iterable, iterable, place),
            Origin::SecondOfElement(iterable) => terms.second_of_element(iterable, place),
            Origin::Entered(manager) => terms.entered(manager, place),
            Origin::Definition(hint) => terms.add(Term::Defined(*hint)),
            Origin::Instance(class) => {
                let class = terms.add(Term::Defined(*class));
                terms.add(Term::Instance(class))
            }
            Origin::Narrowed {
                class,
                is_instance: true,
                ..
            } => terms.annotation(class, place),
            Origin::Narrowed { name, class, .. } => {
                let (value, class) = (terms.name(name, place), terms.annotation(class, place));
                terms.derive(value, |value| Term::Except { value, class })
            }
        });
        self.values.insert(place.clock, term);
        term
    }

    /// What `with open(…) as name` binds is standard too.
    fn entered(&mut self, manager: &Expr, place: Place) -> TermId {
        let manager = self.value(manager, place);
        self.derive(manager, |it| Term::Unwrapped(Wrapper::ContextManager, it))
    }

    /// The `b` of `for a, b in enumerate(x)` and of `for a, b in x.items()`.
    fn second_of_element(&mut self, iterable: &Expr, place: Place) -> TermId {
        let Expr::Call(call) = iterable else {
            return UNKNOWN;
        };
        match (&*call.func, &*call.arguments.args) {
            (Expr::Attribute(method), []) if method.attr.as_str() == "items" => {
                self.taken_from(Wrapper::Mapping, &method.value, place)
            }
            (function, [inner, ..]) if is_name(function, "enumerate") => {
                self.taken_from(Wrapper::Iterable, inner, place)
            }
            _ => UNKNOWN,
        }
    }

    fn result(&mut self, call: &ExprCall, place: Place) -> TermId {
        let callee = self.value(&call.func, place);
        if callee != STANDARD {
            return self.derive(callee, Term::Result);
        }
        match (last_name(&call.func), &*call.arguments.args) {
            ("super", _) => match self.scopes.class_around(place.scope) {
                Some(class) => self.add(Term::Super(class)),
                None => UNKNOWN,
            },
            ("cast", [annotation, _]) => self.annotation(annotation, place),
            ("getattr", [owner, name]) if let Some(name) = string(name) => {
                let owner = self.value(owner, place);
                self.attribute(owner, name)
            }
            ("getattr", _) => UNKNOWN,
            ("next", [iterable, ..]) => self.taken_from(Wrapper::Iterable, iterable, place),
            ("import_module", _) => match self.scopes.imported_by(call) {
                Some(module) => self.module(&module),
                None => UNKNOWN,
            },
            (name, [value, ..]) if PASSING_FUNCTIONS.contains(&name) => self.value(value, place),
            _ => STANDARD,
        }
    }
}

/// Annotations.
impl Terms<'_, '_> {
    /// The value that has a type.
    pub fn annotation(&mut self, annotation: &Expr, place: Place) -> TermId {
        self.deeper(|terms| match annotation {
            Expr::BinOp(union) if union.op == Operator::BitOr => {
                let sides = [&union.left, &union.right];
                terms.any_of(&sides, |terms, it| terms.annotation(it, place))
            }
            Expr::Tuple(all) => terms.any_of(&all.elts, |terms, it| terms.annotation(it, place)),
            Expr::Subscript(generic) => terms.generic(generic, place),
            Expr::StringLiteral(quoted) => terms.quoted(quoted.value.to_str(), place),
            Expr::Name(name) if let Some((alias, at)) = terms.scopes.alias(&name.id, place) => {
                terms.alias(alias, at)
            }
            _ if matches!(last_name(annotation), "Any" | "object" | "Self") => UNKNOWN,
            Expr::Name(_) | Expr::Attribute(_) => {
                let class = terms.value(annotation, place);
                terms.derive(class, Term::Instance)
            }
            _ => UNKNOWN,
        })
    }

    fn alias(&mut self, annotation: &Expr, place: Place) -> TermId {
        if let Some(known) = self.aliases.get(&place.clock) {
            return *known;
        }
        let term = self.annotation(annotation, place);
        self.aliases.insert(place.clock, term);
        term
    }

    fn quoted(&mut self, text: &str, place: Place) -> TermId {
        if text.len() > LONGEST_QUOTED_ANNOTATION || !self.budget.spend(text.len() as u64) {
            return UNKNOWN;
        }
        stacker::maybe_grow(STACK_FOR_AN_ANNOTATION / 4, STACK_FOR_AN_ANNOTATION, || {
            let parsed = ruff_python_parser::parse_expression(text);
            parsed.map_or(UNKNOWN, |parsed| self.annotation(parsed.expr(), place))
        })
    }

    fn generic(&mut self, generic: &ExprSubscript, place: Place) -> TermId {
        let class = self.value(&generic.value, place);
        if class != STANDARD {
            return self.derive(class, Term::Instance);
        }
        let (wrapper, inner) = match (last_name(&generic.value), items(&generic.slice)) {
            ("Optional" | "Union", _) => return self.annotation(&generic.slice, place),
            ("Annotated" | "ClassVar" | "Final", [inner, ..]) => {
                return self.annotation(inner, place);
            }
            ("type" | "Type", [class]) => return self.value(class, place),
            ("tuple" | "Tuple", [inner, Expr::EllipsisLiteral(_)]) => (Wrapper::Iterable, inner),
            ("Awaitable" | "Coroutine" | "Future" | "Task", [.., inner]) => {
                (Wrapper::Awaitable, inner)
            }
            (name, [inner, ..]) if name.ends_with("ContextManager") => {
                (Wrapper::ContextManager, inner)
            }
            (name, [_, inner]) if ends_with_any(name, &["dict", "mapping"]) => {
                (Wrapper::Mapping, inner)
            }
            (name, [inner, ..]) if is_iterable(name) => (Wrapper::Iterable, inner),
            _ => return STANDARD,
        };
        let inner = self.annotation(inner, place);
        self.wrap(wrapper, inner).max(STANDARD)
    }
}

fn is_iterable(generic: &str) -> bool {
    let endings = [
        "collection",
        "deque",
        "generator",
        "iterable",
        "iterator",
        "list",
        "sequence",
        "set",
    ];
    ends_with_any(generic, &endings)
}

fn ends_with_any(name: &str, endings: &[&str]) -> bool {
    let name = name.to_ascii_lowercase();
    endings.iter().any(|ending| name.ends_with(ending))
}

/// Conditions.
impl<'s, 'a> Terms<'s, 'a> {
    /// The guard that the test of a branch is for the code in it.
    pub fn condition_of(&mut self, block: BlockId) -> Guard {
        if let Some(known) = self.conditions.get(&block) {
            return known.clone();
        }
        let guard = match self.scopes.blocks.all[block].opener {
            Opener::If { test, place } => self.guard(test, place),
            Opener::Else { of } | Opener::After { of } => self.condition_of(of),
            _ => Guard::default(),
        };
        self.conditions.insert(block, guard.clone());
        guard
    }

    /// The guard that a flag is which gets its value in a block.
    fn choice_of(&mut self, block: BlockId) -> Guard {
        match self.scopes.blocks.all[block].opener {
            Opener::Fallback { caught, probed, .. } if caught != Failures::NONE => Guard {
                failures: probed,
                names: Vec::new(),
            },
            _ => self.condition_of(block),
        }
    }

    pub fn guard(&mut self, test: &Expr, place: Place) -> Guard {
        let is_data = matches!(
            test,
            Expr::Dict(_) | Expr::List(_) | Expr::Set(_) | Expr::Lambda(_)
        );
        if is_data || !self.budget.scan(test.range().len().to_usize()) {
            return Guard::default();
        }
        self.deeper(|terms| {
            let mut guard = Guard::default();
            any_over_expr(test, |part| {
                terms.add_part(part, place, &mut guard);
                guard.failures == Failures::ALL
            });
            guard
        })
    }

    fn add_part(&mut self, part: &Expr, place: Place, guard: &mut Guard) {
        match part {
            Expr::Name(name) => {
                guard.failures |= probed_by_name(&name.id);
                if let Some((bindings, place)) = self.scopes.reaching(&name.id, place) {
                    let flag = self.flag_of_any(&bindings, place);
                    merge(guard, &flag);
                }
            }
            Expr::Attribute(attribute) => {
                guard.failures |= probed_by_name(&attribute.attr);
                if dotted(part).is_some_and(|name| name == "os.name") {
                    guard.failures = Failures::ALL;
                }
            }
            Expr::Call(call) => return guard.failures |= self.probed_by_call(call, place),
            _ => return,
        }
        let term = self.value(part, place);
        let is_defined_elsewhere = matches!(self.all[term], Term::Attribute(..) | Term::Defined(_));
        if is_defined_elsewhere && guard.names.len() < MOST_ITEMS {
            guard.names.push(term);
        }
    }

    /// Asking any object for an attribute guards the uses of objects. Asking a module guards all.
    fn probed_by_call(&mut self, call: &ExprCall, place: Place) -> Failures {
        let (("hasattr", [owner, _]) | ("getattr", [owner, _, _])) =
            (last_name(&call.func), &*call.arguments.args)
        else {
            return Failures::NONE;
        };
        if ends_with_any(last_name(owner), &["settings", "config", "conf"]) {
            return Failures::NONE;
        }
        let mut root = self.value(owner, place);
        while let Term::Attribute(owner, _) = self.all[root]
            && self.budget.spend(1)
        {
            root = owner;
        }
        match self.all[root] {
            Term::Module(_) | Term::Standard | Term::Either(..) => Failures::ALL,
            _ => Failures::MEMBER | Failures::CALL,
        }
    }

    /// The guard that testing a name is, if it has one of these bindings.
    pub fn flag_of_any(&mut self, bindings: &[&Bound<'a>], place: Place) -> Guard {
        let mut guard = Guard::default();
        for bound in bindings {
            merge(&mut guard, &self.flag_of(bound));
            for (block, _) in self.openers_between(bound, place) {
                merge(&mut guard, &self.choice_of(block));
            }
        }
        guard
    }

    fn flag_of(&mut self, bound: &Bound<'a>) -> Guard {
        let clock = bound.place.clock;
        match (&bound.origin, self.flags.get(&clock)) {
            (_, Some(known)) => known.clone(),
            (Origin::Value(value), None) => {
                let guard = self.guard(value, bound.place);
                self.flags.insert(clock, guard.clone());
                guard
            }
            (Origin::Imported { name, .. }, None) => Guard {
                failures: probed_by_name(name),
                names: Vec::new(),
            },
            _ => Guard::default(),
        }
    }
}

pub(super) fn merge(guard: &mut Guard, other: &Guard) {
    guard.failures |= other.failures;
    let room = MOST_ITEMS.saturating_sub(guard.names.len());
    guard.names.extend(other.names.iter().take(room));
}
