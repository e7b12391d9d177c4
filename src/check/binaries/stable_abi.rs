//! Reports extension modules that import more than the stable ABI which their wheel's tags name.

use super::libraries::{Libraries, Provider};
use super::platform_tags::TaggedPlatform;
use super::sniffer::Binary;
use crate::check::pythons::series_of;
use crate::format::TagSet;
use crate::format::layout::{file_name, module_name};
use crate::native::System;
use crate::report::{Finding, Findings, Rule};
use crate::text::{counted, quote};
use foldhash::{HashMap, HashSet};
use std::collections::BTreeSet;
use std::sync::LazyLock;

/// Each symbol with the minor version of the first Python 3 whose stable ABI has it.
static FIRST_MINORS: LazyLock<HashMap<&str, u64>> = LazyLock::new(|| {
    let lines = include_str!("stable_abi.txt").lines();
    let entries = lines.filter_map(|line| line.split_once(' '));
    entries
        .filter_map(|(name, minor)| Some((name, minor.parse().ok()?)))
        .collect()
});

pub(super) fn check(
    binaries: &[&Binary<'_>],
    tags: &TagSet,
    platforms: &[TaggedPlatform<'_>],
    libraries: &Libraries<'_>,
    findings: &mut Findings,
) {
    let stable = tags.iter().filter(|tag| tag.abi().starts_with("abi3"));
    let Some(oldest) = stable.filter_map(|tag| series_of(tag.python())).min() else {
        return;
    };
    // A library of the wheel's own may define names that look like Python's.
    let images = binaries.iter().flat_map(|binary| binary.images());
    let symbols = images.filter_map(|image| image.python_symbols.as_ref());
    let own = HashSet::from_iter(symbols.flat_map(|it| &it.exported));

    for binary in binaries.iter().filter(|it| is_for_any_python(it.path())) {
        let mut outside = BTreeSet::new();
        for image in binary
            .images()
            .iter()
            .filter(|it| it.system != System::Windows)
        {
            let Some(symbols) = &image.python_symbols else {
                findings.push(Finding::about(
                    Rule::NotExamined,
                    binary.path(),
                    "is too large for its symbols to be read",
                ));
                break;
            };
            let links_a_dependency =
                TaggedPlatform::oldest_for(image, platforms).is_some_and(|platform| {
                    libraries
                        .providers(binary, image, platform)
                        .any(|it| it.1 == Provider::Unknown)
                });
            outside.extend(symbols.imported.iter().filter(|name| {
                match FIRST_MINORS.get(name.as_str()) {
                    _ if own.contains(name) => false,
                    Some(first) => *first > oldest.minor,
                    None => !links_a_dependency,
                }
            }));
        }
        findings.extend(finding(binary.path(), &outside, oldest.minor));
    }
}

/// Whether a file is a module whose suffix names no version of CPython.
fn is_for_any_python(path: &str) -> bool {
    let name = file_name(path);
    module_name(name)
        .is_some_and(|module| matches!(&name[module.len()..], ".so" | ".abi3.so" | ".abi3t.so"))
}

/// Names the symbol that is hardest to mend: one that no stable ABI has, or else the newest.
fn finding(path: &str, outside: &BTreeSet<&String>, minor: u64) -> Option<Finding> {
    let first_minor = |name: &str| FIRST_MINORS.get(name).copied();
    let worst = outside
        .iter()
        .max_by_key(|name| first_minor(name).unwrap_or(u64::MAX))?;
    let mut fault = match first_minor(worst) {
        Some(first) => format!(
            "imports {}, which joined the stable ABI in Python 3.{first}, but the tags allow 3.{minor}",
            quote(worst)
        ),
        None => format!(
            "imports {}, which is not in the stable ABI, although the wheel is tagged for that ABI",
            quote(worst)
        ),
    };
    if outside.len() > 1 {
        fault += &format!(" (and {})", counted(outside.len() - 1, "more symbol"));
    }
    Some(Finding::about(Rule::BinaryAbiMismatch, path, fault))
}
