//! Comparing the wheels of one package, with the alerts that its lock and its index add.

use super::package::PackageReview;
use super::pairing::Package;
use super::pythons;
use super::supply::{Supply, has_no_wheel};
use super::words::PackageChange;
use crate::diff::{Alert, AlertKind, Delta, Differ};
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::{self, Fetched};
use crate::format::PackageName;
use crate::lock::Lock;
use crate::sides::Sides;
use crate::wording::Wording;

/// A package, and the result of asking for each of its sides that was needed.
pub(super) struct Obtained<'a> {
    pub package: Package<'a>,
    pub wheels: Sides<Option<Result<Fetched>>>,
}

impl Obtained<'_> {
    pub fn old_wheel(&self) -> Option<&Fetched> {
        self.wheels.old.as_ref()?.as_ref().ok()
    }

    pub fn new_wheel(&self) -> Option<&Fetched> {
        self.wheels.new.as_ref()?.as_ref().ok()
    }
}

pub(super) fn compare(
    obtained: &Obtained<'_>,
    supplies: &Sides<Supply<'_>>,
    differ: &Differ,
) -> PackageReview {
    let Obtained { package, wheels } = obtained;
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
        PackageChange::Added => review.alerts.push(added(package.name, supplies.new.lock())),
        _ => {}
    }
    review
        .alerts
        .extend(obtained.new_wheel().and_then(differs_for_uv));

    match &wheels.new {
        None => {}
        Some(Err(error)) if has_no_wheel(error) => review.reason = Some(error.message().to_owned()),
        Some(Err(error)) => fail(&mut review, error.clone()),
        Some(Ok(new)) => {
            if let Err(error) = add_delta(&mut review, obtained, new, supplies, differ) {
                fail(&mut review, error);
            }
        }
    }
    review
}

pub(super) fn fail(review: &mut PackageReview, error: Error) {
    if error.kind() == ErrorKind::DigestMismatch {
        let wording = Wording::new("nothing is compared, since ").name(error.message());
        review
            .alerts
            .push(Alert::new(AlertKind::IntegrityFailed, None, wording));
    }
    review.error = Some(error);
}

fn add_delta(
    review: &mut PackageReview,
    obtained: &Obtained<'_>,
    new: &Fetched,
    supplies: &Sides<Supply<'_>>,
    differ: &Differ,
) -> Result<()> {
    let Obtained { package, wheels } = obtained;
    let engine = &differ.verifier.engine;
    let new = supplies.new.open(package.new, new, engine)?;
    let delta = match &wheels.old {
        Some(Ok(old)) => differ.diff(&supplies.old.open(package.old, old, engine)?, &new)?,
        Some(Err(error)) if has_no_wheel(error) => {
            review.reason = Some(format!(
                "the new wheel is compared with nothing; as for the old version, {}",
                error.message()
            ));
            differ.diff_with_nothing(&new)?
        }
        // A release that was deleted must not keep the new one from being looked at.
        Some(Err(error))
            if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotFoundByPip) =>
        {
            review.error = Some(error.clone());
            differ.diff_with_nothing(&new)?
        }
        Some(Err(error)) => return Err(error.clone()),
        None => differ.diff_with_nothing(&new)?,
    };
    let matters = |alert: &&Alert| match alert.kind() {
        AlertKind::SameVersionChanged => may_replace(obtained),
        AlertKind::PythonRequirementChanged => is_python_felt(&delta, supplies.new.lock()),
        _ => true,
    };
    review
        .alerts
        .extend(delta.alerts().iter().filter(matters).cloned());
    review.delta = Some(delta);
    Ok(())
}

fn is_python_felt(delta: &Delta, lock: Option<&Lock>) -> bool {
    lock.and_then(Lock::requires_python)
        .is_none_or(|locked| pythons::is_felt(delta, locked))
}

fn may_replace(obtained: &Obtained<'_>) -> bool {
    let wheels = obtained.old_wheel().zip(obtained.new_wheel());
    wheels.is_some_and(|(old, new)| {
        fetch::may_replace(old.file_name().tags(), new.file_name().tags())
    })
}

fn added(name: &PackageName, lock: Option<&Lock>) -> Alert {
    let mut wording = Wording::of_name(name.normalized()).words(" is new");
    let dependents = lock
        .and_then(|lock| lock.dependents(name))
        .unwrap_or_default();
    if !dependents.is_empty() {
        wording = wording
            .words(", and needed by ")
            .values(dependents.into_iter().map(PackageName::normalized));
    }
    Alert::new(AlertKind::PackageAdded, None, wording)
}

fn differs_for_uv(fetched: &Fetched) -> Option<Alert> {
    let wording = Wording::new("pip installs the compared wheel, but uv takes ")
        .name(fetched.taken_by_uv.as_ref()?)
        .words(" from the first extra index that has the project");
    Some(Alert::new(AlertKind::SourceChanged, None, wording))
}
