//! The alerts about all the files of a release, of which only one wheel is compared.

use super::compare::Obtained;
use super::package::PackageReview;
use super::release::{Identity, Release, ReleaseFile};
use super::words::PackageChange;
use crate::diff::{Alert, AlertKind};
use crate::digest::Hash;
use crate::fetch::{WheelChoice, is_pure, may_replace};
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
    if review.change == PackageChange::Unchanged {
        return;
    }
    let (old_names, new_names) = (old.wheel_names(), new.wheel_names());
    // Only a local file can make a release rebuilt while its entry stays the same.
    let has_other_local_file = review.change == PackageChange::Rebuilt
        && review.delta.is_none()
        && review.error.is_none()
        && new.version.is_some()
        && old.entry == new.entry;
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
        let words = "the version is the same, and its local files are not";
        raise(
            AlertKind::SameVersionChanged,
            has_other_local_file.then(|| Wording::new(words)),
        );
    }
    if !choice.is_set() {
        let unseen = unseen_platforms(&old_names, &new_names, obtained);
        raise(AlertKind::NativeCodeAdded, unseen);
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
