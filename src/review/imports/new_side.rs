//! The packages of the new side, by their positions, and which of them meet.

use crate::error::{Error, Result};
use crate::fetch::WheelChoice;
use crate::format::PackageName;
use crate::review::compare::Obtained;
use crate::review::pairing::Package;
use crate::review::supply::Supply;
use crate::verify::Verifier;

pub(in crate::review) struct NewSide<'a> {
    /// All packages, by name and then by version.
    pub obtained: &'a [Obtained<'a>],
    pub supply: &'a Supply<'a>,
    pub choice: &'a WheelChoice,
    pub verifier: &'a Verifier,
}

impl<'a> NewSide<'a> {
    pub(super) fn package(&self, position: usize) -> &'a Package<'a> {
        &self.obtained[position].package
    }

    pub(super) fn name(&self, position: usize) -> &'a PackageName {
        self.package(position).name
    }

    /// Markers are not evaluated. Where both have several versions, only the newest surely meet.
    pub(super) fn go_together(&self, importer: usize, upgraded: usize) -> bool {
        let is_newest = |position| self.other_versions(position).all(|other| other < position);
        let has_no_choice = self.is_only_version(importer) || self.is_only_version(upgraded);
        self.name(importer) != self.name(upgraded)
            && (has_no_choice || (is_newest(importer) && is_newest(upgraded)))
    }

    pub(super) fn is_only_version(&self, position: usize) -> bool {
        self.other_versions(position).next().is_none()
    }

    fn other_versions(&self, position: usize) -> impl Iterator<Item = usize> {
        let name = self.name(position);
        let start = self.obtained.partition_point(|it| it.package.name < name);
        let end = self.obtained.partition_point(|it| it.package.name <= name);
        (start..end).filter(move |other| *other != position && self.package(*other).new.is_some())
    }
}

/// What kept packages from being looked at, by their positions.
#[derive(Default)]
pub(super) struct Faults(pub Vec<(usize, Error)>);

impl Faults {
    pub fn note<T>(&mut self, position: usize, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                self.0.push((position, error));
                None
            }
        }
    }
}
