//! From a module's tree to its names and imports.

use super::index::Source;
use super::module::{Import, Module};
use super::syntax::imported_module;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{ExceptHandler, Expr, Pattern, Stmt, StmtImportFrom};
use ruff_text_size::Ranged;

/// With these, code can bind names that no statement shows.
const BINDING_FUNCTIONS: [&str; 6] = [
    "globals",
    "vars",
    "exec",
    "setattr",
    "global_enum",
    "_convert_",
];
/// With these attributes of `sys`, it can make whole modules.
const IMPORT_MACHINERY: [&str; 2] = ["modules", "meta_path"];

pub(super) fn module<Place>(source: &Source<Place>, statements: &[Stmt], text: &str) -> Module {
    let mut collector = Collector {
        own_name: &source.name,
        package: source.package(),
        module: Module::default(),
        is_at_top: true,
    };
    collector.visit_body(statements);
    collector.plain_statements(statements, text);
    let mut module = collector.module;
    module.may_have_any_name |= module.names.contains("__getattr__");
    module
}

struct Collector<'a> {
    own_name: &'a str,
    /// What one dot stands for. It is empty for a module at the top of site-packages.
    package: &'a str,
    module: Module,
    /// Outside any function or class.
    is_at_top: bool,
}

impl Collector<'_> {
    fn plain_statements(&mut self, statements: &[Stmt], text: &str) {
        let mut line = 1;
        let mut counted_to = 0;
        for statement in statements {
            let start = statement.start().to_usize();
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted_to..start]).count();
            counted_to = start;
            match statement {
                Stmt::Raise(_) => return,
                Stmt::Import(import) if !import.is_lazy => {
                    for alias in &import.names {
                        self.add_import(alias.name.to_string(), Vec::new(), line);
                    }
                }
                Stmt::ImportFrom(import) if !import.is_lazy => {
                    let names = import.names.iter().map(|alias| alias.name.as_str());
                    let names = names.filter(|name| *name != "*").map(Box::from).collect();
                    if let Some(module) = imported_module(import, self.package) {
                        self.add_import(module, names, line);
                    }
                }
                // As in `apipkg.initpkg(__name__, …)`, which replaces the module.
                Stmt::Expr(expression) if is_call_with_own_name(&expression.value) => {
                    self.touches_machinery();
                }
                _ => {}
            }
        }
    }

    fn add_import(&mut self, module: String, names: Vec<Box<str>>, line: usize) {
        self.module.imports.push(Import {
            module,
            names,
            line,
        });
    }

    fn bind(&mut self, name: &str) {
        if self.is_at_top && !self.module.names.contains(name) {
            self.module.names.insert(name.into());
        }
    }

    fn touches_machinery(&mut self) {
        self.module.may_have_any_name = true;
        self.module.may_have_any_module = true;
    }

    fn import_from(&mut self, import: &StmtImportFrom) {
        let module = imported_module(import, self.package);
        for alias in &import.names {
            let name = alias.name.as_str();
            if module.as_deref() == Some("sys") && IMPORT_MACHINERY.contains(&name) {
                self.touches_machinery();
            }
            match (&alias.asname, &module) {
                (_, Some(module)) if name == "*" => self.module.star_imports.push(module.clone()),
                (_, None) if name == "*" => self.module.may_have_any_name = true,
                (Some(other), _) if other.as_str() != name => self.bind(other),
                // `from . import a` in `__init__.py` is no proof that there is an `a`.
                (_, Some(module)) if module == self.own_name => {}
                _ => self.bind(name),
            }
        }
    }

    fn definition(&mut self, name: &str, statement: &Stmt) {
        self.bind(name);
        let was_at_top = std::mem::replace(&mut self.is_at_top, false);
        visitor::walk_stmt(self, statement);
        self.is_at_top = was_at_top;
    }

    fn mention(&mut self, name: &str) {
        if name == "__path__" {
            self.module.may_have_any_module = true;
        } else if BINDING_FUNCTIONS.contains(&name) || (self.is_at_top && name == "locals") {
            self.module.may_have_any_name = true;
        }
    }
}

impl<'a> Visitor<'a> for Collector<'_> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(function) => self.definition(&function.name, statement),
            Stmt::ClassDef(class) => self.definition(&class.name, statement),
            Stmt::ImportFrom(import) => self.import_from(import),
            Stmt::Import(import) => {
                for alias in &import.names {
                    let name = alias.asname.as_ref().unwrap_or(&alias.name);
                    self.bind(name.split('.').next().unwrap_or_default());
                }
            }
            Stmt::Global(global) => {
                let names = global.names.iter().map(|name| name.as_str().into());
                self.module.names.extend(names);
            }
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(name) => {
                self.mention(&name.id);
                if name.ctx.is_store() {
                    self.bind(&name.id);
                }
            }
            Expr::Attribute(attribute) => {
                self.mention(&attribute.attr);
                let owner = attribute.value.as_name_expr();
                let is_of_sys = owner.is_some_and(|name| name.id.ends_with("sys"));
                if is_of_sys && IMPORT_MACHINERY.contains(&attribute.attr.as_str()) {
                    self.touches_machinery();
                }
                self.visit_expr(&attribute.value);
            }
            _ => visitor::walk_expr(self, expression),
        }
    }

    fn visit_except_handler(&mut self, handler: &'a ExceptHandler) {
        let ExceptHandler::ExceptHandler(clause) = handler;
        if let Some(name) = &clause.name {
            self.bind(name);
        }
        visitor::walk_except_handler(self, handler);
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        let captured = match pattern {
            Pattern::MatchAs(capture) => capture.name.as_ref(),
            Pattern::MatchStar(star) => star.name.as_ref(),
            Pattern::MatchMapping(mapping) => mapping.rest.as_ref(),
            _ => None,
        };
        if let Some(name) = captured {
            self.bind(name);
        }
        visitor::walk_pattern(self, pattern);
    }
}

fn is_call_with_own_name(expression: &Expr) -> bool {
    let Expr::Call(call) = expression else {
        return false;
    };
    let mut names = call.arguments.args.iter().filter_map(Expr::as_name_expr);
    names.any(|name| name.id == "__name__")
}
