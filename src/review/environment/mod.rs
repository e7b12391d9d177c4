//! The checks that need the wheels of all packages together: broken uses, and overwritten modules.
//!
//! An unchanged package is fetched only if one of these can concern it.

mod overwritten;
mod packages;
mod wheels;

pub(super) use packages::{Packages, family};
pub(super) use wheels::{PackageCode, Wheels};

use super::compare;
use super::result::PackageReview;
use super::side::has_no_wheel;
use super::uses::{self, Project};
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::Fetched;
use crate::limits::Limit;
use crate::text::some_of;
use overwritten::Newcomers;
use std::collections::BTreeSet;
use wheels::Listings;

/// Adds to `reviews`, which like `other_wheels` has one item for each package, and to `own`, which is
/// the project's review. Returns a note on the packages that were not looked at.
pub(super) fn examine(
    packages: &Packages<'_>,
    other_wheels: &[Vec<Fetched>],
    project: Option<&Project>,
    reviews: &mut [PackageReview],
    own: &mut PackageReview,
) -> Result<Option<String>> {
    let engine = &packages.verifier.engine;
    let mut errors = Vec::new();
    let changed = Listings::of_changed(packages, reviews, &mut errors);
    let changed = changed.code(packages.loader);
    let losing = uses::losing_packages(&changed, reviews, engine);
    let newcomers = Newcomers::of(&changed, other_wheels, engine);

    let mut unchanged =
        BTreeSet::from_iter(packages.at_risk(&losing, &uses::vacating_packages(&changed)));
    unchanged.extend(newcomers.possible_victims(packages));
    let unchanged = Listings::of_unchanged(packages, &Vec::from_iter(unchanged), &mut errors);
    let unchanged = unchanged.code(packages.loader);
    let wheels = Wheels::new(packages, changed.iter().chain(&unchanged));

    errors.extend(newcomers.add_alerts(&wheels, reviews));
    errors.extend(uses::search(&wheels, &losing, project, reviews, own)?);
    Ok(add_errors(errors, packages, reviews))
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
            "the search for broken uses and overwritten modules skipped \
             packages whose wheel is missing or too large: {}",
            some_of(unseen)
        )
    })
}
