//! Finding the lines that an upgrade breaks, in the other packages and in the project's own code.
//!
//! The wheels of each side make one environment. The code of each importer is then tried on both.

mod alerts;
mod in_package;
mod in_project;
mod losses;
mod packages;
mod project;
mod removals;
mod search;
mod wheels;

pub(super) use packages::Packages;
pub(super) use project::{Project, ProjectSearch};

use super::compare;
use super::result::PackageReview;
use super::side::has_no_wheel;
use crate::diff::{Alert, AlertKind, Unexamined};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Limit;
use crate::sides::Side;
use crate::text::some_of;
use project::{NamedFiles, ParsedProject};
use search::{Found, Importer, Search};
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use wheels::{Listings, Wheels};

/// Adds the alerts and the unexamined modules to `reviews`, which has one for each package, and to
/// `own`, which is the project's. Returns a note on the packages that were not looked at.
pub(super) fn search(
    packages: &Packages<'_>,
    project: Option<&Project>,
    reviews: &mut [PackageReview],
    own: &mut PackageReview,
) -> Result<Option<String>> {
    let engine = &packages.verifier.engine;
    let loader = packages.loader;
    let mut errors = Vec::new();

    // Only the packages that lose something make others worth fetching.
    let changed = Listings::of_changed(packages, reviews, &mut errors);
    let changed = changed.code(loader);
    let losing = losses::losing_packages(&changed, reviews, engine);
    let unchanged = packages.at_risk(&losing, &losses::vacating_packages(&changed));
    let unchanged = Listings::of_unchanged(packages, &unchanged, &mut errors);
    let unchanged = unchanged.code(loader);
    let wheels = Wheels::new(packages, changed.iter().chain(&unchanged));

    let mut results = Vec::new();
    if !losing.is_empty() {
        let named = project
            .map(|it| NamedFiles::of(it, &wheels, engine))
            .transpose()?;
        let parsed = named
            .as_ref()
            .map(|it| ParsedProject::of(it, loader))
            .transpose()?;
        own.unexamined = parsed.iter().flat_map(ParsedProject::unexamined).collect();
        results = search_importers(packages, &wheels, &losing, parsed.as_ref(), reviews);
    }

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
    removals::settle(reviews, own, &wheels, project.is_some());
    Ok(add_errors(errors, packages, reviews))
}

fn search_importers(
    packages: &Packages<'_>,
    wheels: &Wheels<'_>,
    losing: &BTreeSet<usize>,
    project: Option<&ParsedProject<'_>>,
    reviews: &[PackageReview],
) -> Vec<(Importer, Result<Found>)> {
    let threads = &packages.verifier.engine.threads;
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
        let found = threads.map(&importers, |importer| match *importer {
            Importer::Project => project.map(|it| in_project::search(&search, it, reviews)),
            Importer::Package(position) => wheels
                .listing(position)
                .map(|it| in_package::search(&search, position, it, &reviews[position])),
        });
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
            module.is_for_uses = true;
            review.unexamined.push(module);
        }
    }
}

/// Gives the errors to their packages, unless there is no wheel to be had. Returns a note on those.
fn add_errors(
    errors: Vec<(usize, Error)>,
    packages: &Packages<'_>,
    reviews: &mut [PackageReview],
) -> Option<String> {
    let mut unseen = Vec::new();
    for (position, error) in errors {
        // A release that its index has deleted must not block the change that removes it.
        let is_deleted = packages.is_removed(position)
            && matches!(
                error.kind(),
                ErrorKind::NotFound | ErrorKind::NotFoundByPip | ErrorKind::Withdrawn
            );
        if is_deleted || has_no_wheel(&error) || error.limit() == Some(Limit::Download) {
            unseen.push(packages.name(position));
        } else if packages.is_removed(position) {
            reviews[position].search_error = Some(error);
        } else if reviews[position].error.is_none() {
            compare::fail(&mut reviews[position], error);
        }
    }
    (!unseen.is_empty()).then(|| {
        format!(
            "the search for broken uses leaves out what has no wheel, or too large a one: {}",
            some_of(unseen)
        )
    })
}
