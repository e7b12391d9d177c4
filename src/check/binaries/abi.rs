//! Reports extension modules whose file names allow only one CPython version, when the wheel's tags allow others.

use crate::check::pythons::{Series, is_for_later_ones, series_of};
use crate::check::subject::Subject;
use crate::format::{TagSet, layout};
use crate::python::is_in_test_folder;
use crate::report::{Finding, Rule};
use std::collections::BTreeMap;

/// The files that provide one module.
struct ModuleFiles<'a> {
    /// The archive path of the first of the files.
    member: &'a str,
    /// The CPython version, if all the files are built for the same one.
    only_for: Option<Series>,
}

pub(super) fn check(subject: &Subject<'_>, tags: &TagSet) -> Option<Finding> {
    let mut modules: BTreeMap<&str, ModuleFiles<'_>> = BTreeMap::new();
    for (path, file) in &subject.site {
        let name = layout::file_name(path);
        let Some(module) = layout::module_name(name).filter(|_| !is_in_test_folder(path)) else {
            continue;
        };
        let only_for = cpython_in(&name[module.len()..]);
        let stem = &path[..path.len() - name.len() + module.len()];
        let member = &file.member.name;
        let files = modules
            .entry(stem)
            .or_insert(ModuleFiles { member, only_for });
        if files.only_for != only_for {
            files.only_for = None;
        }
    }

    let is_tagged_for = |series: Series| {
        let mut tags = tags.iter();
        tags.all(|tag| !is_for_later_ones(tag) && series_of(tag.python()) == Some(series))
    };
    let mut tied = modules
        .values()
        .filter(|files| files.only_for.is_some_and(|series| !is_tagged_for(series)));
    let first = tied.next()?;
    let Series { major, minor } = first.only_for?;
    let fault = format!(
        "can be imported only by CPython {major}.{minor}, which the tags do not say; \
         `cp{major}{minor}-cp{major}{minor}` would be true"
    );
    let finding = Finding::about(Rule::BinaryAbiMismatch, first.member, fault);
    Some(finding.likewise(tied.count(), "module"))
}

/// The CPython release in a suffix such as `.cpython-312-darwin.so` or `.cp312-win_amd64.pyd`.
fn cpython_in(suffixes: &str) -> Option<Series> {
    let rest = suffixes
        .strip_prefix(".cpython-")
        .or(suffixes.strip_prefix(".cp"))?;
    series_of(rest.split(|c: char| !c.is_ascii_digit()).next()?)
}
