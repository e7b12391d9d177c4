//! The files that a module reads by a constant path from `__file__` or from its package.

use super::blocks::ScopeId;
use super::scopes::{MODULE_SCOPE, Scopes};
use crate::index::Identity;
use crate::syntax::{LONGEST_NAME, is_name, last_name, string};
use foldhash::HashMap;
use ruff_python_ast::{Expr, ExprCall, Number, Operator};

/// The most calls, attributes and operators that are followed for one path.
const MOST_HOPS: usize = 16;
/// These give the same path in another type or spelling, or add their further arguments to it.
const JOINERS: [&str; 9] = [
    "os.fspath",
    "os.path.abspath",
    "os.path.join",
    "os.path.normpath",
    "os.path.realpath",
    "pathlib.Path",
    "pathlib.PosixPath",
    "pathlib.PurePath",
    "pathlib.WindowsPath",
];
const OPENERS: [&str; 2] = ["codecs.open", "io.open"];
const RESOURCE_READERS: [&str; 4] = ["open_binary", "open_text", "read_binary", "read_text"];

/// Paths count from site-packages, and have `/` between their parts.
pub(super) struct DataFiles<'a> {
    identity: &'a Identity,
    /// The variables of the module that now hold a known path.
    variables: HashMap<&'a str, String>,
}

impl<'a> DataFiles<'a> {
    pub fn new(identity: &'a Identity) -> Self {
        let variables = HashMap::default();
        Self {
            identity,
            variables,
        }
    }

    /// Notes that the module binds a name. `value` is `None` unless it is sure to be that one.
    pub fn bind(&mut self, name: &'a str, value: Option<&Expr>, scopes: &Scopes<'_>) {
        let reader = self.reader(scopes, MODULE_SCOPE);
        match value.and_then(|it| reader.path(it, MOST_HOPS)) {
            Some(path) => self.variables.insert(name, path),
            None => self.variables.remove(name),
        };
    }

    /// The file that a call reads.
    pub fn read_by(&self, call: &ExprCall, scopes: &Scopes<'_>, scope: ScopeId) -> Option<String> {
        let reader = self.reader(scopes, scope);
        let (name, arguments) = (last_name(&call.func), &*call.arguments.args);
        if !matches!(name, "open" | "read_bytes" | "get_data") && !RESOURCE_READERS.contains(&name)
        {
            return None;
        }
        let function = scopes.only_full_name(&call.func, scope).unwrap_or_default();
        if scopes.is_built_in(&call.func, scope) || OPENERS.contains(&&*function) {
            return reader
                .path(arguments.first()?, MOST_HOPS)
                .filter(|_| only_reads(call, 1));
        }
        if function == "pkgutil.get_data" || is_of_resources(&function) {
            return join(reader.package(arguments.first()?)?, arguments.get(1..2)?);
        }
        let path = reader.path(&call.func.as_attribute_expr()?.value, MOST_HOPS);
        path.filter(|_| name != "open" || only_reads(call, 0))
    }

    fn reader<'r>(&'r self, scopes: &'r Scopes<'r>, scope: ScopeId) -> PathReader<'r> {
        PathReader {
            files: self,
            scopes,
            scope,
        }
    }
}

struct PathReader<'r> {
    files: &'r DataFiles<'r>,
    scopes: &'r Scopes<'r>,
    scope: ScopeId,
}

impl PathReader<'_> {
    fn path(&self, expression: &Expr, hops: usize) -> Option<String> {
        let hops = hops.checked_sub(1)?;
        match expression {
            Expr::Name(name) if name.id == "__file__" => self.own_file(expression),
            Expr::Name(name) if self.scopes.binder(&name.id, self.scope) == Some(MODULE_SCOPE) => {
                self.files.variables.get(name.id.as_str()).cloned()
            }
            Expr::Attribute(it) if &it.attr == "parent" => parent(self.path(&it.value, hops)?),
            Expr::BinOp(it) if it.op == Operator::Div => {
                join(self.path(&it.left, hops)?, std::slice::from_ref(&it.right))
            }
            Expr::Subscript(item) => {
                let parents = item
                    .value
                    .as_attribute_expr()
                    .filter(|it| &it.attr == "parents")?;
                let Number::Int(index) = &item.slice.as_number_literal_expr()?.value else {
                    return None;
                };
                (0..=index.as_u8()?)
                    .try_fold(self.path(&parents.value, hops)?, |path, _| parent(path))
            }
            Expr::Call(call) => self.result_of(call, hops),
            _ => None,
        }
    }

    fn result_of(&self, call: &ExprCall, hops: usize) -> Option<String> {
        let arguments = &*call.arguments.args;
        let Some(function) = self.scopes.only_full_name(&call.func, self.scope) else {
            if is_name(&call.func, "str") {
                return self.path(arguments.first()?, hops);
            }
            let method = call.func.as_attribute_expr()?;
            let owner = || self.path(&method.value, hops);
            return match method.attr.as_str() {
                "absolute" | "resolve" => owner(),
                "joinpath" => join(owner()?, arguments),
                "with_name" => join(parent(owner()?)?, arguments),
                _ => None,
            };
        };
        let (first, rest) = arguments.split_first()?;
        match &*function {
            "os.path.dirname" => parent(self.path(first, hops)?),
            name if JOINERS.contains(&name) => join(self.path(first, hops)?, rest),
            name if is_of_resources(name) && name.ends_with(".files") => self.package(first),
            _ => None,
        }
    }

    fn own_file(&self, name: &Expr) -> Option<String> {
        let identity = self.files.identity;
        let suffix = if identity.is_package {
            "/__init__.py"
        } else {
            ".py"
        };
        let is_known =
            !identity.is_script() && self.scopes.binder(last_name(name), self.scope).is_none();
        is_known.then(|| identity.name.replace('.', "/") + suffix)
    }

    /// The folder of the package that an argument names, if that is this module's or one above it.
    /// Any other may be of another project.
    fn package(&self, argument: &Expr) -> Option<String> {
        let identity = self.files.identity;
        let own = identity.absolute(1, "")?;
        let name = match string(argument) {
            Some(name) if format!("{own}.").starts_with(&format!("{name}.")) => name,
            _ if is_name(argument, "__package__") || is_name(argument, "__name__") => &own,
            _ => return None,
        };
        Some(name.replace('.', "/"))
    }
}

fn is_of_resources(function: &str) -> bool {
    function.starts_with("importlib.resources.") || function.starts_with("importlib_resources.")
}

/// Whether an `open` needs the file to exist. `position` is that of its mode.
fn only_reads(call: &ExprCall, position: usize) -> bool {
    let mode = call.arguments.find_argument_value("mode", position);
    mode.is_none_or(|mode| string(mode).is_some_and(|mode| !mode.contains(['a', 'w', 'x'])))
}

/// Site-packages itself has no parent that is known.
fn parent(mut path: String) -> Option<String> {
    if path.is_empty() {
        return None;
    }
    path.truncate(path.rfind('/').unwrap_or(0));
    Some(path)
}

fn join(mut path: String, parts: &[Expr]) -> Option<String> {
    for part in parts {
        let part = string(part)
            .filter(|it| it.len() < LONGEST_NAME && !it.starts_with('/') && !it.contains('\\'))?;
        for segment in part.split('/') {
            match segment {
                "" | "." => {}
                ".." => path = parent(path)?,
                _ if path.len() > LONGEST_NAME => return None,
                _ if path.is_empty() => path = segment.to_owned(),
                _ => path = format!("{path}/{segment}"),
            }
        }
    }
    Some(path)
}
