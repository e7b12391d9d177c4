//! The alerts about the files of a release other than the one wheel that is compared.

use super::fetching::FetchedPackage;
use super::release::{Identity, Release, ReleaseFile};
use super::result::{PackageChange, PackageReview};
use crate::diff::AlertKind;
use crate::digest::Hash;
use crate::fetch::may_replace;
use crate::format::WheelName;
use crate::text::counted;
use crate::wording::Wording;
use std::collections::HashMap;

/// Adds the alerts of the kinds that the package does not have already.
pub(super) fn add_alerts(review: &mut PackageReview, fetched: &FetchedPackage<'_>) {
    let Some((old, new)) = fetched.package.old.zip(fetched.package.new) else {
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
    let mut raise_once = |kind, wording: Option<Wording>| {
        if let Some(wording) = wording
            && !review.alerts.iter().any(|alert| alert.kind() == kind)
        {
            review.raise(kind, wording);
        }
    };
    if old.version == new.version {
        let words = "the version is the same, but its local files have changed";
        let wording = replaced_files(old, new)
            .or_else(|| competing_wheel(&old_names, &new_names))
            .or_else(|| has_other_local_file.then(|| Wording::new(words)));
        raise_once(AlertKind::SameVersionChanged, wording);
    }
}

/// Describes the files that kept their name, and now have another digest or none.
fn replaced_files(old: &Release<'_>, new: &Release<'_>) -> Option<Wording> {
    let old_files = old.files.iter().map(|it| (&it.identity, &it.digests[..]));
    let before = HashMap::<_, _>::from_iter(old_files);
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
            "the version is the same, but the hash has changed or was removed for {}",
            counted(count, "file")
        ))),
    }
}

/// Describes a new wheel that an installer may take in place of an old one.
fn competing_wheel(old_names: &[WheelName], new_names: &[WheelName]) -> Option<Wording> {
    let competes = |new: &&WheelName| {
        let replaces = |old: &WheelName| may_replace(old.tags(), new.tags());
        !old_names.contains(new) && old_names.iter().any(replaces)
    };
    let wheel = new_names.iter().find(competes)?;
    let start = Wording::new("the version is the same, but ").name(wheel.as_str());
    Some(start.words(" may be installed in place of an older wheel"))
}
