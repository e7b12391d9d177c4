//! The public face of a review: its settings.

use super::packages::Packages;
use super::result::Review;
use super::steps::{self, Settings};
use crate::diff::Differ;
use crate::error::Result;
use crate::fetch::{Provider, SharedProvider, WheelChoice};
use std::path::PathBuf;
use std::time::SystemTime;

/// Settings for reviewing the upgrade between two locks, or two folders of wheels.
///
/// ```
/// use truewheel::diff::AlertKind;
/// use truewheel::{Limits, Packages, Reviewer};
///
/// let old = Packages::open("fixtures/later", &Limits::new())?;
/// let new = Packages::open("fixtures/good", &Limits::new())?;
/// let review = Reviewer::new().review(&old, &new)?;
/// assert!(review.alerts().any(|alert| alert.kind() == AlertKind::Downgrade));
/// # Ok::<(), truewheel::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Reviewer(Settings);

impl Default for Reviewer {
    fn default() -> Self {
        Self::new()
    }
}

impl Reviewer {
    /// The defaults. Without a [provider](Self::provider), only folders can be compared.
    pub fn new() -> Self {
        Self(Settings {
            differ: Differ::new(),
            provider: None,
            choice: WheelChoice::new(),
            code: Vec::new(),
            now: None,
        })
    }

    /// Sets how each pair is compared, and with that the rules, threads, limits, progress,
    /// cancellation and deadline of its [verifier](Differ::verifier). If it keeps hunks, all packages share one [`Limit::DiffSize`](crate::Limit::DiffSize).
    pub fn differ(mut self, differ: Differ) -> Self {
        self.0.differ = differ;
        self
    }

    /// Sets where the wheels of a lock come from. Whatever it gives, only a file with the lock's
    /// digest is compared.
    pub fn provider(mut self, provider: impl Provider + 'static) -> Self {
        self.0.provider = Some(SharedProvider::new(provider));
        self
    }

    /// Sets which of a release's wheels is compared.
    pub fn choice(mut self, choice: WheelChoice) -> Self {
        self.0.choice = choice;
        self
    }

    /// Adds a folder of Python source, which is searched for imports that the upgrade breaks. What
    /// git ignores is left out.
    pub fn code(mut self, folder: impl Into<PathBuf>) -> Self {
        self.0.code.push(folder.into());
        self
    }

    /// Sets the time that the age of a release counts up to, for a result that can be repeated.
    pub fn now(mut self, now: SystemTime) -> Self {
        self.0.now = Some(now);
        self
    }

    /// Compares each package that changed, and looks for the imports that this breaks.
    ///
    /// A package that fails is incomplete, and stops no other. `Err` means that a folder could not
    /// be read, or that the run was cancelled or out of time.
    pub fn review(&self, old: &Packages, new: &Packages) -> Result<Review> {
        steps::run(old, new, &self.0)
    }
}
