//! Compares the Python source of two wheels, to find API changes, hidden code and new capabilities.

mod api;
mod capabilities;

pub(crate) use api::api_alert;

use super::delta::Delta;
use super::files::{FileDelta, FileState, WheelPair};
use super::unexamined::Unexamined;
use crate::error::Result;
use crate::python::{Code, Loader, ModuleCache, Tests};
use crate::sides::{Side, Sides};
use pysource::{FileId, Sources};
use std::collections::HashSet;

/// Adds the API changes and the alerts about code to a delta whose files are already paired.
///
/// Resolving names uses only one thread, so `meanwhile` runs in parallel and is given the delta's files.
/// The new wheel's modules go into `shared_cache`, if there is one.
pub(super) fn compare(
    delta: &mut Delta,
    wheels: &WheelPair<'_>,
    shared_cache: Option<&ModuleCache>,
    meanwhile: impl FnOnce(&mut [FileDelta]) -> Result<()> + Send,
) -> Result<()> {
    let threads = &wheels.engine().threads;
    let own_cache = ModuleCache::for_definitions();
    let code_of = |wheel, cache| {
        let engine = wheels.engine();
        let code = Code::of_examined(wheel, Loader { engine, cache });
        code.with_stand_ins(".py").with_stand_ins(".pyi")
    };
    let code = Sides {
        old: code_of(&wheels.old, &own_cache),
        new: code_of(&wheels.new, shared_cache.unwrap_or(&own_cache)),
    };
    let tests = Sides {
        old: Tests::of(&code.old, delta.old_report().entry_points()),
        new: Tests::of(&code.new, delta.new_report().entry_points()),
    };
    let changed = changed_sources(delta.files(), &code);
    let (old, new) = threads.join(
        || load_runnable(changed.iter().filter_map(|it| it.old), &code.old),
        || load_runnable(changed.iter().filter_map(|it| it.new), &code.new),
    );
    let runnable = Sides { old, new };

    let ((mut alerts, api), done_meanwhile) = threads.join(
        || {
            let alerts = capabilities::alerts(&runnable, &code, &tests);
            (alerts, api::compare(&code, &tests, runnable.new.clone()))
        },
        || meanwhile(&mut delta.files),
    );
    done_meanwhile?;
    code.old.check()?;
    code.new.check()?;
    wheels.check_interruption()?;

    alerts.extend(api_alert(api.changes(), delta));
    delta.add_alerts(alerts);
    delta.api = Some(api);
    delta.unexamined = unexamined(&changed, &code, &tests);
    Ok(())
}

/// The modules, scripts and stubs that differ or were renamed. A side is `None` if it has no such file.
fn changed_sources(files: &[FileDelta], code: &Sides<Code<'_>>) -> Vec<Sides<Option<FileId>>> {
    let source = |code: &Code<'_>, state: Option<&FileState>| {
        let file = state?.member?;
        (code.path(file).ends_with(".pyi") || code.is_python(file)).then_some(file)
    };
    let files = files.iter();
    let changed = files.filter(|file| file.changes_content() || file.old_path().is_some());
    let sources = changed.map(|file| Sides {
        old: source(&code.old, file.old_file()),
        new: source(&code.new, file.new_file()),
    });
    sources.collect()
}

/// Parses and returns the modules and scripts in `sources`. Stubs are parsed later, if the API depends on them.
fn load_runnable(sources: impl Iterator<Item = FileId>, code: &Code<'_>) -> Vec<FileId> {
    let files = Vec::from_iter(sources.filter(|file| !code.path(*file).ends_with(".pyi")));
    code.load(&files);
    files
}

/// Lists the files that were not examined: each changed file once, and then the others that the results depend on.
fn unexamined(
    changed: &[Sides<Option<FileId>>],
    code: &Sides<Code<'_>>,
    tests: &Sides<Tests<'_>>,
) -> Vec<Unexamined> {
    let of_file = |side, file| {
        let code: &Code<'_> = code.get(side);
        Some(Unexamined::new(side, code.path(file), code.skipped(file)?))
    };
    let mut all = Vec::new();
    let mut listed = HashSet::new();
    // Removed modules and tests that do not compile are left out, since neither can hide new behaviour.
    for (old, new) in changed.iter().filter_map(|it| Some((it.old, it.new?))) {
        listed.insert(new);
        let old = old.filter(|old| !tests.old.may_contain(*old));
        let mut sides = Vec::from_iter(of_file(Side::New, new));
        sides.retain(|it| it.could_run() || !tests.new.may_contain(new));
        sides.extend(old.and_then(|old| of_file(Side::Old, old)));
        all.extend(sides.into_iter().min_by_key(|it| !it.could_run()));
    }
    let others = code.new.files().filter(|file| !listed.contains(file));
    let mut others = Unexamined::among(others, &code.new, Side::New);
    others.extend(Unexamined::among([], &code.old, Side::Old));
    let paths: HashSet<&str> = all
        .iter()
        .filter(|it| it.could_run())
        .map(Unexamined::path)
        .collect();
    others.retain(|it| it.could_run() && !paths.contains(it.path()));
    all.extend(others);
    all
}
