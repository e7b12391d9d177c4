//! The public face of an audit: its settings.

use super::steps;
use crate::error::{Error, Result};
use crate::report::Report;
use crate::verify::Verifier;
use std::path::{Path, PathBuf};

/// Audits an environment with the default settings. See [`Auditor::audit`].
pub fn audit(environment: impl AsRef<Path>) -> Result<Vec<Report>> {
    Auditor::new().audit(environment)
}

/// Settings for auditing installed environments.
///
/// ```
/// use truewheel::{Auditor, Rule};
///
/// // An unpacked wheel is what `pip install --target` makes of it.
/// let site = tempfile::tempdir()?;
/// let wheel = std::fs::File::open("fixtures/good/demo-1.0-py3-none-any.whl")?;
/// zip::ZipArchive::new(wheel)?.extract(&site)?;
/// let auditor = Auditor::new().wheels("fixtures/good");
/// assert!(auditor.audit(&site)?.iter().all(|report| report.passed()));
///
/// std::fs::write(site.path().join("demo/core.py"), "edited")?;
/// let reports = auditor.audit(&site)?;
/// assert_eq!(reports[0].findings()[0].rule(), Rule::HashMismatch);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Auditor {
    verifier: Verifier,
    wheels: Option<PathBuf>,
}

impl Auditor {
    /// The defaults: each distribution is compared with its installed RECORD.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes rules, threads, limits, progress, cancellation, the deadline and the lock from a
    /// verifier.
    ///
    /// With a lock, installed names and versions must be in it, and so must the digests of original
    /// wheels.
    pub fn verifier(mut self, verifier: Verifier) -> Self {
        self.verifier = verifier;
        self
    }

    /// Trusts the original wheels under a folder, and not the installed RECORD, which whoever edits
    /// a file can edit too.
    ///
    /// Each wheel that is used is verified. Its findings are in its distribution's report, where
    /// [`Finding::wheel`](crate::Finding::wheel) tells them apart.
    pub fn wheels(mut self, folder: impl Into<PathBuf>) -> Self {
        self.wheels = Some(folder.into());
        self
    }

    /// Audits a virtual environment, a prefix, or a site-packages or `--target` folder. It starts
    /// no Python, opens only regular files, and writes nothing.
    ///
    /// For each site-packages there is a report for each distribution, and then one without a name
    /// for the files that belong to none. A file that cannot be read makes its report incomplete.
    /// `Err` means that the environment as a whole could not be audited, or that the run was
    /// cancelled or out of time.
    pub fn audit(&self, environment: impl AsRef<Path>) -> Result<Vec<Report>> {
        self.verifier.within_open_file_limit(
            |verifier| steps::run(environment.as_ref(), self.wheels.as_deref(), verifier),
            |result| result.as_ref().is_err_and(Error::is_too_many_open_files),
        )
    }
}
