//! The alerts about all the files of a release, of which only one wheel is compared.

use super::compare::Obtained;
use super::package::PackageReview;
use super::release::{Identity, Release, ReleaseFile};
use super::words::PackageChange;
use crate::diff::{Alert, AlertKind};
use crate::digest::Hash;
use crate::error::ErrorKind;
use crate::fetch::{WheelChoice, WheelRequest, is_pure, may_replace};
use crate::format::WheelName;
use crate::text::counted;
use crate::wording::Wording;
use std::collections::HashMap;

/// None of a kind that the package has already.
pub(super) fn add_alerts(
    review: &mut PackageReview,
    obtained: &Obtained<'_>,
    choice: &WheelChoice,
) {
    let Some((old, new)) = obtained.package.old.zip(obtained.package.new) else {
        return;
    };
    let is_chosen = *choice != WheelChoice::new();
    if review.change == PackageChange::Unchanged && !is_chosen {
        return;
    }
    let (old_names, new_names) = (old.wheel_names(), new.wheel_names());
    let mut raise = |kind, wording: Option<Wording>| {
        if !review.alerts.iter().any(|alert| alert.kind() == kind) {
            review
                .alerts
                .extend(wording.map(|wording| Alert::new(kind, None, wording)));
        }
    };
    if old.version == new.version {
        let replaced = replaced_files(old, new).or_else(|| rival_wheel(&old_names, &new_names));
        raise(AlertKind::SameVersionChanged, replaced);
    }
    if !is_chosen {
        return raise(
            AlertKind::NativeCodeAdded,
            unseen_platforms(&old_names, &new_names, obtained),
        );
    }

    let has_fitting = |release: &Release<'_>, names: &[WheelName]| {
        let request = WheelRequest::latest(release.name.clone()).choice(choice.clone());
        request.choose(names).is_some()
    };
    let had_one =
        has_fitting(old, &old_names) || (old_names.is_empty() && obtained.old_wheel().is_some());
    let has_none = match &obtained.wheels.new {
        _ if !new_names.is_empty() => !has_fitting(new, &new_names),
        Some(Err(error)) => {
            error.kind() == ErrorKind::NoFittingWheel
                && old.version != new.version
                && new.version.is_some()
        }
        _ => false,
    };
    if had_one && has_none {
        let words =
            "it had a wheel for this platform and Python, and now needs its build script there";
        raise(AlertKind::WheelMissing, Some(Wording::new(words)));
    }
}

fn replaced_files(old: &Release<'_>, new: &Release<'_>) -> Option<Wording> {
    let before: HashMap<_, _> = old
        .files
        .iter()
        .map(|file| (&file.identity, &file.digests[..]))
        .collect();
    let is_replaced = |file: &&ReleaseFile| {
        let old_digests = before.get(&file.identity).copied().unwrap_or_default();
        let differs = |new: &Hash| {
            old_digests
                .iter()
                .any(|old| old != new && old.algorithm() == new.algorithm())
        };
        let has_lost_them = file.digests.is_empty() && !old_digests.is_empty();
        file.identity != Identity::Unknown && (has_lost_them || file.digests.iter().any(differs))
    };
    match new.files.iter().filter(is_replaced).count() {
        0 => None,
        count => Some(Wording::new(&format!(
            "the version is the same, with another digest or none for {}",
            counted(count, "file")
        ))),
    }
}

fn rival_wheel(old_names: &[WheelName], new_names: &[WheelName]) -> Option<Wording> {
    let mut further = new_names.iter().filter(|name| !old_names.contains(name));
    let rival = further.find(|new| {
        old_names
            .iter()
            .any(|old| may_replace(old.tags(), new.tags()))
    })?;
    let start = Wording::new("the version is the same, and ").name(rival.as_str());
    Some(start.words(" may be installed in place of an older wheel"))
}

/// Installers prefer such a wheel to the pure one, which is the one that is compared.
fn unseen_platforms(
    old_names: &[WheelName],
    new_names: &[WheelName],
    obtained: &Obtained<'_>,
) -> Option<Wording> {
    let was_pure = !old_names.is_empty() && old_names.iter().all(|name| is_pure(name.tags()));
    let count = new_names
        .iter()
        .filter(|name| !is_pure(name.tags()))
        .count();
    if !was_pure || count == 0 || !is_pure(obtained.new_wheel()?.file_name().tags()) {
        return None;
    }
    let wheels = counted(count, "wheel");
    Some(Wording::new(&format!(
        "it was pure, and now also has {wheels} for a platform; choose a platform or a Python to compare one"
    )))
}
