//! Finding the modules that are reached, and giving them to each rule.

use super::wheel_model::{self, Reached};
use super::{entry_points, imports, syntax};
use crate::check::layout::fault_at_top;
use crate::check::subject::Subject;
use crate::error::Result;
use crate::examine::ExaminedFile;
use crate::format::layout;
use crate::python::{Model, ModuleIndex, Reach, Source};
use crate::report::Findings;

pub(crate) fn check(subject: &Subject<'_>, findings: &mut Findings) -> Result<()> {
    let parser = |sources: &[&Source<ExaminedFile<'_>>]| wheel_model::parse_all(sources, subject);
    let mut model = Model::new(wheel_model::index(subject), &parser);
    let entries = entry_points::valid(subject);
    let declared = imports::declared(subject);

    let mut roots = top_level_modules(&model.index, subject);
    let commands = entries.iter().filter(|entry| entry.is_script());
    roots.extend(commands.map(|entry| entry.module().to_owned()));
    let reach = Reach::from(&roots, &mut model)?;
    let named = entries.iter().map(|entry| entry.module().to_owned());
    model.load(
        named
            .chain(declared.iter().map(|one| one.name.clone()))
            .collect(),
    )?;

    let reached = Reached::all(&reach, &model);
    let absent = imports::check(&reached, &declared, &model, subject, findings)?;
    entry_points::check(&entries, &absent, &model, subject, findings);
    syntax::check(&reached, subject, findings);
    Ok(())
}

/// Strays such as `tests` have their own finding, and nobody imports them.
fn top_level_modules(index: &ModuleIndex<ExaminedFile<'_>>, subject: &Subject<'_>) -> Vec<String> {
    let is_meant = |name: &&str| {
        let Some(source) = index.source(name) else {
            return false;
        };
        let file = layout::file_name(&source.place.member.name);
        let top = if source.is_package { name } else { file };
        fault_at_top(top, subject).is_none()
    };
    let names = index.top_level_names().into_iter();
    names.filter(is_meant).map(str::to_owned).collect()
}
