//! Whether a handler or a condition keeps a use from failing.

use super::calls;
use super::upgrade::{Side, Upgrade};
use crate::evaluate::{Object, Presence, Unit};
use crate::index::with_parents;
use crate::resolve::Lookup;
use crate::uses::{
    BlockId, BlockKind, Failures, FunctionKind, MODULE_BLOCK, Term, Use, UseKind, Uses,
};
use foldhash::{HashMap, HashSet};

/// The most importers in a row that are asked whether a module is imported only under a condition.
const LONGEST_IMPORT_CHAIN: usize = 3;
/// A use under more blocks than this is not what a `try` is there for.
const DEEPEST_PROBE: usize = 4;

/// The `try` statements of one module that do not get through with the new modules.
#[derive(Default)]
struct FailingTries {
    /// The `Try` blocks that fail in a way which they catch.
    bodies: HashSet<BlockId>,
    /// The `Try` blocks with an import that nothing at hand shows to work.
    doubtful_bodies: HashSet<BlockId>,
    /// The `Try` blocks that use another package themselves, and so may be trying one of its versions.
    probing_bodies: HashSet<BlockId>,
    /// The `Try` blocks whose handler fails too.
    handlers: HashSet<BlockId>,
}

#[derive(Default)]
pub(super) struct Guards<'m> {
    failing: HashMap<*const Uses, FailingTries>,
    /// For each of the importer's modules, the places in the others that import it.
    imports: Option<HashMap<&'m str, Vec<(Unit<'m>, BlockId)>>>,
}

impl<'m> Guards<'m> {
    /// Whether code in a block of the importer is safe from a failure.
    pub fn protect(
        &mut self,
        upgrade: &mut Upgrade<'m>,
        unit: Unit<'m>,
        block: BlockId,
        failure: Failures,
    ) -> bool {
        self.surround(upgrade, unit, block, failure)
            || self.surround_every_call(upgrade, unit, block, failure)
            || self.surround_every_import(upgrade, unit.module, failure, LONGEST_IMPORT_CHAIN)
    }

    /// Whether a block that is not protected is a handler that may never be needed.
    pub fn is_in_doubtful_fallback(&self, unit: Unit<'m>, block: BlockId) -> bool {
        let failing = self.failing.get(&std::ptr::from_ref(unit.uses));
        unit.uses
            .outward(block)
            .any(|(_, kind)| match (kind, failing) {
                (BlockKind::Fallback { of, .. }, Some(failing)) => {
                    failing.doubtful_bodies.contains(of) && !failing.bodies.contains(of)
                }
                _ => false,
            })
    }

    fn surround(
        &mut self,
        upgrade: &mut Upgrade<'m>,
        unit: Unit<'m>,
        block: BlockId,
        failure: Failures,
    ) -> bool {
        let has_a_try = |(_, kind): (_, &BlockKind)| {
            matches!(
                kind,
                BlockKind::Try { .. } | BlockKind::Fallback { .. } | BlockKind::Success { .. }
            )
        };
        if is_under_condition(&mut upgrade.new, unit, block, failure) {
            return true;
        } else if !unit.uses.outward(block).any(has_a_try) {
            return is_unevaluated(unit, block);
        }
        let failing = self.failing.entry(std::ptr::from_ref(unit.uses));
        let failing = failing.or_insert_with(|| failing_tries(upgrade, unit));
        // A handler around a `def` catches nothing that a later call raises.
        let mut is_in_same_call = true;
        unit.uses.outward(block).any(|(id, kind)| match kind {
            BlockKind::Unevaluated => true,
            BlockKind::Try { caught, .. } => {
                is_in_same_call && caught.overlaps(failure) && !failing.handlers.contains(&id)
            }
            BlockKind::Fallback { of, caught } => {
                let is_an_import = failure.overlaps(Failures::MODULE | Failures::IMPORTED_NAME);
                let is_for_old_versions =
                    caught.overlaps(Failures::IMPORTED_NAME) && *caught != Failures::ALL;
                *caught != Failures::NONE
                    && (is_an_import || is_for_old_versions || failing.probing_bodies.contains(of))
                    && !failing.bodies.contains(of)
                    && !failing.doubtful_bodies.contains(of)
            }
            BlockKind::Success { of } => failing.bodies.contains(of),
            BlockKind::Function(_) => {
                is_in_same_call = false;
                false
            }
            BlockKind::Module | BlockKind::Conditional(_) => false,
        })
    }

    /// Whether the block is in a private function that its package calls only under guards, or never.
    fn surround_every_call(
        &mut self,
        upgrade: &mut Upgrade<'m>,
        unit: Unit<'m>,
        block: BlockId,
        failure: Failures,
    ) -> bool {
        let uses = unit.uses;
        let Some(hint) = uses.function_around(block) else {
            return false;
        };
        let Some(function) = uses
            .function(hint)
            .filter(|it| it.name.starts_with('_') && !it.name.ends_with("__"))
        else {
            return false;
        };
        let environment = upgrade.new.environment;
        if function.is_unnamed {
            // cffi has such a function, only to show some imports to tools that bundle programs.
            return environment.modules_with(&function.name, unit.module) == [unit.module]
                && !environment.quotes(unit.module, &function.name)
                && !environment
                    .module(unit.module)
                    .is_some_and(|it| it.definitions.is_dynamic);
        }
        let calls_it = |usage: &&Use| match usage.kind {
            UseKind::Call { callee, .. } => match &uses.terms[callee] {
                Term::Defined(called) => *called == hint,
                Term::Attribute(_, name) => {
                    function.kind != FunctionKind::Plain && *name == function.name
                }
                _ => false,
            },
            _ => false,
        };
        environment.budget().scan(uses.all.len());
        let mut calls = uses.all.iter().filter(calls_it).peekable();
        calls.peek().is_some()
            && calls.all(|call| self.surround(upgrade, unit, call.block, failure))
    }

    /// Whether a module is for one version or platform, going by the conditions on its imports.
    fn surround_every_import(
        &mut self,
        upgrade: &mut Upgrade<'m>,
        module: &str,
        failure: Failures,
        steps_left: usize,
    ) -> bool {
        let imports = self.imports.get_or_insert_with(|| own_imports(upgrade));
        let Some(places) = imports.get(module).filter(|_| steps_left > 0).cloned() else {
            return false;
        };
        upgrade.new.environment.budget().spend(places.len() as u64)
            && places.into_iter().all(|(importer, block)| {
                is_under_condition(&mut upgrade.new, importer, block, failure)
                    || self.surround_every_import(upgrade, importer.module, failure, steps_left - 1)
            })
    }
}

fn is_unevaluated(unit: Unit<'_>, block: BlockId) -> bool {
    let mut blocks = unit.uses.outward(block);
    blocks.any(|(_, kind)| matches!(kind, BlockKind::Unevaluated))
}

/// Whether a block is under a condition on a version, a platform or an attribute.
pub(super) fn is_under_condition<'m>(
    side: &mut Side<'m>,
    unit: Unit<'m>,
    block: BlockId,
    failure: Failures,
) -> bool {
    unit.uses.outward(block).any(|(_, kind)| match kind {
        _ if !side.environment.budget().spend(1) => true,
        BlockKind::Conditional(guard) => side
            .evaluator
            .guarded_failures(unit, guard)
            .overlaps(failure),
        _ => false,
    })
}

/// Whether a handler around a block names a missing module in an error of its own.
pub(super) fn expects_a_missing_module(unit: Unit<'_>, block: BlockId) -> bool {
    unit.uses.outward(block).any(|(_, kind)| {
        matches!(kind, BlockKind::Try { reraised, .. } if reraised.overlaps(Failures::MODULE))
    })
}

fn own_imports<'m>(upgrade: &Upgrade<'m>) -> HashMap<&'m str, Vec<(Unit<'m>, BlockId)>> {
    let (evaluator, index) = (&upgrade.new.evaluator, upgrade.new.environment.index());
    let mut imports: HashMap<_, Vec<_>> = HashMap::default();
    for unit in upgrade
        .own_modules
        .iter()
        .filter_map(|it| evaluator.unit(it))
    {
        for usage in &unit.uses.all {
            let UseKind::Import { module, name } = &usage.kind else {
                continue;
            };
            let dotted = name
                .as_ref()
                .map_or(module.to_string(), |name| format!("{module}.{name}"));
            // A package is imported already when one of its own modules runs.
            let imported = index.existing_prefixes(&dotted);
            for module in imported.filter(|it| !with_parents(unit.module).any(|above| above == *it))
            {
                if upgrade.is_own(module) && !is_unevaluated(unit, usage.block) {
                    imports.entry(module).or_default().push((unit, usage.block));
                }
            }
        }
    }
    imports
}

fn failing_tries<'m>(upgrade: &mut Upgrade<'m>, unit: Unit<'m>) -> FailingTries {
    let mut failing = FailingTries::default();
    for usage in unit.uses.all.iter().filter(|it| it.block != MODULE_BLOCK) {
        let mut around = unit.uses.outward(usage.block).take(DEEPEST_PROBE);
        if let Some((body, _)) = around.find(|(_, kind)| matches!(kind, BlockKind::Try { .. }))
            && is_of_another_package(upgrade, unit, usage)
        {
            failing.probing_bodies.insert(body);
        }
        match unit.uses.blocks[usage.block].kind {
            BlockKind::Try { caught, .. }
                if caught.overlaps(sure_failure(upgrade, unit, usage)) =>
            {
                failing.bodies.insert(usage.block);
            }
            BlockKind::Try { caught, .. }
                if caught.overlaps(Failures::IMPORTED_NAME)
                    && is_doubtful_import(upgrade, usage) =>
            {
                failing.doubtful_bodies.insert(usage.block);
            }
            BlockKind::Fallback { of, .. }
                if sure_failure(upgrade, unit, usage) != Failures::NONE =>
            {
                failing.handlers.insert(of);
            }
            _ => {}
        }
    }
    failing
}

fn is_of_another_package<'m>(upgrade: &mut Upgrade<'m>, unit: Unit<'m>, usage: &Use) -> bool {
    let term = match usage.kind {
        UseKind::Import { .. } => return true,
        UseKind::Attribute { owner: term, .. } | UseKind::Call { callee: term, .. } => term,
        UseKind::Subclass(_) | UseKind::Path(_) => return false,
    };
    upgrade
        .new
        .evaluator
        .value(unit, term)
        .iter()
        .any(|object| match object {
            Object::Module(module) => !upgrade.is_own(module),
            Object::Function(function) => !upgrade.is_own(function.unit.module),
            _ => object
                .class()
                .is_some_and(|class| !upgrade.is_own(class.definition.module)),
        })
}

/// Whether an import names what a package at hand could only make at run time.
fn is_doubtful_import(upgrade: &mut Upgrade<'_>, usage: &Use) -> bool {
    let UseKind::Import { module, name } = &usage.kind else {
        return false;
    };
    let new = &mut upgrade.new.evaluator;
    match (new.resolver.find_module(module), name) {
        (Lookup::Unknown, _) => true,
        (Lookup::Present, Some(name)) => {
            matches!(new.presence_in_module(module, name), Presence::Unshown)
        }
        _ => false,
    }
}

/// How a use is sure to fail with the new modules, whether or not it worked before.
fn sure_failure<'m>(upgrade: &mut Upgrade<'m>, unit: Unit<'m>, usage: &'m Use) -> Failures {
    let new = &mut upgrade.new;
    let is_absent = |presence| matches!(presence, Presence::Absent);
    let (fails, failure) = match &usage.kind {
        UseKind::Import { module, name } => match new.evaluator.resolver.find_module(module) {
            // A package that is not at hand may be installed all the same, unless it was at hand before.
            Lookup::Absent(absence) => {
                let was_there = upgrade.old.environment.index().contains(&absence.name);
                (was_there || !absence.may_be_elsewhere, Failures::MODULE)
            }
            _ => {
                let presence = name
                    .as_ref()
                    .map(|name| new.evaluator.presence_in_module(module, name));
                (presence.is_some_and(is_absent), Failures::IMPORTED_NAME)
            }
        },
        UseKind::Attribute { owner, name } => match &*new.evaluator.value(unit, *owner) {
            [owner @ Object::Module(_)] => (
                is_absent(new.evaluator.presence(owner, name)),
                Failures::MODULE_ATTRIBUTE,
            ),
            [owner] => (
                is_absent(new.evaluator.presence(owner, name)),
                Failures::MEMBER,
            ),
            _ => return Failures::NONE,
        },
        UseKind::Call { callee, arguments } => match &*new.evaluator.value(unit, *callee) {
            [callee] => {
                let attempt = calls::attempt(new, callee, arguments);
                (
                    attempt.is_some_and(|it| it.mismatch.is_some()),
                    Failures::CALL,
                )
            }
            _ => return Failures::NONE,
        },
        UseKind::Subclass(_) | UseKind::Path(_) => return Failures::NONE,
    };
    if fails { failure } else { Failures::NONE }
}
