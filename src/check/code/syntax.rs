//! Reports modules that do not compile or were not examined, syntax that is too new for an allowed Python, and a
//! Requires-Python that allows no Python.

use super::dependencies::likely_modules;
use super::reached::Reached;
use crate::check::subject::Subject;
use crate::format::{EntryPoints, Field};
use crate::python::Skipped;
use crate::report::{Finding, Findings, Help, Rule};
use crate::text::{quote, shorten};
use foldhash::HashSet;
use pysource::{
    FileId, Import, NEWEST_MINOR, NewSyntax, Sources, Unparsed, first_minor_with,
    is_standard_library, top_level_name,
};
use std::cmp::Reverse;

const LONGEST_MESSAGE: usize = 160;

pub(super) fn check(reached: &Reached<'_>, subject: &Subject<'_>, findings: &mut Findings) {
    findings.extend(no_python_fits(subject));
    let code = reached.code;
    let is_for_python_3 = subject.pythons.oldest_minor().is_some();
    let entries = subject.report.entry_points().into_iter();
    let entries = entries.flat_map(EntryPoints::valid_entries);
    let entry_modules: HashSet<&str> = entries.map(|entry| entry.module()).collect();

    // Entry point modules are needed even if they are not reached, since their targets are looked up in them.
    let mut needed = Vec::from_iter(entry_modules.iter().filter_map(|it| code.index().file(it)));
    // A wheel that is also for Python 2 may have modules for that alone.
    let others = reached
        .others
        .iter()
        .filter(|_| !subject.pythons.allows_python_2());
    for (name, file) in reached.files().chain(others.copied()) {
        needed.push(file);
        let Some(error) = code.skipped(file).and_then(|it| it.syntax_error) else {
            continue;
        };
        if findings.is_full() {
            return;
        } else if !is_for_python_3 {
            let why = "is not valid syntax for Python 3.7 or later";
            findings.push(Finding::about(Rule::NotExamined, code.path(file), why));
        } else if entry_modules.contains(name) || !may_be_data(name, reached) {
            let message = shorten(&error.message, LONGEST_MESSAGE);
            let fault = format!("does not compile on any Python 3: {message}");
            findings.push(reached.finding(Rule::SyntaxInvalid, name, error.line, fault));
        }
    }

    needed.sort_unstable();
    needed.dedup();
    let skipped = |file: FileId| Some((file, code.skipped(file)?));
    let mut unexamined = Vec::from_iter(needed.into_iter().filter_map(skipped));
    unexamined.retain(|(_, skipped)| skipped.syntax_error.is_none());
    // One finding stands for all the modules that a spent budget leaves out.
    unexamined.retain(|(file, _)| !matches!(code.parsed(*file), Err(Unparsed::OverBudget)));
    unexamined.extend(code.over_budget());
    for (file, skipped) in unexamined {
        findings.push(incomplete(code.path(file), &skipped));
    }
    if is_for_python_3 {
        findings.extend(newest_feature(reached, subject));
    }
}

/// Whether a file may be a template rather than code: nothing imports it, and its directory has no `__init__.py`.
fn may_be_data<'a>(module: &'a str, reached: &Reached<'a>) -> bool {
    let index = reached.code.index();
    let (folder, _) = module.rsplit_once('.').unwrap_or_default();
    index.is_namespace(folder)
        && !index.is_package(module)
        && reached.reach.chain(module).len() == 1
}

/// The finding for a module that could not be examined, which makes the outcome incomplete.
fn incomplete(path: &str, skipped: &Skipped) -> Finding {
    let finding = Finding::about(Rule::LimitExceeded, path, &skipped.reason);
    match skipped.limit {
        Some(limit) => finding.with_limit(limit),
        None => finding
            .with_remark("; save it as UTF-8")
            .with_help(Help::OfRule(Rule::NotExamined)),
    }
}

fn no_python_fits(subject: &Subject<'_>) -> Option<Finding> {
    let metadata = subject.report.metadata()?;
    let header = metadata.all(Field::RequiresPython).next()?;
    let value = quote(header.value().trim());
    let fault = if subject.pythons.required.is_empty() {
        format!("no Python version satisfies {value}")
    } else if subject.pythons.allowed.is_empty() {
        format!("{value} excludes every Python that the wheel's tags name")
    } else {
        return None;
    };
    let (path, line) = (subject.wheel.layout.path("METADATA"), header.line());
    Some(Finding::inside(Rule::PythonTooNew, &path, line, fault))
}

/// Reports what is too new in one finding for all modules, since raising Requires-Python fixes them all.
fn newest_feature(reached: &Reached<'_>, subject: &Subject<'_>) -> Option<Finding> {
    // A backport has the module's name in its own.
    let backports = Vec::from_iter(subject.requirements().flat_map(|it| likely_modules(&it)));
    let is_provided =
        |top: &str| reached.code.index().contains(top) || backports.iter().any(|it| it == top);
    let mut uses = Vec::new();
    for (name, module) in reached.modules() {
        let sure = module
            .imports
            .iter()
            .filter(|it| it.is_sure_in(reached.minor));
        let imported = sure.filter_map(|import| newest_in(import, reached.minor, is_provided));
        let written = module
            .newest_syntax
            .iter()
            .chain(&module.on_import.newest_feature)
            .cloned();
        let too_new = written
            .chain(imported)
            .filter(|it| it.since_minor > reached.minor);
        uses.extend(
            too_new
                .min_by_key(|it| Reverse(it.since_minor))
                .map(|it| (name, it)),
        );
    }
    let (name, newest) = uses.iter().min_by_key(|(_, it)| Reverse(it.since_minor))?;
    let fault = format!(
        "{} needs Python 3.{}, but the wheel allows 3.{}",
        shorten(&newest.what, LONGEST_MESSAGE),
        newest.since_minor,
        reached.minor
    );
    let finding = reached.finding(Rule::PythonTooNew, name, newest.line, fault);
    Some(finding.likewise(uses.len() - 1, "module"))
}

/// The newest module or name of the standard library that an import takes.
fn newest_in(import: &Import, oldest: u8, is_provided: impl Fn(&str) -> bool) -> Option<NewSyntax> {
    let module = &*import.module;
    let top = top_level_name(module);
    let first = (oldest..=NEWEST_MINOR).find(|minor| is_standard_library(*minor, top))?;
    let mut found = Vec::new();
    if first > oldest && !is_provided(top) {
        found.push((first, top.to_owned()));
    }
    let names = import.named().map(|name| (module, name));
    for (module, name) in names.chain(module.rsplit_once('.')) {
        found.extend(
            first_minor_with(module, name).map(|minor| (minor, format!("{module}.{name}"))),
        );
    }
    let (since_minor, name) = found.into_iter().max()?;
    Some(NewSyntax {
        what: quote(&name).to_string(),
        since_minor,
        line: import.line,
    })
}
