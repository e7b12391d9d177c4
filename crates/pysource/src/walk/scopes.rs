//! The scopes of a module, the uses of names in them, and the imports that those names stand for.

use crate::budget::Budget;
use crate::index::Identity;
use crate::syntax::{LONGEST_NAME, last_name, string, top_level_name};
use foldhash::HashMap;
use ruff_python_ast::{Expr, ExprCall, ExprName};
use ruff_text_size::TextRange;
use std::sync::Arc;

pub(super) type ScopeId = usize;
pub(super) const MODULE_SCOPE: ScopeId = 0;

/// The built-in names that get a full name. The model asks about no others.
const BUILT_INS: [&str; 4] = ["exec", "eval", "bytes", "bytearray"];
/// A name that is bound more often keeps its first origins and its last one.
const MOST_ORIGINS: usize = 8;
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

pub(super) struct Scope<'a> {
    pub kind: ScopeKind,
    pub parent: Option<ScopeId>,
    /// The nearest scope that is no comprehension. `:=` binds its name there.
    pub host: ScopeId,
    /// Whether this scope is a function or inside one, and so may not run on import.
    pub is_in_function: bool,
    /// Whether this scope is a generator expression, or a comprehension inside one.
    pub is_in_generator: bool,
    pub names: HashMap<&'a str, Local<'a>>,
    pub declarations: HashMap<&'a str, Declaration>,
}

/// A name that a scope binds. Any of its bindings may be the one that holds.
#[derive(Default)]
pub(super) struct Local<'a> {
    pub is_parameter: bool,
    /// Whether a `def`, a `class` or an import binds the name.
    pub is_definition: bool,
    origins: Vec<Origin<'a>>,
}

/// One name in a `global` or `nonlocal` statement.
#[derive(Clone, Copy)]
pub(super) struct Declaration {
    pub is_global: bool,
    pub range: TextRange,
}

/// What a name is bound to, where that may lead to an import.
pub(super) enum Origin<'a> {
    Module(&'a str),
    Imported { module: Arc<str>, name: &'a str },
    Alias { value: &'a Expr, scope: ScopeId },
}

/// One thing that code does with a name. Uses are listed in the order in which Python evaluates
/// them, so the uses inside an expression come just before its own.
pub(super) struct Use<'a> {
    pub scope: ScopeId,
    pub kind: UseKind<'a>,
}

pub(super) enum UseKind<'a> {
    Name(&'a ExprName),
    /// `first_inner` is the position of the first use in the arguments.
    Call {
        call: &'a ExprCall,
        first_inner: usize,
    },
    /// `name = …`, where `first_inner` is the position of the first use in the value.
    Assignment {
        name: &'a ExprName,
        first_inner: usize,
    },
    /// `owner.name = …`, or `setattr`, whose name may be computed.
    SetAttribute {
        owner: &'a Expr,
        name: Option<&'a str>,
    },
}

/// A function can use a name that is bound after it, so names are resolved once the walk is over.
pub(super) struct Scopes<'a> {
    pub all: Vec<Scope<'a>>,
    pub uses: Vec<Use<'a>>,
    /// The modules of other packages from which `*` is imported.
    foreign_stars: Vec<Arc<str>>,
    identity: &'a Identity,
    budget: &'a Budget,
}

impl<'a> Scopes<'a> {
    pub fn new(identity: &'a Identity, budget: &'a Budget) -> Self {
        let mut scopes = Self {
            all: Vec::new(),
            uses: Vec::new(),
            foreign_stars: Vec::new(),
            identity,
            budget,
        };
        scopes.open(ScopeKind::Module, None);
        scopes
    }

    pub fn open(&mut self, kind: ScopeKind, parent: Option<ScopeId>) -> ScopeId {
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
            host,
            is_in_function: is_function || outer.is_some_and(|outer| outer.is_in_function),
            is_in_generator,
            names: HashMap::default(),
            declarations: HashMap::default(),
        });
        id
    }

    /// Binds a name in a scope, or in the module if the scope declares it global.
    pub fn bind(&mut self, scope: ScopeId, name: &'a str) -> &mut Local<'a> {
        let declaration = self.all[scope].declarations.get(name);
        let is_global = declaration.is_some_and(|declaration| declaration.is_global);
        let scope = if is_global { MODULE_SCOPE } else { scope };
        self.all[scope].names.entry(name).or_default()
    }

    pub fn bind_to(&mut self, scope: ScopeId, name: &'a str, origin: Origin<'a>) {
        let is_import = match origin {
            Origin::Alias { value, .. } if !may_name_an_import(value) => return,
            Origin::Alias { .. } => false,
            Origin::Module(_) | Origin::Imported { .. } => true,
        };
        let local = self.bind(scope, name);
        local.is_definition |= is_import;
        local.origins.truncate(MOST_ORIGINS - 1);
        // Nearly every name has one origin, and a vector would make room for four.
        local.origins.reserve_exact(1);
        local.origins.push(origin);
    }

    pub fn add_star_import(&mut self, module: &Arc<str>) {
        if top_level_name(module) != top_level_name(&self.identity.name) {
            self.foreign_stars.push(Arc::clone(module));
        }
    }

    /// The absolute dotted names that an expression may stand for, such as `os.system` for `run`
    /// after `from os import system as run`.
    pub fn full_names(&self, expression: &Expr, scope: ScopeId) -> Vec<String> {
        self.names_within(expression, scope, &mut { MOST_HOPS })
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

    fn look_up(&self, name: &str, start: ScopeId, hops: &mut usize) -> Vec<String> {
        let mut found = Vec::new();
        let mut next = Some(start);
        while let Some(id) = next.filter(|_| self.budget.scan(name.len())) {
            let scope = &self.all[id];
            let declaration = scope.declarations.get(name);
            next = match declaration {
                Some(declaration) if declaration.is_global && id != MODULE_SCOPE => {
                    Some(MODULE_SCOPE)
                }
                _ => scope.parent,
            };
            // A method does not see the names in the body of its class.
            let is_visible = scope.kind != ScopeKind::Class || id == start;
            let Some(local) = scope.names.get(name).filter(|_| is_visible) else {
                continue;
            };
            for origin in &local.origins {
                self.add_names_of(origin, hops, &mut found);
            }
            // Outside a function, a name keeps its outer meaning until an assignment has run.
            let is_outside_function = matches!(scope.kind, ScopeKind::Module | ScopeKind::Class);
            if local.is_definition || !(is_outside_function || declaration.is_some()) {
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

    fn add_names_of(&self, origin: &Origin<'_>, hops: &mut usize, found: &mut Vec<String>) {
        match origin {
            Origin::Module(module) => found.extend(self.identity.absolute(0, module)),
            Origin::Imported { module, name } if name.len() < LONGEST_NAME => {
                found.push([module, ".", name].concat());
            }
            Origin::Imported { .. } => {}
            Origin::Alias { value, scope } => found.extend(self.names_within(value, *scope, hops)),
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

fn may_name_an_import(value: &Expr) -> bool {
    match value {
        Expr::Name(_) | Expr::Attribute(_) => true,
        _ => matches!(
            last_name(value),
            "__import__" | "import_module" | "getattr" | "modules"
        ),
    }
}
