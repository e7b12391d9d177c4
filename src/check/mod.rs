//! Is a release's code what its name, tags and metadata say, and is it fit to publish? This file has
//! the settings of a check.

mod binaries;
mod code;
mod layout;
mod pythons;
mod release;
mod sdist;
mod sources;
mod subject;
mod upload;
mod wheel;

use crate::error::Result;
use crate::report::{Report, Summary};
use crate::source::{Target, Wheel};
use crate::verify::Verifier;
use release::{Release, SourceChoice};
use std::path::PathBuf;

/// Settings for checking a release before its upload: all that a [`Verifier`] does, and whether the
/// code is what the name, tags and metadata say. No code is run or built.
///
/// ```
/// use truewheel::{Checker, Wheel};
///
/// let wheel = Wheel::open("fixtures/good/demo-1.0-py3-none-any.whl")?;
/// assert!(Checker::new().check(&wheel)?.passed());
/// # Ok::<(), truewheel::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Checker {
    verifier: Verifier,
    source: SourceChoice,
}

impl Default for Checker {
    fn default() -> Self {
        Self::new()
    }
}

impl Checker {
    /// The defaults, by which warnings fail too.
    pub fn new() -> Self {
        Self {
            verifier: Verifier::new().strict(true),
            source: SourceChoice::None,
        }
    }

    /// Takes rules, threads, limits and all else from a verifier. Warnings still fail, unless the
    /// verifier was given [`strict(false)`](Verifier::strict).
    pub fn verifier(mut self, mut verifier: Verifier) -> Self {
        verifier.policy.strict.get_or_insert(true);
        self.verifier = verifier;
        self
    }

    /// Compares every wheel with the project's own tree, but for what git ignores there.
    pub fn source(mut self, folder: impl Into<PathBuf>) -> Self {
        self.source = SourceChoice::ForAll(folder.into());
        self
    }

    /// Like [`source`](Self::source), but only for the wheels of the project that the folder's
    /// pyproject.toml names, if any: those of its version, or else of the newest one in the run.
    pub fn source_if_named(mut self, folder: impl Into<PathBuf>) -> Self {
        self.source = SourceChoice::IfNamed(folder.into());
        self
    }

    /// Checks one wheel. `Err` means that the wheel, or the source folder, could not be looked at.
    pub fn check(&self, wheel: &Wheel) -> Result<Report> {
        let release = Release::read(&[wheel.path()], &[], &self.source, &self.verifier)?;
        release.check_wheel(wheel, &self.verifier)
    }

    /// Like [`Verifier::verify_all`], but sdists are read too. Each gets a report after those of
    /// the wheels, and the wheels of its release are compared with it.
    pub fn check_all<E>(
        &self,
        targets: impl IntoIterator<Item = impl Into<Target>>,
        on_report: impl FnMut(Report) -> Result<(), E>,
    ) -> Result<Summary, E> {
        let targets = targets.into_iter().map(Into::into);
        release::check_all(targets, &self.source, &self.verifier, on_report)
    }
}
