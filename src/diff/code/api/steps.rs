//! From two wheels to their API deltas, parsing only the modules that the result depends on.

use super::comparer::Comparer;
use super::modules;
use super::scope::{Scope, WheelModel};
use crate::diff::api::ApiDelta;
use crate::diff::code::changed;
use crate::diff::code::parser::{Parser, WheelSource};
use crate::diff::location::Location;
use crate::diff::paths::{self, Tests, is_bytecode, module_stem};
use crate::diff::unexamined::Unexamined;
use crate::error::Result;
use crate::examine::{ExaminedFile, ExaminedWheel};
use crate::format::layout::in_site_packages;
use crate::limits::Limit;
use crate::python::{Model, ModuleIndex};
use crate::sides::{Side, Sides};
use std::collections::BTreeMap;

/// Each round parses the modules that the last one lacked. What is further away stays unknown.
const MOST_ROUNDS: usize = 12;

pub(in crate::diff::code) struct Outcome {
    pub api: ApiDelta,
    pub unexamined: Vec<Unexamined>,
}

pub(in crate::diff::code) fn compare<'a>(
    tests: &Sides<Tests<'_>>,
    parser: &Parser<'a>,
) -> Result<Outcome> {
    let wheels = parser.wheels;
    let parse_old = |sources: &[&WheelSource<'a>]| parser.parse_side(Side::Old, sources);
    let parse_new = |sources: &[&WheelSource<'a>]| parser.parse_side(Side::New, sources);
    let mut models = Sides {
        old: Model::new(index(&wheels.old, &tests.old), &parse_old),
        new: Model::new(index(&wheels.new, &tests.new), &parse_new),
    };
    let scope = Scope::find(&mut models, parser)?;
    let files = Sides {
        old: module_files(&wheels.old, &tests.old),
        new: module_files(&wheels.new, &tests.new),
    };

    let mut round = 1;
    loop {
        let mut comparer = Comparer::new(&models, scope.most_steps);
        modules::compare(&scope, &files, &mut comparer);
        let wanted = comparer.wanted();
        if wanted.is_empty() || round == MOST_ROUNDS || comparer.is_exhausted() {
            let mut unexamined = unparsed_stubs(&scope, &models);
            if comparer.is_exhausted() || scope.is_partial {
                unexamined.extend(too_entangled(&scope, &models));
            }
            let api = comparer.entries.finish();
            return Ok(Outcome { api, unexamined });
        }
        models.old.load(wanted.clone())?;
        models.new.load(wanted)?;
        wheels.check_interruption()?;
        round += 1;
    }
}

/// The files that can be a part of the API, with their paths in site-packages.
fn offered<'a>(
    wheel: &'a ExaminedWheel<'_>,
    tests: &Tests<'_>,
) -> impl Iterator<Item = (&'a str, ExaminedFile<'a>)> {
    let files = paths::content(wheel).filter(|file| !tests.contain(&file.member.name));
    files.filter_map(|file| Some((in_site_packages(&file.member.name)?, file)))
}

fn is_module(file: ExaminedFile<'_>) -> bool {
    module_stem(&file.member.name).is_some() && !is_bytecode(&file.member.name)
}

fn index<'a>(wheel: &'a ExaminedWheel<'_>, tests: &Tests<'_>) -> ModuleIndex<ExaminedFile<'a>> {
    let mut index = ModuleIndex::new();
    for (path, file) in offered(wheel, tests).filter(|(_, file)| is_module(*file)) {
        index.add(path, file);
    }
    for (path, file) in offered(wheel, tests).filter(|(path, _)| path.ends_with(".pyi")) {
        index.add_stub(path, file);
    }
    index
}

/// The path of each module's file, by the module's name.
fn module_files<'a>(wheel: &'a ExaminedWheel<'_>, tests: &Tests<'_>) -> BTreeMap<String, &'a str> {
    let mut files = BTreeMap::new();
    for (_, file) in offered(wheel, tests).filter(|(_, file)| is_module(*file)) {
        let stem = module_stem(&file.member.name).unwrap_or_default();
        let name = stem.trim_end_matches("/__init__").replace('/', ".");
        files.insert(name, &*file.member.name);
    }
    files
}

/// The `.py` files among the changed modules are named elsewhere.
fn unparsed_stubs(scope: &Scope, models: &Sides<WheelModel<'_, '_>>) -> Vec<Unexamined> {
    let of_side = |name: &str, side| {
        let model = models.get(side);
        let source = model.index.source(name).filter(|source| source.is_stub)?;
        let cause = model.parsed(name)?.as_ref().err()?;
        changed::unexamined(side, &source.place.member.name, cause)
    };
    let either = |name: &String| of_side(name, Side::New).or_else(|| of_side(name, Side::Old));
    scope.changed.iter().filter_map(either).collect()
}

fn too_entangled(scope: &Scope, models: &Sides<WheelModel<'_, '_>>) -> Option<Unexamined> {
    let mut names = scope.changed.iter();
    let source = names.find_map(|name| models.old.index.source(name))?;
    Some(Unexamined {
        location: Location::new(Side::Old, &source.place.member.name),
        reason: "and the other changed modules have more names and links than are followed, so the API deltas are incomplete".to_owned(),
        limit: Some(Limit::SourceSize),
    })
}
