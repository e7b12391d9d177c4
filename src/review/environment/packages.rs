//! The packages of a review by their positions: which are installed together, and which may be broken.

use crate::error::Result;
use crate::fetch::{Fetched, WheelChoice};
use crate::format::{PackageName, Version};
use crate::python::Loader;
use crate::review::fetching::FetchedPackage;
use crate::review::pairing::Package;
use crate::review::result::PackageChange;
use crate::review::side::ReviewSide;
use crate::review::sources::is_project_folder;
use crate::sides::Sides;
use crate::verify::Verifier;
use std::collections::{BTreeSet, HashSet};

/// The most versions of one package that are searched, the newest first.
const MOST_VERSIONS: usize = 4;
/// psycopg2-binary has the modules of psycopg2, and opencv-python-headless those of opencv-python.
const VARIANT_WORDS: [&str; 12] = [
    "bin", "binary", "contrib", "core", "cpu", "gpu", "headless", "lts", "ng", "nightly", "simd",
    "slim",
];

pub(in crate::review) struct Packages<'a> {
    /// All packages, by name and then by version.
    pub all: &'a [FetchedPackage<'a>],
    pub sides: &'a Sides<ReviewSide<'a>>,
    pub choice: &'a WheelChoice,
    pub verifier: &'a Verifier,
    pub loader: Loader<'a>,
}

impl<'a> Packages<'a> {
    pub fn get(&self, position: usize) -> &'a Package<'a> {
        &self.all[position].package
    }

    pub fn name(&self, position: usize) -> &'a PackageName {
        self.get(position).name
    }

    /// The new version, or that of a removed package.
    pub fn version(&self, position: usize) -> Option<&'a Version> {
        let package = self.get(position);
        package.new.or(package.old)?.version.as_ref()
    }

    pub fn is_removed(&self, position: usize) -> bool {
        self.get(position).change == PackageChange::Removed
    }

    /// For each project, the positions of its versions in the new lock, the newest first. A project
    /// that has left the lock has those of the old one.
    fn versions(&self) -> impl Iterator<Item = Vec<usize>> {
        let mut start = 0;
        let projects = self.all.chunk_by(|a, b| a.package.name == b.package.name);
        projects.map(move |project| {
            let mut positions = Vec::from_iter((start..start + project.len()).rev());
            start += project.len();
            if !positions.iter().all(|it| self.is_removed(*it)) {
                positions.retain(|it| !self.is_removed(*it));
            }
            positions
        })
    }

    pub fn most_versions(&self) -> usize {
        let most = self.versions().map(|it| it.len()).max();
        most.unwrap_or(0).min(MOST_VERSIONS)
    }

    /// One version of each project. Markers are not evaluated, so the newest versions are taken to be
    /// installed together, and so are the second newest, which have the `rank` 1.
    pub fn installed_together(&self, rank: usize) -> Vec<usize> {
        let choose = |positions: Vec<usize>| positions[rank.min(positions.len() - 1)];
        self.versions().map(choose).collect()
    }

    pub fn has_other_versions(&self, position: usize) -> bool {
        let neighbours = [position.wrapping_sub(1), position + 1];
        let mut neighbours = neighbours.iter().filter_map(|it| self.all.get(*it));
        neighbours.any(|it| it.package.name == self.name(position))
    }

    /// The unchanged packages that the `losing` ones can break, and those that may have the top-level
    /// modules which the `vacating` ones no longer install.
    pub fn at_risk(&self, losing: &BTreeSet<usize>, vacating: &[usize]) -> Vec<usize> {
        if losing.is_empty() {
            return Vec::new();
        }
        let dependents = self.dependents(losing);
        let families = HashSet::<_>::from_iter(vacating.iter().map(|it| family(self.name(*it))));
        let is_at_risk = |position: &usize| {
            let name = self.name(*position);
            dependents.as_ref().is_none_or(|it| it.contains(name))
                || families.contains(&family(name))
        };
        self.unchanged().filter(is_at_risk).collect()
    }

    /// The unchanged packages. Some locks also have the project's own folder, which is left out.
    pub fn unchanged(&self) -> impl Iterator<Item = usize> {
        (0..self.all.len()).filter(|position| {
            let package = self.get(*position);
            let is_project = package
                .new
                .and_then(|it| it.entry)
                .is_some_and(is_project_folder);
            package.change == PackageChange::Unchanged && !is_project
        })
    }

    /// The projects from which a graph leads to one of some packages, or `None` if there is no graph.
    /// Only the old lock has the edges to a package that is removed.
    fn dependents(&self, positions: &BTreeSet<usize>) -> Option<HashSet<&'a PackageName>> {
        let (old, new) = (self.sides.old.lock(), self.sides.new.lock()?);
        let mut found = HashSet::new();
        let mut pending = Vec::new();
        for position in positions {
            let lock = if self.is_removed(*position) {
                old?
            } else {
                new
            };
            pending.extend(lock.dependents(self.name(*position))?);
        }
        while let Some(name) = pending.pop() {
            if found.insert(name) {
                pending.extend(new.dependents(name)?);
            }
        }
        Some(found)
    }

    /// Fetches the wheels of unchanged packages. Each result comes with its package's position.
    pub fn fetch(&self, positions: &[usize]) -> Vec<(usize, Result<Fetched>)> {
        let side = &self.sides.new;
        let mut results = Vec::new();
        let (mut requested, mut requests) = (Vec::new(), Vec::new());
        for &position in positions {
            match self.get(position).new.map(|it| side.request(it)) {
                Some(Ok(request)) => {
                    requested.push(position);
                    requests.push(request.choice(self.choice.clone()));
                }
                Some(Err(error)) => results.push((position, Err(error))),
                None => {}
            }
        }
        results.extend(requested.into_iter().zip(side.fetch(&requests)));
        results
    }
}

/// A project's name without the words that mark another build of the same modules.
pub(in crate::review) fn family(name: &PackageName) -> Vec<&str> {
    let words = name.normalized().split('-');
    words.filter(|word| !VARIANT_WORDS.contains(word)).collect()
}
