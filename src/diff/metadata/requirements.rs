//! Finds the requirements that differ, and pairs each old requirement with the new one that it became.

use crate::diff::change::Change;
use crate::engine::Interruption;
use crate::format::{Field, Marker, Metadata, PackageName, Requirement};
use crate::limits::Limits;
use crate::sides::Sides;
use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};
use std::cmp::Ordering;
use std::collections::HashSet;
use std::fmt;

/// One value of Requires-Dist.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Declared {
    Valid(Requirement),
    /// A value that does not parse or is past a limit, and is compared as text.
    Invalid(Box<InvalidRequirement>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct InvalidRequirement {
    /// The name that the text starts with.
    name: PackageName,
    text: String,
}

impl Declared {
    fn parse(text: String, limits: &Limits) -> Self {
        if let Ok(requirement) = Requirement::parse_with(&text, limits) {
            return Self::Valid(requirement);
        }
        let name_length = text.find(|c| !PackageName::allows(c)).unwrap_or(text.len());
        let name = PackageName::unchecked(&text[..name_length]);
        Self::Invalid(Box::new(InvalidRequirement { name, text }))
    }

    /// The required project's normalized name.
    pub fn name(&self) -> &str {
        match self {
            Self::Valid(requirement) => requirement.name().normalized(),
            Self::Invalid(invalid) => invalid.name.normalized(),
        }
    }

    pub fn text(&self) -> &str {
        match self {
            Self::Valid(requirement) => requirement.as_str(),
            Self::Invalid(invalid) => &invalid.text,
        }
    }

    pub fn requirement(&self) -> Option<&Requirement> {
        match self {
            Self::Valid(requirement) => Some(requirement),
            Self::Invalid(_) => None,
        }
    }

    pub fn marker(&self) -> Option<&Marker> {
        self.requirement()?.marker()
    }

    /// The extras that enable the requirement. The list is empty if the requirement can apply without an extra.
    fn needed_extras(&self) -> Vec<&str> {
        match self.marker() {
            Some(marker) if marker.needs_extra() => marker.extras(),
            _ => Vec::new(),
        }
    }

    pub fn is_extra_only(&self) -> bool {
        !self.needed_extras().is_empty()
    }
}

/// A requirement that was added, removed or changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RequirementDelta {
    old: Option<Declared>,
    pub(super) new: Option<Declared>,
}

/// A part of a requirement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum RequirementPart {
    /// The versions that the requirement admits.
    Specifier,
    /// The extras that the requirement asks for.
    Extras,
    /// The URL after `@`.
    Url,
    /// The environment marker after `;`.
    Marker,
}

impl RequirementDelta {
    /// The required project's normalized name.
    pub fn name(&self) -> &str {
        let either = self.new.as_ref().or(self.old.as_ref());
        either.map_or("", Declared::name)
    }

    /// What happened: [`Change::Added`], [`Change::Removed`] or [`Change::Modified`].
    pub fn change(&self) -> Change {
        Change::between(self.old.as_ref(), self.new.as_ref())
    }

    /// The old requirement as written.
    pub fn old_text(&self) -> Option<&str> {
        self.old.as_ref().map(Declared::text)
    }

    /// The new requirement as written.
    pub fn new_text(&self) -> Option<&str> {
        self.new.as_ref().map(Declared::text)
    }

    /// The old requirement, if there is one and it is valid.
    pub fn old_requirement(&self) -> Option<&Requirement> {
        self.old.as_ref()?.requirement()
    }

    /// The new requirement, if there is one and it is valid.
    pub fn new_requirement(&self) -> Option<&Requirement> {
        self.new.as_ref()?.requirement()
    }

    /// The parts that differ, if both sides are there and valid.
    pub fn parts(&self) -> Vec<RequirementPart> {
        let mut parts = Vec::new();
        let (Some(old), Some(new)) = (self.old_requirement(), self.new_requirement()) else {
            return parts;
        };
        if old.specifiers() != new.specifiers() {
            parts.push(RequirementPart::Specifier);
        }
        if old.extras() != new.extras() {
            parts.push(RequirementPart::Extras);
        }
        if old.url() != new.url() {
            parts.push(RequirementPart::Url);
        }
        if old.marker() != new.marker() {
            parts.push(RequirementPart::Marker);
        }
        parts
    }

    /// Whether the requirement applies only with an extra, on both the old and the new side.
    pub fn is_extra_only(&self) -> bool {
        let mut sides = self.old.iter().chain(&self.new);
        sides.all(Declared::is_extra_only)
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

impl Serialize for RequirementDelta {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut json = serializer.serialize_struct("RequirementDelta", 6)?;
        json.serialize_field("name", self.name())?;
        json.serialize_field("change", self.change().word_for_metadata())?;
        json.serialize_field("old", &self.old_text())?;
        json.serialize_field("new", &self.new_text())?;
        json.serialize_field("parts", &self.parts())?;
        json.serialize_field("extra_only", &self.is_extra_only())?;
        json.end()
    }
}

/// The values of Requires-Dist, sorted by name.
pub(super) fn declared_in(metadata: &Metadata, interruption: &Interruption) -> Vec<Declared> {
    let mut seen = HashSet::new();
    let mut declared = Vec::new();
    for header in interruption.until_due(metadata.all(Field::RequiresDist)) {
        if seen.insert(header.value()) {
            declared.push(Declared::parse(header.unfolded(), metadata.limits()));
        }
    }
    declared.sort_by(by_name);
    declared
}

fn by_name(a: &Declared, b: &Declared) -> Ordering {
    a.name().cmp(b.name())
}

pub(super) fn compare(
    declared: Sides<&[Declared]>,
    interruption: &Interruption,
) -> Vec<RequirementDelta> {
    let mut deltas = Vec::new();
    for of_one_project in interruption.until_due(declared.groups(by_name)) {
        let mut unpaired = of_one_project.map(without_repeats);
        let changed = take_changed(&mut unpaired);
        let mut add = |old: Option<&Declared>, new: Option<&Declared>| {
            let (old, new) = (old.cloned(), new.cloned());
            deltas.push(RequirementDelta { old, new });
        };
        for Sides { old, new } in changed {
            add(Some(old), Some(new));
        }
        for old in unpaired.old {
            add(Some(old), None);
        }
        for new in unpaired.new {
            add(None, Some(new));
        }
    }
    deltas
}

fn without_repeats(declared: &[Declared]) -> Vec<&Declared> {
    let mut seen = HashSet::new();
    declared.iter().filter(|one| seen.insert(*one)).collect()
}

/// Drops unchanged requirements. Pairs the rest by marker, then by extras, and then if one is left on each side.
fn take_changed<'a>(unpaired: &mut Sides<Vec<&'a Declared>>) -> Vec<Sides<&'a Declared>> {
    let _unchanged = unpaired.take_partners(Some);
    let mut pairs = unpaired.take_partners(|declared| Some(declared.marker()));
    pairs.extend(unpaired.take_partners(|declared| Some(declared.needed_extras())));
    if unpaired.old.len() == 1 && unpaired.new.len() == 1 {
        pairs.push(Sides {
            old: unpaired.old.remove(0),
            new: unpaired.new.remove(0),
        });
    }
    pairs
}
