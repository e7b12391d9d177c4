//! The scopes of a module, the uses of names in them, and the imports that those names stand for.

use super::blocks::{Blocks, Place, ScopeId};
use crate::budget::Budget;
use crate::index::Identity;
use crate::syntax::{LONGEST_NAME, last_name, string, top_level_name};
use crate::uses::{BlockId, HintId, MODULE_BLOCK};
use foldhash::HashMap;
use ruff_python_ast::{Expr, ExprAttribute, ExprCall, ExprName};
use ruff_text_size::{TextRange, TextSize};
use std::sync::Arc;

pub(super) const MODULE_SCOPE: ScopeId = 0;

/// The built-in names that get a full name. The model asks about no others.
const BUILT_INS: [&str; 4] = ["exec", "eval", "bytes", "bytearray"];
/// The most bindings of one name that a lookup follows.
const MOST_BINDINGS: usize = 8;
/// The most blocks around a binding that are asked whether it can reach a use.
const MOST_BLOCKS: usize = 8;
/// The most aliases and attributes that are followed for one expression.
const MOST_HOPS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ScopeKind {
    Module,
    Class,
    /// A `def` or a `lambda`.
    Function {
        is_async: bool,
    },
    Comprehension {
        is_generator: bool,
    },
}

/// What tells a scope from the others in its parent.
#[derive(Clone, Copy)]
pub(super) enum Label<'a> {
    /// The module and a comprehension need nothing.
    None,
    Class(&'a str),
    Function {
        name: &'a str,
        first_parameter: Option<&'a str>,
    },
    Lambda(TextSize),
}

pub(super) struct Scope<'a> {
    pub kind: ScopeKind,
    pub parent: Option<ScopeId>,
    pub label: Label<'a>,
    /// The place in the parent at which the scope is defined.
    opened_at: Place,
    /// The block of the scope's own statements.
    pub block: BlockId,
    /// The hint of the class whose body or method this is.
    pub class: Option<HintId>,
    /// The nearest scope that is no comprehension. `:=` binds its name there.
    pub host: ScopeId,
    /// Whether this scope is a function or inside one, and so may not run on import.
    pub is_in_function: bool,
    /// Whether this scope is a generator expression, or a comprehension inside one.
    pub is_in_generator: bool,
    pub names: HashMap<&'a str, Local<'a>>,
    pub declarations: HashMap<&'a str, Declaration>,
}

/// A name that a scope binds.
#[derive(Default)]
pub(super) struct Local<'a> {
    pub is_parameter: bool,
    /// Whether a `def`, a `class` or an import binds the name.
    pub is_definition: bool,
    /// The bindings in the order of the walk. Without uses, only those that may lead to an import are
    /// kept, and of many only the first few and the last.
    bindings: Vec<Bound<'a>>,
}

/// One binding of a name.
pub(super) struct Bound<'a> {
    pub origin: Origin<'a>,
    /// The place at which the origin is evaluated. Its clock tells this binding from all others.
    pub place: Place,
}

/// One name in a `global` or `nonlocal` statement.
#[derive(Clone, Copy)]
pub(super) struct Declaration {
    pub is_global: bool,
    pub range: TextRange,
}

/// What a name is bound to.
pub(super) enum Origin<'a> {
    Unknown,
    Module(&'a str),
    Imported {
        module: Arc<str>,
        name: &'a str,
    },
    Value(&'a Expr),
    /// A mapping that gets this value under some key.
    Item(&'a Expr),
    /// The default of a parameter.
    Default(&'a Expr),
    /// Any value of this type.
    Annotation(&'a Expr),
    /// The target of a loop over this iterable, and the second of two such targets.
    Element(&'a Expr),
    SecondOfElement(&'a Expr),
    /// The target of a `with` on this context manager.
    Entered(&'a Expr),
    /// A function or class, which is also what `cls` is.
    Definition(HintId),
    /// The `self` of a class.
    Instance(HintId),
    /// The name's earlier value, in a branch on `isinstance(name, class)`.
    Narrowed {
        name: &'a str,
        class: &'a Expr,
        is_instance: bool,
    },
}

impl Origin<'_> {
    fn may_name_an_import(&self) -> bool {
        match self {
            Self::Module(_) | Self::Imported { .. } => true,
            Self::Value(value) | Self::Default(value) => {
                matches!(value, Expr::Name(_) | Expr::Attribute(_))
                    || matches!(
                        last_name(value),
                        "__import__" | "import_module" | "getattr" | "modules"
                    )
            }
            _ => false,
        }
    }
}

/// One thing that code does with a name. Uses are listed in the order in which Python evaluates
/// them, so the uses inside an expression come just before its own.
pub(super) struct Use<'a> {
    pub place: Place,
    /// Whether the code is under `if __name__ == "__main__"`, outside any function there.
    pub is_for_programs: bool,
    pub kind: UseKind<'a>,
}

pub(super) enum UseKind<'a> {
    Name(&'a ExprName),
    /// `first_inner` is the position of the first use in the arguments.
    Call {
        call: &'a ExprCall,
        first_inner: usize,
    },
    Decorator(&'a Expr),
    /// A variable or an attribute gets a value that may be called, or whose methods may be.
    Store {
        target: &'a Expr,
        value: &'a Expr,
    },
    /// `name = …`, where `first_inner` is the position of the first use in the value.
    Assignment {
        name: &'a ExprName,
        value: &'a Expr,
        first_inner: usize,
    },
    /// `owner.name = …`, or `setattr`, whose name may be computed.
    SetAttribute {
        owner: &'a Expr,
        name: Option<&'a str>,
    },
    /// `owner[key] = …`.
    SetItem {
        owner: &'a Expr,
        key: &'a Expr,
    },
    /// An attribute that is read.
    Attribute(&'a ExprAttribute),
    Import {
        module: Arc<str>,
        name: Option<&'a str>,
        range: TextRange,
    },
    /// `with manager`.
    Enter {
        manager: &'a Expr,
        is_async: bool,
    },
    Subclass {
        class: HintId,
        range: TextRange,
    },
    /// A string that looks like a dotted path.
    Path {
        text: &'a str,
        range: TextRange,
    },
    Return(&'a Expr),
    Yield(Option<&'a Expr>),
}

/// A function can use a name that is bound after it, so names are resolved once the walk is over.
pub(super) struct Scopes<'a> {
    pub all: Vec<Scope<'a>>,
    pub uses: Vec<Use<'a>>,
    pub blocks: Blocks<'a>,
    /// Whether the module's [`Uses`](crate::Uses) are wanted, which need every binding and block.
    pub has_uses: bool,
    pub has_star_import: bool,
    /// The number of bindings so far.
    pub clock: usize,
    /// What methods assign to `self.name`, by the scope of their class and that name.
    stores: HashMap<(ScopeId, &'a str), Vec<Bound<'a>>>,
    /// The modules of other packages from which `*` is imported.
    foreign_stars: Vec<Arc<str>>,
    identity: &'a Identity,
    budget: &'a Budget,
}

impl<'a> Scopes<'a> {
    pub fn new(identity: &'a Identity, has_uses: bool, budget: &'a Budget) -> Self {
        let mut scopes = Self {
            all: Vec::new(),
            uses: Vec::new(),
            blocks: Blocks::new(),
            has_uses,
            has_star_import: false,
            clock: 0,
            stores: HashMap::default(),
            foreign_stars: Vec::new(),
            identity,
            budget,
        };
        let start = Place {
            scope: MODULE_SCOPE,
            block: MODULE_BLOCK,
            clock: 0,
        };
        scopes.open(ScopeKind::Module, start);
        scopes
    }

    pub fn open(&mut self, kind: ScopeKind, opened_at: Place) -> ScopeId {
        let parent = (kind != ScopeKind::Module).then_some(opened_at.scope);
        self.budget.keep(size_of::<Scope<'_>>());
        let id = self.all.len();
        let outer = parent.map(|parent| &self.all[parent]);
        let (host, is_in_generator) = match (kind, outer) {
            (ScopeKind::Comprehension { is_generator }, Some(outer)) => {
                (outer.host, is_generator || outer.is_in_generator)
            }
            _ => (id, false),
        };
        let is_function = matches!(kind, ScopeKind::Function { .. });
        self.all.push(Scope {
            kind,
            parent,
            label: Label::None,
            opened_at,
            block: opened_at.block,
            class: outer.and_then(|outer| outer.class),
            host,
            is_in_function: is_function || outer.is_some_and(|outer| outer.is_in_function),
            is_in_generator,
            names: HashMap::default(),
            declarations: HashMap::default(),
        });
        id
    }

    /// Binds a name in a scope, or in the module if the scope declares it global.
    pub fn bind(
        &mut self,
        scope: ScopeId,
        name: &'a str,
        origin: Origin<'a>,
        place: Place,
    ) -> &mut Local<'a> {
        let bound = self.tick(origin, place);
        let declaration = self.all[scope].declarations.get(name);
        let is_global = declaration.is_some_and(|declaration| declaration.is_global);
        let scope = if is_global { MODULE_SCOPE } else { scope };
        let local = self.all[scope].names.entry(name).or_default();
        local.is_definition |= matches!(bound.origin, Origin::Module(_) | Origin::Imported { .. });
        if !self.has_uses {
            if !bound.origin.may_name_an_import() {
                return local;
            }
            local.bindings.truncate(MOST_BINDINGS - 1);
        }
        // Nearly every name has one binding, and a vector would make room for four.
        if local.bindings.is_empty() {
            local.bindings.reserve_exact(1);
        }
        local.bindings.push(bound);
        local
    }

    fn tick(&mut self, origin: Origin<'a>, place: Place) -> Bound<'a> {
        let clock = self.clock;
        self.clock += 1;
        let place = Place { clock, ..place };
        Bound { origin, place }
    }

    /// Notes `self.name = …` in a method of the class that has the scope `class`.
    pub fn store_on_self(
        &mut self,
        class: ScopeId,
        name: &'a str,
        origin: Origin<'a>,
        place: Place,
    ) {
        let bound = self.tick(origin, place);
        let stores = self.stores.entry((class, name)).or_default();
        if stores.len() < MOST_BINDINGS {
            stores.push(bound);
        }
    }

    pub fn stores_on_self(&self, class: ScopeId, name: &'a str) -> &[Bound<'a>] {
        self.stores.get(&(class, name)).map_or(&[], Vec::as_slice)
    }

    pub fn add_star_import(&mut self, module: &Arc<str>) {
        self.has_star_import = true;
        if top_level_name(module) != top_level_name(&self.identity.name) {
            self.foreign_stars.push(Arc::clone(module));
        }
    }

    /// The absolute dotted names that an expression may stand for, such as `os.system` for `run`
    /// after `from os import system as run`.
    pub fn full_names(&self, expression: &Expr, scope: ScopeId) -> Vec<String> {
        self.names_within(expression, scope, &mut { MOST_HOPS })
    }

    /// Like `full_names`, for an expression that can stand for only one thing.
    pub fn only_full_name(&self, expression: &Expr, scope: ScopeId) -> Option<String> {
        let mut names = self.full_names(expression, scope);
        names.dedup();
        names.pop().filter(|_| names.is_empty())
    }

    /// Whether an expression is a name that nothing so far has bound.
    pub fn is_built_in(&self, expression: &Expr, scope: ScopeId) -> bool {
        let name = expression.as_name_expr();
        !self.has_star_import && name.is_some_and(|it| self.binder(&it.id, scope).is_none())
    }

    fn names_within(&self, expression: &Expr, scope: ScopeId, hops: &mut usize) -> Vec<String> {
        if *hops == 0 || !self.budget.spend(1) {
            return Vec::new();
        }
        *hops -= 1;
        let (owner, attribute) = match expression {
            Expr::Name(name) => return self.look_up(&name.id, scope, hops),
            Expr::Attribute(attribute) => (&*attribute.value, attribute.attr.as_str()),
            Expr::Subscript(item) if last_name(&item.value) == "modules" => {
                return Vec::from_iter(self.module_named_by(&item.slice));
            }
            Expr::Call(call) => match (last_name(&call.func), &*call.arguments.args) {
                ("getattr", [owner, name, ..]) if let Some(name) = string(name) => (owner, name),
                _ => return Vec::from_iter(self.imported_by(call)),
            },
            _ => return Vec::new(),
        };
        let mut names = self.names_within(owner, scope, hops);
        names.retain(|name| name.len() + attribute.len() < LONGEST_NAME);
        for name in &mut names {
            name.push('.');
            name.push_str(attribute);
        }
        names
    }

    /// The scopes that bind a name and that `start` sees, the nearest first.
    fn binders(&self, name: &str, start: ScopeId) -> impl Iterator<Item = (ScopeId, &Local<'a>)> {
        let outer = move |id: &ScopeId| match self.all[*id].declarations.get(name) {
            Some(declaration) if declaration.is_global && *id != MODULE_SCOPE => Some(MODULE_SCOPE),
            _ => self.all[*id].parent,
        };
        let scopes = std::iter::successors(Some(start), outer);
        scopes
            .take_while(move |_| self.budget.scan(name.len()))
            // A method does not see the names in the body of its class.
            .filter(move |id| self.all[*id].kind != ScopeKind::Class || *id == start)
            .filter_map(move |id| Some((id, self.all[id].names.get(name)?)))
    }

    /// The nearest scope that binds a name and that `start` sees.
    pub fn binder(&self, name: &str, start: ScopeId) -> Option<ScopeId> {
        Some(self.binders(name, start).next()?.0)
    }

    /// Outside a function, a name keeps its outer meaning until an assignment has run.
    fn may_keep_outer_meaning(&self, name: &str, scope: ScopeId) -> bool {
        let scope = &self.all[scope];
        matches!(scope.kind, ScopeKind::Module | ScopeKind::Class)
            || scope.declarations.contains_key(name)
    }

    fn look_up(&self, name: &str, start: ScopeId, hops: &mut usize) -> Vec<String> {
        let mut found = Vec::new();
        for (scope, local) in self.binders(name, start) {
            self.budget.scan(local.bindings.len());
            let mut bindings = local
                .bindings
                .iter()
                .filter(|it| it.origin.may_name_an_import());
            let last = bindings.next_back();
            for bound in bindings.take(MOST_BINDINGS - 1).chain(last) {
                self.add_names_of(bound, hops, &mut found);
            }
            if local.is_definition || !self.may_keep_outer_meaning(name, scope) {
                return found;
            }
        }
        if name == "__builtins__" {
            found.push("builtins".to_owned());
        } else if BUILT_INS.contains(&name) {
            found.push(format!("builtins.{name}"));
        } else if name.len() < LONGEST_NAME {
            let stars = self.foreign_stars.iter();
            let paid = stars.take_while(|star| self.budget.scan(star.len() + name.len()));
            found.extend(paid.map(|star| format!("{star}.{name}")));
        }
        found
    }

    fn add_names_of(&self, bound: &Bound<'_>, hops: &mut usize, found: &mut Vec<String>) {
        match &bound.origin {
            Origin::Module(module) => found.extend(self.identity.absolute(0, module)),
            Origin::Imported { module, name } if name.len() < LONGEST_NAME => {
                found.push([module, ".", name].concat());
            }
            Origin::Value(value) | Origin::Default(value) => {
                found.extend(self.names_within(value, bound.place.scope, hops));
            }
            _ => {}
        }
    }

    /// The module that `import_module("a.b")` or `__import__("a.b")` imports. A relative name is
    /// taken to start from this module's package.
    pub fn imported_by(&self, call: &ExprCall) -> Option<String> {
        if !matches!(last_name(&call.func), "__import__" | "import_module") {
            return None;
        }
        self.module_named_by(call.arguments.args.first()?)
    }

    fn module_named_by(&self, expression: &Expr) -> Option<String> {
        match expression {
            Expr::Name(name) if name.id == "__package__" => self.identity.absolute(1, ""),
            Expr::Name(name) if name.id == "__name__" => Some(self.identity.name.clone()),
            _ => {
                let name = string(expression).filter(|name| name.len() < LONGEST_NAME)?;
                let module = name.trim_start_matches('.');
                self.identity.absolute(name.len() - module.len(), module)
            }
        }
    }
}

/// The bindings that can hold at a place, going by the order of statements and by branches.
impl<'a> Scopes<'a> {
    /// The bindings that a name may have at a place, and the place in their scope from which they are
    /// seen. There are none for a built-in name, or one from a star import.
    pub fn reaching(&self, name: &str, place: Place) -> Option<(Vec<&Bound<'a>>, Place)> {
        for (scope, _) in self.binders(name, place.scope) {
            let (mut seen_from, mut is_deferred) = (place, false);
            while seen_from.scope != scope {
                let inner = &self.all[seen_from.scope];
                is_deferred |= matches!(inner.kind, ScopeKind::Function { .. });
                seen_from = inner.opened_at;
            }
            let mut bindings = self.reaching_in(name, seen_from);
            // A function usually runs when the module is complete, and can use a later name.
            let is_late = bindings.is_empty() && (is_deferred || scope == MODULE_SCOPE);
            if is_late || (is_deferred && scope == MODULE_SCOPE) {
                seen_from = self.end_of(scope);
                bindings = self.reaching_in(name, seen_from);
                // Before its first binding, only an annotation can mean a name of the module.
                if !is_deferred {
                    bindings.retain(|it| matches!(it.origin, Origin::Definition(_)));
                }
            }
            if !bindings.is_empty() || !self.may_keep_outer_meaning(name, scope) {
                return Some((bindings, seen_from));
            }
        }
        None
    }

    pub fn end_of(&self, scope: ScopeId) -> Place {
        Place {
            scope,
            block: self.all[scope].block,
            clock: usize::MAX,
        }
    }

    /// Like `reaching`, within the scope of the place.
    pub fn reaching_in(&self, name: &str, place: Place) -> Vec<&Bound<'a>> {
        let Some(local) = self.all[place.scope].names.get(name) else {
            return Vec::new();
        };
        let earlier = local
            .bindings
            .partition_point(|it| it.place.clock < place.clock);
        let mut found = Vec::new();
        for bound in local.bindings[..earlier].iter().rev().take(MOST_BINDINGS) {
            if self.blocks.contains(bound.place.block, place.block) {
                found.push(bound);
                break;
            }
            let mut between = self
                .blocks
                .apart_from(bound.place.block, place.block)
                .take(MOST_BLOCKS);
            let is_excluded = between.any(|block| self.blocks.excludes(block, place.block));
            if !is_excluded && !matches!(bound.origin, Origin::Narrowed { .. }) {
                found.push(bound);
            }
        }
        found
    }

    /// The type that a name stands for, after `Name = Union[A, B]` or the like.
    pub fn alias(&self, name: &str, place: Place) -> Option<(&'a Expr, Place)> {
        match self.reaching(name, place)?.0[..] {
            [
                &Bound {
                    origin: Origin::Value(value @ (Expr::Subscript(_) | Expr::BinOp(_))),
                    place,
                },
            ] => Some((value, place)),
            _ => None,
        }
    }

    pub fn class_around(&self, scope: ScopeId) -> Option<HintId> {
        self.all[scope].class
    }
}
