//! Checks that a release is fit to publish, and that its code matches its name, tags and metadata.

mod binaries;
mod code;
mod environment;
mod layout;
mod pythons;
mod release;
mod sdist;
mod secrets;
mod sources;
mod subject;
mod upload;
mod wheel;

use crate::error::Result;
use crate::report::{Report, Summary};
use crate::source::{Target, Wheel};
use crate::verify::Verifier;
use release::{Folders, Release, SourceChoice};
use std::path::PathBuf;

/// Settings for checking a release before it is uploaded. A checker does all that a [`Verifier`] does, and also checks
/// that the code matches the name, tags and metadata. No code is run or built.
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
    folders: Folders,
}

impl Default for Checker {
    fn default() -> Self {
        Self::new()
    }
}

impl Checker {
    /// Creates a checker with the default settings, under which warnings also fail the check.
    pub fn new() -> Self {
        Self {
            verifier: Verifier::new().strict(true),
            folders: Folders {
                source: SourceChoice::None,
                environment: None,
            },
        }
    }

    /// Takes rules, threads, limits and all other settings from a verifier. Warnings still fail, unless the verifier
    /// was given [`strict(false)`](Verifier::strict).
    pub fn verifier(mut self, mut verifier: Verifier) -> Self {
        verifier.policy.strict.get_or_insert(true);
        self.verifier = verifier;
        self
    }

    /// Compares every wheel with the project's source directory, except for the files that git ignores.
    pub fn source(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folders.source = SourceChoice::ForAll(folder.into());
        self
    }

    /// Like [`source`](Self::source), but only for the wheels of the project named in the directory's pyproject.toml.
    /// The wheels must have the version in that file or, if it states none, the newest version being checked.
    pub fn source_if_named(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folders.source = SourceChoice::IfNamed(folder.into());
        self
    }

    /// Names an environment in which the wheels' requirements are installed. Its metadata shows which modules they
    /// provide. Without one, `dependency-undeclared` is raised only for a wheel that has no requirements.
    pub fn environment(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folders.environment = Some(folder.into());
        self
    }

    /// Checks one wheel. `Err` means that the wheel, the environment or the source directory could not be read.
    pub fn check(&self, wheel: &Wheel) -> Result<Report> {
        let release = Release::read(&[wheel.path()], &[], &self.folders, &self.verifier)?;
        release.check_wheel(wheel, &self.verifier)
    }

    /// Like [`Verifier::verify_all`], but also checks sdists and compares each wheel with the sdist of its release. The
    /// reports for sdists come after those for wheels.
    pub fn check_all<E>(
        &self,
        targets: impl IntoIterator<Item = impl Into<Target>>,
        on_report: impl FnMut(Report) -> Result<(), E>,
    ) -> Result<Summary, E> {
        let targets = targets.into_iter().map(Into::into);
        release::check_all(targets, &self.folders, &self.verifier, on_report)
    }
}
