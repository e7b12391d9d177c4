//! Which names a module's `__getattr__` serves and refuses, by the tables that it looks them up in.

use super::scopes::{Scopes, UseKind};
use crate::budget::Budget;
use crate::syntax::{is_name, items, last_name, string};
use foldhash::{HashMap, HashSet};
use ruff_python_ast::helpers::any_over_expr;
use ruff_python_ast::{CmpOp, ExceptHandler, Expr, ExprCall, Stmt, StmtFunctionDef};
use ruff_text_size::Ranged;

/// These functions make a collection of their argument's keys, and leave that as it is.
const COPYING_FUNCTIONS: [&str; 8] = [
    "dict",
    "frozenset",
    "iter",
    "len",
    "list",
    "set",
    "sorted",
    "tuple",
];
const READING_METHODS: [&str; 5] = ["copy", "get", "items", "keys", "values"];

/// The strings that a dict, set, list or tuple has as its keys.
#[derive(Clone, Default)]
struct Keys<'a> {
    known: Vec<&'a str>,
    /// Whether there are no others.
    is_complete: bool,
}

/// The collections of a module by their names, whatever scope has them.
pub(super) struct Tables<'a> {
    all: HashMap<&'a str, Keys<'a>>,
    budget: &'a Budget,
}

impl<'a> Tables<'a> {
    pub fn of(scopes: &Scopes<'a>, budget: &'a Budget) -> Self {
        let mut tables = Self {
            all: HashMap::default(),
            budget,
        };
        let mut changed = HashSet::default();
        for usage in &scopes.uses {
            match usage.kind {
                UseKind::Assignment { name, value, .. } => {
                    let keys = tables.keys(value);
                    tables.all.insert(&name.id, keys);
                }
                // The first binding of a name finds no table yet.
                UseKind::Name(name) if !name.ctx.is_load() => {
                    changed.extend(tables.all.get_key_value(&*name.id).map(|(name, _)| *name));
                }
                UseKind::SetItem {
                    owner: Expr::Name(name),
                    key,
                } => {
                    changed.insert(&name.id);
                    let table = tables.all.entry(&name.id).or_default();
                    table.known.extend(string(key));
                }
                UseKind::Call { call, .. } => tables.add_call(call, &mut changed),
                _ => {}
            }
        }
        for name in changed {
            tables.all.entry(name).or_default().is_complete = false;
        }
        tables
    }

    fn add_call(&mut self, call: &'a ExprCall, changed: &mut HashSet<&'a str>) {
        let arguments = &call.arguments.args;
        if !COPYING_FUNCTIONS.contains(&last_name(&call.func)) {
            let names = arguments.iter().filter_map(Expr::as_name_expr);
            changed.extend(names.map(|name| name.id.as_str()));
        }
        if let Expr::Attribute(method) = &*call.func
            && let Expr::Name(name) = &*method.value
            && !READING_METHODS.contains(&method.attr.as_str())
        {
            changed.insert(&name.id);
            let added = arguments.first().map(|it| self.keys(it));
            if let Some(table) = self.all.get_mut(&*name.id) {
                table.known.extend(added.unwrap_or_default().known);
            }
        }
    }

    fn keys(&self, collection: &'a Expr) -> Keys<'a> {
        let incomplete = |keys| Keys {
            is_complete: false,
            ..keys
        };
        let literal = |keys: Vec<Option<&'a str>>| Keys {
            // An empty table is there to be filled.
            is_complete: !keys.is_empty() && keys.iter().all(Option::is_some),
            known: keys.into_iter().flatten().collect(),
        };
        let keys = match collection {
            Expr::Name(name) => self.all.get(&*name.id).cloned().unwrap_or_default(),
            Expr::Dict(dict) => literal(dict.iter_keys().map(|key| string(key?)).collect()),
            // In a list of pairs, the first of each is the key.
            Expr::List(_) | Expr::Tuple(_) | Expr::Set(_) => {
                let first = |item: &'a Expr| string(items(item).first()?);
                literal(items(collection).iter().map(first).collect())
            }
            Expr::StringLiteral(_) => literal(vec![string(collection)]),
            Expr::DictComp(ruff_python_ast::ExprDictComp { generators, .. })
            | Expr::SetComp(ruff_python_ast::ExprSetComp { generators, .. })
                if let [clause] = &generators[..] =>
            {
                incomplete(self.keys(&clause.iter))
            }
            Expr::Call(call) if COPYING_FUNCTIONS.contains(&last_name(&call.func)) => {
                match (&*call.arguments.args, &*call.arguments.keywords) {
                    ([inner], []) => self.keys(inner),
                    ([], all) => literal(all.iter().map(|it| it.arg.as_deref()).collect()),
                    _ => Keys::default(),
                }
            }
            _ => Keys::default(),
        };
        if self.budget.spend(keys.known.len() as u64) {
            keys
        } else {
            Keys::default()
        }
    }
}

/// What one function does with the name that it is asked for.
#[derive(Default)]
pub(super) struct Answers<'a> {
    pub served: Vec<&'a str>,
    /// The names for which the function has a `raise` of their own.
    pub refused: Vec<&'a str>,
    /// Whether the function raises for every name that is not in `served`.
    pub is_complete: bool,
    /// The `a` of each `getattr(a, name)`.
    pub delegates: Vec<&'a Expr>,
}

struct Reader<'t, 'a> {
    answers: Answers<'a>,
    /// The parameter, and the variables that are made of it, such as `f"{module}:{name}"`.
    subjects: HashSet<&'a str>,
    tables: &'t Tables<'a>,
}

pub(super) fn answers<'a>(function: &'a StmtFunctionDef, tables: &Tables<'a>) -> Answers<'a> {
    let Some(parameter) = function.parameters.iter().next() else {
        return Answers::default();
    };
    if !tables.budget.scan(function.range().len().to_usize()) {
        return Answers::default();
    }
    let mut reader = Reader {
        answers: Answers::default(),
        subjects: HashSet::from_iter([parameter.name().as_str()]),
        tables,
    };
    reader.read(&function.body);
    reader.answers.is_complete = reader.serves_only_known(&function.body, parameter.name());
    reader.answers
}

impl<'a> Reader<'_, 'a> {
    fn is_subject(&self, expression: &Expr) -> bool {
        let name = expression.as_name_expr();
        name.is_some_and(|name| self.subjects.contains(&*name.id))
    }

    fn read(&mut self, body: &'a [Stmt]) {
        for statement in body {
            match statement {
                Stmt::If(branches) => {
                    self.branch(Some(&branches.test), &branches.body);
                    for clause in &branches.elif_else_clauses {
                        self.branch(clause.test.as_ref(), &clause.body);
                    }
                }
                Stmt::Try(attempt) => {
                    self.read(&attempt.body);
                    for ExceptHandler::ExceptHandler(handler) in &attempt.handlers {
                        self.read(&handler.body);
                    }
                    self.read(&attempt.orelse);
                }
                Stmt::With(block) => self.read(&block.body),
                Stmt::Assign(assignment) => {
                    if let ([Expr::Name(name)], Expr::FString(_)) =
                        (&assignment.targets[..], &*assignment.value)
                        && any_over_expr(&assignment.value, |it| self.is_subject(it))
                    {
                        self.subjects.insert(&name.id);
                    }
                    self.lookups(&assignment.value);
                }
                Stmt::Return(result) => result.value.iter().for_each(|it| self.lookups(it)),
                _ => {}
            }
        }
    }

    fn branch(&mut self, test: Option<&'a Expr>, body: &'a [Stmt]) {
        if let Some(keys) = self.only_keys_let_past(test, body) {
            return self.answers.served.extend(keys.known);
        }
        let keys = test.and_then(|test| self.tested_keys(test));
        if body.iter().all(cannot_return) {
            // The branch only warns, or says that the name is gone.
            if let (Some(keys), Some(Stmt::Raise(_))) = (keys, body.last()) {
                self.answers.refused.extend(keys.known);
            }
            return;
        }
        self.answers.served.extend(keys.unwrap_or_default().known);
        test.into_iter().for_each(|test| self.lookups(test));
        self.read(body);
    }

    /// The strings for which `name == "a"` or `name in TABLE` holds.
    fn tested_keys(&self, test: &'a Expr) -> Option<Keys<'a>> {
        self.compared_keys(test, [CmpOp::Eq, CmpOp::In])
    }

    /// The strings of `if name not in TABLE: raise …`.
    fn only_keys_let_past(&self, test: Option<&'a Expr>, body: &[Stmt]) -> Option<Keys<'a>> {
        let raises = body.iter().all(cannot_return) && body.last()?.is_raise_stmt();
        self.compared_keys(test.filter(|_| raises)?, [CmpOp::NotEq, CmpOp::NotIn])
    }

    fn compared_keys(&self, test: &'a Expr, operators: [CmpOp; 2]) -> Option<Keys<'a>> {
        let comparison = test.as_compare_expr()?;
        let ([operator], [right]) = (&*comparison.ops, &*comparison.comparators) else {
            return None;
        };
        let fits = operators.contains(operator) && self.is_subject(&comparison.left);
        fits.then(|| self.tables.keys(right))
    }

    /// Notes `TABLE[name]`, `TABLE.get(name)` and `getattr(other, name)` in an expression.
    fn lookups(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Subscript(item) if self.is_subject(&item.slice) => self.serve(&item.value),
            Expr::Subscript(item) => self.lookups(&item.value),
            Expr::Named(named) => self.lookups(&named.value),
            Expr::Compare(comparison) => self.lookups(&comparison.left),
            Expr::Call(call) => {
                match (&*call.func, &*call.arguments.args) {
                    (Expr::Attribute(method), [key, ..])
                        if method.attr.as_str() == "get" && self.is_subject(key) =>
                    {
                        self.serve(&method.value);
                    }
                    (function, [other, key, ..])
                        if is_name(function, "getattr") && self.is_subject(key) =>
                    {
                        self.answers.delegates.push(other);
                    }
                    _ => {}
                }
                call.arguments.args.iter().for_each(|it| self.lookups(it));
            }
            _ => {}
        }
    }

    fn serve(&mut self, table: &'a Expr) {
        self.answers.served.extend(self.tables.keys(table).known);
    }

    /// Whether a body raises for every name that is not in a complete table.
    fn serves_only_known(&self, body: &'a [Stmt], parameter: &str) -> bool {
        if let Some(Stmt::If(first)) = body.iter().find(|it| !it.is_expr_stmt())
            && let Some(keys) = self.only_keys_let_past(Some(&first.test), &first.body)
        {
            return keys.is_complete;
        }
        let [before @ .., Stmt::Raise(_)] = body else {
            return false;
        };
        let is_known = |test: Option<&'a Expr>, body: &[Stmt]| {
            let comparison = test.and_then(Expr::as_compare_expr);
            let keys = test.and_then(|test| self.tested_keys(test));
            body.iter().all(cannot_return)
                || (comparison.is_some_and(|it| is_name(&it.left, parameter))
                    && keys.is_some_and(|keys| keys.is_complete))
        };
        before.iter().all(|statement| match statement {
            Stmt::If(branches) => {
                let mut clauses = branches.elif_else_clauses.iter();
                is_known(Some(&branches.test), &branches.body)
                    && clauses.all(|clause| is_known(clause.test.as_ref(), &clause.body))
            }
            Stmt::Assign(it) => !it.targets.iter().any(|it| is_name(it, parameter)),
            _ => cannot_return(statement),
        })
    }
}

fn cannot_return(statement: &Stmt) -> bool {
    matches!(
        statement,
        Stmt::Import(_) | Stmt::ImportFrom(_) | Stmt::Expr(_) | Stmt::Assign(_) | Stmt::Raise(_)
    )
}
