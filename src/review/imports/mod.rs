//! Finding the imports that an upgrade is sure to break, in other packages and in the project.

mod importers;
mod new_side;
mod upgrade;

pub(super) use importers::Importer;
pub(super) use new_side::NewSide;

use super::compare;
use super::result::{PackageChange, PackageReview};
use super::side::has_no_wheel;
use crate::diff::{Alert, AlertKind, Location, Unexamined};
use crate::error::{Error, Result};
use crate::fetch::Fetched;
use crate::limits::Limit;
use crate::python::Loader;
use crate::sides::{Side, Sides};
use crate::text::{counted, some_of};
use crate::wording::Wording;
use pysource::Sources;
use std::collections::{BTreeSet, HashSet};
use upgrade::Upgrade;

/// Adds the alerts and the unexamined modules to `reviews`, which has one for each package, and to
/// the project. Returns a note on the packages that were not looked at.
pub(super) fn search(
    side: &NewSide<'_>,
    own_code: Importer,
    reviews: &mut [PackageReview],
    project: &mut PackageReview,
) -> Option<String> {
    let mut search = Search {
        side,
        loader: &Loader::new(&side.verifier.engine),
        breaks: Vec::new(),
        unexamined: Vec::new(),
        errors: Vec::new(),
    };
    search.run(own_code, reviews);

    for found in search.breaks {
        let review = found.importer.map_or(&mut *project, |it| &mut reviews[it]);
        review.alerts.push(found.alert(side));
    }
    for (position, mut modules) in search.unexamined {
        let review = position.map_or(&mut *project, |it| &mut reviews[it]);
        let listed: HashSet<&str> = review.unexamined().map(Unexamined::path).collect();
        modules.retain(|module| !listed.contains(module.path()));
        for mut module in modules {
            module.is_for_imports = true;
            review.unexamined.push(module);
        }
    }
    let mut unseen = Vec::new();
    for (position, error) in search.errors {
        if has_no_wheel(&error) || error.limit() == Some(Limit::Download) {
            unseen.push(side.name(position));
        } else {
            compare::fail(&mut reviews[position], error);
        }
    }
    let packages = counted(unseen.len(), "unchanged package");
    (!unseen.is_empty()).then(|| {
        format!(
            "the imports of {packages} with no wheel, or too large a one, are not checked: {}",
            some_of(unseen)
        )
    })
}

/// Packages go by their positions in the review, and the project by `None`.
struct Search<'a> {
    side: &'a NewSide<'a>,
    loader: &'a Loader<'a>,
    breaks: Vec<Break>,
    unexamined: Vec<(Option<usize>, Vec<Unexamined>)>,
    errors: Vec<(usize, Error)>,
}

struct Break {
    importer: Option<usize>,
    upgraded: usize,
    dotted: String,
    location: Location,
}

impl Search<'_> {
    fn run(&mut self, own_code: Importer, reviews: &[PackageReview]) {
        let (side, loader) = (self.side, self.loader);
        let mut upgrades = Vec::new();
        let mut wheels = Vec::new();
        for (position, (package, review)) in side.packages.iter().zip(reviews).enumerate() {
            if let (Some(new), Some(delta)) = (package.new_wheel(), review.delta()) {
                wheels.push((position, new.clone()));
                upgrades.extend(package.old_wheel().map(|old| Upgrade {
                    position,
                    wheels: Sides { old, new },
                    delta,
                }));
            }
        }
        if upgrades.is_empty() {
            return;
        }
        for (position, result) in side.fetch(self.dependents_at_risk(&upgrades).into_iter()) {
            wheels.extend(self.ok_or_record(position, result).map(|it| (position, it)));
        }

        let threads = &side.verifier.engine.threads;
        let results = threads.map(&wheels, |(position, wheel)| {
            Importer::of_package(*position, wheel, &upgrades, side, loader)
        });
        let mut importers = Vec::new();
        for ((position, _), result) in wheels.iter().zip(results) {
            importers.extend(self.ok_or_record(*position, result).flatten());
        }
        importers.push(own_code);

        let results = threads.map(&upgrades, |it| find_breaks(it, &importers, side, loader));
        for (upgrade, result) in upgrades.iter().zip(results) {
            if let Some((breaks, unexamined)) = self.ok_or_record(upgrade.position, result) {
                self.breaks.extend(breaks);
                self.unexamined.push((Some(upgrade.position), unexamined));
            }
        }
        let unread = importers.into_iter().map(|it| (it.position, it.unexamined));
        self.unexamined.extend(unread);
        self.drop_moved_modules(&wheels);
    }

    /// The unchanged packages that depend on one which loses names. No others are fetched.
    fn dependents_at_risk(&mut self, upgrades: &[Upgrade<'_>]) -> BTreeSet<usize> {
        let side = self.side;
        let (sure, unsure): (Vec<_>, Vec<_>) =
            upgrades.iter().partition(|it| it.loses_public_names());
        let dependents = sure
            .iter()
            .flat_map(|it| side.unchanged_dependents(it.position));
        let mut at_risk = BTreeSet::from_iter(dependents);
        for upgrade in unsure {
            let dependents = side.unchanged_dependents(upgrade.position);
            if dependents.iter().all(|position| at_risk.contains(position)) {
                continue;
            }
            let may_lose = upgrade.may_lose_any_name(side, self.loader);
            if self.ok_or_record(upgrade.position, may_lose) == Some(true) {
                at_risk.extend(dependents);
            }
        }
        at_risk
    }

    /// A project may have been split, so that another package now has the module.
    fn drop_moved_modules(&mut self, wheels: &[(usize, Fetched)]) {
        let side = self.side;
        for (position, fetched) in wheels {
            if !self.breaks.is_empty()
                && let Ok(wheel) = fetched.target().open()
            {
                // A wheel that cannot be listed has its error already, and the alerts stay.
                let _ = side.with_code(&wheel, self.loader, |code| {
                    self.breaks.retain(|it| {
                        side.name(it.upgraded) == side.name(*position)
                            || !code.index().contains(&it.dotted)
                    });
                    Ok(())
                });
            }
        }
    }

    fn ok_or_record<T>(&mut self, position: usize, result: Result<T>) -> Option<T> {
        let note = |error| self.errors.push((position, error));
        result.map_err(note).ok()
    }
}

/// Finds one break for each package and name, and one for each place in the project's own code.
/// Also gives the upgraded package's modules that could hide more.
fn find_breaks(
    upgrade: &Upgrade<'_>,
    importers: &[Importer],
    side: &NewSide<'_>,
    loader: &Loader<'_>,
) -> Result<(Vec<Break>, Vec<Unexamined>)> {
    let mut places = Vec::new();
    for importer in importers.iter().filter(|it| it.needs(upgrade.position)) {
        for file in &importer.files {
            places.extend(file.imports.iter().map(|import| (importer, file, import)));
        }
    }
    if places.is_empty() {
        return Ok((Vec::new(), Vec::new()));
    }
    let imports = Vec::from_iter(places.iter().map(|(_, _, import)| *import));
    let losses = upgrade.losses(&imports, side, loader)?;

    let mut seen = HashSet::new();
    let mut breaks = Vec::new();
    for ((importer, file, import), names) in places.into_iter().zip(losses.names) {
        let position = importer.position;
        for dotted in names {
            if !importer.may_have_made(&dotted, import, file)
                && (position.is_none() || seen.insert((position, dotted.clone())))
            {
                breaks.push(Break {
                    importer: position,
                    upgraded: upgrade.position,
                    dotted,
                    location: Location::new(Side::New, &file.path).at_line(import.line),
                });
            }
        }
    }
    Ok((breaks, losses.unexamined))
}

impl Break {
    fn alert(self, side: &NewSide<'_>) -> Alert {
        let release = |position: usize| {
            let release = side.package(position).new;
            let version = release.and_then(|it| it.version.as_ref());
            let version = version.map_or("", |it| it.as_str());
            Wording::of_name(&format!("{} {version}", side.name(position).normalized()))
        };
        let place = format!("{}:{}", self.location.path, self.location.line.unwrap_or(1));
        let importer = self
            .importer
            .map_or_else(|| Wording::of_name(&place), release);
        let mut wording = importer.words(" imports ").value(&self.dotted);
        if self.importer.is_some() {
            wording = wording.words(" (").name(&place).words(")");
        }
        let verb = match side.package(self.upgraded).change {
            PackageChange::Upgraded => " removes",
            _ => " lacks",
        };
        let wording = wording.words(", which ").then(&release(self.upgraded));
        Alert::new(AlertKind::ImportBroken, self.location, wording.words(verb))
    }
}
