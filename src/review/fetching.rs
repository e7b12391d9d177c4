//! Fetching the wheels that a review compares.

use super::pairing::Package;
use super::release::Release;
use super::result::PackageChange;
use super::side::ReviewSide;
use crate::error::Result;
use crate::fetch::{FetchSource, Fetched, WheelChoice, WheelRequest, fetch_pairs};
use crate::format::LockedPackage;
use crate::sides::Sides;
use crate::text::some_of;

/// A package with its fetched wheels. A side is `None` if its wheel was not needed.
pub(super) struct FetchedPackage<'a> {
    pub package: Package<'a>,
    pub wheels: Sides<Option<Result<Fetched>>>,
}

impl FetchedPackage<'_> {
    pub fn old_wheel(&self) -> Option<&Fetched> {
        self.wheels.old.as_ref()?.as_ref().ok()
    }

    pub fn new_wheel(&self) -> Option<&Fetched> {
        self.wheels.new.as_ref()?.as_ref().ok()
    }
}

pub(super) fn fetch_wheels<'a>(
    packages: Vec<Package<'a>>,
    sides: &Sides<ReviewSide<'_>>,
    choice: &WheelChoice,
) -> Vec<FetchedPackage<'a>> {
    let requests = Vec::from_iter(packages.iter().map(|package| requests_for(package, sides)));
    let to_send =
        |side: &Option<Result<WheelRequest>>| Some(side.clone()?.ok()?.choice(choice.clone()));
    let pairs = Vec::from_iter(requests.iter().map(|pair| pair.as_ref().map(to_send)));
    let results = fetch_pairs(&pairs, &|it| sides.old.fetch(it), &|it| sides.new.fetch(it));

    // A release that surely has no wheel was not asked for, and keeps the error that says why.
    let or_error =
        |result: Option<_>, request: Option<Result<_>>| result.or(request?.err().map(Err));
    let mut fetched = Vec::new();
    for ((package, requests), results) in packages.into_iter().zip(requests).zip(results) {
        let wheels = Sides {
            old: or_error(results.old, requests.old),
            new: or_error(results.new, requests.new),
        };
        fetched.push(FetchedPackage { package, wheels });
    }
    fetched
}

fn requests_for(
    package: &Package<'_>,
    sides: &Sides<ReviewSide<'_>>,
) -> Sides<Option<Result<WheelRequest>>> {
    let Some(new) = package.new else {
        // Only its wheel tells which modules go with a removed package.
        let old = package.old.map(|old| sides.old.request(old));
        return Sides { old, new: None };
    };
    if package.change == PackageChange::Unchanged {
        let must_ask = package.old.is_some_and(|old| may_now_be_built(old, new));
        return Sides {
            old: None,
            new: must_ask.then(|| sides.new.request(new)),
        };
    }
    let mut request = sides.new.request(new).map(WheelRequest::with_status);
    if let Some(old) = package.old
        && old.version == new.version
        && (new.names_a_wheel() || new.shares_an_algorithm(old))
    {
        request = request.map(|request| request.except(old.digests()));
    }
    let is_needed = |old: &&Release<'_>| request.is_ok() || !old.names_a_wheel();
    let old = package.old.filter(is_needed);
    Sides {
        old: old.map(|old| sides.old.request(old)),
        new: Some(request),
    }
}

/// Whether an unchanged release may now be built from its sdist. If the lock names no wheel, only the
/// index can tell whether a digest that is gone was that of the wheel to install, or whether there is
/// a wheel for the machines that another marker adds.
fn may_now_be_built(old: &Release<'_>, new: &Release<'_>) -> bool {
    let [before, now] = [old, new].map(|it| it.entry.and_then(LockedPackage::marker));
    let has_lost_a_digest = new.digests().count() < old.digests().count();
    !new.names_a_wheel() && (has_lost_a_digest || (before.is_some() && before != now))
}

/// A note that names the packages whose downloaded wheel has no digest in the new lock.
pub(super) fn note_on_missing_digests(fetched: &[FetchedPackage<'_>]) -> Option<String> {
    let lacks_digest = |it: &&FetchedPackage<'_>| {
        let new = it.package.new.zip(it.new_wheel());
        new.is_some_and(|(release, wheel)| {
            *wheel.source() != FetchSource::Path && release.locks_without_digest(wheel.file_name())
        })
    };
    let packages = fetched.iter().filter(lacks_digest);
    let names = some_of(packages.map(|it| it.package.name));
    (!names.is_empty()).then(|| {
        format!(
            "the lock has no strong hash for the compared wheel of \
             {names}, so an installer may get a different file"
        )
    })
}
