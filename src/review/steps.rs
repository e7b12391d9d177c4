//! The steps of a review, in their order:
//!
//! 1. Pair the releases of both sides.
//! 2. Get the wheels of those that changed, and compare each pair.
//! 3. Look for imports of what is gone, in the other packages and in the project's own code.

use super::compare::Obtained;
use super::package::PackageReview;
use super::packages::Packages;
use super::pairing::{self, Package};
use super::result::Review;
use super::sharing::compare_all;
use super::sources::Sources;
use super::supply::{Supply, is_locked_without_digest};
use super::words::{PackageChange, PackageOutcome};
use super::{file_sets, imports, local_files, wheel_missing, yanking};
use crate::diff::{Alert, Differ};
use crate::error::Result;
use crate::fetch::{FetchSource, Fetched, SharedProvider, WheelChoice, WheelRequest, fetch_pairs};
use crate::format::LockedPackage;
use crate::sides::Sides;
use crate::text::some_of;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

#[derive(Clone, Debug)]
pub(super) struct Settings {
    pub differ: Differ,
    pub provider: Option<SharedProvider>,
    pub choice: WheelChoice,
    pub code: Vec<PathBuf>,
    pub now: Option<SystemTime>,
}

pub(super) fn run(old: &Packages, new: &Packages, settings: &Settings) -> Result<Review> {
    let engine = &settings.differ.verifier.engine;
    // A mistyped folder should not show only after the downloads.
    let own_code = imports::OwnCode::read(&settings.code, engine)?;
    let supplies = Supply::of_both(Sides { old, new }, settings.provider.as_ref(), engine)?;
    let (old_releases, new_releases) = (supplies.old.releases(), supplies.new.releases());
    let mut packages = pairing::pair(&old_releases, &new_releases);
    let unseen_local_files = local_files::find_rebuilt(&mut packages, &supplies, &settings.choice);

    let obtained = obtain(packages, &supplies, &settings.choice);
    let mut reviews = compare_all(&obtained, &supplies, &settings.differ);
    engine.interruption.check(Path::new("the review"))?;
    let mut project = PackageReview::new(None, PackageChange::Unchanged);
    if let Some((old, new)) = old.lock().zip(new.lock()) {
        let sources = Sources::new(old, new);
        for (review, Obtained { package, .. }) in reviews.iter_mut().zip(&obtained) {
            review.alerts.extend(sources.alert(package));
        }
        project.alerts = sources.of_project();
    }
    let now = settings.now.unwrap_or_else(SystemTime::now);
    for (review, obtained) in reviews.iter_mut().zip(&obtained) {
        file_sets::add_alerts(review, obtained, &settings.choice);
        add_age(review, obtained, now);
    }
    wheel_missing::add_alerts(&mut reviews, &obtained, &supplies, &settings.choice);
    let unknown_status = yanking::add_alerts(&mut reviews, &obtained, &supplies.new);

    let side = imports::NewSide {
        obtained: &obtained,
        supply: &supplies.new,
        choice: &settings.choice,
        verifier: &settings.differ.verifier,
    };
    let mut notes = imports::search(&side, &own_code, &mut reviews, &mut project);
    notes.extend(unknown_status);
    notes.extend(unvouched_wheels(&obtained));
    notes.extend(unseen_local_files);
    engine.interruption.check(Path::new("the review"))?;
    Ok(finish(reviews, project, notes))
}

fn obtain<'a>(
    packages: Vec<Package<'a>>,
    supplies: &Sides<Supply<'_>>,
    choice: &WheelChoice,
) -> Vec<Obtained<'a>> {
    let asked = Vec::from_iter(packages.iter().map(|package| requests(package, supplies)));
    let to_fetch =
        |side: &Option<Result<WheelRequest>>| Some(side.clone()?.ok()?.choice(choice.clone()));
    let pairs = Vec::from_iter(asked.iter().map(|pair| Sides {
        old: to_fetch(&pair.old),
        new: to_fetch(&pair.new),
    }));
    let fetched = fetch_pairs(&pairs, &|it| supplies.old.fetch(it), &|it| {
        supplies.new.fetch(it)
    });

    let or_refusal =
        |fetched: Option<_>, asked: Option<Result<WheelRequest>>| fetched.or(asked?.err().map(Err));
    let mut obtained = Vec::new();
    for ((package, asked), fetched) in packages.into_iter().zip(asked).zip(fetched) {
        let wheels = Sides {
            old: or_refusal(fetched.old, asked.old),
            new: or_refusal(fetched.new, asked.new),
        };
        obtained.push(Obtained { package, wheels });
    }
    obtained
}

fn requests(
    package: &Package<'_>,
    supplies: &Sides<Supply<'_>>,
) -> Sides<Option<Result<WheelRequest>>> {
    let nothing = Sides {
        old: None,
        new: None,
    };
    let Some(new) = package.new else {
        return nothing;
    };
    if package.change == PackageChange::Unchanged {
        // Only the index can tell whether a digest that is gone was that of the wheel to install, or
        // whether there is a wheel for the machines that another marker adds.
        let may_need_its_sdist = package.old.is_some_and(|old| {
            let [before, now] = [old, new].map(|it| it.entry.and_then(LockedPackage::marker));
            new.digests().count() < old.digests().count() || (before.is_some() && before != now)
        });
        let is_to_ask = may_need_its_sdist && !new.names_a_wheel();
        return Sides {
            new: is_to_ask.then(|| supplies.new.request(new)),
            ..nothing
        };
    }
    let mut request = supplies.new.request(new).map(WheelRequest::with_status);
    if let Some(old) = package.old
        && old.version == new.version
        && (new.names_a_wheel() || new.shares_an_algorithm(old))
    {
        request = request.map(|request| request.except(old.digests()));
    }
    let is_old_needed = request.is_ok() || !package.old.is_some_and(|old| old.names_a_wheel());
    Sides {
        old: package
            .old
            .filter(|_| is_old_needed)
            .map(|old| supplies.old.request(old)),
        new: Some(request),
    }
}

fn add_age(review: &mut PackageReview, obtained: &Obtained<'_>, now: SystemTime) {
    let Some(time) = obtained.new_wheel().and_then(Fetched::upload_time) else {
        return;
    };
    review.upload_time = Some(time.to_owned());
    if let Ok(uploaded) = time.parse::<jiff::Timestamp>()
        && let Ok(uploaded) = SystemTime::try_from(uploaded)
    {
        review.age = Some(now.duration_since(uploaded).unwrap_or_default());
    }
}

fn unvouched_wheels(obtained: &[Obtained<'_>]) -> Option<String> {
    let is_unvouched = |it: &&Obtained<'_>| {
        let new = it.package.new.zip(it.new_wheel());
        new.is_some_and(|(release, wheel)| {
            *wheel.source() != FetchSource::Path && is_locked_without_digest(release, wheel)
        })
    };
    let names = some_of(
        obtained
            .iter()
            .filter(is_unvouched)
            .map(|it| it.package.name),
    );
    (!names.is_empty()).then(|| {
        format!(
            "the lock has no strong digest for the compared wheel of {names}, so an installer may get \
             other bytes"
        )
    })
}

fn finish(mut packages: Vec<PackageReview>, project: PackageReview, notes: Vec<String>) -> Review {
    let is_unchanged = |review: &PackageReview| review.change == PackageChange::Unchanged;
    let unchanged = packages
        .iter()
        .filter(|review| is_unchanged(review))
        .count();
    packages.push(project);
    packages.retain(|it| {
        !is_unchanged(it) || !it.alerts.is_empty() || it.outcome() != PackageOutcome::Compared
    });
    for review in &mut packages {
        review.alerts.sort_by_key(Alert::kind);
    }
    Review {
        packages,
        unchanged,
        notes,
    }
}
