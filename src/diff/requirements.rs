//! Requires-Dist, compared by meaning.

use super::Change;
use super::pairing::take_pairs;
use crate::format::{Field, Marker, Metadata, PackageName, Requirement};
use std::collections::{BTreeMap, HashSet};
use std::fmt;

/// A requirement that was added, removed or changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RequirementDelta {
    name: String,
    old: Option<Entry>,
    new: Option<Entry>,
}

/// A part of a requirement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RequirementPart {
    /// The versions that it admits.
    Specifier,
    /// The extras that it asks for.
    Extras,
    /// Its URL.
    Url,
    /// Its marker.
    Marker,
}

/// A requirement, or the text of one that does not parse.
type Entry = Result<Requirement, String>;

fn text(entry: &Entry) -> &str {
    entry
        .as_ref()
        .map_or_else(String::as_str, Requirement::as_str)
}

fn marker(entry: &Entry) -> Option<&Marker> {
    entry.as_ref().ok()?.marker()
}

/// The extras of which one must be asked for, or none.
fn needed_extras(entry: &Entry) -> Vec<&str> {
    marker(entry)
        .filter(|marker| marker.needs_extra())
        .map(Marker::extras)
        .unwrap_or_default()
}

impl RequirementDelta {
    /// The required project's normalized name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// [`Change::Added`], [`Change::Removed`] or [`Change::Modified`].
    pub fn change(&self) -> Change {
        Change::between(self.old.as_ref(), self.new.as_ref())
    }

    /// The old requirement as written.
    pub fn old_text(&self) -> Option<&str> {
        self.old.as_ref().map(text)
    }

    /// The new requirement as written.
    pub fn new_text(&self) -> Option<&str> {
        self.new.as_ref().map(text)
    }

    /// The old requirement, if there is one and it is valid.
    pub fn old_requirement(&self) -> Option<&Requirement> {
        self.old.as_ref()?.as_ref().ok()
    }

    /// The new requirement, if there is one and it is valid.
    pub fn new_requirement(&self) -> Option<&Requirement> {
        self.new.as_ref()?.as_ref().ok()
    }

    /// The parts that differ, if both sides are there and valid.
    pub fn parts(&self) -> Vec<RequirementPart> {
        let Some((old, new)) = self.old_requirement().zip(self.new_requirement()) else {
            return Vec::new();
        };
        let parts = [
            (
                RequirementPart::Specifier,
                old.specifiers() != new.specifiers(),
            ),
            (RequirementPart::Extras, old.extras() != new.extras()),
            (RequirementPart::Url, old.url() != new.url()),
            (RequirementPart::Marker, old.marker() != new.marker()),
        ];
        parts
            .into_iter()
            .filter(|(_, differs)| *differs)
            .map(|(part, _)| part)
            .collect()
    }

    /// Whether it matters only to those who ask for an extra, before and after.
    pub fn is_extra_only(&self) -> bool {
        self.old
            .iter()
            .chain(&self.new)
            .all(|entry| !needed_extras(entry).is_empty())
    }
}

impl fmt::Display for RequirementPart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Specifier => "specifier",
            Self::Extras => "extras",
            Self::Url => "url",
            Self::Marker => "marker",
        })
    }
}

/// Each requirement with its normalized name.
fn entries(metadata: &Metadata) -> impl Iterator<Item = (String, Entry)> {
    metadata.all(Field::RequiresDist).map(|header| {
        let text = header.unfolded();
        let name = PackageName::unchecked(
            text.split(|c| !PackageName::allows(c))
                .next()
                .unwrap_or_default(),
        );
        (name.normalized().to_owned(), text.parse().map_err(|_| text))
    })
}

/// The normalized names that are required even if no extra is asked for.
pub(super) fn always_required(metadata: &Metadata) -> HashSet<String> {
    entries(metadata)
        .filter(|(_, entry)| needed_extras(entry).is_empty())
        .map(|(name, _)| name)
        .collect()
}

pub(super) fn compare(old: &Metadata, new: &Metadata) -> Vec<RequirementDelta> {
    let mut groups: BTreeMap<String, [Vec<Entry>; 2]> = BTreeMap::new();
    for (side, metadata) in [old, new].into_iter().enumerate() {
        let mut seen = HashSet::new();
        for (name, entry) in entries(metadata).filter(|(_, entry)| seen.insert(entry.clone())) {
            groups.entry(name).or_default()[side].push(entry);
        }
    }
    let mut deltas = Vec::new();
    for (name, [mut old, mut new]) in groups {
        take_pairs(&mut old, &mut new, Entry::clone);
        let mut pairs = take_pairs(&mut old, &mut new, |entry| marker(entry).cloned());
        pairs.extend(take_pairs(&mut old, &mut new, |entry| {
            needed_extras(entry).join(",")
        }));
        if old.len() == 1 && new.len() == 1 {
            pairs.extend(old.pop().zip(new.pop()));
        }
        let changed = pairs.into_iter().map(|(old, new)| (Some(old), Some(new)));
        let sides = changed
            .chain(old.into_iter().map(|old| (Some(old), None)))
            .chain(new.into_iter().map(|new| (None, Some(new))));
        deltas.extend(sides.map(|(old, new)| RequirementDelta {
            name: name.clone(),
            old,
            new,
        }));
    }
    deltas
}
