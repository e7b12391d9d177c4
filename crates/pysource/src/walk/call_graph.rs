//! Building a module's [`CallGraph`] from its uses. An instance goes by the name of what made it, so
//! `Client().send()` calls `.Client` and `.Client.send`.

use super::blocks::ScopeId;
use super::scopes::{Label, MODULE_SCOPE, Scopes, Use, UseKind};
use crate::actions::SUPER;
use crate::budget::Budget;
use crate::capability::action_of;
use crate::module::{Call, CallGraph};
use crate::syntax::{LONGEST_NAME, Lines, is_name, is_part_of_python, last_name, top_level_name};
use foldhash::{HashMap, HashSet};
use ruff_python_ast::{Expr, ExprCall};
use ruff_text_size::Ranged;
use std::sync::Arc;

/// The most variables, attributes and calls that are followed for one expression.
const MOST_HOPS: usize = 16;
/// These call a function that they are given, at once or in another thread.
const RUNNERS: [&str; 6] = [
    "map",
    "run_in_executor",
    "start_new",
    "start_new_thread",
    "submit",
    "to_thread",
];
/// These do so once they are started.
const THREADS: [&str; 3] = ["Process", "Thread", "Timer"];

pub(super) struct GraphBuilder<'s, 'a> {
    scopes: &'s Scopes<'a>,
    lines: &'s Lines<'s>,
    budget: &'s Budget,
    /// The name of each scope, such as `.Client.send`, and the scope whose body runs its code.
    names: Vec<(String, ScopeId)>,
    /// The functions and classes, by the scope that defines them and their name.
    defined: HashSet<(ScopeId, &'a str)>,
    /// The first value of each variable, with the scope in which it is evaluated. An attribute of
    /// `self` counts as a variable of its class.
    values: HashMap<(ScopeId, &'a str), (&'a Expr, ScopeId)>,
    /// The first value that each function returns.
    results: HashMap<ScopeId, &'a Expr>,
    /// The module's own functions that run one of their parameters.
    runners: HashSet<String>,
    starts_something: bool,
    /// A module that sets its own `__name__` may run its main block on import.
    trusts_main_guard: bool,
    functions: HashSet<Arc<str>>,
    calls: HashMap<ScopeId, Vec<Call>>,
}

impl<'s, 'a> GraphBuilder<'s, 'a> {
    pub fn new(scopes: &'s Scopes<'a>, lines: &'s Lines<'s>, budget: &'s Budget) -> Self {
        let mut builder = Self {
            scopes,
            lines,
            budget,
            names: Vec::with_capacity(scopes.all.len()),
            defined: HashSet::default(),
            values: HashMap::default(),
            results: HashMap::default(),
            runners: HashSet::default(),
            starts_something: false,
            trusts_main_guard: !scopes.all[MODULE_SCOPE].names.contains_key("__name__"),
            functions: HashSet::default(),
            calls: HashMap::default(),
        };
        for scope in 0..scopes.all.len() {
            builder.add_scope(scope);
        }
        for usage in &scopes.uses {
            match usage.kind {
                UseKind::Store { target, value } => {
                    if let Some(variable) = builder.variable(target, usage.place.scope) {
                        builder
                            .values
                            .entry(variable)
                            .or_insert((value, usage.place.scope));
                    }
                }
                UseKind::Call { call, .. } => builder.note_call(call, usage.place.scope),
                UseKind::Return(value) if value.is_call_expr() || value.is_name_expr() => {
                    builder.results.entry(usage.place.scope).or_insert(value);
                }
                _ => {}
            }
        }
        builder
    }

    fn add_scope(&mut self, id: ScopeId) {
        let scope = &self.scopes.all[id];
        let Some(parent) = scope.parent else {
            return self.names.push((String::new(), id));
        };
        if let Label::Class(name) | Label::Function { name, .. } = scope.label {
            self.defined.insert((parent, name));
        }
        let (outer, outer_body) = &self.names[parent];
        let (mut name, body) = match scope.label {
            Label::None => (outer.clone(), *outer_body),
            Label::Class(name) => (format!("{outer}.{name}"), *outer_body),
            Label::Function { name, .. } => (format!("{outer}.{name}"), id),
            Label::Lambda(start) => (lambda_name(outer, start.to_u32()), id),
        };
        // Scopes whose names differ only after so many characters share one.
        name.truncate(name.floor_char_boundary(LONGEST_NAME));
        self.budget.scan(name.len());
        self.names.push((name, body));
    }

    fn note_call(&mut self, call: &'a ExprCall, scope: ScopeId) {
        let called = last_name(&call.func);
        self.starts_something |= called == "start";
        let (name, body) = &self.names[scope];
        let is_parameter = |expression: &Expr| {
            let names = &self.scopes.all[*body].names;
            let local = expression
                .as_name_expr()
                .and_then(|it| names.get(it.id.as_str()));
            local.is_some_and(|it| it.is_parameter)
        };
        let hands_on = RUNNERS.contains(&called) || THREADS.contains(&called);
        let runs_one =
            is_parameter(&call.func) || (hands_on && arguments_of(call).any(is_parameter));
        if runs_one && self.budget.scan(name.len()) {
            self.runners.insert(name.clone());
        }
    }

    /// `imported` has the full names that the called expression has as an import.
    pub fn add_call(&mut self, call: &'a ExprCall, imported: &[String], usage: &Use<'a>) {
        let scope = usage.place.scope;
        let mut own = Vec::new();
        if imported.is_empty() {
            own = self.own_names(&call.func, scope, &mut { MOST_HOPS });
        }
        self.add(imported, call, usage);
        self.add(&own, call, usage);
        let name = last_name(&call.func);
        if RUNNERS.contains(&name)
            || (self.starts_something && THREADS.contains(&name))
            || own.iter().any(|it| self.runners.contains(it))
        {
            for function in arguments_of(call) {
                self.add(
                    &self.functions_of(function, scope, &mut { MOST_HOPS }),
                    call,
                    usage,
                );
            }
        }
    }

    pub fn add_decorator(&mut self, decorator: &'a Expr, usage: &Use<'a>) {
        let functions = self.functions_of(decorator, usage.place.scope, &mut { MOST_HOPS });
        self.add(&functions, decorator, usage);
    }

    pub fn add_with(&mut self, manager: &'a Expr, usage: &Use<'a>) {
        let classes = self.classes_of(manager, usage.place.scope, &mut { MOST_HOPS });
        for method in ["__enter__", "__exit__"] {
            self.add(&self.member_of(classes.clone(), method), manager, usage);
        }
    }

    fn add(&mut self, functions: &[String], node: impl Ranged, usage: &Use<'a>) {
        if usage.is_for_programs && self.trusts_main_guard {
            return;
        }
        for function in functions {
            if let Some(function) = self.keep(function) {
                let (_, body) = self.names[usage.place.scope];
                let line = self.lines.number(&node);
                self.calls
                    .entry(body)
                    .or_default()
                    .push(Call { function, line });
            }
        }
    }

    /// The shared copy of a name, unless the function is Python's own and does nothing of note.
    fn keep(&mut self, function: &str) -> Option<Arc<str>> {
        if let Some(known) = self.functions.get(function) {
            return Some(Arc::clone(known));
        }
        let is_standard = !function.starts_with('.') && is_part_of_python(top_level_name(function));
        if is_standard && action_of(function).is_none() {
            return None;
        }
        let function: Arc<str> = self.budget.keep(function.len()).then(|| function.into())?;
        self.functions.insert(Arc::clone(&function));
        Some(function)
    }

    pub fn finish(mut self) -> CallGraph {
        let mut graph = CallGraph::default();
        let variables = self
            .values
            .iter()
            .filter(|(key, (value, _))| key.0 == MODULE_SCOPE && value.is_call_expr());
        let variables = variables.map(|(&(_, name), &(value, scope))| (name, value, scope));
        // What a function returns goes by that function's name, like any instance.
        let results = self
            .results
            .iter()
            .map(|(&scope, &value)| (self.names[scope].0.trim_start_matches('.'), value, scope));
        let mut instances =
            Vec::from_iter(variables.chain(results.filter(|it| !it.0.contains('.'))));
        instances.sort_by_key(|(_, value, _)| value.start());
        for (name, value, scope) in instances {
            if let Some(class) = self.classes_of(value, scope, &mut { MOST_HOPS }).first()
                && self.budget.keep(name.len() + class.len())
            {
                graph.instances.insert(name.into(), class.as_str().into());
            }
        }
        // A function that is defined twice has the calls of both definitions.
        let mut bodies: HashMap<&str, Vec<Call>> = HashMap::default();
        for (scope, calls) in std::mem::take(&mut self.calls) {
            let name = self.names[scope].0.trim_start_matches('.');
            bodies.entry(name).or_default().extend(calls);
        }
        for (name, mut calls) in bodies {
            calls.sort_by(|a, b| (&a.function, a.line).cmp(&(&b.function, b.line)));
            calls.dedup_by(|a, b| a.function == b.function);
            self.budget.keep(name.len() + size_of_val(&calls[..]));
            graph.bodies.insert(name.into(), calls.into());
        }
        graph
    }

    /// The scope and the name of a variable, or of an attribute of `self`.
    fn variable(&self, expression: &'a Expr, scope: ScopeId) -> Option<(ScopeId, &'a str)> {
        match expression {
            Expr::Name(name) => Some((self.scopes.binder(&name.id, scope)?, &name.id)),
            Expr::Attribute(it) => Some((self.class_of_self(&it.value, scope)?, &it.attr)),
            _ => None,
        }
    }

    /// The scope of the class, if the expression is the first parameter of one of its methods.
    fn class_of_self(&self, expression: &Expr, scope: ScopeId) -> Option<ScopeId> {
        let name = expression.as_name_expr()?.id.as_str();
        let method = self.scopes.binder(name, scope)?;
        match self.scopes.all[method].label {
            Label::Function {
                first_parameter, ..
            } if first_parameter == Some(name) => self.class_of_method(method),
            _ => None,
        }
    }

    fn class_of_method(&self, method: ScopeId) -> Option<ScopeId> {
        let parent = self.scopes.all[method].parent;
        parent.filter(|it| matches!(self.scopes.all[*it].label, Label::Class(_)))
    }

    /// The functions, classes and modules that an expression may stand for.
    fn functions_of(&self, expression: &'a Expr, scope: ScopeId, hops: &mut usize) -> Vec<String> {
        let imported = self.scopes.full_names(expression, scope);
        if imported.is_empty() {
            return self.own_names(expression, scope, hops);
        }
        imported
    }

    fn own_names(&self, expression: &'a Expr, scope: ScopeId, hops: &mut usize) -> Vec<String> {
        if *hops == 0 {
            return Vec::new();
        }
        *hops -= 1;
        let variable = self.variable(expression, scope);
        if let Some((owner, name)) = variable.filter(|it| self.defined.contains(it)) {
            return self.member_of(vec![self.names[owner].0.clone()], name);
        }
        if let Some((value, evaluated_in)) = variable.and_then(|it| self.values.get(&it)) {
            return self.functions_of(value, *evaluated_in, hops);
        }
        match expression {
            Expr::Name(name) if variable.is_none() && self.scopes.has_star_import => {
                self.member_of(vec![String::new()], &name.id)
            }
            Expr::Name(_) => {
                let class = self.class_of_self(expression, scope);
                Vec::from_iter(class.map(|class| self.names[class].0.clone()))
            }
            Expr::Attribute(it) => {
                self.member_of(self.classes_of(&it.value, scope, hops), &it.attr)
            }
            Expr::Lambda(it) => vec![lambda_name(&self.names[scope].0, it.start().to_u32())],
            _ => {
                let mut functions = Vec::new();
                for part in alternatives(expression).into_iter().take(*hops) {
                    functions.extend(self.functions_of(part, scope, hops));
                }
                functions
            }
        }
    }

    /// Like `functions_of`, but an instance stands for what made it.
    fn classes_of(&self, expression: &'a Expr, scope: ScopeId, hops: &mut usize) -> Vec<String> {
        let variable = self.variable(expression, scope);
        let (value, scope) = match variable.and_then(|it| self.values.get(&it)) {
            Some(&(value, evaluated_in)) if value.is_call_expr() => (value, evaluated_in),
            _ => (expression, scope),
        };
        match value {
            Expr::Call(call) if is_name(&call.func, "super") => {
                let class = self.class_of_method(self.names[scope].1);
                self.member_of(
                    Vec::from_iter(class.map(|it| self.names[it].0.clone())),
                    SUPER,
                )
            }
            Expr::Call(call) => self.functions_of(&call.func, scope, hops),
            _ => self.own_names(value, scope, hops),
        }
    }

    fn member_of(&self, mut owners: Vec<String>, name: &str) -> Vec<String> {
        owners.retain(|owner| {
            owner.len() + name.len() < LONGEST_NAME && self.budget.scan(owner.len())
        });
        for owner in &mut owners {
            owner.push('.');
            owner.push_str(name);
        }
        owners
    }
}

/// Whether a value may be a function or an instance, or may be a collection of functions.
pub(super) fn may_be_called(value: &Expr) -> bool {
    let is_plain = |it: &Expr| {
        matches!(
            it,
            Expr::Call(_) | Expr::Lambda(_) | Expr::Name(_) | Expr::Attribute(_)
        )
    };
    is_plain(value) || alternatives(value).into_iter().any(is_plain)
}

/// The expressions whose functions this one may call. A collection stands for any of its first items.
fn alternatives(expression: &Expr) -> Vec<&Expr> {
    match expression {
        Expr::If(it) => vec![&it.body, &it.orelse],
        Expr::BoolOp(it) => it.values.iter().take(MOST_HOPS).collect(),
        Expr::List(it) => it.elts.iter().take(MOST_HOPS).collect(),
        Expr::Tuple(it) => it.elts.iter().take(MOST_HOPS).collect(),
        Expr::Dict(it) => it.iter_values().take(MOST_HOPS).collect(),
        Expr::Subscript(it) => vec![&it.value],
        Expr::Call(it) if last_name(&it.func) == "partial" => {
            Vec::from_iter(it.arguments.args.first())
        }
        _ => Vec::new(),
    }
}

fn arguments_of(call: &ExprCall) -> impl Iterator<Item = &Expr> {
    let keywords = call.arguments.keywords.iter().map(|it| &it.value);
    call.arguments.args.iter().chain(keywords)
}

fn lambda_name(outer: &str, start: u32) -> String {
    format!("{outer}.<lambda {start}>")
}
