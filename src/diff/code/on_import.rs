//! The alerts about modules whose import now starts a process or opens a connection.

use crate::diff::alert::{Alert, AlertKind};
use crate::diff::location::Location;
use crate::format::layout::file_name;
use crate::python::{self, Code, Tests};
use crate::sides::{Side, Sides};
use crate::wording::Wording;
use pysource::{
    Action, Actions, Body, Call, Capability, FileId, NEWEST_MINOR, Resolver, Sources, TOP_LEVEL,
};
use std::collections::HashSet;

const CAPABILITIES: [Capability; 2] = [Capability::Processes, Capability::Network];

/// What importing one module does.
struct Effect<'a> {
    module: &'a str,
    file: FileId,
    capability: Capability,
    action: Action<'a>,
}

impl<'a> Effect<'a> {
    /// What stays the same when the code moves to another module.
    fn signature(&self) -> (&'a str, &str) {
        (self.action.site.name, &self.action.function)
    }
}

/// `changed` lists the modules and scripts that differ.
pub(super) fn alerts(
    changed: &Sides<Vec<FileId>>,
    code: &Sides<Code<'_>>,
    tests: &Sides<Tests<'_>>,
) -> Vec<Alert> {
    let edited = modules_among(&changed.new, &code.new);
    let mut suspects = edited.clone();
    // Most upgrades give no function a new action, and their unchanged modules need not be parsed.
    if has_newly_acting_function(&edited, code, &tests.new) {
        suspects = code.new.modules();
    } else {
        suspects.extend(newly_imported(&edited, code));
        suspects.sort_unstable();
        suspects.dedup();
    }
    let mut effects = effects_of(&suspects, &code.new);
    effects.retain(|it| is_imported(it, &code.new, &tests.new));
    if effects.is_empty() {
        return Vec::new();
    }

    let mut old_modules = modules_among(&changed.old, &code.old);
    let counterparts = effects.iter().map(|it| it.module);
    old_modules.extend(counterparts.filter_map(|name| Some((name, code.old.index().file(name)?))));
    let mut before = effects_of(&old_modules, &code.old);
    before.retain(|it| is_imported(it, &code.old, &tests.old));
    let [had, has] = [&before, &effects]
        .map(|all| HashSet::<_>::from_iter(all.iter().map(|it| (it.module, it.capability))));
    let ended = before
        .iter()
        .filter(|it| !has.contains(&(it.module, it.capability)));
    let moved = HashSet::<_>::from_iter(ended.map(Effect::signature));
    let loaded = code.as_ref().map(loaded_with_the_package);

    let mut sites = HashSet::new();
    let mut alerts = Vec::new();
    for effect in &effects {
        let is_new = !had.contains(&(effect.module, effect.capability))
            && !moved.contains(&effect.signature());
        let is_newly_loaded = code.old.index().contains(effect.module)
            && loaded.new.contains(effect.module)
            && !loaded.old.contains(effect.module);
        if (is_new || is_newly_loaded) && sites.insert((effect.action.site, effect.capability)) {
            alerts.push(alert(effect, is_new, &code.new));
        }
    }
    alerts
}

fn modules_among<'a>(files: &[FileId], code: &'a Code<'_>) -> Vec<(&'a str, FileId)> {
    let files = HashSet::<_>::from_iter(files);
    let mut modules = code.modules();
    modules.retain(|(_, file)| files.contains(file));
    modules
}

/// Whether an edited function leads to an action that it did not lead to before. A module that did
/// not change may call that function on import.
fn has_newly_acting_function(
    edited: &[(&str, FileId)],
    code: &Sides<Code<'_>>,
    tests: &Tests<'_>,
) -> bool {
    let mut functions = Vec::new();
    for &(module, _) in edited.iter().filter(|(_, file)| !tests.may_contain(*file)) {
        let Sides { old, new } = code
            .as_ref()
            .map(|it| it.module(module).map(|it| &it.call_graph));
        for (name, calls) in new.iter().flat_map(|graph| &graph.bodies) {
            let before = old.and_then(|graph| graph.bodies.get(name));
            if **name != *TOP_LEVEL && !before.is_some_and(|before| are_alike(before, calls)) {
                functions.push(Body { module, name });
            }
        }
    }
    let new = Actions::of(&functions, &code.new);
    functions.retain(|body| CAPABILITIES.iter().any(|it| new.get(*body, *it).is_some()));
    let old = Actions::of(&functions, &code.old);
    functions.iter().any(|body| {
        CAPABILITIES
            .iter()
            .any(|it| new.get(*body, *it).is_some() && old.get(*body, *it).is_none())
    })
}

fn are_alike(a: &[Call], b: &[Call]) -> bool {
    a.iter()
        .map(|it| &it.function)
        .eq(b.iter().map(|it| &it.function))
}

/// The modules that an edited module imports and did not import before.
fn newly_imported<'a>(
    edited: &[(&'a str, FileId)],
    code: &'a Sides<Code<'_>>,
) -> Vec<(&'a str, FileId)> {
    let imported_by = |module: &str, code: &'a Code<'_>| {
        let resolver = Resolver::new(code, Vec::new());
        let mut names = HashSet::new();
        for import in code.module(module).iter().flat_map(|it| &it.imports) {
            names.extend(code.index().existing_prefixes(&import.module));
            names.extend(resolver.submodules_in(import));
        }
        names
    };
    let mut modules = Vec::new();
    for (module, _) in edited {
        let (old, new) = (
            imported_by(module, &code.old),
            imported_by(module, &code.new),
        );
        let gained = new.difference(&old);
        modules.extend(gained.filter_map(|name| Some((*name, code.new.index().file(name)?))));
    }
    modules
}

fn effects_of<'a>(modules: &[(&'a str, FileId)], code: &'a Code<'_>) -> Vec<Effect<'a>> {
    code.load(&Vec::from_iter(modules.iter().map(|(_, file)| *file)));
    let top_level = |module| Body {
        module,
        name: TOP_LEVEL,
    };
    let actions = Actions::of(
        &Vec::from_iter(modules.iter().map(|it| top_level(it.0))),
        code,
    );
    let mut effects = Vec::new();
    for &(module, file) in modules {
        for capability in CAPABILITIES {
            if let Some(action) = actions.get(top_level(module), capability).cloned() {
                effects.push(Effect {
                    module,
                    file,
                    capability,
                    action,
                });
            }
        }
    }
    effects
}

/// Tests and `__main__.py` are run and not imported, unless the rest of the package imports them.
fn is_imported(effect: &Effect<'_>, code: &Code<'_>, tests: &Tests<'_>) -> bool {
    if file_name(code.path(effect.file)) != "__main__.py" {
        return !tests.contain(effect.file);
    }
    let resolver = Resolver::new(code, Vec::new());
    let importers = code.modules_with("__main__").into_iter();
    let mut imports = importers
        .filter_map(|name| code.module(name))
        .flat_map(|it| &it.imports);
    imports.any(|it| {
        *it.module == *effect.module || resolver.submodules_in(it).contains(&effect.module)
    })
}

fn loaded_with_the_package<'a>(code: &'a Code<'_>) -> HashSet<&'a str> {
    let reach = python::reach(
        code,
        &mut Resolver::new(code, Vec::new()),
        None,
        None,
        NEWEST_MINOR,
    );
    reach.modules().iter().copied().collect()
}

fn alert(effect: &Effect<'_>, is_new: bool, code: &Code<'_>) -> Alert {
    let Action {
        first_line,
        site,
        line,
        function,
    } = &effect.action;
    let what = match effect.capability {
        Capability::Processes => "can start a process",
        _ => "can open a connection",
    };
    let mut words = Wording::new(&format!("{what} on import, with ")).value(function);
    if let Some(file) = code
        .index()
        .file(site.module)
        .filter(|_| site.name != TOP_LEVEL)
    {
        let place = format!("{}:{line}", code.path(file));
        words = words
            .words(" in ")
            .value(site.name)
            .words(" (")
            .name(&place)
            .words(")");
    }
    if !is_new {
        words = words.words(", and importing the package now loads this module");
    }
    let location = Location::new(Side::New, code.path(effect.file)).at_line(*first_line);
    Alert::about(AlertKind::RunsOnImport, location, &words)
}
