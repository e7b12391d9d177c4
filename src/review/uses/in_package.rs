//! Searching the code of one package, and finding out what reaches each broken line.

use super::alerts::Place;
use super::search::{Found, Hit, Importer, Search};
use crate::diff::{Alert, ReachedBy, Unexamined};
use crate::error::Result;
use crate::format::{EntryPoint, EntryPoints, Marker, Requirement};
use crate::python::{self, Code, Listing, OLDEST_MINOR, Tests};
use crate::review::result::PackageReview;
use crate::sides::Side;
use crate::verify::Inspection;
use pysource::{BreakFinder, Cause, Resolver, Running, Sources, top_level_name};

/// A package with one of these words in a folder's name has copies of other packages there.
const VENDOR_WORDS: [&str; 4] = ["vendor", "extern", "bundled", "third"];
/// The most commands of one package whose calls are followed.
const MOST_COMMANDS: usize = 32;

struct PackageSearch<'a> {
    search: &'a Search<'a>,
    position: usize,
    code: &'a Code<'a>,
    entry_points: Option<&'a EntryPoints>,
    requirements: Vec<Requirement>,
}

/// The package gets a `Code` of its own, so that the modules which no cache has are dropped when it is done.
pub(super) fn search(
    search: &Search<'_>,
    position: usize,
    listing: &Listing,
    review: &PackageReview,
) -> Result<Found> {
    let inspection = match search.packages.verifier.inspect(&listing.open()?) {
        // The package's comparison has said what is wrong with its metadata.
        Err(_) if review.delta().is_some() => None,
        inspection => Some(inspection?),
    };
    let requirements = inspection
        .iter()
        .flat_map(|it| it.metadata().requires_dist().flatten());
    let package = PackageSearch {
        search,
        position,
        code: &Code::of_listed(listing, search.packages.loader).with_scripts(),
        entry_points: inspection.as_ref().map(Inspection::entry_points),
        requirements: requirements.collect(),
    };
    package.run()
}

impl PackageSearch<'_> {
    fn run(&self) -> Result<Found> {
        let Self { search, code, .. } = *self;
        let importer = Importer::Package(self.position);
        let tests = Tests::of(code, self.entry_points);
        code.load(&tests.others());
        let mut modules = code.modules();
        modules.retain(|(_, file)| !tests.contain(*file));

        let views = search.installed.as_ref().map(|it| it.seen_by(code));
        let names = modules.iter().map(|(name, _)| *name);
        let mut finder = BreakFinder::new(&views.old, &views.new, names.collect());
        let mut hits = Vec::new();
        for &(module, file) in &modules {
            search.check_interruption(code.path(file))?;
            hits.extend(search.hits(finder.breaks_in(module), (module, file), code, importer));
        }
        if !hits.is_empty() {
            let starts = self.starts(&mut finder);
            for hit in &mut hits {
                let mut reaching = starts
                    .iter()
                    .filter(|(_, it)| it.reaches(hit.module, &hit.found));
                let start = reaching.next().map(|(start, _)| start.clone());
                hit.reached_by = Some(start.unwrap_or(ReachedBy::NothingKnown));
            }
        }
        hits.retain(|hit| self.is_installed_with(hit.culprit) && !self.does_without(hit));

        let mut alerts = search.alerts(&hits, code, importer);
        alerts.extend(self.entry_point_alerts(&mut finder));
        code.check()?;
        let unexamined = Unexamined::among(modules.iter().map(|(_, file)| *file), code, Side::New);
        Ok(Found { alerts, unexamined })
    }

    fn entries(&self) -> impl Iterator<Item = &EntryPoint> {
        self.entry_points
            .into_iter()
            .flat_map(EntryPoints::valid_entries)
    }

    fn entry_point_alerts(&self, finder: &mut BreakFinder<'_>) -> Vec<Alert> {
        let mut paths = self.code.paths();
        let path = paths.find(|path| path.ends_with(".dist-info/entry_points.txt"));
        let importer = Importer::Package(self.position);
        let mut alerts = Vec::new();
        for entry in self.entries() {
            let target = match entry.attribute() {
                Some(name) => format!("{}:{name}", entry.module()),
                None => entry.module().to_owned(),
            };
            let reached_by = if entry.is_script() {
                ReachedBy::Command(entry.name().to_owned())
            } else {
                ReachedBy::NothingKnown
            };
            let place = Place {
                path: path.unwrap_or_default(),
                line: entry.line(),
                source: &format!("{} = {}", entry.name(), entry.value()),
                context: Vec::new(),
                reached_by: Some(reached_by),
            };
            alerts.extend(
                self.search
                    .entry_point_alert(&target, place, finder, self.code, importer),
            );
        }
        alerts
    }

    /// The ways in which the package's code is started, each with what it runs.
    fn starts<'m>(&self, finder: &mut BreakFinder<'m>) -> Vec<(ReachedBy, Running<'m>)> {
        let name = Some(self.search.packages.name(self.position));
        let mut resolver = Resolver::new(self.code, Vec::new());
        let reach = python::reach(self.code, &mut resolver, name, None, OLDEST_MINOR);
        let mut starts = vec![(ReachedBy::Import, finder.importing(reach.modules()))];
        for command in self
            .entries()
            .filter(|it| it.is_script())
            .take(MOST_COMMANDS)
        {
            let running = finder.calling(command.module(), command.attribute().unwrap_or_default());
            starts.push((ReachedBy::Command(command.name().to_owned()), running));
        }
        let imported = self.search.project.iter().flat_map(|it| &it.imported);
        let imported = Vec::from_iter(imported.map(String::as_str));
        starts.push((ReachedBy::Project, finder.importing(&imported)));
        starts
    }

    fn requirements_on(&self, other: usize) -> Vec<&Requirement> {
        let name = self.search.packages.name(other);
        self.requirements
            .iter()
            .filter(|it| it.name() == name)
            .collect()
    }

    /// Of several versions in one lock, the package is installed only with those that it admits.
    fn is_installed_with(&self, other: usize) -> bool {
        let packages = self.search.packages;
        let has_a_choice =
            packages.has_other_versions(self.position) || packages.has_other_versions(other);
        let requirements = self.requirements_on(other);
        match packages.version(other) {
            Some(version) if has_a_choice && !requirements.is_empty() => requirements
                .iter()
                .any(|it| it.specifiers().contains(version)),
            _ => true,
        }
    }

    /// Whether a hit is about a dropped package that this one does not need.
    fn does_without(&self, hit: &Hit<'_>) -> bool {
        if !self.search.packages.is_removed(hit.culprit) {
            return false;
        }
        let requirements = self.requirements_on(hit.culprit);
        // Linters and the like have the names of packages that they do not need.
        if hit.found.cause == Cause::Path {
            return requirements.is_empty();
        }
        // Code for an optional dependency that nothing starts is not missed when that is dropped.
        let is_for_an_extra = |it: &&Requirement| it.marker().is_some_and(Marker::needs_extra);
        let is_optional = hit.found.is_expected
            || (!requirements.is_empty() && requirements.iter().all(is_for_an_extra));
        let is_unreached = hit.reached_by == Some(ReachedBy::NothingKnown);
        (is_optional && is_unreached) || has_a_copy(self.code, top_level_name(&hit.found.name))
    }
}

/// Whether a package has its own copy of a top-level module, which it may put on `sys.path`.
fn has_a_copy(code: &Code<'_>, top: &str) -> bool {
    code.modules().iter().any(|(module, _)| {
        let parts = Vec::from_iter(module.split('.'));
        let is_for_copies = |folder: &str| VENDOR_WORDS.iter().any(|word| folder.contains(word));
        parts
            .windows(2)
            .any(|pair| pair[1] == top && is_for_copies(pair[0]))
    })
}
