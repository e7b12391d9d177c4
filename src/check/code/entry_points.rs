//! Commands and plugins that name what is not there, or that are in a mistyped group.

use super::wheel_model::WheelModel;
use crate::check::subject::Subject;
use crate::format::lines::before;
use crate::format::{EntryPoint, EntryPoints, Field};
use crate::python::{Lookup, NEWEST_MINOR, OLDEST_MINOR, is_standard_library};
use crate::report::{Finding, Findings, Rule};
use crate::text::quote;
use foldhash::HashSet;

/// In lower case, without punctuation.
const MEANT_FOR_COMMANDS: [&str; 7] = [
    "scripts",
    "script",
    "consolescripts",
    "consolescript",
    "guiscripts",
    "guiscript",
    "projectscripts",
];

/// The others have their finding from `verify`.
pub(super) fn valid<'a>(subject: &Subject<'a>) -> Vec<&'a EntryPoint> {
    let file = subject.report.entry_points().into_iter();
    file.flat_map(EntryPoints::valid_entries).collect()
}

/// What is in `reported` has its finding as a broken import.
pub(super) fn check(
    entries: &[&EntryPoint],
    reported: &HashSet<String>,
    model: &WheelModel<'_, '_>,
    subject: &Subject<'_>,
    findings: &mut Findings,
) {
    let path = subject.wheel.layout.path("entry_points.txt");
    let metadata = subject.report.metadata();
    let stands_alone =
        metadata.is_some_and(|metadata| metadata.all(Field::RequiresDist).next().is_none());
    let mut misfiled_groups = HashSet::default();
    for entry in entries {
        let mut report =
            |rule, fault| findings.push(Finding::inside(rule, &path, entry.line(), fault));
        if is_misfiled(entry) && misfiled_groups.insert(entry.group()) {
            let fault = format!(
                "{} is in the group {}, from which no command is installed",
                quote(entry.name()),
                quote(entry.group())
            );
            report(Rule::EntryPointMisfiled, fault);
        }
        if let Some(fault) = unresolved(entry, stands_alone, reported, model) {
            let kind = if entry.is_script() {
                "command"
            } else {
                "plugin"
            };
            let fault = format!("the {kind} {} names {fault}", quote(entry.name()));
            report(Rule::EntryPointUnresolved, fault);
        }
    }
}

fn is_misfiled(entry: &EntryPoint) -> bool {
    let mut group = entry.group().to_ascii_lowercase();
    group.retain(|c| c.is_ascii_alphanumeric());
    !entry.is_script() && MEANT_FOR_COMMANDS.contains(&&*group)
}

fn unresolved(
    entry: &EntryPoint,
    stands_alone: bool,
    reported: &HashSet<String>,
    model: &WheelModel<'_, '_>,
) -> Option<String> {
    let module = entry.module();
    match model.find_module(module) {
        Lookup::Absent(dotted) if reported.contains(&dotted) => None,
        Lookup::Absent(_) => Some(format!(
            "the module {}, which is not in the wheel",
            quote(module)
        )),
        Lookup::Foreign if stands_alone && !comes_with_python(module) => Some(format!(
            "the module {}, which is not in the wheel, and there are no dependencies",
            quote(module)
        )),
        Lookup::Foreign => None,
        Lookup::Possible => {
            let attribute = before(entry.attribute()?, &['.']);
            match model.find_name(module, attribute) {
                Lookup::Absent(dotted) if !reported.contains(&dotted) => Some(format!(
                    "{} in {}, which has no such name",
                    quote(attribute),
                    quote(module)
                )),
                _ => None,
            }
        }
    }
}

fn comes_with_python(module: &str) -> bool {
    (OLDEST_MINOR..=NEWEST_MINOR).any(|minor| is_standard_library(minor, before(module, &['.'])))
}
