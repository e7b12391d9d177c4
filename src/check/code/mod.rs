//! The rules about a wheel's Python code.

mod dependencies;
mod imports;
mod literals;
mod reached;
mod syntax;

use super::environment::{Installed, is_needed_with};
use super::subject::Subject;
use crate::error::Result;
use crate::format::Requirement;
use crate::python::{self, Code, Loader, ModuleCache, NEWEST_MINOR, Tests};
use crate::report::Findings;
use pysource::Resolver;
use reached::Reached;

pub(super) fn check(
    subject: &Subject<'_>,
    installed: Option<&Installed>,
    findings: &mut Findings,
) -> Result<()> {
    let report = subject.report;
    let (engine, cache) = (
        subject.wheel.contents.engine,
        &ModuleCache::for_definitions(),
    );
    // A `.py` or `.pyi` file is not read in place of an extension module, since Python runs only the extension.
    let code = Code::of_examined(subject.wheel, Loader { engine, cache });
    let tests = Tests::of(&code, report.entry_points());
    let is_assigner = |file: &usize| code.path(*file).ends_with(".py") && !tests.may_contain(*file);
    let assigners = code.files().filter(is_assigner).collect();
    let mut resolver = Resolver::new(&code, assigners);

    let minor = subject.pythons.oldest_minor().unwrap_or(NEWEST_MINOR);
    let entry_points = report.entry_points();
    let reach = python::reach(&code, &mut resolver, report.name(), entry_points, minor);
    let mut reached = Reached {
        code: &code,
        reach,
        others: Vec::new(),
        minor,
    };
    reached.add_only_modules(&mut resolver, &tests);
    let is_django =
        |it: Requirement| it.name().normalized() == "django" && is_needed_with(&it, None);
    if subject.requirements().any(is_django) {
        reached.add_django_modules(&mut resolver);
    }
    reached.add_others(&tests, report.name());
    imports::check(&reached, &mut resolver, subject, findings)?;
    dependencies::check(&reached, subject, installed, findings)?;
    literals::check_data_files(&reached, subject, findings);
    findings.extend(literals::check_version(&reached, &mut resolver, subject));
    syntax::check(&reached, subject, findings);
    code.check()
}
