//! The public face of an audit: its settings.

use super::bytecode::{PythonSource, Pythons};
use super::origin::{Originals, Wheelhouse};
use super::steps::{self, Settings};
use crate::error::Result;
use crate::fetch::{Provider, SharedProvider};
use crate::installed::{Environment, Reader, pipx};
use crate::lock::Lock;
use crate::report::Report;
use crate::source::Engine;
use crate::verify::Verifier;
use std::collections::BTreeSet;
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
    provider: Option<SharedProvider>,
    fetches_only_locked: bool,
    python: Option<PythonSource>,
    keeps_changes: bool,
}

impl Auditor {
    /// The defaults: each distribution is compared with its installed RECORD, and bytecode counts as
    /// unverified until an interpreter is [named](Self::bytecode) or [sought](Self::bytecode_from).
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes rules, threads, limits, progress, cancellation, the deadline and the lock from a
    /// verifier.
    ///
    /// With a lock, installed names and versions must be in it, and so must the digests of original
    /// wheels. Files are compared with the locked wheels only if a [`provider`](Self::provider) or
    /// a [folder](Self::wheels) has those.
    pub fn verifier(mut self, verifier: Verifier) -> Self {
        self.verifier = verifier;
        self
    }

    /// The [lock](Verifier::lock) of its verifier. The locked wheels need a [provider](Self::provider).
    pub fn lock(&self) -> Option<&Lock> {
        self.verifier.lock.as_deref()
    }

    /// Trusts the original wheels under a folder, and not the installed RECORD, which whoever edits
    /// a file can edit too. A folder without wheels is an error.
    ///
    /// Each wheel that is used is verified. Its findings are in its distribution's report, where
    /// [`Finding::wheel`](crate::Finding::wheel) tells them apart.
    pub fn wheels(mut self, folder: impl Into<PathBuf>) -> Self {
        self.wheels = Some(folder.into());
        self
    }

    /// Likewise trusts the wheels that a provider gives, where that folder has none.
    ///
    /// It is asked for the wheel with the tags of the installed WHEEL: from the lock, if that has
    /// the release, or else from the URL in direct_url.json, or else by name and version. A locked
    /// wheel that it cannot give makes the report incomplete.
    pub fn provider(mut self, provider: impl Provider + 'static) -> Self {
        self.provider = Some(SharedProvider::new(provider));
        self
    }

    /// Whether the provider is asked only for the releases that the lock has.
    pub fn only_locked(mut self, only_locked: bool) -> Self {
        self.fetches_only_locked = only_locked;
        self
    }

    /// Has the interpreter at this path compile each source, and compares the bytecode that it would
    /// load. You must trust it, and it should be the very release that wrote the bytecode. A site's
    /// report is incomplete if its bytecode is for another minor version.
    ///
    /// It is started once for each thread, by its real path, isolated and without `site`, and runs
    /// nothing from the environment. One inside a virtual environment under audit is an error.
    pub fn bytecode(mut self, python: impl Into<PathBuf>) -> Self {
        self.python = Some(PythonSource::Program(python.into()));
        self
    }

    /// Like [`bytecode`](Self::bytecode), but takes each environment's interpreter from folders that
    /// you trust, such as those of PATH. A site's report is incomplete if it has bytecode that
    /// Python would load, and no folder has that minor version.
    ///
    /// The environment's own patch release is preferred. Scripts are passed over, and so is all that
    /// lies in an audited virtual environment or `--target` folder, or is linked through one.
    pub fn bytecode_from(mut self, folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        let folders = folders.into_iter().map(Into::into).collect();
        self.python = Some(PythonSource::Folders(folders));
        self
    }

    /// Whether reports have the [`changes`](Report::changes) between each file that differs from
    /// its original wheel and the wheel's.
    pub fn changes(mut self, changes: bool) -> Self {
        self.keeps_changes = changes;
        self
    }

    /// Audits a virtual environment, a prefix, or a site-packages or `--target` folder. Any other
    /// folder, such as an unpacked image, is searched for those. It opens only regular files, writes
    /// nothing, and starts no Python but those for [`bytecode`](Self::bytecode).
    ///
    /// For each site-packages there is a report for each distribution, and then one without a name
    /// for the files that belong to none. A file that cannot be read makes its report incomplete,
    /// and so does one of several environments. `Err` means that nothing could be audited, or that
    /// the run was cancelled or out of time.
    pub fn audit(&self, environment: impl AsRef<Path>) -> Result<Vec<Report>> {
        self.audit_all([environment])
    }

    /// Like [`audit`](Self::audit), for several paths in their order.
    pub fn audit_all(
        &self,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<Vec<Report>> {
        let engine = &self.verifier.engine;
        let mut environments = Vec::new();
        for path in paths {
            environments.extend(environments_at(path.as_ref(), engine));
        }
        add_shared_sites(&mut environments, engine);
        if let [Err(error)] = &environments[..] {
            return Err(error.clone());
        }
        let settings = self.settings(&environments)?;

        let is_one_of_several = environments.len() > 1;
        let mut reports = Vec::new();
        for environment in environments {
            match environment.and_then(|found| steps::run(&found, &settings, &self.verifier)) {
                Ok(more) => reports.extend(more),
                Err(error) if is_one_of_several && !error.is_interruption() => {
                    reports.push(Report::from(error));
                }
                Err(error) => return Err(error),
            }
        }
        Ok(reports)
    }

    fn settings(&self, environments: &[Result<Environment>]) -> Result<Settings> {
        let engine = &self.verifier.engine;
        let mut settings = Settings {
            originals: Originals {
                wheelhouse: None,
                provider: self.provider.clone(),
                fetches_only_locked: self.fetches_only_locked,
            },
            pythons: None,
            keeps_changes: self.keeps_changes,
        };
        if let Some(folder) = &self.wheels {
            settings.originals.wheelhouse = Some(Wheelhouse::find(folder, engine)?);
        }
        if let Some(source) = &self.python {
            let audited = Vec::from_iter(environments.iter().flatten());
            settings.pythons = Some(Pythons::new(source, &audited, engine)?);
        }
        Ok(settings)
    }
}

/// pipx puts a shared site on each application's path, and what is planted there runs in them all.
fn add_shared_sites(environments: &mut Vec<Result<Environment>>, engine: &Engine) {
    let mut shared = BTreeSet::new();
    for environment in environments.iter().flatten() {
        let reader = Reader::new(engine, environment);
        for site in environment.sites.all() {
            shared.extend(pipx::shared_sites(site, &reader).unwrap_or_default());
        }
    }
    for environment in environments.iter().flatten() {
        shared.retain(|path| !environment.sites.is_site(path));
    }
    for path in shared {
        environments.extend(environments_at(&path, engine));
    }
}

fn environments_at(path: &Path, engine: &Engine) -> Vec<Result<Environment>> {
    Environment::all_at(path, engine).unwrap_or_else(|error| vec![Err(error)])
}
