//! The alert for a release that an installer would build from its sdist.

use super::compare::Obtained;
use super::release::{Identity, Release};
use super::supply::{Supplies, Supply};
use crate::diff::{Alert, AlertKind};
use crate::error::{ErrorKind, Result};
use crate::fetch::{Fetched, ReleaseFiles, WheelChoice};
use crate::format::PackageSource;
use crate::wording::Wording;
use std::collections::HashSet;

/// What an installer takes of a release, on the chosen platform and Python or else on this machine.
#[derive(Clone, Copy, PartialEq)]
enum Installed {
    Wheel,
    Sdist,
    /// No wheel fits, and there is no sdist.
    Nothing,
    /// The files are not known, or it comes from a folder or a repository.
    Unknown,
}

pub(super) fn alert(
    obtained: &Obtained<'_>,
    supplies: &Supplies<'_>,
    choice: &WheelChoice,
) -> Option<Alert> {
    let Obtained { package, wheels } = obtained;
    let new = package.new?;
    if package
        .old
        .is_some_and(|old| names_the_same_files(old, new))
    {
        return None;
    }
    let now = installed(new, &wheels.new, &supplies.new, choice);
    let before = package
        .old
        .map(|old| installed(old, &wheels.old, &supplies.old, choice));

    // Of one version, only the files with new digests are asked for.
    let is_sure_of_none =
        names_its_files(new) || package.old.is_some_and(|old| old.version != new.version);
    let machine = if choice.is_set() {
        "the chosen platform and Python"
    } else {
        "this machine"
    };
    let words = match (before, now) {
        (None | Some(Installed::Wheel), Installed::Sdist) if supplies.new.builds(&new.name) => {
            "the lock has `--no-binary` for it, so installing it runs its build script".to_owned()
        }
        (None | Some(Installed::Unknown), Installed::Sdist) => {
            format!("it has no wheel for {machine}, so installing it runs its build script")
        }
        (Some(Installed::Wheel), Installed::Sdist) => {
            format!(
                "it no longer has a wheel for {machine}, so installing it runs its build script"
            )
        }
        (Some(Installed::Wheel), Installed::Nothing) if choice.is_set() && is_sure_of_none => {
            format!("it no longer has a wheel for {machine}, and has no sdist either")
        }
        _ => return None,
    };
    Some(Alert::new(
        AlertKind::WheelMissing,
        None,
        Wording::new(&words),
    ))
}

fn names_the_same_files(old: &Release<'_>, new: &Release<'_>) -> bool {
    let identities = |release| HashSet::<&Identity>::from_iter(identities_of(release));
    names_its_files(new) && identities(old) == identities(new)
}

fn identities_of<'a>(release: &'a Release<'_>) -> impl Iterator<Item = &'a Identity> {
    release.files.iter().map(|file| &file.identity)
}

fn names_its_files(release: &Release<'_>) -> bool {
    release.names_a_wheel() || release.has_only_sdist()
}

fn is_pinned_on_an_index(release: &Release<'_>) -> bool {
    use PackageSource::{DefaultIndex, Index};
    release.version.is_some() && matches!(release.source(), Some(DefaultIndex | Index(_)))
}

fn installed(
    release: &Release<'_>,
    fetched: &Option<Result<Fetched>>,
    supply: &Supply<'_>,
    choice: &WheelChoice,
) -> Installed {
    if fetched.is_some() && supply.builds(&release.name) {
        return Installed::Sdist;
    }
    if names_its_files(release) {
        let files = ReleaseFiles {
            wheels: release.wheel_names(),
            has_sdist: identities_of(release).any(|identity| *identity == Identity::Sdist),
        };
        return installed_from(&files, supply, choice);
    }
    match fetched {
        Some(Ok(fetched)) => match &fetched.release {
            Some(files) => installed_from(files, supply, choice),
            None => Installed::Wheel,
        },
        Some(Err(error)) if error.kind() == ErrorKind::OnlySdist => Installed::Sdist,
        Some(Err(error))
            if error.kind() == ErrorKind::NoFittingWheel && is_pinned_on_an_index(release) =>
        {
            Installed::Nothing
        }
        _ => Installed::Unknown,
    }
}

fn installed_from(files: &ReleaseFiles, supply: &Supply<'_>, choice: &WheelChoice) -> Installed {
    let wheels = Vec::from_iter(&files.wheels);
    let has_fitting = match supply.lock() {
        Some(lock) => choice.best(&wheels, lock.requires_python()).is_some(),
        None if choice.is_set() => choice.best(&wheels, None).is_some(),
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
