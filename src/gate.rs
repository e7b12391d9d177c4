//! Decides whether a delta or a review passes, as `--fail-on` does.

use crate::diff::{Alert, AlertFilter, AlertGroup, AlertKind, Delta, DeltaStream, Unexamined};
use crate::error::Error;
use crate::report::Outcome;
#[cfg(feature = "code")]
use crate::review::{PackageReview, Review};

/// A choice of alerts that fail a comparison. A gate never passes what was not examined, since an attacker could
/// otherwise get anything through by padding a module past a limit or by blocking an index.
///
/// ```
/// use truewheel::{Gate, Outcome, Wheel};
///
/// let old = Wheel::open("fixtures/good/demo-1.0-py3-none-any.whl")?;
/// let new = Wheel::open("fixtures/later/demo-1.1-py3-none-any.whl")?;
/// let delta = truewheel::diff(&old, &new)?;
///
/// let gate = Gate::new(["downgrade".parse()?, "dependency-added".parse()?]);
/// let result = gate.check_delta(&delta);
/// for alert in result.alerts() {
///     println!("failed on {alert}");
/// }
/// assert_eq!(result.outcome(), Outcome::Failed);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Gate {
    filters: Vec<AlertFilter>,
}

impl Gate {
    /// Creates a gate that fails on the alerts that match any of these filters.
    pub fn new(filters: impl IntoIterator<Item = AlertFilter>) -> Self {
        Self {
            filters: Vec::from_iter(filters),
        }
    }

    /// Whether alerts of this kind fail the gate, as long as they are in the kind's usual group.
    pub fn covers(&self, kind: AlertKind) -> bool {
        self.covers_in(kind, kind.group())
    }

    /// Whether an alert fails the gate. One that is [accepted](Alert::acceptance) never does.
    pub fn stops(&self, alert: &Alert) -> bool {
        alert.acceptance().is_none() && self.covers_in(alert.kind(), alert.group())
    }

    pub(crate) fn covers_as_info(&self, kind: AlertKind) -> bool {
        self.covers_in(kind, AlertGroup::Info)
    }

    fn covers_in(&self, kind: AlertKind, group: AlertGroup) -> bool {
        self.filters
            .iter()
            .any(|filter| filter.matches_in(kind, group))
    }

    /// Whether the gate covers an alert that is found by parsing Python source.
    pub fn needs_code(&self) -> bool {
        self.filters.iter().any(|filter| filter.needs_code())
    }

    /// Applies the gate to the comparison of two wheels.
    pub fn check_delta<'a>(&self, delta: &'a Delta) -> GateResult<'a> {
        let mut result = self.check(delta.alerts(), delta.unexamined(), AlertKind::group);
        result.lacks_code = self.needs_code() && delta.api().is_none();
        result
    }

    /// Applies the gate to a stream. If the gate [needs code](Self::needs_code), call `with_code` on the stream first,
    /// or the outcome is incomplete.
    pub fn check_stream<'a>(&self, stream: &'a DeltaStream<'_>) -> GateResult<'a> {
        self.check_delta(stream.delta())
    }

    /// Applies the gate to a review. An incomplete package makes the outcome incomplete, whatever the filters are.
    #[cfg(feature = "code")]
    pub fn check_review<'a>(&self, review: &'a Review) -> GateResult<'a> {
        let packages = review.packages();
        let group_of = match review.searched_files() {
            Some(_) => AlertKind::group_after_search,
            None => AlertKind::group,
        };
        let mut result = self.check(review.alerts(), review.unexamined(), group_of);
        let mut deltas = packages.iter().filter_map(PackageReview::delta);
        result.lacks_code = self.needs_code() && deltas.any(|delta| delta.api().is_none());
        result.errors = packages.iter().filter_map(PackageReview::error).collect();
        if self.covers(AlertKind::ImportBroken) || self.covers(AlertKind::UseUncertain) {
            result
                .errors
                .extend(packages.iter().filter_map(PackageReview::search_error));
        }
        if AlertKind::ALL
            .iter()
            .any(|kind| kind.is_sought_in_every_wheel() && self.covers(*kind))
        {
            result
                .errors
                .extend(packages.iter().filter_map(PackageReview::wheels_error));
        }
        if self.covers(AlertKind::PublisherChanged) {
            result
                .errors
                .extend(packages.iter().filter_map(PackageReview::publisher_error));
        }
        if self.covers(AlertKind::Yanked) {
            result.yanking_errors = packages
                .iter()
                .filter_map(PackageReview::status_error)
                .collect();
        }
        result
    }

    fn check<'a>(
        &self,
        alerts: impl IntoIterator<Item = &'a Alert>,
        unexamined: impl IntoIterator<Item = &'a Unexamined>,
        group_of: fn(AlertKind) -> AlertGroup,
    ) -> GateResult<'a> {
        let could_hide_one = |module: &&Unexamined| {
            let mut kinds = AlertKind::ALL.iter();
            kinds.any(|kind| self.covers_in(*kind, group_of(*kind)) && module.could_raise(*kind))
        };
        GateResult {
            alerts: alerts.into_iter().filter(|it| self.stops(it)).collect(),
            unexamined: unexamined.into_iter().filter(could_hide_one).collect(),
            ..GateResult::default()
        }
    }
}

/// What a [`Gate`] decided, and why.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct GateResult<'a> {
    alerts: Vec<&'a Alert>,
    unexamined: Vec<&'a Unexamined>,
    errors: Vec<&'a Error>,
    yanking_errors: Vec<&'a Error>,
    lacks_code: bool,
}

impl<'a> GateResult<'a> {
    /// The outcome is `Incomplete` if something that the gate depends on was not examined, and otherwise `Failed` if
    /// there is an alert that the gate covers.
    pub fn outcome(&self) -> Outcome {
        let has_error = !self.errors.is_empty() || !self.yanking_errors.is_empty();
        if has_error || self.lacks_code || !self.unexamined.is_empty() {
            Outcome::Incomplete
        } else if self.alerts.is_empty() {
            Outcome::Passed
        } else {
            Outcome::Failed
        }
    }

    /// The alerts that fail the gate.
    pub fn alerts(&self) -> &[&'a Alert] {
        &self.alerts
    }

    /// The modules that were not examined, and could hide an alert that the gate covers.
    pub fn unexamined(&self) -> &[&'a Unexamined] {
        &self.unexamined
    }

    /// The errors of a review's incomplete packages, and those that could hide an alert which the gate covers: of a
    /// search for imports, of a release's other wheels, and of an index that was asked for publishers.
    pub fn errors(&self) -> &[&'a Error] {
        &self.errors
    }

    /// The errors from asking indexes whether releases are yanked, if the gate covers `yanked`.
    pub fn yanking_errors(&self) -> &[&'a Error] {
        &self.yanking_errors
    }

    /// Whether the gate needs parsed Python source, but the comparison parsed none: it was made from METADATA alone,
    /// with `Differ::code(false)`, or without the feature `code`.
    pub fn lacks_code(&self) -> bool {
        self.lacks_code
    }
}
