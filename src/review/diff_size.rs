//! Shares [`Limit::DiffSize`] among the packages of a review, so that data never takes the room of code.

use super::result::PackageReview;
use crate::diff::{Delta, FileDelta, Hunk};
use crate::limits::Limit;

/// How much of the limit the package at a position may use.
pub(super) struct Share {
    pub position: usize,
    pub bytes: u64,
}

/// The reviews of packages, each with its position.
type Reviews = Vec<(usize, PackageReview)>;
type Compare<'a> = &'a dyn Fn(&[Share]) -> Reviews;
type FileFilter = fn(&FileDelta) -> bool;

const CODE: FileFilter = FileDelta::is_code_or_metadata;
const ANY_FILE: FileFilter = |_| true;

/// Each of the `reviews` has had an even share. This compares those again that need more.
pub(super) fn share_again(reviews: &mut Reviews, limit: u64, compare: Compare<'_>) {
    share_what_is_left(reviews, limit, CODE, compare);
    if reviews.iter().any(|(_, it)| lacks_room(it, CODE)) {
        // The other packages give up their data.
        let has_data = |it: &PackageReview| size_of_hunks(it, ANY_FILE) > size_of_hunks(it, CODE);
        compare_again(reviews, has_data, |it| size_of_hunks(it, CODE), compare);
        share_what_is_left(reviews, limit, CODE, compare);
    }
    if !reviews.iter().any(|(_, it)| lacks_room(it, CODE)) {
        share_what_is_left(reviews, limit, ANY_FILE, compare);
    }
}

/// A package that needs less than it is offered leaves more for the others, so this goes on until none is satisfied.
fn share_what_is_left(reviews: &mut Reviews, limit: u64, wanted: FileFilter, compare: Compare<'_>) {
    let mut lacking_before = usize::MAX;
    loop {
        let lacking = reviews
            .iter()
            .filter(|(_, it)| lacks_room(it, wanted))
            .count();
        if lacking == 0 || lacking >= lacking_before {
            return;
        }
        lacking_before = lacking;
        let used = reviews
            .iter()
            .map(|(_, it)| size_of_hunks(it, ANY_FILE))
            .sum();
        let more = limit.saturating_sub(used) / lacking as u64;
        compare_again(
            reviews,
            |it| lacks_room(it, wanted),
            |it| size_of_hunks(it, ANY_FILE) + more,
            compare,
        );
    }
}

/// The earlier result is dropped first, so that its hunks are not in memory twice.
fn compare_again(
    reviews: &mut Reviews,
    is_chosen: impl Fn(&PackageReview) -> bool,
    share_of: impl Fn(&PackageReview) -> u64,
    compare: Compare<'_>,
) {
    let chosen = reviews.extract_if(.., |(_, it)| is_chosen(it));
    let shares = Vec::from_iter(chosen.map(|(position, review)| Share {
        position,
        bytes: share_of(&review),
    }));
    reviews.extend(compare(&shares));
}

fn files(review: &PackageReview, wanted: FileFilter) -> impl Iterator<Item = &FileDelta> {
    let all = review.delta().into_iter().flat_map(Delta::files);
    all.filter(move |file| wanted(file))
}

fn lacks_room(review: &PackageReview, wanted: FileFilter) -> bool {
    files(review, wanted).any(|file| file.limit() == Some(Limit::DiffSize))
}

fn size_of_hunks(review: &PackageReview, wanted: FileFilter) -> u64 {
    files(review, wanted)
        .flat_map(FileDelta::hunks)
        .map(Hunk::size)
        .sum()
}
