//! Comparing the old and the new wheel of each package.

use super::diff_size::{self, Share};
use super::fetching::FetchedPackage;
use super::result::{PackageChange, PackageReview};
use super::side::{ReviewSide, has_no_wheel};
use crate::diff::{Alert, AlertKind, Delta, Differ};
use crate::engine::Phase;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::{self, Fetched};
use crate::format::{PackageName, Specifiers, Version};
use crate::limits::Limit;
use crate::lock::Lock;
use crate::python::NEWEST_MINOR;
use crate::report::Report;
use crate::sides::Sides;
use crate::wording::Wording;
use std::cmp::Reverse;

/// This patch number stands for the latest release of a minor version of Python.
const LATE_MICRO: u8 = 99;
/// The number of clauses of a Requires-Python whose versions are tried.
const TRIED_CLAUSES: usize = 100;

/// Gives one review for each package, in their order. The packages share the threads and
/// [`Limit::DiffSize`].
pub(super) fn compare_all(
    fetched: &[FetchedPackage<'_>],
    sides: &Sides<ReviewSide<'_>>,
    differ: &Differ,
) -> Vec<PackageReview> {
    let engine = &differ.verifier.engine;
    let size_of = |wheel: &Fetched| wheel.target().path().metadata().map_or(0, |it| it.len());
    let mut largest_first = Vec::from_iter(0..fetched.len());
    largest_first.sort_by_cached_key(|it| Reverse(fetched[*it].new_wheel().map(size_of)));
    let compare_each = |shares: &[Share]| {
        engine.begin(Phase::Comparing, shares.len());
        engine.threads.map(shares, |share| {
            let differ = with_diff_size(differ, share.bytes);
            let review = engine.step(|| compare(&fetched[share.position], sides, &differ));
            (share.position, review)
        })
    };

    let diff_size = engine.limits.get(Limit::DiffSize);
    let wheels = fetched.iter().filter_map(FetchedPackage::new_wheel).count();
    // Without hunks no memory is at stake, so each package may use the whole limit.
    let is_shared = differ.keeps_hunks && wheels > 1;
    let bytes = if is_shared {
        diff_size / wheels as u64
    } else {
        diff_size
    };
    let shares = largest_first
        .iter()
        .map(|&position| Share { position, bytes });
    let mut reviews = compare_each(&Vec::from_iter(shares));
    if is_shared {
        diff_size::share_again(&mut reviews, diff_size, &compare_each);
    }
    reviews.sort_by_key(|(position, _)| *position);
    reviews.into_iter().map(|(_, review)| review).collect()
}

fn with_diff_size(differ: &Differ, bytes: u64) -> Differ {
    let limits = differ.verifier.engine.limits.with(Limit::DiffSize, bytes);
    let verifier = differ.verifier.clone().limits(limits);
    differ.clone().verifier(verifier)
}

fn compare(
    fetched: &FetchedPackage<'_>,
    sides: &Sides<ReviewSide<'_>>,
    differ: &Differ,
) -> PackageReview {
    let FetchedPackage { package, wheels } = fetched;
    let mut review = PackageReview::new(Some(package.name.clone()), package.change);
    review.old = package.old.and_then(|release| release.version.clone());
    review.new = package.new.and_then(|release| release.version.clone());
    match package.change {
        PackageChange::Unchanged => {
            if let Some(Err(error)) = &wheels.new
                && !has_no_wheel(error)
            {
                fail(&mut review, error.clone());
            }
            return review;
        }
        PackageChange::Removed => review.reason = Some("it is removed".to_owned()),
        PackageChange::Added => {
            let wording = describe_added(package.name, sides.new.lock());
            review.raise(AlertKind::PackageAdded, wording);
        }
        _ => {}
    }
    if let Some(file) = fetched.new_wheel().and_then(|it| it.taken_by_uv.as_ref()) {
        let wording = Wording::new("pip installs the compared wheel, but uv takes ")
            .name(file)
            .words(" from the first extra index that has the project");
        review.raise(AlertKind::SourceChanged, wording);
    }

    match &wheels.new {
        None => {}
        Some(Err(error)) if has_no_wheel(error) => review.reason = Some(error.message().to_owned()),
        Some(Err(error)) => fail(&mut review, error.clone()),
        Some(Ok(new)) => {
            if let Err(error) = add_delta(&mut review, fetched, new, sides, differ) {
                fail(&mut review, error);
            }
        }
    }
    review
}

/// Marks a package as incomplete.
pub(super) fn fail(review: &mut PackageReview, error: Error) {
    if error.kind() == ErrorKind::DigestMismatch {
        let wording = Wording::new("nothing is compared, since ").name(error.message());
        review.raise(AlertKind::IntegrityFailed, wording);
    }
    review.error = Some(error);
}

fn add_delta(
    review: &mut PackageReview,
    fetched: &FetchedPackage<'_>,
    new: &Fetched,
    sides: &Sides<ReviewSide<'_>>,
    differ: &Differ,
) -> Result<()> {
    let FetchedPackage { package, wheels } = fetched;
    let engine = &differ.verifier.engine;
    let new = sides.new.open(package.new, new, engine)?;
    let delta = match &wheels.old {
        Some(Ok(old)) => differ.diff(&sides.old.open(package.old, old, engine)?, &new)?,
        Some(Err(error)) if has_no_wheel(error) => {
            review.reason = Some(format!(
                "there is no old wheel to compare the new one with: {}",
                error.message()
            ));
            differ.diff_added(&new)?
        }
        // A release that was deleted must not keep the new one from being looked at.
        Some(Err(error))
            if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotFoundByPip) =>
        {
            review.error = Some(error.clone());
            differ.diff_added(&new)?
        }
        Some(Err(error)) => return Err(error.clone()),
        None => differ.diff_added(&new)?,
    };
    let locked_pythons = sides.new.lock().and_then(Lock::requires_python);
    let matters = |alert: &&Alert| match alert.kind() {
        AlertKind::SameVersionChanged => may_replace(fetched),
        AlertKind::PythonRequirementChanged => {
            locked_pythons.is_none_or(|locked| excludes_locked_python(&delta, locked))
        }
        _ => true,
    };
    let alerts = delta.alerts().iter().filter(matters);
    review.alerts.extend(alerts.cloned());
    review.delta = Some(delta);
    Ok(())
}

/// Whether the new wheel may be installed where the old one was.
fn may_replace(fetched: &FetchedPackage<'_>) -> bool {
    let wheels = fetched.old_wheel().zip(fetched.new_wheel());
    wheels.is_some_and(|(old, new)| {
        fetch::may_replace(old.file_name().tags(), new.file_name().tags())
    })
}

fn describe_added(name: &PackageName, lock: Option<&Lock>) -> Wording {
    let wording = Wording::of_name(name.normalized()).words(" is new");
    match lock.and_then(|lock| lock.dependents(name)) {
        Some(dependents) if !dependents.is_empty() => {
            let names = dependents.into_iter().map(PackageName::normalized);
            wording.words(", and needed by ").values(names)
        }
        _ => wording,
    }
}

/// Whether the new wheel refuses a Python 3 that the lock is for and the old wheel admitted.
fn excludes_locked_python(delta: &Delta, locked: &Specifiers) -> bool {
    let required = |report: &Report| report.metadata()?.requires_python();
    let (old, new) = match (required(delta.old_report()), required(delta.new_report())) {
        (_, None) => return false,
        (_, Some(Err(_))) => return true,
        (old, Some(Ok(new))) => (old.and_then(Result::ok), new),
    };
    let series = (0..=NEWEST_MINOR)
        .flat_map(|minor| [0, LATE_MICRO].map(|micro| format!("3.{minor}.{micro}")));
    let mut pythons: Vec<Version> = series.filter_map(|text| text.parse().ok()).collect();
    for specifiers in [locked, &new] {
        let clauses = specifiers.iter().take(TRIED_CLAUSES);
        let named = clauses.filter_map(|clause| clause.version().cloned());
        pythons.extend(named.filter(|version| version.major() == 3));
    }
    let was_admitted = |python| old.as_ref().is_none_or(|old| old.contains(python));
    pythons
        .iter()
        .any(|python| locked.contains(python) && was_admitted(python) && !new.contains(python))
}
