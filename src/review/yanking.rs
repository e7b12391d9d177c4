//! Whether the index still stands by each new release.

use super::compare::Obtained;
use super::package::PackageReview;
use super::supply::{Supply, has_no_wheel};
use super::words::PackageChange;
use crate::diff::{Alert, AlertKind};
use crate::error::{Error, ErrorKind};
use crate::fetch::Fetched;
use crate::text::counted;
use crate::wording::Wording;

/// `reviews` has one for each package. It gives a note on the releases whose status is not known.
pub(super) fn add_alerts(
    reviews: &mut [PackageReview],
    obtained: &[Obtained<'_>],
    new_side: &Supply<'_>,
) -> Option<String> {
    let mut statuses = Statuses::default();
    let mut without_wheel = Vec::new();
    let mut requests = Vec::new();
    for (review, Obtained { package, wheels }) in reviews.iter_mut().zip(obtained) {
        match (&wheels.new, package.new) {
            _ if package.change == PackageChange::Unchanged => {}
            (Some(_), _) if new_side.lock().is_none() => {
                return Some(
                    "a folder has no index, so none is asked whether a release is yanked".into(),
                );
            }
            (Some(Ok(fetched)), _) => statuses.add_wheel(review, fetched),
            (Some(Err(error)), _) if error.kind() == ErrorKind::Withdrawn => {
                statuses.add(review, error)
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
            Ok(fetched) => statuses.add_wheel(review, &fetched),
            Err(error) if has_no_wheel(&error) => {}
            Err(error) => statuses.add(review, &error),
        }
    }

    let first = statuses.unknown.first()?;
    let releases = counted(statuses.unknown.len(), "new release");
    Some(format!(
        "whether it is yanked is not known for {releases}, such as {first}"
    ))
}

#[derive(Default)]
struct Statuses {
    unknown: Vec<Error>,
}

impl Statuses {
    fn add_wheel(&mut self, review: &mut PackageReview, fetched: &Fetched) {
        if let Some(reason) = fetched.yanked() {
            let mut wording = Wording::of_name(fetched.file_name().as_str()).words(" is yanked");
            if !reason.is_empty() {
                wording = wording.words(": ").name(reason);
            }
            raise(review, wording);
        }
        if let Some(error) = fetched.status_error() {
            self.add(review, error);
        }
    }

    fn add(&mut self, review: &mut PackageReview, error: &Error) {
        use ErrorKind::{NoIndex, NotFound, NotFoundByPip, Offline, Withdrawn};
        match error.kind() {
            Withdrawn => return raise(review, Wording::of_name(error.message())),
            // No index has failed: there is none to ask.
            NoIndex | NotFound | NotFoundByPip | Offline => {}
            _ => review.status_error = Some(error.clone()),
        }
        self.unknown.push(error.clone());
    }
}

fn raise(review: &mut PackageReview, wording: Wording) {
    let alert = Alert::new(AlertKind::Yanked, None, wording);
    review.alerts.push(alert);
}
