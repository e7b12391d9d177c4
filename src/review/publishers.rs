//! Who published each release, and the alert for a file that the earlier publisher did not upload.

use super::listed_files::{ListedFiles, has_nobody_to_ask};
use super::result::PackageReview;
use crate::diff::{Alert, AlertKind};
use crate::fetch::{IndexFile, Publisher};
use crate::text::counted;
use crate::wording::Wording;
use std::collections::{BTreeSet, HashSet};

/// Adds the publishers and the alerts to `reviews`, which has one review for each item of `listed`.
/// Gives a note on the releases whose publisher is not known.
pub(super) fn add_alerts(reviews: &mut [PackageReview], listed: &[ListedFiles]) -> Option<String> {
    let mut unknown = Vec::new();
    for (review, files) in reviews.iter_mut().zip(listed) {
        if let Some(Ok(new)) = &files.new {
            review.publishers = publishers_of(new);
            if let Some(Ok(old)) = &files.old {
                review.alerts.extend(alert(old, new));
            }
        }
        let errors = Vec::from_iter(
            files
                .new
                .iter()
                .chain(&files.old)
                .filter_map(|it| it.as_ref().err()),
        );
        review.publisher_error = errors
            .iter()
            .find(|it| !has_nobody_to_ask(it))
            .map(|it| (*it).clone());
        // The note on yanking has said that the index fails.
        if review.status_error.is_none() {
            unknown.extend(errors.first().map(|it| it.to_string()));
        }
        if let (Some(Ok(old)), Some(name)) = (&files.old, review.name())
            && old.is_empty()
        {
            unknown.push(format!(
                "the old release of {name}, which its index no longer lists"
            ));
        }
    }
    let first = unknown.first()?;
    let releases = counted(unknown.len(), "release");
    Some(format!(
        "the publisher is unknown for {releases}, such as {first}"
    ))
}

fn publishers_of(files: &[IndexFile]) -> Vec<Publisher> {
    let publishers = BTreeSet::from_iter(files.iter().flat_map(|it| &it.publishers));
    publishers.into_iter().cloned().collect()
}

fn alert(old: &[IndexFile], new: &[IndexFile]) -> Option<Alert> {
    let known = publishers_of(old);
    if known.is_empty() {
        return None;
    }
    // Some projects upload the same few kinds of file by hand in every release.
    let by_hand = old.iter().filter(|it| it.publishers.is_empty());
    let by_hand = HashSet::<_>::from_iter(by_hand.map(tags_of));
    let is_as_before = |file: &&IndexFile| match &file.publishers[..] {
        [] => by_hand.contains(&tags_of(file)),
        publishers => publishers
            .iter()
            .any(|it| known.iter().any(|known| known.is_same(it))),
    };
    let mut strangers = Vec::from_iter(new.iter().filter(|file| !is_as_before(file)).cloned());
    strangers.sort_by(|a, b| a.name.cmp(&b.name));

    let mut wording = Wording::of_name(&strangers.first()?.name);
    if strangers.len() > 1 {
        wording = wording.words(&format!(
            " (and {})",
            counted(strangers.len() - 1, "more file")
        ));
    }
    let [before, now] = [known, publishers_of(&strangers)]
        .map(|all| Vec::from_iter(all.iter().map(Publisher::to_string)));
    wording = if now.is_empty() {
        wording.words(" has no provenance")
    } else {
        wording
            .words(" was published by ")
            .values(now.iter().map(String::as_str))
    };
    let wording = wording
        .words(", but the old release was published by ")
        .values(before.iter().map(String::as_str));
    let mut alert = Alert::new(AlertKind::PublisherChanged, None, wording);
    alert.name = (!now.is_empty()).then(|| now.join(", "));
    Some(alert)
}

/// The tags of a wheel, or `None` for an sdist.
fn tags_of(file: &IndexFile) -> Option<String> {
    Some(file.wheel_name()?.tags().to_string())
}
