//! Finding the lines that an upgrade breaks, in the other packages and in the project's own code.
//!
//! The wheels of each side make one environment. The code of each importer is then tried on both.

mod alerts;
mod in_package;
mod in_project;
mod losses;
mod project;
mod removals;
mod search;

pub(super) use losses::{losing_packages, vacating_packages};
pub(super) use project::{Project, ProjectSearch};

use super::environment::{Packages, Wheels};
use super::result::PackageReview;
use crate::diff::{Alert, AlertKind, Purpose, Unexamined};
use crate::engine::Phase;
use crate::error::{Error, Result};
use crate::sides::Side;
use project::{NamedFiles, ParsedProject};
use search::{Found, Importer, Search};
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

/// Adds the alerts and the unexamined modules to `reviews`, which has one for each package, and to
/// `own`, which is the project's. Returns the errors, each with the position of its package.
pub(super) fn search(
    wheels: &Wheels<'_>,
    losing: &BTreeSet<usize>,
    project: Option<&Project>,
    reviews: &mut [PackageReview],
    own: &mut PackageReview,
) -> Result<Vec<(usize, Error)>> {
    let packages = wheels.packages;
    let (engine, loader) = (&packages.verifier.engine, packages.loader);
    let mut results = Vec::new();
    if !losing.is_empty() {
        let named = project
            .map(|it| NamedFiles::of(it, wheels, engine))
            .transpose()?;
        let parsed = named
            .as_ref()
            .map(|it| ParsedProject::of(it, loader))
            .transpose()?;
        own.unexamined = parsed.iter().flat_map(ParsedProject::unexamined).collect();
        results = search_importers(packages, wheels, losing, parsed.as_ref(), reviews);
    }

    let mut errors = Vec::new();
    for (position, side, code) in wheels.all() {
        errors.extend(code.check().err().map(|error| (position, error)));
        // An old module that is not examined may have had any name, and so hides no loss.
        if side == Side::New {
            let unexamined = Unexamined::among(code.files(), code, Side::New);
            add_unexamined(&mut reviews[position], unexamined);
        }
    }
    for (importer, result) in results {
        match (importer, result) {
            (Importer::Project, result) => add_found(own, result?),
            (Importer::Package(position), Ok(found)) => add_found(&mut reviews[position], found),
            (Importer::Package(position), Err(error)) => errors.push((position, error)),
        }
    }
    removals::settle(reviews, own, wheels, project.is_some());
    Ok(errors)
}

fn search_importers(
    packages: &Packages<'_>,
    wheels: &Wheels<'_>,
    losing: &BTreeSet<usize>,
    project: Option<&ParsedProject<'_>>,
    reviews: &[PackageReview],
) -> Vec<(Importer, Result<Found>)> {
    let engine = &packages.verifier.engine;
    let mut results = Vec::new();
    let mut searched = HashSet::new();
    for rank in 0..packages.most_versions() {
        let search = Search::new(packages, wheels, losing, project, rank);
        let mut importers = search.importers();
        // Older versions need another search only if they change the causes or the importer.
        importers.retain(|importer| searched.insert((*importer, search.losing.clone())));
        importers.sort_by_key(|importer| match importer {
            Importer::Project => Reverse(u64::MAX),
            Importer::Package(position) => Reverse(wheels.source_size(*position)),
        });
        let search_in = |importer: Importer| match importer {
            Importer::Project => project.map(|it| in_project::search(&search, it, reviews)),
            Importer::Package(position) => wheels
                .listing(position)
                .map(|it| in_package::search(&search, position, it, &reviews[position])),
        };
        engine.begin(Phase::Searching, importers.len());
        let found = engine
            .threads
            .map(&importers, |it| engine.step(|| search_in(*it)));
        let found = importers.into_iter().zip(found);
        results.extend(found.filter_map(|(importer, found)| Some((importer, found?))));
    }
    results
}

fn add_found(review: &mut PackageReview, found: Found) {
    add_alerts(review, found.alerts);
    add_unexamined(review, found.unexamined);
}

/// Keeps one alert for each file and name: the first of the surest, with the lines of the others.
fn add_alerts(review: &mut PackageReview, mut alerts: Vec<Alert>) {
    alerts.extend(review.alerts.extract_if(.., |it| it.broken_use().is_some()));
    let is_unsure = |alert: &Alert| alert.kind() == AlertKind::UseUncertain;
    alerts.sort_by(|a, b| {
        let [a, b] = [a, b].map(|it| (it.path(), it.name(), is_unsure(it), it.line()));
        a.cmp(&b)
    });
    alerts.dedup_by(|later, kept| {
        let is_same = (later.path(), later.name()) == (kept.path(), kept.name());
        if let Some(line) = later
            .line()
            .filter(|line| is_same && Some(*line) > kept.line())
            && let Some(broken) = &mut kept.broken_use
            && broken.other_lines.last() < Some(&line)
        {
            broken.other_lines.push(line);
        }
        is_same
    });
    alerts.sort_by(|a, b| (a.path(), a.line()).cmp(&(b.path(), b.line())));
    review.alerts.extend(alerts);
}

/// A template or a file for Python 2 in a dependency is not worth a line.
fn add_unexamined(review: &mut PackageReview, modules: Vec<Unexamined>) {
    let mut listed = HashSet::<_>::from_iter(review.unexamined().map(|it| it.path().to_owned()));
    for mut module in modules {
        if module.could_run() && listed.insert(module.path().to_owned()) {
            module.purpose = Purpose::BrokenUses;
            review.unexamined.push(module);
        }
    }
}
