//! The packages of the new side, by their positions in the review, and which of them meet.

use crate::error::Result;
use crate::fetch::{Fetched, WheelChoice};
use crate::format::PackageName;
use crate::python::{Code, Loader};
use crate::report::Findings;
use crate::review::fetching::FetchedPackage;
use crate::review::pairing::Package;
use crate::review::result::PackageChange;
use crate::review::side::ReviewSide;
use crate::review::sources::is_project_folder;
use crate::source::{Contents, Wheel};
use crate::verify::Verifier;

pub(in crate::review) struct NewSide<'a> {
    /// All packages, by name and then by version.
    pub packages: &'a [FetchedPackage<'a>],
    pub side: &'a ReviewSide<'a>,
    pub choice: &'a WheelChoice,
    pub verifier: &'a Verifier,
}

impl<'a> NewSide<'a> {
    pub(super) fn package(&self, position: usize) -> &'a Package<'a> {
        &self.packages[position].package
    }

    pub(super) fn name(&self, position: usize) -> &'a PackageName {
        self.package(position).name
    }

    /// Markers are not evaluated. Where both packages have several versions, only the newest ones are
    /// sure to be installed together.
    pub(super) fn go_together(&self, importer: usize, upgraded: usize) -> bool {
        let is_newest = |position| self.other_versions(position).all(|other| other < position);
        let has_no_choice = self.is_only_version(importer) || self.is_only_version(upgraded);
        self.name(importer) != self.name(upgraded)
            && (has_no_choice || (is_newest(importer) && is_newest(upgraded)))
    }

    pub(super) fn is_only_version(&self, position: usize) -> bool {
        self.other_versions(position).next().is_none()
    }

    fn other_versions(&self, position: usize) -> impl Iterator<Item = usize> {
        let name = self.name(position);
        let start = self.packages.partition_point(|it| it.package.name < name);
        let end = self.packages.partition_point(|it| it.package.name <= name);
        (start..end).filter(move |other| *other != position && self.package(*other).new.is_some())
    }

    /// The unchanged packages that depend on a package. If the lock has no graph, any may.
    pub(super) fn unchanged_dependents(&self, position: usize) -> Vec<usize> {
        let lock = self.side.lock();
        let names = lock.and_then(|lock| lock.dependents(self.name(position)));
        let is_dependent = |other: &usize| {
            let package = self.package(*other);
            // Some locks also have the project's own folder.
            let is_project = (package.new.and_then(|it| it.entry)).is_some_and(is_project_folder);
            package.change == PackageChange::Unchanged
                && !is_project
                && names.as_ref().is_none_or(|it| it.contains(&package.name))
        };
        (0..self.packages.len()).filter(is_dependent).collect()
    }

    /// Fetches the wheels of unchanged packages. Each result comes with its package's position.
    pub(super) fn fetch(
        &self,
        positions: impl Iterator<Item = usize>,
    ) -> Vec<(usize, Result<Fetched>)> {
        let mut results = Vec::new();
        let (mut requested, mut requests) = (Vec::new(), Vec::new());
        for position in positions {
            match self.package(position).new.map(|it| self.side.request(it)) {
                Some(Ok(request)) => {
                    requested.push(position);
                    requests.push(request.choice(self.choice.clone()));
                }
                Some(Err(error)) => results.push((position, Err(error))),
                None => {}
            }
        }
        results.extend(requested.into_iter().zip(self.side.fetch(&requests)));
        results
    }

    /// Lists a wheel, and gives its code to `work`. Nothing is read that `work` does not ask for.
    pub(super) fn with_code<T>(
        &self,
        wheel: &Wheel,
        loader: &Loader<'_>,
        work: impl FnOnce(&Code<'_>) -> Result<T>,
    ) -> Result<T> {
        let engine = &self.verifier.engine;
        let contents = Contents::list(wheel, engine, &mut Findings::new(&engine.limits));
        let contents = contents.map_err(|failure| failure.into_error(wheel.path()))?;
        // A stub may leave out names, and so shows no break for sure.
        let code = Code::of_listed(&contents, loader).with_stand_ins(".py");
        let result = work(&code)?;
        code.check()?;
        Ok(result)
    }
}
