//! Checking that the paths of members are safe and portable, and do not collide when installed.

use super::layout::Layout;
use super::names::NameIndex;
use crate::error::Result;
use crate::format::layout::{self, DATA, NameAndVersion, Scheme};
use crate::report::{Finding, Findings, Rule};
use crate::source::Contents;
use crate::text::shorten_path;
use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use std::borrow::Cow;

pub(super) fn check(
    contents: &Contents<'_>,
    names: &NameIndex<'_>,
    layout: &Layout,
    findings: &mut Findings,
) -> Result<()> {
    let safe_names = check_names(contents, names, findings)?;
    for copies in names.duplicates() {
        let fault = format!("occurs {} times in the archive", copies.len());
        let name = &names.members[copies[0]].name;
        findings.push(Finding::about(Rule::MemberDuplicate, name, fault));
    }
    let installed = destinations(&safe_names, layout, findings);
    contents.check_interruption()?;
    check_case(&installed, findings);
    contents.check_interruption()?;
    check_conflicts(installed, findings);
    Ok(())
}

/// The name of a member that can be written without leaving the target folder.
struct SafeName<'a> {
    name: &'a str,
    /// The name without `.` and empty segments.
    tidy: Cow<'a, str>,
}

/// Checks each name by itself, and returns the safe ones.
fn check_names<'a>(
    contents: &Contents<'_>,
    names: &NameIndex<'a>,
    findings: &mut Findings,
) -> Result<Vec<SafeName<'a>>> {
    let mut safe_names = Vec::with_capacity(names.members.len());
    for (index, member) in names.members.iter().enumerate() {
        contents.check_interruption()?;
        if !names.is_first_of_name(index) {
            continue;
        }
        let name = &*member.name;
        if member.is_symlink() {
            let fault = "is a symbolic link";
            findings.push(Finding::about(Rule::MemberSymlink, name, fault));
        }
        if let Some(fault) = layout::unsafe_because(name) {
            findings.push(Finding::about(Rule::PathUnsafe, name, fault));
            continue;
        }
        let tidy = layout::tidy(name);
        if tidy != name {
            let fault = "has a `.` or empty segment";
            findings.push(Finding::about(Rule::PathUnportable, name, fault));
        }
        safe_names.push(SafeName { name, tidy });
    }
    Ok(safe_names)
}

/// Where a member is installed in an environment.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Destination<'a> {
    scheme: Scheme,
    path: &'a str,
}

impl Destination<'_> {
    fn starts_with(&self, prefix: Destination<'_>) -> bool {
        self.scheme == prefix.scheme && self.path.starts_with(prefix.path)
    }
}

struct InstalledMember<'a> {
    name: &'a str,
    destination: Destination<'a>,
}

impl InstalledMember<'_> {
    fn is_folder(&self) -> bool {
        self.name.ends_with('/')
    }
}

/// Works out where the members are installed. pip skips folder entries, but uv creates them.
fn destinations<'a>(
    names: &'a [SafeName<'_>],
    layout: &Layout,
    findings: &mut Findings,
) -> Vec<InstalledMember<'a>> {
    let own_stem = layout.dist_info.as_deref().map(NameAndVersion::parse);
    let is_foreign = |folder: &str| {
        own_stem
            .as_ref()
            .is_some_and(|own| *own != NameAndVersion::parse(folder))
    };
    let mut seen_data_folders = HashSet::new();
    let mut installed = Vec::with_capacity(names.len());
    for SafeName { name, tidy } in names {
        let (top, inside) = layout::split_top(tidy);
        if top.ends_with(DATA) {
            let is_the_folder_itself = name.ends_with('/') && inside.is_empty();
            if is_the_folder_itself {
                continue;
            }
            // Another release's `.data` folder is reported once, not once for each member.
            if seen_data_folders.insert(top) && is_foreign(top) {
                let fault = format!(
                    "is in {}, which does not match the dist-info directory",
                    shorten_path(top)
                );
                findings.push(Finding::about(Rule::DataDirInvalid, name, fault));
                continue;
            }
        }
        match layout::destination(tidy) {
            Some((scheme, path)) => installed.push(InstalledMember {
                name,
                destination: Destination { scheme, path },
            }),
            None => {
                let fault = "is not under purelib, platlib, headers, scripts or data";
                findings.push(Finding::about(Rule::DataDirInvalid, name, fault));
            }
        }
    }
    installed
}

fn check_case(installed: &[InstalledMember<'_>], findings: &mut Findings) {
    let mut by_lower_case = HashMap::with_capacity(installed.len());
    for file in installed.iter().filter(|member| !member.is_folder()) {
        let Destination { scheme, path } = file.destination;
        let first = by_lower_case
            .entry((scheme, lower_case(path)))
            .or_insert(file);
        if first.destination != file.destination {
            let fault = format!(
                "differs only in letter case from {}",
                shorten_path(first.name)
            );
            findings.push(Finding::about(Rule::PathUnportable, file.name, fault));
        }
    }
}

/// Lowercases a path, without allocating if it is lower-case ASCII already.
fn lower_case(path: &str) -> Cow<'_, str> {
    // The loop has no early exit, so that the compiler can vectorize it.
    let mut may_change = false;
    for byte in path.bytes() {
        may_change |= byte.is_ascii_uppercase() | !byte.is_ascii();
    }
    if may_change {
        Cow::Owned(path.to_lowercase())
    } else {
        Cow::Borrowed(path)
    }
}

/// Reports two files with one destination, and a file where another member needs a folder. Sorting
/// finds both, while looking up every parent would take quadratic time on a deep path.
fn check_conflicts(mut installed: Vec<InstalledMember<'_>>, findings: &mut Findings) {
    installed.sort_by_key(|member| member.destination);
    for (position, file) in installed.iter().enumerate() {
        if !file.is_folder()
            && let Some(fault) = conflict(file.destination, &installed[position + 1..])
        {
            findings.push(Finding::about(Rule::PathConflict, file.name, fault));
        }
    }
}

/// Describes how a file conflicts with one of the members that sort after it.
fn conflict(file: Destination<'_>, later: &[InstalledMember<'_>]) -> Option<String> {
    let next = later.first()?;
    if next.destination == file {
        return Some(format!(
            "installs to the same path as {}",
            shorten_path(next.name)
        ));
    }
    if !next.destination.starts_with(file) {
        return None;
    }
    let folder_path = format!("{}/", file.path);
    let folder = Destination {
        path: &folder_path,
        ..file
    };
    let candidate = later.get(later.partition_point(|other| other.destination < folder))?;
    if !candidate.destination.starts_with(folder) {
        return None;
    }
    Some(format!(
        "is a file, but {} needs it as a directory",
        shorten_path(candidate.name)
    ))
}
