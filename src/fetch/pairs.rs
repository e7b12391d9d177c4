//! Fetching two releases so that their wheels are for the same system and Python.

use super::fetched::Fetched;
use super::likeness::is_pure;
use super::request::WheelRequest;
use crate::error::Result;
use crate::format::{Tag, TagSet};
use crate::sides::Sides;

/// It gives one result for each request.
type Fetch<'a> = &'a dyn Fn(&[WheelRequest]) -> Vec<Result<Fetched>>;

/// In three rounds: the new wheels, old ones like those, and new ones like any old ones that are
/// still unlike them. A side without a request is not fetched.
pub(crate) fn fetch_pairs(
    requests: &[Sides<Option<WheelRequest>>],
    fetch_old: Fetch<'_>,
    fetch_new: Fetch<'_>,
) -> Vec<Sides<Option<Result<Fetched>>>> {
    let new = fetch_some(requests.iter().map(|pair| pair.new.clone()), fetch_new);
    let like_new = requests
        .iter()
        .zip(&new)
        .map(|(pair, new)| like(&pair.old, new));
    let old = fetch_some(like_new, fetch_old);
    let mut pairs = Vec::from_iter(
        old.into_iter()
            .zip(new)
            .map(|(old, new)| Sides { old, new }),
    );

    let like_old = requests.iter().zip(&pairs).map(|(request, pair)| {
        if are_alike(tags_of(&pair.old)?, tags_of(&pair.new)?) {
            return None;
        }
        like(&request.new, &pair.old)
    });
    let second_tries = fetch_some(like_old, fetch_new);
    for (pair, second_try) in pairs.iter_mut().zip(second_tries) {
        if tags_of(&second_try).is_some() {
            pair.new = second_try;
        }
    }
    pairs
}

fn fetch_some(
    requests: impl Iterator<Item = Option<WheelRequest>>,
    fetch: Fetch<'_>,
) -> Vec<Option<Result<Fetched>>> {
    let requests = Vec::from_iter(requests);
    let mut results = fetch(&Vec::from_iter(requests.iter().flatten().cloned())).into_iter();
    requests
        .iter()
        .map(|request| request.as_ref().and_then(|_| results.next()))
        .collect()
}

fn tags_of(side: &Option<Result<Fetched>>) -> Option<&TagSet> {
    Some(side.as_ref()?.as_ref().ok()?.file_name().tags())
}

fn like(request: &Option<WheelRequest>, other: &Option<Result<Fetched>>) -> Option<WheelRequest> {
    let request = request.clone()?;
    Some(match tags_of(other) {
        Some(tags) => request.like(tags.clone()),
        None => request,
    })
}

/// Otherwise their extension modules have other names, or only one has any.
fn are_alike(old: &TagSet, new: &TagSet) -> bool {
    let is_in_new = |own: &Tag| new.iter().any(|other| other.abi() == own.abi());
    is_pure(old) == is_pure(new) && old.iter().any(is_in_new)
}
