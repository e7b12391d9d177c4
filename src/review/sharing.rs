//! Comparing all packages, which share the threads and the text that one diff may keep.

use super::compare::{Obtained, compare};
use super::package::PackageReview;
use super::supply::Supply;
use crate::diff::{Delta, Differ, FileDelta, Hunk};
use crate::fetch::Fetched;
use crate::limits::Limit;
use crate::sides::Sides;
use std::cmp::Reverse;

/// One for each package, in their order.
pub(super) fn compare_all(
    obtained: &[Obtained<'_>],
    supplies: &Sides<Supply<'_>>,
    differ: &Differ,
) -> Vec<PackageReview> {
    let engine = &differ.verifier.engine;
    let size_of = |fetched: &Fetched| {
        fetched
            .target()
            .path()
            .metadata()
            .map_or(0, |file| file.len())
    };
    let mut largest_first = Vec::from_iter(0..obtained.len());
    largest_first
        .sort_by_cached_key(|position| Reverse(obtained[*position].new_wheel().map(size_of)));
    let compare_each = |positions: &[usize], differ: &Differ| {
        engine.threads.map(positions, |&position| {
            (position, compare(&obtained[position], supplies, differ))
        })
    };

    let all_text = engine.limits.get(Limit::DiffSize);
    let wheels = obtained.iter().filter_map(Obtained::new_wheel).count();
    let mut reviews;
    if differ.keeps_hunks && wheels > 1 {
        // Each gets an even share, and those that need more then get what the others have left.
        reviews = compare_each(&largest_first, &with_share(differ, all_text, wheels));
        let cut = reviews.extract_if(.., |(_, review)| review.delta().is_some_and(is_cut));
        let cut = Vec::from_iter(cut.map(|(position, _)| position));
        let used = reviews
            .iter()
            .filter_map(|(_, review)| review.delta())
            .map(kept_text)
            .sum();
        reviews.extend(compare_each(
            &cut,
            &with_share(differ, all_text.saturating_sub(used), cut.len()),
        ));
    } else {
        reviews = compare_each(&largest_first, differ);
    }
    reviews.sort_by_key(|(position, _)| *position);
    reviews.into_iter().map(|(_, review)| review).collect()
}

fn with_share(differ: &Differ, bytes: u64, sharers: usize) -> Differ {
    let limits = differ
        .verifier
        .engine
        .limits
        .with(Limit::DiffSize, bytes / sharers.max(1) as u64);
    differ
        .clone()
        .verifier(differ.verifier.clone().limits(limits))
}

fn is_cut(delta: &Delta) -> bool {
    delta
        .files()
        .iter()
        .any(|file| file.limit() == Some(Limit::DiffSize))
}

fn kept_text(delta: &Delta) -> u64 {
    delta
        .files()
        .iter()
        .flat_map(FileDelta::hunks)
        .map(Hunk::size)
        .sum()
}
