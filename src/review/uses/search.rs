//! One search among one version of each package: which package a break is due to, and its alert.

use super::alerts::{Place, Release, alert};
use super::project::ParsedProject;
use crate::diff::text::CONTEXT_LINES;
use crate::diff::{Alert, ReachedBy, Unexamined};
use crate::error::Result;
use crate::python::{Code, Installed};
use crate::review::environment::{Packages, Wheels, family};
use crate::review::result::PackageChange;
use crate::sides::{Side, Sides};
use pysource::{Break, BreakFinder, Cause, FileId, Sources};
use std::collections::BTreeSet;

/// Whose code is searched. A package goes by its position in the review.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Importer {
    Project,
    Package(usize),
}

pub(super) struct Found {
    pub alerts: Vec<Alert>,
    pub unexamined: Vec<Unexamined>,
}

/// A break in one file, with the package whose change causes it.
pub(super) struct Hit<'m> {
    pub module: &'m str,
    file: FileId,
    pub found: Break,
    pub culprit: usize,
    pub reached_by: Option<ReachedBy>,
}

pub(super) struct Search<'a> {
    pub packages: &'a Packages<'a>,
    pub wheels: &'a Wheels<'a>,
    pub project: Option<&'a ParsedProject<'a>>,
    /// The packages that are installed together.
    positions: Vec<usize>,
    /// Those of them that may have lost something.
    pub losing: Vec<usize>,
    pub installed: Sides<Installed<'a>>,
}

impl<'a> Search<'a> {
    /// The `rank` chooses among several versions of a package, as in [`Packages::installed_together`].
    pub fn new(
        packages: &'a Packages<'a>,
        wheels: &'a Wheels<'a>,
        losing: &BTreeSet<usize>,
        project: Option<&'a ParsedProject<'a>>,
        rank: usize,
    ) -> Self {
        let positions = packages.installed_together(rank);
        let losing = positions.iter().copied().filter(|it| losing.contains(it));
        Self {
            packages,
            wheels,
            project,
            losing: losing.collect(),
            installed: Sides {
                old: wheels.installed(&positions, Side::Old),
                new: wheels.installed(&positions, Side::New),
            },
            positions,
        }
    }

    /// The importers that another package's loss can break.
    pub fn importers(&self) -> Vec<Importer> {
        let at_hand = self.positions.iter().copied();
        let at_hand = at_hand.filter(|it| self.wheels.listing(*it).is_some());
        let mut importers = Vec::from_iter(at_hand.map(Importer::Package));
        importers.extend(self.project.map(|_| Importer::Project));
        importers.retain(|it| self.suspects(*it).next().is_some());
        importers
    }

    fn suspects(&self, importer: Importer) -> impl Iterator<Item = usize> {
        let losing = self.losing.iter().copied();
        losing.filter(move |it| Importer::Package(*it) != importer)
    }

    pub fn check_interruption(&self, path: &str) -> Result<()> {
        let engine = &self.packages.verifier.engine;
        engine.interruption.check(path.as_ref())
    }

    /// Finds the culprit of each break in a module, and leaves out those that have none.
    pub fn hits<'m>(
        &self,
        breaks: Vec<Break>,
        (module, file): (&'m str, FileId),
        code: &Code<'_>,
        importer: Importer,
    ) -> Vec<Hit<'m>> {
        let adds_modules = code
            .module(module)
            .is_some_and(|it| it.definitions.adds_modules);
        let mut hits = Vec::new();
        for mut found in breaks {
            let is_shimmed = self
                .project
                .is_some_and(|it| it.assigned.contains(&found.name));
            let may_be_added =
                adds_modules && found.cause == Cause::Module && found.name.contains('.');
            if is_shimmed || may_be_added {
                continue;
            }
            let Some(culprit) = self.culprit(&found, code, importer) else {
                continue;
            };
            // The import of a dropped package stands for all that is done with it.
            if self.packages.is_removed(culprit)
                && !matches!(found.cause, Cause::Module | Cause::Path)
            {
                continue;
            }
            if let Some(place) = self.place_in_a_split_off(&found, culprit) {
                found.moved_to = Some(place);
            }
            hits.push(Hit {
                module,
                file,
                found,
                culprit,
                reached_by: None,
            });
        }
        hits
    }

    /// Where an added package with the culprit's name in its own has a lost name, as pydantic-settings
    /// has `BaseSettings`.
    fn place_in_a_split_off(&self, found: &Break, culprit: usize) -> Option<String> {
        let (_, name) = found
            .name
            .rsplit_once('.')
            .filter(|_| found.cause == Cause::ImportedName)?;
        let prefix = format!("{}-", self.packages.name(culprit).normalized());
        let mut added = self
            .positions
            .iter()
            .map(|it| (*it, self.packages.get(*it)));
        added.find_map(|(position, package)| {
            let module = package.name.normalized();
            let is_split_off =
                package.change == PackageChange::Added && module.starts_with(&prefix);
            let code = self
                .wheels
                .code(position, Side::New)
                .filter(|_| is_split_off)?;
            let module = module.replace('-', "_");
            let has_it = code.module(&module)?.definitions.names.contains_key(name);
            has_it.then(|| format!("{module}.{name}"))
        })
    }

    /// The changed package, other than the importer, that has the first of a break's suspects.
    fn culprit(&self, found: &Break, own: &Code<'_>, importer: Importer) -> Option<usize> {
        let culprit = found.suspects.iter().find_map(|name| {
            let module_on = |side| {
                self.installed
                    .get(side)
                    .index()
                    .existing_prefixes(name)
                    .last()
            };
            let module = module_on(Side::Old).or(module_on(Side::New))?;
            if own.index().file(module).is_some() {
                return None;
            }
            self.suspects(importer).find(|position| {
                let sides = [Side::Old, Side::New].into_iter();
                let mut wheels = sides.filter_map(|side| self.wheels.code(*position, side));
                wheels.any(|code| code.index().contains(module))
            })
        });
        culprit.filter(|culprit| !self.may_be_replaced(*culprit))
    }

    /// Whether a removed package has given way to a related one without a wheel, as psycopg2-binary
    /// does to psycopg2.
    fn may_be_replaced(&self, position: usize) -> bool {
        let packages = self.packages;
        let is_unseen_relative = |other: &usize| {
            packages.get(*other).change != PackageChange::Removed
                && self.wheels.listing(*other).is_none()
                && family(packages.name(*other)) == family(packages.name(position))
        };
        packages.is_removed(position) && self.positions.iter().any(is_unseen_relative)
    }

    pub fn alerts(&self, hits: &[Hit<'_>], code: &Code<'_>, importer: Importer) -> Vec<Alert> {
        let mut alerts = Vec::new();
        for in_one_file in hits.chunk_by(|a, b| a.file == b.file) {
            let file = in_one_file[0].file;
            let text = code.text(file);
            let lines = Vec::from_iter(text.lines());
            for hit in in_one_file {
                let around = hit.found.line.saturating_sub(CONTEXT_LINES).max(1)
                    ..=hit.found.line + CONTEXT_LINES;
                let context = around.filter_map(|line| {
                    Some((code.line_in_file(file, line), *lines.get(line - 1)?))
                });
                let place = Place {
                    context: context.collect(),
                    path: code.path(file),
                    line: code.line_in_file(file, hit.found.line),
                    source: lines.get(hit.found.line - 1).unwrap_or(&""),
                    reached_by: hit.reached_by.clone(),
                };
                alerts.push(self.alert(&hit.found, importer, hit.culprit, place));
            }
        }
        alerts
    }

    /// The alert for an entry point with a `target` such as `module:name`, if the upgrade breaks it.
    pub fn entry_point_alert(
        &self,
        target: &str,
        place: Place<'_>,
        finder: &mut BreakFinder<'_>,
        code: &Code<'_>,
        importer: Importer,
    ) -> Option<Alert> {
        let found = finder.break_of_entry_point(target)?;
        let culprit = self.culprit(&found, code, importer)?;
        Some(self.alert(&found, importer, culprit, place))
    }

    fn alert(&self, found: &Break, importer: Importer, culprit: usize, place: Place<'_>) -> Alert {
        let importer = match importer {
            Importer::Project => None,
            Importer::Package(position) => Some(self.release(position)),
        };
        alert(found, importer.as_ref(), &self.release(culprit), place)
    }

    fn release(&self, position: usize) -> Release<'a> {
        Release {
            name: self.packages.name(position),
            version: self.packages.version(position),
            change: self.packages.get(position).change,
        }
    }
}
