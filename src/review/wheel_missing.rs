//! The alert for a release that an installer would build from its sdist.

use super::compare::Obtained;
use super::package::PackageReview;
use super::release::{Identity, Release};
use super::supply::Supply;
use super::words::PackageChange;
use crate::diff::{Alert, AlertKind};
use crate::error::{ErrorKind, Result};
use crate::fetch::{Fetched, ONLY_AN_SDIST, ReleaseFiles, WheelChoice};
use crate::format::PackageSource;
use crate::lock::Markers;
use crate::sides::Sides;
use crate::wording::Wording;

/// What an installer takes of a release, on the chosen platform and Python or else on this machine.
#[derive(Clone, Copy, PartialEq)]
enum Installed {
    Wheel,
    Sdist,
    /// No wheel fits, and there is no sdist.
    Nothing,
    /// The side lacks the package, or its markers leave it out.
    NotAskedFor,
    /// The files are not known, or it comes from a folder or a repository.
    Unknown,
}

/// `reviews` has one for each package.
pub(super) fn add_alerts<'a>(
    reviews: &mut [PackageReview],
    obtained: &'a [Obtained<'a>],
    supplies: &'a Sides<Supply<'a>>,
    choice: &WheelChoice,
) {
    let own = if choice.is_set() {
        "the chosen platform and Python"
    } else {
        "this machine"
    };
    let mut machines = vec![Machine::new(own, choice.clone(), supplies)];
    for (name, choice) in choice.on_usual_systems() {
        machines.push(Machine::new(name, choice, supplies).into_another());
    }
    for (review, obtained) in reviews.iter_mut().zip(obtained) {
        let Obtained { package, wheels } = obtained;
        let Some((machine, now)) = machine_without_wheel(&mut machines, obtained) else {
            continue;
        };
        let why = if supplies.new.builds(package.name) {
            "the lock has `--no-binary` for it".to_owned()
        } else {
            format!("it has no wheel for {}", machine.name)
        };
        if now == Installed::Sdist && review.delta.is_some() {
            review.reason = Some(format!(
                "{why}, so the compared wheel is not what gets installed"
            ));
        }

        let before = machine.old.installs(package.old, &wheels.old);
        let words = match (before, now) {
            (Installed::Unknown, _) if has_only_other_markers(obtained) => continue,
            (Installed::Wheel, Installed::Sdist) => {
                format!("{why}, unlike before, so installing it runs its build script")
            }
            (Installed::NotAskedFor | Installed::Unknown, Installed::Sdist) => {
                format!("{why}, so installing it runs its build script")
            }
            (Installed::Wheel, _) if choice.is_set() && knows_all_new_files(obtained) => {
                format!("{why}, unlike before, and has no sdist either")
            }
            _ => continue,
        };
        let alert = Alert::new(AlertKind::WheelMissing, None, Wording::new(&words));
        review.alerts.push(alert);
    }
}

/// The first machine, if it installs the new release and finds no wheel. If markers leave the
/// release out there, it is one of the others that builds its sdist.
fn machine_without_wheel<'a, 'm>(
    machines: &'m mut [Machine<'a>],
    obtained: &'a Obtained<'a>,
) -> Option<(&'m mut Machine<'a>, Installed)> {
    let release = Some(obtained.package.new?);
    let (own, others) = machines.split_first_mut()?;
    match own.new.installs(release, &obtained.wheels.new) {
        Installed::Wheel | Installed::Unknown => return None,
        Installed::NotAskedFor => {}
        now => return Some((own, now)),
    }
    for machine in others {
        if machine.new.installs(release, &obtained.wheels.new) == Installed::Sdist {
            return Some((machine, Installed::Sdist));
        }
    }
    None
}

fn has_only_other_markers(obtained: &Obtained<'_>) -> bool {
    let package = &obtained.package;
    let digests = |side: Option<&Release<'_>>| side.map(|release| release.digests().count());
    package.change == PackageChange::Unchanged && digests(package.old) == digests(package.new)
}

/// Of one version, only the files with new digests are asked for.
fn knows_all_new_files(obtained: &Obtained<'_>) -> bool {
    let sides = obtained.package.old.zip(obtained.package.new);
    sides.is_some_and(|(old, new)| names_its_files(new) || old.version != new.version)
}

fn identities_of<'a>(release: &'a Release<'_>) -> impl Iterator<Item = &'a Identity> {
    release.files.iter().map(|file| &file.identity)
}

fn names_its_files(release: &Release<'_>) -> bool {
    release.names_a_wheel() || release.has_only_sdist()
}

fn is_pinned_on_an_index(release: &Release<'_>) -> bool {
    release.version.is_some() && release.source().is_some_and(PackageSource::is_index)
}

struct Machine<'a> {
    name: &'static str,
    old: Installer<'a>,
    new: Installer<'a>,
}

impl<'a> Machine<'a> {
    fn new(name: &'static str, choice: WheelChoice, supplies: &'a Sides<Supply<'a>>) -> Self {
        let installer = |supply| Installer {
            supply,
            choice: choice.clone(),
            is_of_the_requests: true,
            markers: None,
        };
        Self {
            name,
            old: installer(&supplies.old),
            new: installer(&supplies.new),
        }
    }

    /// For a machine that no wheel was fetched for.
    fn into_another(mut self) -> Self {
        self.old.is_of_the_requests = false;
        self.new.is_of_the_requests = false;
        self
    }
}

/// An installer on one machine that is given one side.
struct Installer<'a> {
    supply: &'a Supply<'a>,
    choice: WheelChoice,
    /// The wheels were asked for with this choice, so a failure tells what fits here.
    is_of_the_requests: bool,
    /// They are evaluated only once a release is found to have no wheel.
    markers: Option<Markers<'a>>,
}

impl<'a> Installer<'a> {
    fn installs(
        &mut self,
        release: Option<&'a Release<'a>>,
        fetched: &Option<Result<Fetched>>,
    ) -> Installed {
        let Some(release) = release else {
            return Installed::NotAskedFor;
        };
        match self.takes(release, fetched) {
            Installed::Wheel => Installed::Wheel,
            Installed::Unknown if release.entry.is_none_or(|it| it.marker().is_none()) => {
                Installed::Unknown
            }
            _ if self.leaves_out(release) => Installed::NotAskedFor,
            installed => installed,
        }
    }

    fn leaves_out(&mut self, release: &'a Release<'a>) -> bool {
        let Some(lock) = self.supply.lock() else {
            return false;
        };
        let new = || Markers::new(lock, self.choice.machines(lock.requires_python()));
        let markers = self.markers.get_or_insert_with(new);
        markers.leave_out(&release.name, release.version.as_ref())
    }

    fn takes(&self, release: &Release<'_>, fetched: &Option<Result<Fetched>>) -> Installed {
        if fetched.is_some() && self.supply.builds(&release.name) {
            return Installed::Sdist;
        }
        if names_its_files(release) {
            return self.takes_among(&ReleaseFiles {
                wheels: release.wheel_names(),
                has_sdist: identities_of(release).any(|identity| *identity == Identity::Sdist),
            });
        }
        match fetched {
            Some(Ok(fetched)) => match &fetched.release {
                Some(files) => self.takes_among(files),
                None => Installed::Wheel,
            },
            Some(Err(error)) => match error.kind() {
                _ if !self.is_of_the_requests && error.message() != ONLY_AN_SDIST => {
                    Installed::Unknown
                }
                ErrorKind::OnlySdist => Installed::Sdist,
                ErrorKind::NoFittingWheel if is_pinned_on_an_index(release) => Installed::Nothing,
                _ => Installed::Unknown,
            },
            None => Installed::Unknown,
        }
    }

    fn takes_among(&self, files: &ReleaseFiles) -> Installed {
        let wheels = Vec::from_iter(&files.wheels);
        let has_fitting = match self.supply.lock() {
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
