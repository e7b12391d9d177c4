//! Reports imports that neither the wheel, nor Python, nor any requirement provides.

use super::reached::Reached;
use crate::check::environment::{Installed, Provided, is_needed_with};
use crate::check::subject::Subject;
use crate::error::Result;
use crate::format::{Marker, Requirement};
use crate::python::{NEWEST_MINOR, is_standard_library};
use crate::report::{Finding, Findings, Help, Rule};
use crate::text::{quote, some_of};
use foldhash::HashSet;
use pysource::{Sources, top_level_name};

/// Code with one of these can make a module importable by itself.
const WAYS_TO_ADD_MODULES: [&str; 4] = ["sys.path", "sys.modules", "meta_path", "addsitedir"];

/// Each import is looked for in only this many of the modules that have such code.
const MOST_ADDERS: usize = 64;

/// The first import of a top-level module that is not the wheel's.
struct Foreign<'a> {
    name: &'a str,
    importer: &'a str,
    line: usize,
    /// The first allowed Python 3 without the module, if an earlier one has it.
    removed_in: Option<u8>,
}

pub(super) fn check(
    reached: &Reached<'_>,
    subject: &Subject<'_>,
    installed: Option<&Installed>,
    findings: &mut Findings,
) -> Result<()> {
    let mut foreign = foreign_imports(reached, subject);
    if foreign.is_empty() {
        return Ok(());
    }
    let requirements = Vec::from_iter(subject.requirements().filter(|it| is_needed_with(it, None)));
    let provided = match installed {
        Some(installed) => installed.provided_by(requirements, subject.limits())?,
        None => Provided {
            unknown: requirements,
            ..Provided::default()
        },
    };
    let unknown_names = HashSet::from_iter(provided.unknown.iter().flat_map(likely_modules));
    foreign.retain(|it| {
        !provided.modules.contains(it.name)
            && !unknown_names.contains(&it.name.to_ascii_lowercase())
    });
    forget_those_made_at_run_time(&mut foreign, reached);
    if foreign.is_empty() {
        return Ok(());
    }

    let mut unknown = provided.unknown.iter();
    if let Some(requirement) =
        unknown.find(|it| installed.is_none() || !is_for_another_machine(it, subject))
    {
        let names = some_of(foreign.iter().map(|it| quote(it.name)).collect::<Vec<_>>());
        let why = match installed {
            Some(_) => format!(
                "{} is missing from the environment, or is installed there as editable",
                quote(requirement.name().normalized())
            ),
            None => "no environment with the requirements was given".to_owned(),
        };
        let message = format!("cannot check whether a requirement provides {names}, since {why}");
        findings.push(Finding::new(Rule::NotExamined, message).with_help(Help::NameAnEnvironment));
        return Ok(());
    }
    for import in foreign {
        let name = quote(import.name);
        let fault = match import.removed_in {
            Some(minor) => format!(
                "imports {name}, which Python 3.{minor} no longer has, and which no requirement provides"
            ),
            None if is_for_an_extra(import.name, subject) => {
                format!("imports {name}, which only an extra requires")
            }
            None => format!("imports {name}, which no requirement provides"),
        };
        findings.push(reached.finding(
            Rule::DependencyUndeclared,
            import.importer,
            import.line,
            fault,
        ));
    }
    Ok(())
}

fn foreign_imports<'a>(reached: &Reached<'a>, subject: &Subject<'_>) -> Vec<Foreign<'a>> {
    let minors = Vec::from_iter(subject.pythons.known_minors());
    let mut seen = HashSet::from_iter(["__main__"]);
    let mut foreign = Vec::new();
    for (importer, import) in reached.sure_imports() {
        let name = top_level_name(&import.module);
        // A module that only later Pythons have is `python-too-new`.
        if !seen.insert(name)
            || reached.code.index().contains(name)
            || is_standard_library(NEWEST_MINOR, name)
        {
            continue;
        }
        if let Some(&minor) = minors
            .iter()
            .find(|minor| !is_standard_library(**minor, name))
        {
            let removed_in = is_standard_library(minor - 1, name).then_some(minor);
            foreign.push(Foreign {
                name,
                importer,
                line: import.line,
                removed_in,
            });
        }
    }
    foreign
}

fn is_for_an_extra(module: &str, subject: &Subject<'_>) -> bool {
    let mut optional = subject
        .requirements()
        .filter(|it| !is_needed_with(it, None));
    optional.any(|it| {
        it.name()
            .normalized()
            .replace('-', "_")
            .eq_ignore_ascii_case(module)
    })
}

/// The names that a project's module usually has, as `dateutil` for python-dateutil.
pub(super) fn likely_modules(requirement: &Requirement) -> Vec<String> {
    let name = requirement.name().normalized();
    let mut names = Vec::from_iter(name.split('-').map(str::to_owned));
    names.extend(name.strip_prefix("py").map(str::to_owned));
    names.push(name.replace('-', "_"));
    names
}

/// A marker explains why a requirement is not installed, and a pure wheel must work without that one.
/// Pure wheels that are only for Windows are the exception.
fn is_for_another_machine(requirement: &Requirement, subject: &Subject<'_>) -> bool {
    let is_direct = || {
        subject
            .requirements()
            .any(|it| it.name() == requirement.name())
    };
    let is_portable = subject.is_pure() && !requirement.name().normalized().contains("win");
    let is_conditional = requirement
        .marker()
        .is_some_and(Marker::depends_on_the_machine);
    is_conditional && (is_portable || !is_direct())
}

/// A package may put a folder of its own on the path, or register a module under another name.
fn forget_those_made_at_run_time(foreign: &mut Vec<Foreign<'_>>, reached: &Reached<'_>) {
    if foreign.is_empty() {
        return;
    }
    let code = reached.code;
    let files = Vec::from_iter(reached.files().map(|(_, file)| file));
    let adders = code.search(&files, |bytes| {
        WAYS_TO_ADD_MODULES
            .iter()
            .any(|it| memchr::memmem::find(bytes, it.as_bytes()).is_some())
    });
    if adders.is_empty() && !code.paths().any(|path| path.ends_with(".pth")) {
        return;
    }
    let own = HashSet::from_iter(code.paths().flat_map(|path| path.split(['/', '.'])));
    foreign.retain(|it| !own.contains(it.name));
    let adders = &adders[..adders.len().min(MOST_ADDERS)];
    foreign.retain(|it| !adders.iter().any(|file| code.quotes(*file, it.name)));
}
