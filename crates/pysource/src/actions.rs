//! Following calls through a package to those that start a process or open a connection.
//!
//! Conditions are not evaluated, so an action is something that running a body can lead to.

use crate::capability::{Capability, action_of};
use crate::definitions::{Class, Reference, Value};
use crate::index::Sources;
use crate::module::{Call, CallGraph};
use crate::resolve::Resolver;
use foldhash::HashMap;
use std::collections::VecDeque;

/// The part of a name in a call graph that stands for `super()`, as in `.Client.super().send`.
pub(crate) const SUPER: &str = "super()";
/// Calling a class runs these.
const CONSTRUCTORS: [&str; 3] = ["__new__", "__init__", "__post_init__"];
/// The most re-exports, aliases and base classes that are followed for one call.
const MOST_HOPS: usize = 64;

/// The top level of a module, or one of its functions, as its [`CallGraph`] names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Body<'m> {
    pub module: &'m str,
    pub name: &'m str,
}

/// The shortest way from a body to a call that starts a process or connects.
#[derive(Clone)]
pub struct Action<'m> {
    /// The line of the body's own call that leads there.
    pub first_line: usize,
    /// The body and the line that have the last call, and the function that is called there.
    pub site: Body<'m>,
    pub line: usize,
    pub function: String,
}

/// The actions of some bodies, and of all that they call.
pub struct Actions<'m>(HashMap<(Body<'m>, Capability), Action<'m>>);

impl<'m> Actions<'m> {
    /// Parses the modules that the calls lead to. The result is incomplete if the budget is spent.
    pub fn of(roots: &[Body<'m>], sources: &'m dyn Sources) -> Self {
        let mut finder = CalleeFinder {
            resolver: Resolver::new(sources, Vec::new()),
            hops_left: 0,
            found: Vec::new(),
        };
        let mut callers: HashMap<Body<'m>, Vec<(Body<'m>, usize)>> = HashMap::default();
        callers.extend(roots.iter().map(|root| (*root, Vec::new())));
        let mut pending = VecDeque::new();
        let mut layer = roots.to_vec();
        while !layer.is_empty() {
            let calls = layer
                .drain(..)
                .flat_map(|body| calls_of(body, sources).iter().map(move |it| (body, it)));
            let calls = Vec::from_iter(calls);
            sources.load_modules(&mut calls.iter().map(|(_, call)| &*call.function));
            for (body, call) in calls {
                for callee in finder.callees(body.module, &call.function) {
                    match callee {
                        Callee::Body(called) => {
                            if !callers.contains_key(&called) {
                                layer.push(called);
                            }
                            callers.entry(called).or_default().push((body, call.line));
                        }
                        Callee::Acting(capability, function) => {
                            let action = Action {
                                first_line: call.line,
                                site: body,
                                line: call.line,
                                function,
                            };
                            pending.push_back((body, capability, action));
                        }
                    }
                }
            }
        }

        // Each action is handed from the body that has it to the callers of that body.
        let mut actions = HashMap::default();
        while let Some((body, capability, action)) = pending.pop_front() {
            actions.entry((body, capability)).or_insert_with(|| {
                for &(caller, first_line) in &callers[&body] {
                    pending.push_back((
                        caller,
                        capability,
                        Action {
                            first_line,
                            ..action.clone()
                        },
                    ));
                }
                action
            });
        }
        Self(actions)
    }

    pub fn get(&self, body: Body<'m>, capability: Capability) -> Option<&Action<'m>> {
        self.0.get(&(body, capability))
    }
}

impl CallGraph {
    /// The bodies that start a process themselves, each with its first such call.
    pub fn process_starts(&self) -> impl Iterator<Item = (&str, &Call)> {
        self.bodies.iter().filter_map(|(name, calls)| {
            let starts = calls
                .iter()
                .filter(|it| action_of(&it.function) == Some(Capability::Processes));
            Some((&**name, starts.min_by_key(|it| it.line)?))
        })
    }
}

fn calls_of<'m>(body: Body<'m>, sources: &'m dyn Sources) -> &'m [Call] {
    let calls = sources
        .module(body.module)
        .and_then(|it| it.call_graph.bodies.get(body.name));
    calls.map_or(&[], |calls| calls)
}

enum Callee<'m> {
    Body(Body<'m>),
    /// A function from elsewhere that starts a process or connects.
    Acting(Capability, String),
}

/// Finds what a name in a call graph means, through re-exports, instances and base classes.
struct CalleeFinder<'m> {
    resolver: Resolver<'m>,
    hops_left: usize,
    found: Vec<Callee<'m>>,
}

impl<'m> CalleeFinder<'m> {
    fn callees(&mut self, module: &'m str, function: &str) -> Vec<Callee<'m>> {
        self.hops_left = MOST_HOPS;
        self.find(module, function);
        std::mem::take(&mut self.found)
    }

    /// Looks up a name that is absolute, or that starts with a dot and is of `module`.
    fn find(&mut self, module: &'m str, name: &str) {
        if let Some(own) = name.strip_prefix('.') {
            return self.find_in(module, own);
        }
        let function = name.strip_suffix(".__init__").unwrap_or(name);
        if let Some(capability) = action_of(function) {
            return self
                .found
                .push(Callee::Acting(capability, function.to_owned()));
        }
        let modules = self.resolver.sources.index().existing_prefixes(name);
        if let Some(module) = modules.filter(|it| it.len() < name.len()).last() {
            self.find_in(module, &name[module.len() + 1..]);
        }
    }

    fn find_in(&mut self, module: &'m str, name: &str) {
        let sources = self.resolver.sources;
        if self.hops_left == 0 || !sources.budget().scan(name.len()) {
            return;
        }
        self.hops_left -= 1;
        let Some(graph) = sources.module(module).map(|it| &it.call_graph) else {
            return;
        };
        if let Some((name, _)) = graph.bodies.get_key_value(name) {
            return self.found.push(Callee::Body(Body { module, name }));
        }
        let (first, rest) = name.split_at(name.find('.').unwrap_or(name.len()));
        if let Some(class) = graph.instances.get(first).filter(|_| !rest.is_empty()) {
            return self.find(module, &format!("{class}{rest}"));
        }
        let namespace = self.resolver.namespace(module);
        let Some(definition) = namespace.names.get(first).map(|it| it.definition) else {
            return;
        };
        match &definition.binding.value {
            _ if definition.module != module => self.find_in(definition.module, name),
            Value::Reference(Reference::Local(other)) => {
                self.find_in(module, &format!("{other}{rest}"))
            }
            Value::Reference(Reference::Module(other)) => {
                self.find(module, &format!("{other}{rest}"))
            }
            Value::Reference(Reference::Imported { module: from, name }) => {
                self.find(module, &format!("{from}.{name}{rest}"));
            }
            Value::Class(class) if !rest.is_empty() => {
                self.find_inherited(module, first, class, &rest[1..])
            }
            // A class that is defined under a condition, or twice, has an unknown value.
            Value::Class(_) | Value::Unknown if rest.is_empty() => {
                for constructor in CONSTRUCTORS {
                    self.find_in(module, &format!("{first}.{constructor}"));
                }
            }
            _ => {}
        }
    }

    /// Looks in the bases for a method that the class itself has no body of.
    fn find_inherited(&mut self, module: &'m str, name: &str, class: &Class, method: &str) {
        let inherited = match method.split_once('.') {
            Some((SUPER, method)) => method,
            _ if class.members.contains_key(method) => return,
            _ => method,
        };
        if inherited == "start" && class.bases.iter().any(|it| it.ends_with("Thread")) {
            self.find_in(module, &format!("{name}.run"));
        }
        for base in &class.bases {
            self.find_in(module, &format!("{base}.{inherited}"));
        }
    }
}
