//! A value for the old and for the new side, and ways to find what belongs together in two lists.

use serde::{Deserialize, Serialize};
use std::cmp::Ordering;
use std::collections::HashMap;
use std::hash::Hash;

/// One of the two sides of a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// The version before the change.
    Old,
    /// The version after the change.
    New,
}

/// One value for each side of a comparison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sides<T> {
    /// The value before the change.
    pub old: T,
    /// The value after the change.
    pub new: T,
}

impl<T> Sides<T> {
    /// Converts both values, the old one first.
    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Sides<U> {
        Sides {
            old: convert(self.old),
            new: convert(self.new),
        }
    }

    /// The value of one side.
    pub fn get(&self, side: Side) -> &T {
        match side {
            Side::Old => &self.old,
            Side::New => &self.new,
        }
    }

    /// Borrows both values.
    pub fn as_ref(&self) -> Sides<&T> {
        Sides {
            old: &self.old,
            new: &self.new,
        }
    }
}

impl<T, E> Sides<Result<T, E>> {
    /// Both values, or else the first error.
    pub fn transpose(self) -> Result<Sides<T>, E> {
        Ok(Sides {
            old: self.old?,
            new: self.new?,
        })
    }
}

impl<'a, T> Sides<&'a [T]> {
    /// Merges two lists sorted by `order`, and yields each group of equal items. One side may be empty.
    pub(crate) fn groups(mut self, order: fn(&T, &T) -> Ordering) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let firsts = self.old.first().into_iter().chain(self.new.first());
            let least = firsts.min_by(|a, b| order(a, b))?;
            let take_equal = |items: &mut &'a [T]| {
                let equal = items.iter().take_while(|item| order(item, least).is_eq());
                let (group, rest) = items.split_at(equal.count());
                *items = rest;
                group
            };
            Some(Sides {
                old: take_equal(&mut self.old),
                new: take_equal(&mut self.new),
            })
        })
    }
}

impl<T: Copy> Sides<Vec<T>> {
    /// Removes and returns the old and new items that pair up by key. The rest, including items without a
    /// key, stay in order.
    pub(crate) fn take_partners<K: Hash + Eq>(
        &mut self,
        key_of: impl Fn(T) -> Option<K>,
    ) -> Vec<Sides<T>> {
        let mut pairs = Vec::new();
        if self.old.is_empty() || self.new.is_empty() {
            return pairs;
        }
        // For each key, the indexes of the new items in reverse, so that `pop` gives the first.
        let mut waiting: HashMap<K, Vec<usize>> = HashMap::new();
        for (index, new) in self.new.iter().enumerate().rev() {
            if let Some(key) = key_of(*new) {
                waiting.entry(key).or_default().push(index);
            }
        }

        let mut candidates: Vec<Option<T>> = self.new.drain(..).map(Some).collect();
        for old in std::mem::take(&mut self.old) {
            let index = key_of(old).and_then(|key| waiting.get_mut(&key)?.pop());
            match index.and_then(|index| candidates[index].take()) {
                Some(new) => pairs.push(Sides { old, new }),
                None => self.old.push(old),
            }
        }
        self.new.extend(candidates.into_iter().flatten());
        pairs
    }
}
