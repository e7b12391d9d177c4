//! Compares the Python source of two wheels, to find API changes and risky code.

mod api;
mod capabilities;
mod on_import;

pub(crate) use api::api_alert;

use super::alert::Alert;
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
    let own_cache = ModuleCache::for_definitions();
    let caches = Sides {
        old: &own_cache,
        new: shared_cache.unwrap_or(&own_cache),
    };
    let code = code_of(wheels, caches);
    let comparison =
        CodeComparison::load(changed_sources(delta.files(), &code), delta, &code, wheels);
    let ((mut alerts, api), done_meanwhile) = wheels.engine().threads.join(
        || {
            let alerts = comparison.risk_alerts();
            (
                alerts,
                api::compare(&code, &comparison.tests, comparison.runnable.new.clone()),
            )
        },
        || meanwhile(&mut delta.files),
    );
    done_meanwhile?;
    alerts.extend(api_alert(api.changes(), delta));
    delta.api = Some(api);
    comparison.finish(alerts, delta, wheels)
}

/// Like [`compare`], but adds only the risk alerts.
pub(super) fn add_risks(
    delta: &mut Delta,
    wheels: &WheelPair<'_>,
    cache: &ModuleCache,
) -> Result<()> {
    let code = code_of(
        wheels,
        Sides {
            old: cache,
            new: cache,
        },
    );
    // A wheel for Windows often has the modules of the others with CRLF.
    let changed = changed_sources(delta.files(), &code);
    let are_alike = wheels.engine().threads.map(&changed, |file| {
        let both = file.old.zip(file.new);
        both.is_some_and(|(old, new)| {
            code.old.path(old) == code.new.path(new)
                && code.old.has_the_lines_of(old, &code.new, new)
        })
    });
    let changed = changed
        .into_iter()
        .zip(are_alike)
        .filter(|(_, are_alike)| !are_alike);
    let comparison = CodeComparison::load(
        changed.map(|(file, _)| file).collect(),
        delta,
        &code,
        wheels,
    );
    comparison.finish(comparison.risk_alerts(), delta, wheels)
}

fn code_of<'a>(wheels: &'a WheelPair<'_>, caches: Sides<&'a ModuleCache>) -> Sides<Code<'a>> {
    let engine = wheels.engine();
    let of_side = |wheel, cache| {
        let code = Code::of_examined(wheel, Loader { engine, cache });
        code.with_stand_ins(".py").with_stand_ins(".pyi")
    };
    Sides {
        old: of_side(&wheels.old, caches.old),
        new: of_side(&wheels.new, caches.new),
    }
}

struct CodeComparison<'a> {
    code: &'a Sides<Code<'a>>,
    tests: Sides<Tests<'a>>,
    changed: Vec<Sides<Option<FileId>>>,
    /// The changed modules and scripts.
    runnable: Sides<Vec<FileId>>,
    is_patch_release: bool,
}

impl<'a> CodeComparison<'a> {
    /// Parses the modules and scripts that differ.
    fn load(
        changed: Vec<Sides<Option<FileId>>>,
        delta: &Delta,
        code: &'a Sides<Code<'a>>,
        wheels: &WheelPair<'_>,
    ) -> Self {
        let (old, new) = wheels.engine().threads.join(
            || load_runnable(changed.iter().filter_map(|it| it.old), &code.old),
            || load_runnable(changed.iter().filter_map(|it| it.new), &code.new),
        );
        let [old_series, new_series] = [delta.old_report(), delta.new_report()].map(|report| {
            report
                .version()
                .map(|it| (it.epoch(), it.major(), it.minor()))
        });
        Self {
            code,
            tests: Sides {
                old: Tests::of(&code.old, delta.old_report().entry_points()),
                new: Tests::of(&code.new, delta.new_report().entry_points()),
            },
            changed,
            runnable: Sides { old, new },
            is_patch_release: old_series.is_some() && old_series == new_series,
        }
    }

    fn risk_alerts(&self) -> Vec<Alert> {
        let Self {
            code,
            tests,
            runnable,
            ..
        } = self;
        let mut alerts = capabilities::alerts(runnable, code, tests, self.is_patch_release);
        alerts.extend(on_import::alerts(runnable, code, tests));
        alerts
    }

    fn finish(&self, alerts: Vec<Alert>, delta: &mut Delta, wheels: &WheelPair<'_>) -> Result<()> {
        self.code.old.check()?;
        self.code.new.check()?;
        wheels.check_interruption()?;
        delta.add_alerts(alerts);
        delta.unexamined = unexamined(&self.changed, self.code, &self.tests);
        Ok(())
    }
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
