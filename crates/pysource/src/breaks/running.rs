//! The code of an importer that is sure to run when some modules are imported or a function is called.

use super::calls::Callee;
use super::result::Break;
use super::upgrade::Upgrade;
use crate::evaluate::{Object, Unit};
use crate::uses::{BlockId, BlockKind, HintId, Use, UseKind, Uses};
use foldhash::{HashMap, HashSet};

/// A module's top level, or one of its functions.
type Body<'m> = (&'m str, Option<HintId>);

/// The module bodies and functions that unconditional imports and calls lead to.
pub struct Running<'m> {
    bodies: HashSet<Body<'m>>,
    units: HashMap<&'m str, Unit<'m>>,
}

impl<'m> Running<'m> {
    pub(super) fn from(
        upgrade: &mut Upgrade<'m>,
        modules: &[&str],
        function: Option<Object<'m>>,
    ) -> Self {
        let index = upgrade.new.environment.index();
        let modules = modules
            .iter()
            .flat_map(|name| index.existing_prefixes(name));
        let mut pending = Vec::from_iter(modules.map(|module| (module, None)));
        pending.extend(function.and_then(|it| body_of(upgrade, &it)));

        let mut running = Self {
            bodies: HashSet::default(),
            units: HashMap::default(),
        };
        let mut sure_uses: HashMap<Body<'m>, Vec<&'m Use>> = HashMap::default();
        while let Some(body @ (module, _)) = pending.pop() {
            let unit = upgrade
                .is_own(module)
                .then(|| upgrade.new.evaluator.unit(module));
            let Some(unit) = unit.flatten().filter(|_| running.bodies.insert(body)) else {
                continue;
            };
            if running.units.insert(module, unit).is_none() {
                pending.extend(index.existing_prefixes(module).map(|it| (it, None)));
                for usage in &unit.uses.all {
                    if let Some(function) = sure_body(unit.uses, usage.block) {
                        sure_uses.entry((module, function)).or_default().push(usage);
                    }
                }
            }
            for usage in sure_uses.remove(&body).unwrap_or_default() {
                pending.extend(started_by(upgrade, unit, usage));
            }
        }
        running
    }

    /// Whether the line of a break in a module runs.
    pub fn reaches(&self, module: &str, found: &Break) -> bool {
        let Some(unit) = self.units.get(module) else {
            return false;
        };
        let function = sure_body(unit.uses, found.block);
        function.is_some_and(|function| self.bodies.contains(&(unit.module, function)))
    }
}

/// The function, or with `None` the module, that runs a block whenever it runs itself.
fn sure_body(uses: &Uses, block: BlockId) -> Option<Option<HintId>> {
    for (_, kind) in uses.outward(block) {
        match kind {
            BlockKind::Try { .. } | BlockKind::Success { .. } => {}
            BlockKind::Module => return Some(None),
            BlockKind::Function(hint) => return hint.map(Some),
            BlockKind::Conditional(_) | BlockKind::Fallback { .. } | BlockKind::Unevaluated => {
                break;
            }
        }
    }
    None
}

fn started_by<'m>(upgrade: &mut Upgrade<'m>, unit: Unit<'m>, usage: &Use) -> Option<Body<'m>> {
    match &usage.kind {
        UseKind::Import { module, name } => {
            let dotted = format!("{module}.{}", name.as_deref().unwrap_or_default());
            let index = upgrade.new.environment.index();
            Some((index.existing_prefixes(&dotted).last()?, None))
        }
        UseKind::Call { callee, .. } => match &*upgrade.new.evaluator.value(unit, *callee) {
            [only] => body_of(upgrade, only),
            _ => None,
        },
        _ => None,
    }
}

/// The function that calling an object runs.
fn body_of<'m>(upgrade: &mut Upgrade<'m>, object: &Object<'m>) -> Option<Body<'m>> {
    let callable = Callee::of(&mut upgrade.new, object)?.callable?;
    Some((callable.unit.module, Some(callable.hint.binding.hint?)))
}
