//! Asking the index whether each new release is yanked.

use super::fetching::FetchedPackage;
use super::listed_files::has_nobody_to_ask;
use super::result::{PackageChange, PackageReview};
use super::side::{ReviewSide, has_no_wheel};
use crate::diff::AlertKind;
use crate::error::{Error, ErrorKind};
use crate::fetch::{Fetched, IndexFile};
use crate::text::counted;
use crate::wording::Wording;

/// Adds the alerts to `reviews`, which has one review for each fetched package. Gives a note on the
/// releases whose status is not known.
pub(super) fn add_alerts(
    reviews: &mut [PackageReview],
    fetched: &[FetchedPackage<'_>],
    new_side: &ReviewSide<'_>,
) -> Option<String> {
    let mut statuses = Statuses::default();
    let mut without_wheel = Vec::new();
    let mut requests = Vec::new();
    for (review, FetchedPackage { package, wheels }) in reviews.iter_mut().zip(fetched) {
        match (&wheels.new, package.new) {
            _ if package.change == PackageChange::Unchanged => {}
            (Some(_), _) if new_side.lock().is_none() => {
                let note = "a directory of wheels has no index, so yanked status and publishers are not checked";
                return Some(note.to_owned());
            }
            (Some(Ok(wheel)), _) => statuses.add_wheel(review, wheel),
            (Some(Err(error)), _) if error.kind() == ErrorKind::Withdrawn => {
                statuses.add_error(review, error)
            }
            (Some(Err(error)), Some(release)) if has_no_wheel(error) => {
                if let Some(request) = new_side.status_request(release) {
                    requests.push(request);
                    without_wheel.push(review);
                }
            }
            _ => {}
        }
    }
    for (review, result) in without_wheel.into_iter().zip(new_side.fetch(&requests)) {
        match result {
            Ok(wheel) => statuses.add_wheel(review, &wheel),
            Err(error) if has_no_wheel(&error) => {}
            Err(error) => statuses.add_error(review, &error),
        }
    }

    let first = statuses.unknown.first()?;
    let releases = counted(statuses.unknown.len(), "new release");
    Some(format!(
        "yanked status is unknown for {releases}, such as {first}"
    ))
}

/// Adds the alert for a file other than the compared wheel, unless the package has one already.
pub(super) fn add_alert_for_other_files(review: &mut PackageReview, files: &[IndexFile]) {
    let is_raised = review
        .alerts
        .iter()
        .any(|it| it.kind() == AlertKind::Yanked);
    let mut wheels = files.iter().filter(|it| {
        review
            .other_wheels
            .iter()
            .any(|name| name.as_str() == it.name)
    });
    if !is_raised
        && let Some((name, reason)) = wheels.find_map(|it| Some((&it.name, it.yanked.as_ref()?)))
    {
        raise(review, name, reason);
    }
}

fn raise(review: &mut PackageReview, file_name: &str, reason: &str) {
    let mut wording = Wording::of_name(file_name).words(" is yanked");
    if !reason.is_empty() {
        wording = wording.words(": ").name(reason);
    }
    review.raise(AlertKind::Yanked, wording);
}

#[derive(Default)]
struct Statuses {
    /// For each release whose status is not known, the reason.
    unknown: Vec<Error>,
}

impl Statuses {
    fn add_wheel(&mut self, review: &mut PackageReview, wheel: &Fetched) {
        if let Some(reason) = wheel.yanked() {
            raise(review, wheel.file_name().as_str(), reason);
        }
        if let Some(error) = wheel.status_error() {
            self.add_error(review, error);
        }
    }

    fn add_error(&mut self, review: &mut PackageReview, error: &Error) {
        if error.kind() == ErrorKind::Withdrawn {
            return review.raise(AlertKind::Yanked, Wording::of_name(error.message()));
        }
        if !has_nobody_to_ask(error) {
            review.status_error = Some(error.clone());
        }
        self.unknown.push(error.clone());
    }
}
