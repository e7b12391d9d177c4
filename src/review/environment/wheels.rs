//! The wheels that a review has at hand, listed once and parsed on demand.

use super::packages::Packages;
use crate::error::{Error, Result};
use crate::fetch::Fetched;
use crate::python::{Code, Installed, Listing, Loader};
use crate::review::result::{PackageChange, PackageReview};
use crate::sides::{Side, Sides};
use std::collections::BTreeMap;

/// The listed wheels of some packages, by position. An unchanged package has only a new one.
pub(in crate::review) struct Listings(Vec<(usize, Sides<Option<Listing>>)>);

pub(in crate::review) struct PackageCode<'a> {
    pub position: usize,
    pub listings: Sides<Option<&'a Listing>>,
    pub code: Sides<Option<Code<'a>>>,
}

impl Listings {
    /// A package that could not be compared is left out on both sides, so that it does not seem gone.
    pub fn of_changed(
        packages: &Packages<'_>,
        reviews: &[PackageReview],
        errors: &mut Vec<(usize, Error)>,
    ) -> Self {
        let engine = &packages.verifier.engine;
        let has_wheels = |position: &usize| {
            reviews[*position].delta().is_some() || packages.is_removed(*position)
        };
        let positions = Vec::from_iter((0..reviews.len()).filter(has_wheels));
        let results = engine.threads.map(&positions, |&position| {
            let fetched = &packages.all[position];
            if let Some(old) = fetched
                .wheels
                .old
                .as_ref()
                .filter(|_| packages.is_removed(position))
            {
                let old = Some(list(packages, Side::Old, position, &old.clone()?)?);
                return Ok(Sides { old, new: None });
            }
            // The comparison has checked these wheels against their locks, and has reported their faults.
            let relist = |it: &Fetched| Listing::of(&it.target(), &it.target().open()?, engine);
            let wheels = Sides {
                old: fetched.old_wheel(),
                new: fetched.new_wheel(),
            };
            wheels.map(|it| it.map(relist).transpose()).transpose()
        });
        Self::keep(positions.into_iter().zip(results), errors)
    }

    pub fn of_unchanged(
        packages: &Packages<'_>,
        positions: &[usize],
        errors: &mut Vec<(usize, Error)>,
    ) -> Self {
        let fetched = packages.fetch(positions);
        let results = packages
            .verifier
            .engine
            .threads
            .map(&fetched, |(position, wheel)| {
                let listing = wheel
                    .clone()
                    .and_then(|it| list(packages, Side::New, *position, &it));
                (
                    *position,
                    listing.map(|it| Sides {
                        old: None,
                        new: Some(it),
                    }),
                )
            });
        Self::keep(results.into_iter(), errors)
    }

    fn keep(
        results: impl Iterator<Item = (usize, Result<Sides<Option<Listing>>>)>,
        errors: &mut Vec<(usize, Error)>,
    ) -> Self {
        let mut listings = Vec::new();
        for (position, result) in results {
            match result {
                Ok(sides) => listings.push((position, sides)),
                Err(error) => errors.push((position, error)),
            }
        }
        Self(listings)
    }

    pub fn code<'a>(&'a self, loader: Loader<'a>) -> Vec<PackageCode<'a>> {
        let code_of = |listing: &'a Listing| Code::of_listed(listing, loader).with_stubs();
        let packages = self.0.iter().map(|(position, listings)| PackageCode {
            position: *position,
            listings: listings.as_ref().map(Option::as_ref),
            code: listings.as_ref().map(|it| it.as_ref().map(code_of)),
        });
        packages.collect()
    }
}

/// Lists a wheel after checking it against its lock.
fn list(
    packages: &Packages<'_>,
    side: Side,
    position: usize,
    fetched: &Fetched,
) -> Result<Listing> {
    let (package, engine) = (packages.get(position), &packages.verifier.engine);
    let release = package.new.or(package.old);
    let wheel = packages.sides.get(side).open(release, fetched, engine)?;
    Listing::of(&fetched.target(), &wheel, engine)
}

/// All packages at hand, by position.
pub(in crate::review) struct Wheels<'a> {
    pub packages: &'a Packages<'a>,
    by_position: BTreeMap<usize, &'a PackageCode<'a>>,
}

impl<'a> Wheels<'a> {
    pub fn new(packages: &'a Packages<'a>, all: impl Iterator<Item = &'a PackageCode<'a>>) -> Self {
        let by_position = all.map(|it| (it.position, it)).collect();
        Self {
            packages,
            by_position,
        }
    }

    pub fn listing(&self, position: usize) -> Option<&'a Listing> {
        self.by_position.get(&position)?.listings.new
    }

    /// The positions of the packages that have a new wheel, each with its wheels. An unchanged package
    /// has the same on both sides.
    pub fn listings(&self) -> impl Iterator<Item = (usize, Option<&'a Listing>, &'a Listing)> {
        self.by_position.iter().filter_map(|(&position, package)| {
            let Sides { old, new } = package.listings;
            let is_unchanged = self.packages.get(position).change == PackageChange::Unchanged;
            Some((position, if is_unchanged { new } else { old }, new?))
        })
    }

    /// The code of a package on one side. An unchanged package has the same on both.
    pub fn code(&self, position: usize, side: Side) -> Option<&'a Code<'a>> {
        let is_unchanged = self.packages.get(position).change == PackageChange::Unchanged;
        let side = if is_unchanged { Side::New } else { side };
        self.by_position.get(&position)?.code.get(side).as_ref()
    }

    /// Each wheel once.
    pub fn all(&self) -> impl Iterator<Item = (usize, Side, &'a Code<'a>)> {
        self.by_position.values().flat_map(|package| {
            let sides = [Side::Old, Side::New].into_iter();
            sides
                .filter_map(|side| Some((package.position, side, package.code.get(side).as_ref()?)))
        })
    }

    pub fn installed(&self, positions: &[usize], side: Side) -> Installed<'a> {
        Installed::new(
            positions
                .iter()
                .filter_map(|it| self.code(*it, side))
                .collect(),
        )
    }

    /// The bytes of Python in a package's new wheel, by which the longest searches start first.
    pub fn source_size(&self, position: usize) -> u64 {
        self.code(position, Side::New).map_or(0, Code::source_size)
    }
}
