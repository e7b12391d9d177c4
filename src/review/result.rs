//! The review of a whole upgrade.

use super::package::PackageReview;
use super::words::PackageOutcome;
use crate::diff::{Alert, Delta, Unexamined};
use serde::Serialize;

/// All that an upgrade changes. [`render`](crate::render) has its views.
///
/// ```
/// use truewheel::{Limits, Packages, Reviewer};
///
/// let same = Packages::open("fixtures/good", &Limits::new())?;
/// let review = Reviewer::new().review(&same, &same)?;
/// assert!(review.is_complete() && review.packages().is_empty());
/// assert_eq!(review.unchanged(), 1);
/// # Ok::<(), truewheel::Error>(())
/// ```
#[derive(Clone, Debug, Serialize)]
#[must_use]
pub struct Review {
    pub(super) packages: Vec<PackageReview>,
    pub(super) unchanged: usize,
    pub(super) notes: Vec<String>,
}

impl Review {
    /// Each package that changed, has an alert or is incomplete, by name and then by version. The
    /// project itself comes last, if it has alerts.
    pub fn packages(&self) -> &[PackageReview] {
        &self.packages
    }

    /// How many packages have the same files as before, listed or not.
    pub fn unchanged(&self) -> usize {
        self.unchanged
    }

    /// The alerts of all packages.
    pub fn alerts(&self) -> impl Iterator<Item = &Alert> {
        self.packages.iter().flat_map(PackageReview::alerts)
    }

    /// The Python files that the review had to pass over.
    pub fn unexamined(&self) -> impl Iterator<Item = &Unexamined> {
        let deltas = self.packages.iter().filter_map(PackageReview::delta);
        deltas.flat_map(Delta::unexamined)
    }

    /// Whether no package is incomplete.
    pub fn is_complete(&self) -> bool {
        self.packages
            .iter()
            .all(|it| it.outcome() != PackageOutcome::Incomplete)
    }

    /// The packages whose index has [failed](PackageReview::status_error) to say whether they are
    /// yanked.
    pub fn of_unknown_status(&self) -> impl Iterator<Item = &PackageReview> {
        self.packages.iter().filter(|it| it.status_error.is_some())
    }

    /// What could not be found out, such as whether a file is yanked. They are not escaped.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}
