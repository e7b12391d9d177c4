//! Reports extension modules whose file names allow only one CPython version, when the wheel's tags allow others.

use crate::check::pythons::{Series, is_for_later_ones, series_of};
use crate::check::subject::Subject;
use crate::format::{TagSet, layout};
use crate::python::is_in_test_folder;
use crate::report::{Finding, Rule};
use std::collections::BTreeMap;

/// A build of CPython loads only the modules that have its own version and kind in their suffix.
#[derive(Clone, Copy, PartialEq)]
struct Build {
    series: Series,
    is_free_threaded: bool,
}

/// The files that provide one module.
struct ModuleFiles<'a> {
    /// The archive path of the first of the files.
    member: &'a str,
    /// The CPython, if all the files are built for the same one.
    only_for: Option<Build>,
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

    let is_tagged_for = |build: Build| {
        tags.iter().all(|tag| {
            let is_of_its_kind =
                tag.abi() == "none" || tag.abi().contains('t') == build.is_free_threaded;
            !is_for_later_ones(tag)
                && series_of(tag.python()) == Some(build.series)
                && is_of_its_kind
        })
    };
    let mut tied = modules
        .values()
        .filter(|files| files.only_for.is_some_and(|build| !is_tagged_for(build)));
    let first = tied.next()?;
    let Build {
        series: Series { major, minor },
        is_free_threaded,
    } = first.only_for?;
    let (kind, flag) = match (
        is_free_threaded,
        tags.iter().any(|tag| tag.abi().ends_with('t')),
    ) {
        (true, _) => (" in its free-threaded build", "t"),
        (false, true) => (" in its default (GIL) build", ""),
        (false, false) => ("", ""),
    };
    let fault = format!(
        "can be imported only by CPython {major}.{minor}{kind}, but the tags allow others; \
         the correct tag is `cp{major}{minor}-cp{major}{minor}{flag}`"
    );
    let finding = Finding::about(Rule::BinaryAbiMismatch, first.member, fault);
    Some(finding.likewise(tied.count(), "module"))
}

/// The CPython release in a suffix such as `.cpython-312-darwin.so` or `.cp312-win_amd64.pyd`.
fn cpython_in(suffixes: &str) -> Option<Build> {
    let rest = suffixes
        .strip_prefix(".cpython-")
        .or(suffixes.strip_prefix(".cp"))?;
    let version = rest.split(['-', '.']).next()?;
    Some(Build {
        series: series_of(version.trim_end_matches(char::is_alphabetic))?,
        is_free_threaded: version.contains('t'),
    })
}
