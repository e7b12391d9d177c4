//! Reports the paths and versions that the source spells out, and that the wheel contradicts.

use super::reached::Reached;
use crate::check::subject::Subject;
use crate::format::Version;
use crate::format::layout::split_top;
use crate::python::is_project;
use crate::report::{Finding, Findings, Rule};
use crate::text::quote;
use foldhash::HashSet;
use pysource::{Resolver, Sources, Target};

pub(super) fn check_data_files(
    reached: &Reached<'_>,
    subject: &Subject<'_>,
    findings: &mut Findings,
) {
    let mut reported = HashSet::default();
    for (name, module) in reached.modules() {
        for file in &module.on_import.data_files {
            let is_absent = !subject.site.contains_key(&*file.text);
            if is_absent
                && !may_be_of_another_project(&file.text, name, reached)
                && reported.insert(&file.text)
            {
                let fault = format!("reads {}, which is not in the wheel", quote(&file.text));
                findings.push(reached.finding(Rule::DataMissing, name, file.line, fault));
            }
        }
    }
}

/// Other projects can install files in a namespace, outside the reading module's own part of it.
fn may_be_of_another_project(path: &str, module: &str, reached: &Reached<'_>) -> bool {
    let is_in_own_part = module.split('.').take(2).eq(path.split('/').take(2));
    reached.code.index().is_namespace(split_top(path).0) && !is_in_own_part
}

/// Only the project's own package counts, since a wheel may have copies of others beside it.
pub(super) fn check_version<'a>(
    reached: &Reached<'a>,
    resolver: &mut Resolver<'a>,
    subject: &Subject<'_>,
) -> Option<Finding> {
    let (project, version) = subject.report.name().zip(subject.report.version())?;
    let mut tops = Vec::from_iter(
        reached
            .files()
            .map(|it| it.0)
            .filter(|it| !it.contains('.')),
    );
    if tops.len() > 1 {
        tops.retain(|it| is_project(it, Some(project)));
    }
    let definition = resolver
        .namespace(tops.first()?)
        .names
        .get("__version__")?
        .definition;
    let Target::Defined(definition) = resolver.follow(definition) else {
        return None;
    };
    let literal = reached
        .code
        .module(definition.module)?
        .on_import
        .version
        .as_ref();
    let literal = literal.filter(|it| it.line == definition.binding.line)?;
    let own = literal.text.parse::<Version>().ok()?;
    if (own.base(), own.pre()) == (version.base(), version.pre()) {
        return None;
    }
    let fault = format!(
        "`__version__` is {}, but METADATA has {}",
        quote(&literal.text),
        quote(version.as_str())
    );
    Some(reached.finding(Rule::VersionStale, definition.module, literal.line, fault))
}
