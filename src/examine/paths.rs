//! The names of members: their safety, and where they would install.

use super::documents::Layout;
use crate::format::layout::{self, DATA, Scheme, Stem};
use crate::report::{Finding, Rule};
use crate::source::Member;
use crate::text::shorten;
use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::sync::OnceLock;

/// Finds members by name.
pub(crate) struct NameIndex<'a> {
    pub members: &'a [Member],
    first: HashMap<&'a str, usize>,
    /// For the first of several members with one name, all of them.
    copies: HashMap<usize, Vec<usize>>,
    /// Needed only for faulty rows.
    sorted: OnceLock<Vec<&'a str>>,
}

impl NameIndex<'_> {
    /// The first member of this name.
    pub fn get(&self, name: &str) -> Option<usize> {
        self.first.get(name).copied()
    }

    /// The members that share their name with this first one, itself included.
    pub fn copies<'s>(&'s self, first: &'s usize) -> &'s [usize] {
        self.copies
            .get(first)
            .map_or(std::slice::from_ref(first), Vec::as_slice)
    }

    pub fn is_folder(&self, path: &str) -> bool {
        let sorted = self.sorted.get_or_init(|| {
            let mut names = Vec::from_iter(self.first.keys().copied());
            names.sort_unstable();
            names
        });
        let prefix = format!("{path}/");
        sorted
            .get(sorted.partition_point(|name| *name < prefix.as_str()))
            .is_some_and(|name| name.starts_with(&prefix))
    }
}

pub(super) fn check<'a>(
    members: &'a [Member],
    layout: &Layout,
    findings: &mut Vec<Finding>,
) -> NameIndex<'a> {
    let mut index = NameIndex {
        members,
        first: HashMap::with_capacity(members.len()),
        copies: HashMap::new(),
        sorted: OnceLock::new(),
    };
    let mut safe = Vec::with_capacity(members.len());
    for (position, member) in members.iter().enumerate() {
        let name = &*member.name;
        let first = *index.first.entry(name).or_insert(position);
        if first != position {
            index
                .copies
                .entry(first)
                .or_insert_with(|| vec![first])
                .push(position);
            continue;
        }
        if member.is_symlink() {
            findings.push(Finding::about(
                Rule::MemberSymlink,
                name,
                "is a symbolic link",
            ));
        }
        if let Some(fault) = layout::unsafe_because(name) {
            findings.push(Finding::about(Rule::PathUnsafe, name, fault));
            continue;
        }
        let tidy = layout::tidy(name);
        if tidy != name {
            findings.push(Finding::about(
                Rule::PathUnportable,
                name,
                "has a `.` or empty segment",
            ));
        }
        safe.push((name, tidy));
    }
    let mut repeated = Vec::from_iter(&index.copies);
    repeated.sort();
    for (first, copies) in repeated {
        let fault = format!("occurs {} times in the archive", copies.len());
        findings.push(Finding::about(
            Rule::MemberDuplicate,
            &members[*first].name,
            fault,
        ));
    }
    let installed = destinations(&safe, layout, findings);
    check_case(&installed, findings);
    check_conflicts(installed, findings);
    index
}

struct Installed<'a> {
    scheme: Scheme,
    path: &'a str,
    member: &'a str,
}

impl Installed<'_> {
    fn is_folder(&self) -> bool {
        self.member.ends_with('/')
    }
}

/// Where the members install. pip passes over folder entries, but uv makes them.
fn destinations<'a>(
    members: &'a [(&str, Cow<'_, str>)],
    layout: &Layout,
    findings: &mut Vec<Finding>,
) -> Vec<Installed<'a>> {
    let own_stem = layout.dist_info.as_deref().map(Stem::parse);
    let (mut installed, mut data_folders) = (Vec::with_capacity(members.len()), HashSet::new());
    for (member, tidy) in members {
        let (top, inside) = layout::split_top(tidy);
        if member.ends_with('/') && top.ends_with(DATA) && inside.is_empty() {
            continue;
        }
        if top.ends_with(DATA)
            && data_folders.insert(top)
            && own_stem
                .as_ref()
                .is_some_and(|own| *own != Stem::parse(top))
        {
            findings.push(Finding::about(
                Rule::DataDirInvalid,
                member,
                format_args!(
                    "is in {}, which does not match the dist-info folder",
                    shorten(top, 300)
                ),
            ));
        } else if let Some((scheme, path)) = layout::destination(tidy) {
            installed.push(Installed {
                scheme,
                path,
                member,
            });
        } else {
            findings.push(Finding::about(
                Rule::DataDirInvalid,
                member,
                "is not under purelib, platlib, headers, scripts or data",
            ));
        }
    }
    installed
}

fn check_case(installed: &[Installed<'_>], findings: &mut Vec<Finding>) {
    let mut seen: HashMap<(Scheme, Cow<'_, str>), &Installed<'_>> =
        HashMap::with_capacity(installed.len());
    for file in installed.iter().filter(|file| !file.is_folder()) {
        let may_fold = file.path.bytes().fold(false, |any, byte| {
            any | byte.is_ascii_uppercase() | !byte.is_ascii()
        });
        let folded = if may_fold {
            file.path.to_lowercase().into()
        } else {
            file.path.into()
        };
        match seen.entry((file.scheme, folded)) {
            Entry::Vacant(vacant) => _ = vacant.insert(file),
            Entry::Occupied(other) if other.get().path == file.path => {}
            Entry::Occupied(other) => {
                let fault = format!(
                    "differs only in letter case from {}",
                    shorten(other.get().member, 300)
                );
                findings.push(Finding::about(Rule::PathUnportable, file.member, fault));
            }
        }
    }
}

/// Sorting finds both kinds of conflict. Looking up every parent would take quadratic time on a deep path.
fn check_conflicts(mut installed: Vec<Installed<'_>>, findings: &mut Vec<Finding>) {
    installed.sort_by_key(|file| (file.scheme, file.path));
    for (position, file) in installed
        .iter()
        .enumerate()
        .filter(|(_, file)| !file.is_folder())
    {
        let later = &installed[position + 1..];
        let shares = |other: &&Installed<'_>, prefix: &str| {
            other.scheme == file.scheme && other.path.starts_with(prefix)
        };
        let Some(next) = later.first().filter(|next| shares(next, file.path)) else {
            continue;
        };
        let folder = format!("{}/", file.path);
        let inside = later.get(
            later.partition_point(|other| (other.scheme, other.path) < (file.scheme, &folder)),
        );
        let fault = match inside.filter(|other| shares(other, &folder)) {
            _ if next.path == file.path => {
                format!("installs to the same path as {}", shorten(next.member, 300))
            }
            Some(other) => format!(
                "is a file, but {} needs it as a folder",
                shorten(other.member, 300)
            ),
            None => continue,
        };
        findings.push(Finding::about(Rule::PathConflict, file.member, fault));
    }
}
