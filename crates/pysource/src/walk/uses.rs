//! Making the [`Uses`] of a module from what the walk has listed.

use super::blocks::{Opener, Place, ScopeId};
use super::scopes::{self, Origin, Scopes};
use super::terms::{Terms, merge};
use crate::budget::Budget;
use crate::definitions::Binding;
use crate::signature::Arguments;
use crate::syntax::{
    Lines, is_name, is_part_of_python, last_name, string, top_level_name, without_alias,
};
use crate::uses::{
    Block, BlockKind, ClassHint, Forwarding, FunctionHint, FunctionKind, Guard, Hint, STANDARD,
    Term, TermId, UNKNOWN, Use, UseKind, Uses, Wrapper,
};
use foldhash::{HashMap, HashSet};
use ruff_python_ast::name::Name;
use ruff_python_ast::{Expr, ExprCall, StmtClassDef, StmtFunctionDef};
use ruff_text_size::Ranged;
use std::sync::Arc;

/// The most `return` statements from which a function's result is inferred.
const MOST_RETURNS: usize = 4;

/// What a [`Hint`] is made from.
pub(super) enum Site<'a> {
    /// A name in the module or in a class.
    Variable { scope: ScopeId, name: &'a str },
    Function {
        node: &'a StmtFunctionDef,
        binding: Binding,
        kind: FunctionKind,
        /// The place of the `def`, and the scope of its body.
        place: Place,
        scope: ScopeId,
    },
    Class {
        node: &'a StmtClassDef,
        binding: Binding,
        place: Place,
    },
}

/// What the body of one function does.
#[derive(Default)]
struct Body<'a> {
    name: &'a str,
    returns: Vec<(&'a Expr, Place)>,
    yields: Vec<(Option<&'a Expr>, Place)>,
    calls_super: bool,
    /// The name of the `**kwargs`.
    keywords: Option<&'a str>,
    /// The uses of `**kwargs` that are not understood, and so may take any keyword out.
    other_uses_of_keywords: isize,
    popped: Vec<Name>,
    forwarding_calls: Vec<(&'a ExprCall, Place)>,
}

struct Builder<'s, 'a> {
    uses: Uses,
    terms: Terms<'s, 'a>,
    bodies: HashMap<ScopeId, Body<'a>>,
    /// The names with a leading underscore that the module reads.
    private_names: HashSet<&'a str>,
    scopes: &'s Scopes<'a>,
    lines: &'s Lines<'s>,
    budget: &'s Budget,
}

pub(super) fn build<'a>(
    sites: Vec<Site<'a>>,
    scopes: &Scopes<'a>,
    lines: &Lines<'_>,
    budget: &Budget,
) -> Uses {
    let mut builder = Builder {
        uses: Uses::default(),
        terms: Terms::new(scopes, budget),
        private_names: HashSet::default(),
        bodies: sites.iter().filter_map(body_of).collect(),
        scopes,
        lines,
        budget,
    };
    for usage in scopes.uses.iter().take_while(|_| !budget.is_spent()) {
        builder.add(&usage.kind, usage.place);
        if let scopes::UseKind::Name(name) = usage.kind
            && name.id.starts_with('_')
        {
            builder.private_names.insert(&name.id);
        }
        if let Some(body) = builder.bodies.get_mut(&usage.place.scope) {
            body.note(&usage.kind, usage.place);
        }
    }
    let hints = sites.into_iter().map(|site| builder.hint(site)).collect();
    let blocks = (0..scopes.blocks.all.len()).map(|block| builder.block(block));
    let blocks = blocks.collect();

    let mut uses = Uses {
        hints,
        blocks,
        terms: builder.terms.all,
        ..builder.uses
    };
    uses.all.shrink_to_fit();
    uses.terms.shrink_to_fit();
    uses
}

fn body_of<'a>(site: &Site<'a>) -> Option<(ScopeId, Body<'a>)> {
    let Site::Function { node, scope, .. } = site else {
        return None;
    };
    let body = Body {
        name: &node.name,
        keywords: node.parameters.kwarg.as_ref().map(|it| it.name.as_str()),
        ..Body::default()
    };
    Some((*scope, body))
}

impl<'a> Body<'a> {
    fn note(&mut self, usage: &scopes::UseKind<'a>, place: Place) {
        match *usage {
            scopes::UseKind::Return(value) => self.returns.push((value, place)),
            scopes::UseKind::Yield(value) => self.yields.push((value, place)),
            scopes::UseKind::Name(name) if self.keywords == Some(&name.id) => {
                self.other_uses_of_keywords += 1;
            }
            scopes::UseKind::SetItem { owner, .. } if self.is_keywords(owner) => {
                self.other_uses_of_keywords -= 1;
            }
            scopes::UseKind::Call { call, .. } => self.note_call(call, place),
            _ => {}
        }
    }

    fn is_keywords(&self, expression: &Expr) -> bool {
        self.keywords.is_some_and(|name| is_name(expression, name))
    }

    fn note_call(&mut self, call: &'a ExprCall, place: Place) {
        let mut keywords = call.arguments.keywords.iter();
        if keywords.any(|it| it.arg.is_none() && self.is_keywords(&it.value)) {
            self.other_uses_of_keywords -= 1;
            self.forwarding_calls.push((call, place));
        }
        let Expr::Attribute(method) = &*call.func else {
            return;
        };
        self.calls_super |=
            method.attr.as_str() == self.name && last_name(&method.value) == "super";
        if self.is_keywords(&method.value) {
            let key = call.arguments.args.first().and_then(string);
            match (method.attr.as_str(), key) {
                ("pop", Some(key)) => self.popped.push(Name::new(key)),
                ("get" | "setdefault" | "update", _) => {}
                _ => return,
            }
            self.other_uses_of_keywords -= 1;
        }
    }
}

/// Uses.
impl<'a> Builder<'_, 'a> {
    fn push(&mut self, kind: UseKind, node: impl Ranged, place: Place) {
        self.budget.spend_on_bytes(size_of::<Use>());
        self.uses.all.push(Use {
            kind,
            block: place.block,
            line: self.lines.number(node),
        });
    }

    fn add(&mut self, usage: &scopes::UseKind<'a>, place: Place) {
        match *usage {
            scopes::UseKind::Import {
                ref module,
                name,
                range,
            } => self.import(Arc::clone(module), name, range, place),
            scopes::UseKind::Name(name)
                if self.scopes.has_star_import
                    && name.ctx.is_load()
                    && self.scopes.reaching(&name.id, place).is_none() =>
            {
                let term = self.terms.name(&name.id, place);
                if let Term::Attribute(owner, _) = self.terms.all[term] {
                    self.attribute(owner, &name.id, name, place);
                }
            }
            scopes::UseKind::Attribute(attribute) => {
                let owner = self.terms.value(&attribute.value, place);
                self.attribute(owner, &attribute.attr, &attribute.attr, place);
            }
            scopes::UseKind::Enter { manager, is_async } => {
                let owner = self.terms.value(manager, place);
                let name = if is_async { "__aenter__" } else { "__enter__" };
                self.attribute(owner, name, manager, place);
            }
            scopes::UseKind::Call { call, .. } => self.call(call, place),
            scopes::UseKind::SetAttribute {
                owner,
                name: Some(name),
            } if !is_name(owner, "self") && self.budget.keep(name.len()) => {
                let owner = self.terms.value(owner, place);
                self.uses.stores.push((owner, Name::new(name)));
            }
            scopes::UseKind::Subclass { class, range } => {
                self.push(UseKind::Subclass(class), range, place);
            }
            scopes::UseKind::Path { text, range } if !is_part_of_python(top_level_name(text)) => {
                self.push(UseKind::Path(text.into()), range, place);
            }
            _ => {}
        }
    }

    fn import(&mut self, module: Arc<str>, name: Option<&str>, node: impl Ranged, place: Place) {
        if *module == *"typing_extensions" || !is_part_of_python(top_level_name(&module)) {
            let (real, name) = (without_alias(&module), name.map(Name::new));
            let module = if real.len() < module.len() {
                real.into()
            } else {
                module
            };
            self.push(UseKind::Import { module, name }, node, place);
        }
    }

    fn attribute(&mut self, owner: TermId, name: &str, node: impl Ranged, place: Place) {
        if owner > STANDARD {
            let name = Name::new(name);
            self.push(UseKind::Attribute { owner, name }, node, place);
        }
    }

    fn call(&mut self, call: &ExprCall, place: Place) {
        let mut arguments = arguments_of(call);
        let mut callee = self.terms.value(&call.func, place);
        match (callee, last_name(&call.func), &*call.arguments.args) {
            (STANDARD, "getattr", [owner, name]) if let Some(name) = string(name) => {
                let owner = self.terms.value(owner, place);
                return self.attribute(owner, name, call, place);
            }
            (STANDARD, "partial", [function, ..]) if !function.is_starred_expr() => {
                callee = self.terms.value(function, place);
                arguments.positional -= 1;
                (arguments.has_star, arguments.has_double_star) = (true, true);
            }
            (STANDARD, ..) if let Some(module) = self.scopes.imported_by(call) => {
                return self.import(module.into(), None, call, place);
            }
            // A method of a value of unknown class is still known by its name.
            (UNKNOWN, name, _) if call.func.is_attribute_expr() => {
                callee = self.terms.add(Term::Attribute(UNKNOWN, Name::new(name)));
            }
            _ => {}
        }
        if callee > STANDARD {
            // In a chain of calls over several lines, the line is that of the method's name.
            let start = call.arguments.range();
            self.push(UseKind::Call { callee, arguments }, start, place);
        }
    }

    fn block(&mut self, id: usize) -> Block {
        let opened = &self.scopes.blocks.all[id];
        let kind = match opened.opener {
            Opener::Module => BlockKind::Module,
            Opener::Function(hint) => BlockKind::Function(hint),
            Opener::Unconditioned | Opener::If { .. } | Opener::Else { .. } => {
                BlockKind::Conditional(self.terms.condition_of(id))
            }
            Opener::After { of } => BlockKind::Conditional(self.terms.condition_of(of)),
            Opener::Try { caught, reraised } => BlockKind::Try { caught, reraised },
            Opener::Fallback { of, caught, .. } => BlockKind::Fallback { of, caught },
            Opener::Success { of } => BlockKind::Success { of },
            Opener::Unevaluated => BlockKind::Unevaluated,
        };
        self.budget.spend_on_bytes(size_of::<Block>());
        let parent = opened.parent;
        Block { parent, kind }
    }
}

fn arguments_of(call: &ExprCall) -> Arguments {
    let (values, keywords) = (&call.arguments.args, &call.arguments.keywords);
    let named = keywords.iter().filter_map(|keyword| keyword.arg.as_ref());
    Arguments {
        positional: values.iter().filter(|it| !it.is_starred_expr()).count(),
        keywords: named.map(|name| name.id.clone()).collect(),
        has_star: values.iter().any(Expr::is_starred_expr),
        has_double_star: keywords.iter().any(|keyword| keyword.arg.is_none()),
    }
}

/// Hints.
impl<'a> Builder<'_, 'a> {
    fn hint(&mut self, site: Site<'a>) -> Hint {
        self.budget.spend_on_bytes(size_of::<Hint>());
        match site {
            Site::Variable { scope, name } => self.variable(scope, name),
            Site::Class {
                node,
                binding,
                place,
            } => Hint::Class(Box::new(self.class(node, binding, place))),
            Site::Function {
                node,
                binding,
                kind,
                place,
                scope,
            } => {
                let body = self.bodies.remove(&scope).unwrap_or_default();
                Hint::Function(Box::new(self.function(node, binding, kind, place, body)))
            }
        }
    }

    fn variable(&mut self, scope: ScopeId, name: &'a str) -> Hint {
        let end = self.scopes.end_of(scope);
        let bindings = self.scopes.reaching_in(name, end);
        let mut guard = self.terms.flag_of_any(&bindings, end);
        let stores = self.scopes.stores_on_self(scope, name);
        for store in stores {
            merge(&mut guard, &self.terms.flag_of_any(&[store], store.place));
        }

        let mut all = bindings.iter().copied().chain(stores);
        let annotation = all.find(|bound| matches!(bound.origin, Origin::Annotation(_)));
        if let Some(annotation) = annotation {
            let value = self.terms.value_of(annotation);
            return Hint::Variable { value, guard };
        }
        let mut value = self.terms.value_of_any(bindings, end);
        for store in stores {
            let stored = self.terms.value_of_any(vec![store], end);
            value = self.terms.either(value, stored);
        }
        Hint::Variable { value, guard }
    }

    fn class(&mut self, node: &StmtClassDef, binding: Binding, place: Place) -> ClassHint {
        self.budget.spend_on_bytes(size_of::<ClassHint>());
        let mut bases = Vec::new();
        for base in node.bases() {
            let class = base.as_subscript_expr().map_or(base, |it| &it.value);
            bases.push(self.terms.value(class, place));
        }
        let arguments = node.arguments.as_deref();
        let metaclass = arguments.and_then(|it| Some(&it.find_keyword("metaclass")?.value));
        let mut named = node.bases().iter().chain(metaclass);
        ClassHint {
            name: node.name.id.clone(),
            binding,
            bases,
            metaclass: metaclass.map_or(UNKNOWN, |it| self.terms.value(it, place)),
            is_abc: named.any(|it| matches!(last_name(it), "ABC" | "ABCMeta")),
        }
    }

    fn function(
        &mut self,
        node: &StmtFunctionDef,
        binding: Binding,
        kind: FunctionKind,
        place: Place,
        body: Body<'a>,
    ) -> FunctionHint {
        self.budget.spend_on_bytes(size_of::<FunctionHint>());
        let mut decorators = node
            .decorator_list
            .iter()
            .map(|it| last_name(&it.expression));
        let is_manager = decorators.any(|name| name.ends_with("contextmanager"));
        let mut returns = self.result(node, &body, place);
        if is_manager {
            let yielded = self.terms.unwrap(Wrapper::Iterable, returns);
            returns = self.terms.wrap(Wrapper::ContextManager, yielded);
        } else if node.is_async && body.yields.is_empty() {
            returns = self.terms.wrap(Wrapper::Awaitable, returns);
        }
        let mut guard = Guard::default();
        for (value, place) in body.returns.iter().take(MOST_RETURNS) {
            let is_a_test = matches!(value, Expr::Compare(_) | Expr::BoolOp(_) | Expr::UnaryOp(_));
            if is_a_test || node.parameters.is_empty() {
                merge(&mut guard, &self.terms.guard(value, *place));
            }
        }
        FunctionHint {
            name: node.name.id.clone(),
            binding,
            kind,
            returns,
            returns_receiver: kind != FunctionKind::Plain && returns_receiver(node, &body),
            guard,
            is_unnamed: kind == FunctionKind::Plain
                && node.name.starts_with('_')
                && !node.name.ends_with("__")
                && node.decorator_list.is_empty()
                && !self.private_names.contains(node.name.as_str()),
            calls_super: body.calls_super,
            forwarding: self.forwarding(body),
        }
    }

    /// The result by the function's annotation, or else by its statements.
    fn result(&mut self, node: &StmtFunctionDef, body: &Body<'a>, place: Place) -> TermId {
        if let Some(annotation) = &node.returns {
            return self.terms.annotation(annotation, place);
        }
        let mut result = UNKNOWN;
        if let Some(&(yielded, place)) = body.yields.first() {
            let element = yielded.map_or(UNKNOWN, |it| self.terms.value(it, place));
            return self.terms.wrap(Wrapper::Iterable, element);
        }
        for &(value, place) in body.returns.iter().take(MOST_RETURNS) {
            // What is returned for one version of a dependency says nothing of the others.
            if self.terms.condition_of(place.block).failures == Default::default() {
                let term = self.terms.value(value, place);
                result = self.terms.either(result, term);
            }
        }
        result
    }

    fn forwarding(&mut self, body: Body<'a>) -> Option<Forwarding> {
        let ([(call, place)], 0) = (&body.forwarding_calls[..], body.other_uses_of_keywords) else {
            return None;
        };
        let opener = self.scopes.blocks.all[place.block].opener;
        let is_always_made = matches!(opener, Opener::Function(_) | Opener::After { .. });
        is_always_made.then(|| Forwarding {
            callee: self.terms.value(&call.func, *place),
            popped: body.popped,
        })
    }
}

/// Whether a method says `-> Self`, has one type variable for `self` and its result, or only returns
/// `self` or `cls(…)`.
fn returns_receiver(node: &StmtFunctionDef, body: &Body<'_>) -> bool {
    let Some(receiver) = node.parameters.iter().next() else {
        return false;
    };
    let written = |it: &'_ Expr| string(it).unwrap_or(last_name(it)).to_owned();
    if let Some(annotation) = &node.returns {
        let result = written(annotation);
        if result == "Self" || receiver.annotation().map(written) == Some(result) {
            return true;
        }
    }
    let is_receiver = |(value, _): &(&Expr, Place)| match value {
        Expr::Call(call) => receiver.name().as_str() == "cls" && is_name(&call.func, "cls"),
        _ => receiver.name().as_str() != "cls" && is_name(value, receiver.name()),
    };
    !body.returns.is_empty() && body.returns.iter().all(is_receiver)
}
