//! Deciding which old file became which new one.

use super::files::{FileDelta, FileState};
use crate::format::layout::{DATA, DIST_INFO, file_name, split_top};
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::hash::Hash;

/// A side's files by path.
pub(super) type Files<'a> = BTreeMap<&'a str, FileState>;

/// The files that differ, and those that only moved along with a versioned folder, each by path.
pub(super) fn pair(old: Files<'_>, mut new: Files<'_>) -> (Vec<FileDelta>, Vec<FileDelta>) {
    let successors = [DIST_INFO, DATA].map(|suffix| successor(&old, &new, suffix));
    let (mut changed, mut moved, mut removed) = (Vec::new(), Vec::new(), Vec::new());
    for (path, state) in old {
        let (top, rest) = split_top(path);
        let renamed = successors
            .iter()
            .flatten()
            .find(|(from, _)| from == top)
            .map(|(_, to)| format!("{to}/{rest}"));
        match new.remove_entry(renamed.as_deref().unwrap_or(path)) {
            None => removed.push((path, state)),
            Some(after) if !state.is_same(&after.1) => {
                changed.push(FileDelta::new(Some((path, state)), Some(after)))
            }
            Some(after) if after.0 != path => moved.push(FileDelta::renamed((path, state), after)),
            Some(_) => {}
        }
    }

    // All empty files have the same bytes, and pairing them would only mislead.
    let has_content =
        |(_, state): &(&str, FileState)| state.hash().is_some() && state.size() != Some(0);
    let (mut removed, removed_empty): (Vec<_>, Vec<_>) = removed.into_iter().partition(has_content);
    let (mut added, added_empty): (Vec<_>, Vec<_>) = new.into_iter().partition(has_content);
    let mut renames = take_pairs(&mut removed, &mut added, |(path, state)| {
        (state.hash(), file_name(path))
    });
    renames.extend(take_pairs(&mut removed, &mut added, |(_, state)| {
        state.hash()
    }));
    changed.extend(
        renames
            .into_iter()
            .map(|(before, after)| FileDelta::renamed(before, after)),
    );
    changed.extend(
        removed
            .into_iter()
            .chain(removed_empty)
            .map(|before| FileDelta::new(Some(before), None)),
    );
    changed.extend(
        added
            .into_iter()
            .chain(added_empty)
            .map(|after| FileDelta::new(None, Some(after))),
    );
    changed.sort_by(|a, b| a.path().cmp(b.path()));
    (changed, moved)
}

/// The old and new name of a versioned folder, if each side has just one that the other lacks.
fn successor(old: &Files<'_>, new: &Files<'_>, suffix: &str) -> Option<(String, String)> {
    let [old, new] = [old, new].map(|files| {
        BTreeSet::from_iter(
            files
                .keys()
                .filter_map(|path| Some(path.split_once('/')?.0))
                .filter(|top| top.ends_with(suffix)),
        )
    });
    match [
        Vec::from_iter(old.difference(&new)),
        Vec::from_iter(new.difference(&old)),
    ]
    .each_ref()
    .map(Vec::as_slice)
    {
        [[from], [to]] => Some((from.to_string(), to.to_string())),
        _ => None,
    }
}

/// Takes out the items that have a partner with an equal key, and leaves the others in order.
pub(super) fn take_pairs<T, K: Hash + Eq>(
    old: &mut Vec<T>,
    new: &mut Vec<T>,
    key: impl Fn(&T) -> K,
) -> Vec<(T, T)> {
    let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
    for (index, item) in new.iter().enumerate() {
        waiting.entry(key(item)).or_default().push_back(index);
    }
    let (mut partners, mut pairs) = (Vec::from_iter(new.drain(..).map(Some)), Vec::new());
    for item in std::mem::take(old) {
        match waiting
            .get_mut(&key(&item))
            .and_then(VecDeque::pop_front)
            .and_then(|index| partners[index].take())
        {
            Some(partner) => pairs.push((item, partner)),
            None => old.push(item),
        }
    }
    new.extend(partners.into_iter().flatten());
    pairs
}
