//! Asking the indexes for the files of each release that changed.

use super::fetching::FetchedPackage;
use super::result::{PackageChange, PackageReview};
use super::side::ReviewSide;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::{IndexFile, SharedProvider};
use crate::sides::Sides;

/// The files of one package's releases. A side is `None` if it has no release on an index.
pub(super) type ListedFiles = Sides<Option<Result<Vec<IndexFile>>>>;

/// Gives the files of each fetched package. `reviews` has one review for each.
pub(super) fn list(
    fetched: &[FetchedPackage<'_>],
    reviews: &[PackageReview],
    sides: &Sides<ReviewSide<'_>>,
    provider: Option<&SharedProvider>,
) -> Vec<ListedFiles> {
    let mut requests = Vec::new();
    for (FetchedPackage { package, .. }, review) in fetched.iter().zip(reviews) {
        // An index that has just failed is not asked again.
        let is_wanted = package.change != PackageChange::Unchanged
            && review.error.is_none()
            && review.status_error.is_none();
        let new = package
            .new
            .filter(|_| is_wanted)
            .and_then(|it| sides.new.status_request(it));
        let old = package
            .old
            .filter(|_| new.is_some())
            .and_then(|it| sides.old.status_request(it));
        requests.push(Sides { old, new });
    }
    let all = requests.iter().flat_map(|it| it.old.iter().chain(&it.new));
    let all = Vec::from_iter(all.cloned());
    let mut results = provider
        .map(|it| it.list(&all))
        .unwrap_or_default()
        .into_iter();
    let mut listed = Vec::new();
    for (requests, review) in requests.into_iter().zip(reviews) {
        let mut files = requests.map(|request| request.and_then(|_| results.next()));
        files.new = files.new.or(review.status_error.clone().map(Err));
        listed.push(files);
    }
    listed
}

/// Whether an error only says that there is no index to ask, which is no failure.
pub(super) fn has_nobody_to_ask(error: &Error) -> bool {
    use ErrorKind::{NoIndex, NotFound, NotFoundByPip, Offline};
    matches!(error.kind(), NoIndex | NotFound | NotFoundByPip | Offline)
}
