//! A requirement that differs, and its JSON.

use crate::diff::change::Change;
use crate::format::{Marker, PackageName, Requirement};
use crate::limits::Limits;
use serde::{Deserialize, Serialize, Serializer};
use std::fmt;

/// One value of Requires-Dist.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Declared {
    Valid(Requirement),
    /// It does not parse or is past a limit, and is compared as text.
    Invalid(Box<InvalidRequirement>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct InvalidRequirement {
    /// What it starts with.
    name: PackageName,
    text: String,
}

impl Declared {
    pub fn parse(text: String, limits: &Limits) -> Self {
        if let Ok(requirement) = Requirement::parse_with(&text, limits) {
            return Self::Valid(requirement);
        }
        let name_length = text.find(|c| !PackageName::allows(c)).unwrap_or(text.len());
        let name = PackageName::unchecked(&text[..name_length]);
        Self::Invalid(Box::new(InvalidRequirement { name, text }))
    }

    /// Normalized.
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

    /// The extras of which one must be asked for, or none.
    pub fn needed_extras(&self) -> Vec<&str> {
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
    pub(super) old: Option<Declared>,
    pub(super) new: Option<Declared>,
}

/// A part of a requirement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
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

impl RequirementDelta {
    /// The required project's normalized name.
    pub fn name(&self) -> &str {
        let either = self.new.as_ref().or(self.old.as_ref());
        either.map_or("", Declared::name)
    }

    /// [`Change::Added`], [`Change::Removed`] or [`Change::Modified`].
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

    /// Whether it matters only to those who ask for an extra, before and after.
    pub fn is_extra_only(&self) -> bool {
        self.old
            .iter()
            .chain(&self.new)
            .all(Declared::is_extra_only)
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

#[derive(Serialize)]
struct RequirementJson<'a> {
    name: &'a str,
    change: &'static str,
    old: Option<&'a str>,
    new: Option<&'a str>,
    parts: Vec<RequirementPart>,
    extra_only: bool,
}

impl Serialize for RequirementDelta {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = RequirementJson {
            name: self.name(),
            change: self.change().word_for_metadata(),
            old: self.old_text(),
            new: self.new_text(),
            parts: self.parts(),
            extra_only: self.is_extra_only(),
        };
        json.serialize(serializer)
    }
}
