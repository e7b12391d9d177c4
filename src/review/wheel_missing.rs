//! The alert for a release that an installer would build from its sdist.

use super::fetching::FetchedPackage;
use super::release::{Identity, Release};
use super::result::{PackageChange, PackageReview};
use super::side::ReviewSide;
use crate::diff::AlertKind;
use crate::error::{ErrorKind, Result};
use crate::fetch::{Fetched, ONLY_AN_SDIST, ReleaseFiles, WheelChoice};
use crate::format::PackageSource;
use crate::lock::MarkerFilter;
use crate::sides::Sides;
use crate::wording::Wording;

/// What an installer takes of a release on one machine.
#[derive(Clone, Copy, PartialEq)]
enum Installed {
    Wheel,
    Sdist,
    /// No wheel fits, and there is no sdist.
    Nothing,
    /// The side lacks the package, or its markers leave it out.
    NotAskedFor,
    /// The files are not known, or the package comes from a folder or a repository.
    Unknown,
}

/// Adds the alerts to `reviews`, which has one review for each fetched package.
pub(super) fn add_alerts<'a>(
    reviews: &mut [PackageReview],
    fetched: &'a [FetchedPackage<'a>],
    sides: &'a Sides<ReviewSide<'a>>,
    choice: &WheelChoice,
) {
    let own = if choice.is_set() {
        "the chosen platform and Python"
    } else {
        "this machine"
    };
    let mut machines = vec![Machine::new(own, choice.clone(), true, sides)];
    for (name, choice) in choice.on_common_platforms() {
        machines.push(Machine::new(name, choice, false, sides));
    }
    let common = machines.len();
    for (name, choice) in choice.on_less_common_platforms() {
        machines.push(Machine::new(name, choice, false, sides));
    }
    for (review, fetched) in reviews.iter_mut().zip(fetched) {
        let FetchedPackage { package, wheels } = fetched;
        let Some((machine, now)) = machine_without_wheel(&mut machines[..common], fetched) else {
            add_alert_for_other_systems(review, &mut machines[1..], fetched);
            continue;
        };
        let why = if sides.new.builds_from_source(package.name) {
            "the lock has `--no-binary` for it".to_owned()
        } else {
            format!("it has no wheel for {}", machine.name)
        };
        if now == Installed::Sdist && review.delta.is_some() {
            review.reason = Some(format!(
                "{why}, so the compared wheel is not what gets installed"
            ));
        }

        let before = machine.installers.old.installs(package.old, &wheels.old);
        let words = match (before, now) {
            (Installed::Unknown, _) if has_only_other_markers(fetched) => continue,
            (Installed::Wheel, Installed::Sdist) => {
                format!("{why}, so installing it now runs its build script")
            }
            (Installed::NotAskedFor | Installed::Unknown, Installed::Sdist) => {
                format!("{why}, so installing it runs its build script")
            }
            (Installed::Wheel, _) if choice.is_set() && knows_all_new_files(fetched) => {
                format!("{why}, although it had one before, and it has no sdist either")
            }
            _ => continue,
        };
        review.raise(AlertKind::WheelMissing, Wording::new(&words));
    }
}

/// Raises the alert for the other platforms that had a wheel, and now build the sdist.
fn add_alert_for_other_systems<'a>(
    review: &mut PackageReview,
    machines: &mut [Machine<'a>],
    fetched: &'a FetchedPackage<'a>,
) {
    let FetchedPackage { package, wheels } = fetched;
    let is_as_before = |(old, new): (&Release<'_>, &Release<'_>)| {
        old.version == new.version && old.files == new.files
    };
    if !knows_all_new_files(fetched) || package.old.zip(package.new).is_some_and(is_as_before) {
        return;
    }
    let mut names = Vec::new();
    for Machine { name, installers } in machines {
        if installers.new.installs(package.new, &wheels.new) == Installed::Sdist
            && installers.old.installs(package.old, &wheels.old) == Installed::Wheel
        {
            names.push(*name);
        }
    }
    if !names.is_empty() {
        let names = names.join(" or ");
        let words = format!(
            "it no longer has a wheel for {names}, so installing it there runs its build script"
        );
        review.raise(AlertKind::WheelMissing, Wording::new(&words));
    }
}

/// Finds a machine that has no wheel for the new release. Only the first machine, which the review is
/// for, counts. But if markers leave the release out there, any other that builds the sdist counts.
fn machine_without_wheel<'a, 'm>(
    machines: &'m mut [Machine<'a>],
    fetched: &'a FetchedPackage<'a>,
) -> Option<(&'m mut Machine<'a>, Installed)> {
    let release = Some(fetched.package.new?);
    let (own, others) = machines.split_first_mut()?;
    match own.installers.new.installs(release, &fetched.wheels.new) {
        Installed::Wheel | Installed::Unknown => return None,
        Installed::NotAskedFor => {}
        now => return Some((own, now)),
    }
    for machine in others {
        if machine
            .installers
            .new
            .installs(release, &fetched.wheels.new)
            == Installed::Sdist
        {
            return Some((machine, Installed::Sdist));
        }
    }
    None
}

/// Whether nothing but the markers can have changed.
fn has_only_other_markers(fetched: &FetchedPackage<'_>) -> bool {
    let package = &fetched.package;
    let digests = |side: Option<&Release<'_>>| side.map(|release| release.digests().count());
    package.change == PackageChange::Unchanged && digests(package.old) == digests(package.new)
}

/// Whether all files of the new release are known. If the version is the same, the index is asked
/// only for the files with new digests.
fn knows_all_new_files(fetched: &FetchedPackage<'_>) -> bool {
    let sides = fetched.package.old.zip(fetched.package.new);
    sides.is_some_and(|(old, new)| names_its_files(new) || old.version != new.version)
}

fn names_its_files(release: &Release<'_>) -> bool {
    release.names_a_wheel() || release.has_only_sdist()
}

fn is_pinned_on_an_index(release: &Release<'_>) -> bool {
    release.version.is_some() && release.source().is_some_and(PackageSource::is_index)
}

struct Machine<'a> {
    name: &'static str,
    installers: Sides<Installer<'a>>,
}

impl<'a> Machine<'a> {
    fn new(
        name: &'static str,
        choice: WheelChoice,
        is_reviewed: bool,
        sides: &'a Sides<ReviewSide<'a>>,
    ) -> Self {
        let installers = sides.as_ref().map(|side| Installer {
            side,
            choice: choice.clone(),
            is_reviewed,
            markers: None,
        });
        Self { name, installers }
    }
}

/// An installer that installs one side of the review on one machine.
struct Installer<'a> {
    side: &'a ReviewSide<'a>,
    choice: WheelChoice,
    /// Whether the wheels were fetched for this machine. Only then does a failure tell what fits here.
    is_reviewed: bool,
    /// The lock's markers, which are evaluated only once a release is found to have no wheel.
    markers: Option<MarkerFilter<'a>>,
}

impl<'a> Installer<'a> {
    fn installs(
        &mut self,
        release: Option<&'a Release<'a>>,
        wheel: &Option<Result<Fetched>>,
    ) -> Installed {
        let Some(release) = release else {
            return Installed::NotAskedFor;
        };
        match self.takes(release, wheel) {
            Installed::Wheel => Installed::Wheel,
            Installed::Unknown if release.entry.is_none_or(|it| it.marker().is_none()) => {
                Installed::Unknown
            }
            _ if self.leaves_out(release) => Installed::NotAskedFor,
            installed => installed,
        }
    }

    fn leaves_out(&mut self, release: &'a Release<'a>) -> bool {
        let Some(lock) = self.side.lock() else {
            return false;
        };
        let new = || {
            MarkerFilter::new(
                lock,
                self.choice.marker_environments(lock.requires_python()),
            )
        };
        let markers = self.markers.get_or_insert_with(new);
        markers.leave_out(&release.name, release.version.as_ref())
    }

    fn takes(&self, release: &Release<'_>, wheel: &Option<Result<Fetched>>) -> Installed {
        if wheel.is_some() && self.side.builds_from_source(&release.name) {
            return Installed::Sdist;
        }
        if names_its_files(release) {
            return self.takes_among(&ReleaseFiles {
                wheels: release.wheel_names(),
                has_sdist: release
                    .files
                    .iter()
                    .any(|it| it.identity == Identity::Sdist),
            });
        }
        match wheel {
            Some(Ok(wheel)) => match &wheel.release {
                Some(files) => self.takes_among(files),
                None => Installed::Wheel,
            },
            Some(Err(error)) => match error.kind() {
                _ if !self.is_reviewed && error.message() != ONLY_AN_SDIST => Installed::Unknown,
                ErrorKind::OnlySdist => Installed::Sdist,
                ErrorKind::NoFittingWheel if is_pinned_on_an_index(release) => Installed::Nothing,
                _ => Installed::Unknown,
            },
            None => Installed::Unknown,
        }
    }

    fn takes_among(&self, files: &ReleaseFiles) -> Installed {
        let wheels = Vec::from_iter(&files.wheels);
        let has_fitting = match self.side.lock() {
            Some(lock) => self.choice.finds_a_wheel(&wheels, lock.requires_python()),
            None if self.choice.is_set() => self.choice.finds_a_wheel(&wheels, None),
            // A folder of wheels is often filled for another machine.
            None => !wheels.is_empty(),
        };
        if has_fitting {
            Installed::Wheel
        } else if files.has_sdist {
            Installed::Sdist
        } else {
            Installed::Nothing
        }
    }
}
