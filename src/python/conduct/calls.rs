//! Finding the calls that give a capability, or that run decoded data.

use super::known_calls::{capability_of, decodes, is_decoding_name, runs_data};
use super::observed::{Conduct, FirstCall, HiddenCode, Hiding};
use crate::python::syntax::{LONGEST_NAME, Lines, is_name, last_name, string};
use foldhash::{HashMap, HashSet};
use ruff_python_ast::statement_visitor::{self, StatementVisitor};
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, ExprCall, Stmt};
use ruff_text_size::Ranged;

const BUILT_INS: [&str; 4] = ["exec", "eval", "bytes", "bytearray"];
/// Each call is looked up in each of them.
const MOST_STAR_IMPORTS: usize = 16;

pub(in crate::python) fn add_calls(
    statements: &[Stmt],
    text: &str,
    lines: &Lines,
    conduct: &mut Conduct,
) {
    let mut imports = Imports::default();
    imports.visit_body(statements);
    let mut finder = CallFinder {
        imports,
        text,
        lines,
        conduct,
        decoded_names: HashSet::default(),
        decoded_values: 0,
        own_names: Vec::new(),
    };
    for function in statements.iter().filter_map(Stmt::as_function_def_stmt) {
        finder.shadow(&function.name);
    }
    finder.visit_body(statements);
}

/// What the names in a module stand for, in whichever scope they are imported.
#[derive(Default)]
struct Imports<'a> {
    full_names: HashMap<&'a str, String>,
    stars: Vec<&'a str>,
}

impl<'a> StatementVisitor<'a> for Imports<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Import(import) => {
                for alias in &import.names {
                    let top = alias.name.split('.').next().unwrap_or_default();
                    match &alias.asname {
                        Some(name) => self.add(name, &[&alias.name]),
                        None => self.add(top, &[top]),
                    }
                }
            }
            Stmt::ImportFrom(import) => {
                // What comes from the package itself is none of the known functions.
                let absolute = import.module.as_deref().filter(|_| import.level == 0);
                let module = absolute.unwrap_or_default();
                for alias in &import.names {
                    let name = alias.asname.as_ref().unwrap_or(&alias.name);
                    if name.as_str() != "*" {
                        self.add(name, &[module, &alias.name]);
                    } else if absolute.is_some() && self.stars.len() < MOST_STAR_IMPORTS {
                        self.stars.push(module);
                    }
                }
            }
            _ => statement_visitor::walk_stmt(self, statement),
        }
    }
}

impl<'a> Imports<'a> {
    fn add(&mut self, name: &'a str, parts: &[&str]) {
        if parts.iter().all(|part| part.len() <= LONGEST_NAME) {
            self.full_names
                .entry(name)
                .or_insert_with(|| parts.join("."));
        }
    }
}

struct CallFinder<'a> {
    imports: Imports<'a>,
    text: &'a str,
    lines: &'a Lines,
    conduct: &'a mut Conduct,
    /// The variables that were given decoded data.
    decoded_names: HashSet<&'a str>,
    /// It grows with each decoding call and each use of such a variable, and so tells whether an
    /// expression has one.
    decoded_values: usize,
    /// The built-in names that a function or a parameter has taken here.
    own_names: Vec<&'a str>,
}

impl<'a> CallFinder<'a> {
    fn shadow(&mut self, name: &'a str) {
        if BUILT_INS.contains(&name) && !self.own_names.contains(&name) {
            self.own_names.push(name);
        }
    }

    fn full_name(&self, expression: &Expr) -> Option<String> {
        let name = match expression {
            Expr::Name(name) => self.full_name_of(&name.id)?,
            Expr::Attribute(attribute) => self.full_name(&attribute.value)? + "." + &attribute.attr,
            Expr::Call(call) => self.looked_up(call)?,
            _ => return None,
        };
        (name.len() <= LONGEST_NAME).then_some(name)
    }

    fn full_name_of(&self, name: &str) -> Option<String> {
        if let Some(full_name) = self.imports.full_names.get(name) {
            return Some(full_name.clone());
        }
        if name == "__builtins__" {
            return Some("builtins".to_owned());
        }
        if BUILT_INS.contains(&name) && !self.own_names.contains(&name) {
            return Some(format!("builtins.{name}"));
        }
        let mut guesses = self.imports.stars.iter().map(|it| format!("{it}.{name}"));
        guesses.find(|guess| capability_of(guess).is_some() || decodes(guess))
    }

    /// What `__import__("os")` or `getattr(os, "system")` gives.
    fn looked_up(&self, call: &ExprCall) -> Option<String> {
        match (last_name(&call.func), &*call.arguments.args) {
            ("__import__" | "import_module", [module, ..]) => Some(string(module)?.to_owned()),
            ("getattr", [owner, name, ..]) => Some(self.full_name(owner)? + "." + string(name)?),
            _ => None,
        }
    }

    fn call(&mut self, call: &'a ExprCall) {
        let function = self.full_name(&call.func).unwrap_or_default();
        if let Some(capability) = capability_of(&function) {
            let entry = self.conduct.capabilities.entry(capability);
            entry.or_insert_with(|| FirstCall {
                function: function.trim_start_matches("builtins.").to_owned(),
                line: self.lines.number(call),
            });
        }
        self.visit_expr(&call.func);

        let decoded_before = self.decoded_values;
        let hidden_before = self.conduct.hidden.len();
        self.visit_arguments(&call.arguments);
        let is_innermost = self.conduct.hidden.len() == hidden_before;
        if runs_data(&function) && self.decoded_values > decoded_before && is_innermost {
            let line = self.lines.number(call);
            let hidden = HiddenCode::new(Hiding::Encoded, line, &self.text[call.range()]);
            self.conduct.hidden.push(hidden);
        }
        if decodes(&function) || is_decoding_name(last_name(&call.func)) {
            self.decoded_values += 1;
        }
    }

    fn assignment(&mut self, targets: &'a [Expr], value: &'a Expr) {
        let decoded_before = self.decoded_values;
        self.visit_expr(value);
        let is_decoded = self.decoded_values > decoded_before;
        for target in targets {
            match target {
                Expr::Name(name) if is_decoded => drop(self.decoded_names.insert(&name.id)),
                Expr::Name(name) => drop(self.decoded_names.remove(name.id.as_str())),
                _ => self.visit_expr(target),
            }
        }
        // As in `run = exec`.
        if let [Expr::Name(name)] = targets
            && !is_name(value, &name.id)
            && let Some(function) = self.full_name(value)
        {
            self.imports.add(&name.id, &[&function]);
        }
    }
}

impl<'a> Visitor<'a> for CallFinder<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Assign(assignment) => self.assignment(&assignment.targets, &assignment.value),
            Stmt::AnnAssign(assignment) => {
                if let Some(value) = &assignment.value {
                    self.assignment(std::slice::from_ref(&assignment.target), value);
                }
                self.visit_expr(&assignment.annotation);
            }
            Stmt::FunctionDef(function) => {
                let outer_names = self.own_names.len();
                for parameter in &function.parameters {
                    self.shadow(parameter.name());
                }
                visitor::walk_stmt(self, statement);
                self.own_names.truncate(outer_names);
            }
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Call(call) => self.call(call),
            Expr::Name(name) if self.decoded_names.contains(name.id.as_str()) => {
                self.decoded_values += 1;
            }
            _ => visitor::walk_expr(self, expression),
        }
    }
}
