//! Imports, attributes and dotted paths whose name the new modules lack.

use super::result::{Break, Cause};
use super::upgrade::{Side, Upgrade};
use crate::definitions::{Intent, Value};
use crate::evaluate::{Object, Presence, Unit};
use crate::hierarchy::ClassDefinition;
use crate::index::{is_public_module, with_parents};
use crate::resolve::{Definition, Lookup, Target};
use crate::syntax::top_level_name;
use crate::uses::TermId;

/// Something that the old modules have and the new ones do not show. Much code is about to be read
/// before it counts as a break, so the guards of the use are looked at first.
pub(super) enum Loss<'m> {
    Module {
        name: String,
        is_sure: bool,
    },
    Name {
        module: &'m str,
        name: String,
        is_sure: bool,
    },
    Member {
        owner: Object<'m>,
        name: String,
        was: Definition<'m>,
        was_in: ClassDefinition<'m>,
        is_sure: bool,
    },
}

/// What `import module` or `from module import name` has lost.
pub(super) fn of_import<'m>(
    upgrade: &mut Upgrade<'m>,
    module: &str,
    name: Option<&str>,
) -> Option<Loss<'m>> {
    let new = &mut upgrade.new.evaluator;
    if let Object::Module(module) = new.module(module) {
        return of_module_attribute(upgrade, module, name?);
    }
    let (old_index, new_index) = (
        upgrade.old.environment.index(),
        upgrade.new.environment.index(),
    );
    let missing = with_parents(module).find(|it| !new_index.contains(it))?;
    if !old_index.contains(missing) {
        return None;
    }
    let old = &mut upgrade.old.evaluator;
    let worked = !matches!(old.resolver.find_module(module), Lookup::Absent(_))
        && name
            .is_none_or(|name| !matches!(old.presence_in_module(module, name), Presence::Absent));
    let is_sure = matches!(new.resolver.find_module(module), Lookup::Absent(_));
    // Of a namespace that is gone, the package in it says more.
    let mut gone = with_parents(module).skip_while(|it| *it != missing);
    let name = gone
        .find(|it| !old_index.is_namespace(it))
        .unwrap_or(module)
        .to_owned();
    worked.then_some(Loss::Module { name, is_sure })
}

fn of_module_attribute<'m>(
    upgrade: &mut Upgrade<'m>,
    module: &'m str,
    name: &str,
) -> Option<Loss<'m>> {
    let is_sure = match upgrade.new.evaluator.presence_in_module(module, name) {
        Presence::Absent => true,
        Presence::Unshown => false,
        _ => return None,
    };
    let old_index = upgrade.old.environment.index();
    let dotted = format!("{module}.{name}");
    let worked = match upgrade.old.evaluator.presence_in_module(module, name) {
        Presence::Defined(_) => true,
        // A package may make up for a submodule that is gone.
        Presence::Declared if old_index.contains(&dotted) => {
            let is_sure =
                is_sure && upgrade.new.evaluator.resolver.find_module(&dotted) != Lookup::Unknown;
            let name = name.to_owned();
            return Some(Loss::Name {
                module,
                name,
                is_sure,
            });
        }
        Presence::Declared => true,
        // Code that uses a name is taken to have found it in a module that could have any.
        Presence::Unshown | Presence::Unknown => is_sure && old_index.contains(module),
        Presence::Absent => false,
    };
    let name = name.to_owned();
    worked.then_some(Loss::Name {
        module,
        name,
        is_sure,
    })
}

/// What `owner.name` has lost.
pub(super) fn of_attribute<'m>(
    upgrade: &mut Upgrade<'m>,
    unit: Unit<'m>,
    owner: TermId,
    name: &str,
) -> Option<Loss<'m>> {
    for object in upgrade.new.evaluator.value(unit, owner).iter() {
        if !matches!(
            upgrade.new.evaluator.presence(object, name),
            Presence::Absent | Presence::Unshown
        ) {
            continue;
        }
        let before = upgrade.old.evaluator.value(unit, owner);
        let loss = of_object(upgrade, &before, object, name);
        if loss.is_some() {
            return loss;
        }
    }
    None
}

/// What one of the things that a value may be has lost. `before` has all that the value was.
fn of_object<'m>(
    upgrade: &mut Upgrade<'m>,
    before: &[Object<'m>],
    owner: &Object<'m>,
    name: &str,
) -> Option<Loss<'m>> {
    if let Object::Module(module) = *owner {
        let is_same = |it: &Object<'_>| matches!(it, Object::Module(old) if *old == module);
        return before
            .iter()
            .any(is_same)
            .then(|| of_module_attribute(upgrade, module, name))?;
    }
    let is_sure = match upgrade.new.evaluator.presence(owner, name) {
        Presence::Absent => true,
        Presence::Unshown => false,
        _ => return None,
    };
    let old = counterpart(upgrade, before, owner)?;
    let Presence::Defined(was) = upgrade.old.evaluator.presence(old, name) else {
        return None;
    };
    let is_method = matches!(was.binding.value, Value::Function(_));
    let now = upgrade.new.evaluator.hierarchy(owner.class()?);
    let is_from_stub = upgrade.old.environment.index().is_stub(was.module);
    let is_sure = is_sure || (is_method && !is_from_stub && !now.may_serve_method(name));
    let hierarchy = upgrade.old.evaluator.hierarchy(old.class()?);
    let mut classes = hierarchy.classes.iter();
    let was_in = *classes.find(|it| {
        it.class
            .members
            .get(name)
            .is_some_and(|it| std::ptr::eq(it, was.binding))
    })?;
    // A base that can no longer be found, as one behind a `__getattr__`, may have all that it had.
    let name_of = |side: &Side<'m>, class| Some(&side.evaluator.class_hint(class)?.1.name);
    let mut classes = now.classes.iter();
    if now.may_inherit(name)
        && !classes.any(|it| name_of(&upgrade.new, *it) == name_of(&upgrade.old, was_in))
    {
        return None;
    }
    let (owner, name) = (owner.clone(), name.to_owned());
    Some(Loss::Member {
        owner,
        name,
        was,
        was_in,
        is_sure,
    })
}

/// Which of the old objects of a value is the same as a new one: the one of that name, or the only one.
pub(super) fn counterpart<'o, 'm>(
    upgrade: &Upgrade<'m>,
    before: &'o [Object<'m>],
    object: &Object<'m>,
) -> Option<&'o Object<'m>> {
    let name_of = |side: &Side<'m>, object: &Object<'m>| match object {
        Object::Function(it) => {
            let class = it
                .receiver
                .and_then(|class| side.evaluator.class_hint(class));
            Some((class.map(|(_, hint)| &hint.name), &it.hint.name))
        }
        _ => Some((None, &side.evaluator.class_hint(object.class()?)?.1.name)),
    };
    let name = name_of(&upgrade.new, object)?;
    let same = before
        .iter()
        .find(|it| name_of(&upgrade.old, it) == Some(name));
    same.or(before.first().filter(|_| before.len() == 1))
}

/// What the path `a.b.c` or `a.b:c` has lost. All of it must have been there, or it was no path.
pub(super) fn of_path<'m>(upgrade: &mut Upgrade<'m>, path: &str) -> Option<Loss<'m>> {
    let (old_index, dotted) = (upgrade.old.environment.index(), path.replace(':', "."));
    let module_part = path.split(':').next().unwrap_or(path);
    let module = old_index.existing_prefixes(module_part).last()?;
    let names = Vec::from_iter(dotted[module.len()..].split('.').skip(1));

    let mut loss = of_import(upgrade, module, None);
    let mut objects = vec![upgrade.new.evaluator.module(module)];
    let mut failing = None;
    for (position, name) in names.iter().enumerate() {
        let Some(owner) = objects.first().cloned() else {
            break;
        };
        if !upgrade.new.evaluator.presence(&owner, name).is_shown() {
            failing = Some((position, owner));
            break;
        }
        objects = upgrade.new.evaluator.attribute(&owner, name);
    }
    if loss.is_none() && failing.is_none() {
        return None;
    }

    let mut before = vec![Object::Module(module)];
    for (position, name) in names.iter().enumerate() {
        let owner = before.first()?.clone();
        if !upgrade.old.evaluator.presence(&owner, name).is_shown() {
            return None;
        }
        if let Some((_, now)) = failing
            .as_ref()
            .filter(|it| it.0 == position && loss.is_none())
        {
            loss = of_object(upgrade, &before, now, name);
        }
        before = upgrade.old.evaluator.attribute(&owner, name);
    }
    loss
}

/// What tells one loss from another: the address of the module's name or of the class, if any, the name, and
/// whether the owner's class is exact.
pub(super) type LossKey = (usize, String, bool);

impl<'m> Loss<'m> {
    pub fn key(&self) -> LossKey {
        match self {
            Self::Module { name, .. } => (0, name.clone(), false),
            Self::Name { module, name, .. } => (module.as_ptr().addr(), name.clone(), false),
            Self::Member { owner, name, .. } => {
                let class = owner
                    .class()
                    .map_or(0, |it| std::ptr::from_ref(it.class).addr());
                (
                    class,
                    name.clone(),
                    !matches!(
                        owner,
                        Object::Instance {
                            is_exact: false,
                            ..
                        }
                    ),
                )
            }
        }
    }

    /// Searches the new code for other ways in which it provides the name, and gives the break if
    /// there is none.
    pub fn confirm(self, upgrade: &mut Upgrade<'m>, cause: Cause) -> Option<Break> {
        match self {
            Self::Module { name, is_sure } => confirm_module(upgrade, name, is_sure, cause),
            Self::Name {
                module,
                name,
                is_sure,
            } => confirm_name(upgrade, module, &name, is_sure, cause),
            Self::Member {
                owner,
                name,
                was,
                was_in,
                is_sure,
            } => {
                if is_provided_otherwise(upgrade, &owner, &name, was, is_sure) {
                    return None;
                }
                let hierarchy = upgrade.new.evaluator.hierarchy(owner.class()?);
                let mut suspects = vec![was.module];
                suspects.extend(hierarchy.classes.iter().map(|it| it.definition.module));
                let name = format!("{}.{name}", upgrade.old.class_name(was_in));
                Some(Break {
                    is_sure,
                    ..Break::new(name, cause, &suspects)
                })
            }
        }
    }
}

fn confirm_module(
    upgrade: &mut Upgrade<'_>,
    name: String,
    is_sure: bool,
    cause: Cause,
) -> Option<Break> {
    if let Some((package, last)) = name.rsplit_once('.') {
        let new = &mut upgrade.new;
        add_assigners(new, package, last);
        let is_registered = new.evaluator.resolver.is_assigned(package, Some(last));
        if is_registered || (!is_sure && new.environment.quotes(package, last)) {
            return None;
        }
    }
    Some(Break {
        is_sure,
        ..Break::new(name.clone(), cause, &[&name])
    })
}

/// Lets the resolver know the modules of a distribution that may set a name on another.
fn add_assigners<'m>(side: &mut Side<'m>, module: &str, name: &str) -> Vec<Unit<'m>> {
    let units = side.units_with(name, module);
    let files = units
        .iter()
        .filter_map(|it| side.environment.index().file(it.module));
    side.evaluator.resolver.add_assigners(files);
    units
}

fn confirm_name<'m>(
    upgrade: &mut Upgrade<'m>,
    module: &'m str,
    name: &str,
    was_sure: bool,
    cause: Cause,
) -> Option<Break> {
    let dotted = format!("{module}.{name}");
    let units = add_assigners(&mut upgrade.new, module, name);
    let answer_for = |key: &str| {
        units
            .iter()
            .find_map(|it| it.uses.served_elsewhere.get(key))
    };
    // A table that is made from a list of names may have them without their module.
    let answer = answer_for(&dotted).or(answer_for(name).filter(|is_served| **is_served));
    let is_sure = match (
        upgrade.new.evaluator.presence_in_module(module, name),
        answer,
    ) {
        (Presence::Absent, _) => was_sure,
        (Presence::Unshown, Some(false)) => true,
        // A table that was not understood may have the name, and so may a module without source.
        (Presence::Unshown, None)
            if !upgrade.new.environment.quotes(module, name)
                && !gains_a_hidden_star(upgrade, module) =>
        {
            false
        }
        _ => return None,
    };
    let (mut suspects, mut shown) = (vec![&*dotted, module], dotted.clone());
    if let Presence::Defined(was) = upgrade.old.evaluator.presence_in_module(module, name) {
        suspects.push(was.module);
        // The importer had the name from a star import.
        if upgrade.is_own(module) {
            shown = upgrade.old.shortest_name(was, name);
        }
    }
    Some(Break {
        is_sure,
        moved_to: new_place(upgrade, module, name, &units),
        ..Break::new(shown, cause, &suspects)
    })
}

/// Whether a module now takes its names by a star from one of which nothing is known.
fn gains_a_hidden_star(upgrade: &Upgrade<'_>, module: &str) -> bool {
    let stars_of = |side: &Side<'_>| {
        let module = side.environment.module(module);
        module.map_or(Vec::new(), |it| it.definitions.star_imports.clone())
    };
    let (before, index) = (stars_of(&upgrade.old), upgrade.new.environment.index());
    let is_hidden = |star: &str| index.file(star).is_none() && index.stub_of(star).is_none();
    let mut stars = stars_of(&upgrade.new).into_iter();
    stars.any(|star| is_hidden(&star) && !before.contains(&star))
}

/// The public path of a function or class that has left a module. `units` are the new modules that
/// mention its name.
fn new_place<'m>(
    upgrade: &mut Upgrade<'m>,
    module: &str,
    name: &str,
    units: &[Unit<'m>],
) -> Option<String> {
    let Target::Defined(was) = upgrade.old.evaluator.resolver.evaluate(module, name) else {
        return None;
    };
    let mut places = Vec::new();
    for place in units.iter().map(|unit| unit.module).chain([was.module]) {
        let definitions = upgrade
            .new
            .environment
            .module(place)
            .map(|it| &it.definitions);
        let Some(binding) = definitions.and_then(|it| it.names.get(name)) else {
            continue;
        };
        let is_alike = match (&was.binding.value, &binding.value) {
            (Value::Class(_), Value::Class(_)) | (Value::Function(_), Value::Function(_)) => true,
            (Value::Constant, Value::Constant) => {
                binding.intent == Intent::Defined && !name.starts_with('_')
            }
            _ => false,
        };
        // What was there all along under the same name is another thing.
        let is_new_there = !upgrade.old.evaluator.resolver.namespace(place).binds(name);
        if is_alike && (is_new_there || place == was.module) {
            places.push(upgrade.new.shortest_name(
                Definition {
                    module: place,
                    binding,
                },
                name,
            ));
        }
    }
    places.retain(|path| is_public_module(path) || name.starts_with('_'));
    places
        .into_iter()
        .min_by_key(|path| (path.len(), path.clone()))
}

/// Whether other code may give a member to a class or an instance that no longer defines it.
fn is_provided_otherwise<'m>(
    upgrade: &mut Upgrade<'m>,
    owner: &Object<'m>,
    name: &str,
    was: Definition<'m>,
    is_sure: bool,
) -> bool {
    let Some(class) = owner.class() else {
        return true;
    };
    let hierarchy = upgrade.new.evaluator.hierarchy(class);
    let was_an_override = upgrade
        .old
        .evaluator
        .function_hint(was)
        .is_some_and(|it| it.calls_super);
    let mut modules = Vec::from_iter(hierarchy.classes.iter().map(|it| it.definition.module));
    modules.dedup();
    let is_own_class = upgrade.is_own(class.definition.module);
    let new = &mut upgrade.new;
    if !is_sure {
        let mut foreign = modules
            .iter()
            .filter(|it| upgrade.own_modules.binary_search(it).is_err());
        if was_an_override || foreign.any(|module| new.environment.quotes(module, name)) {
            return true;
        }
    }

    let is_method = matches!(was.binding.value, Value::Function(_));
    let may_be_a_subclass = matches!(
        owner,
        Object::Instance {
            is_exact: false,
            ..
        }
    );
    modules.extend(upgrade.own_modules.first());
    modules.dedup_by_key(|module| top_level_name(module));
    let units = Vec::from_iter(
        modules
            .iter()
            .flat_map(|module| new.units_with(name, module)),
    );
    units.into_iter().any(|unit| {
        let mut stores = unit.uses.stores.iter().filter(|(_, stored)| stored == name);
        let is_stored = stores.any(|(target, _)| {
            let targets = new.evaluator.value(unit, *target);
            // A test that replaces a method on one instance does not bring the method back.
            !is_method || targets.iter().any(|it| matches!(it, Object::Class(_)))
        });
        // A package does not make instances of the subclasses that its users write.
        let may_have_made_it =
            is_own_class || upgrade.own_modules.binary_search(&unit.module).is_err();
        is_stored
            || (may_be_a_subclass && may_have_made_it && new.has_subclass_with(unit, class, name))
    })
}
