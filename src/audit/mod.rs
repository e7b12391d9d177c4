//! Auditing an installed environment against its RECORD files or its original wheels.
//!
//! The audit of one environment has these steps:
//!
//! 1. Read what each distribution and package manager says of its files, and list the sites.
//! 2. Check the releases against the lock, and add what the original wheels say.
//! 3. Look for start-up hooks wherever Python would, and compare bytecode with its sources.
//! 4. Hash every listed file, and meanwhile look at the unlisted ones.
//! 5. Compare each file with its RECORD rows, package list and original wheel, and write the reports.

mod bytecode;
mod changes;
mod compare;
mod distribution;
mod installed_files;
mod lock_check;
mod originals;
mod owners;
mod report_builder;
mod shadowed_modules;
mod startup_hooks;
mod unowned;

use crate::engine::{Engine, Phase};
use crate::error::Result;
use crate::fetch::{Provider, SharedProvider};
use crate::installed::{Environment, Reader, SiteListing, SystemFiles, venv};
use crate::lock::Lock;
use crate::report::{BytecodeStatus, Policy, Report, TargetKind};
use crate::verify::Verifier;
use bytecode::{BytecodeResults, PythonSource, Pythons};
use compare::Comparer;
use distribution::Distribution;
use installed_files::InstalledFiles;
use originals::{OriginalSources, Wheelhouse};
use owners::Owners;
use report_builder::ReportBuilders;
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
    /// Creates an auditor that compares each distribution with its installed RECORD. Bytecode stays
    /// unverified without [`bytecode`](Self::bytecode) or [`bytecode_from`](Self::bytecode_from).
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

    /// The [lock](Verifier::lock) that the verifier has, if any.
    pub fn lock(&self) -> Option<&Lock> {
        self.verifier.lock.as_deref()
    }

    /// Compares files with the original wheels under a folder instead of the installed RECORD,
    /// which whoever edits a file can edit too. A folder without wheels is an error.
    ///
    /// Each wheel that is used is verified. Its findings are in its distribution's report, where
    /// [`Finding::wheel`](crate::Finding::wheel) tells them apart.
    pub fn wheels(mut self, folder: impl Into<PathBuf>) -> Self {
        self.wheels = Some(folder.into());
        self
    }

    /// Fetches the original wheels that the [folder](Self::wheels) does not have.
    ///
    /// The provider is asked for the wheel with the tags of the installed WHEEL: from the lock, if
    /// that has the release, or else from the URL in direct_url.json, or else by name and version.
    /// A locked wheel that cannot be fetched makes the report incomplete.
    pub fn provider(mut self, provider: impl Provider + 'static) -> Self {
        self.provider = Some(SharedProvider::new(provider));
        self
    }

    /// Sets whether the provider is asked only for the releases that are in the lock.
    pub fn only_locked(mut self, only_locked: bool) -> Self {
        self.fetches_only_locked = only_locked;
        self
    }

    /// Compiles each source with this interpreter, and compares the result with the bytecode that
    /// Python would load. You must trust the interpreter, and it should be the very release that
    /// wrote the bytecode. A site's report is incomplete if its bytecode is for another minor
    /// version.
    ///
    /// The interpreter is started once for each thread, by its real path, isolated and without
    /// `site`, and runs nothing from the environment. One inside an audited virtual environment is
    /// an error.
    pub fn bytecode(mut self, python: impl Into<PathBuf>) -> Self {
        self.python = Some(PythonSource::Program(python.into()));
        self
    }

    /// Like [`bytecode`](Self::bytecode), but takes each environment's interpreter from folders
    /// that you trust, such as those of PATH. A site's report is incomplete if it has bytecode that
    /// Python would load, and no folder has that minor version.
    ///
    /// The environment's own patch release is preferred. Scripts are skipped, as is any program
    /// inside an audited virtual environment or `--target` folder, or reached by a symlink in one.
    pub fn bytecode_from(mut self, folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        let folders = folders.into_iter().map(Into::into).collect();
        self.python = Some(PythonSource::Folders(folders));
        self
    }

    /// Sets whether reports have a [diff](Report::changes) of each file against its wheel.
    pub fn changes(mut self, changes: bool) -> Self {
        self.keeps_changes = changes;
        self
    }

    /// Audits a virtual environment, a prefix, or a site-packages or `--target` folder. Any other
    /// folder, such as an unpacked image, is searched for those. It opens only regular files,
    /// writes nothing, and starts no Python but those for [`bytecode`](Self::bytecode).
    ///
    /// Each site-packages gets a report for each distribution, and then an unnamed one for unowned files. An
    /// unreadable file makes its report incomplete, and so does an unreadable environment if there are
    /// several. `Err` means that nothing could be audited, or that the run was cancelled or timed out.
    pub fn audit(&self, environment: impl AsRef<Path>) -> Result<Vec<Report>> {
        self.audit_all([environment])
    }

    /// Audits several paths in one run, in order. Unlike separate calls of [`audit`](Self::audit),
    /// this treats all of them as audited when it chooses an interpreter, and audits a site that
    /// pipx shares only once.
    pub fn audit_all(
        &self,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<Vec<Report>> {
        let engine = &self.verifier.engine;
        engine.begin(Phase::Listing, 0);
        let mut environments = Vec::new();
        for path in paths {
            environments.extend(Environment::all_at(path.as_ref(), engine));
        }
        add_shared_sites(&mut environments, engine);
        if let [Err(error)] = &environments[..] {
            return Err(error.clone());
        }
        let originals = OriginalSources {
            wheelhouse: match &self.wheels {
                Some(folder) => Some(Wheelhouse::find(folder, engine)?),
                None => None,
            },
            provider: self.provider.clone(),
            fetches_only_locked: self.fetches_only_locked,
        };
        let audited = Vec::from_iter(environments.iter().flatten());
        let pythons = match &self.python {
            Some(source) => Some(Pythons::new(source, &audited, engine)?),
            None => None,
        };

        let is_one_of_several = environments.len() > 1;
        let mut reports = Vec::new();
        for environment in environments {
            match environment.and_then(|found| self.audit_one(&found, &originals, pythons.as_ref()))
            {
                Ok(more) => reports.extend(more),
                Err(error) if is_one_of_several && !error.is_interruption() => {
                    reports.push(Report::from(error));
                }
                Err(error) => return Err(error),
            }
        }
        Ok(reports)
    }

    /// Audits one environment. Without `pythons`, bytecode stays unverified.
    fn audit_one(
        &self,
        environment: &Environment,
        originals: &OriginalSources,
        pythons: Option<&Pythons>,
    ) -> Result<Vec<Report>> {
        let verifier = &self.verifier;
        let sites = &environment.sites;
        let reader = &Reader::new(&verifier.engine, environment);
        reader.check()?;
        reader.engine.begin(Phase::Listing, 0);
        let system = SystemFiles::read(reader, |distributions| {
            originals.trusts_package_manager(distributions, self.lock())
        })?;

        let mut reports = ReportBuilders::new(reader.limits());
        for site in sites.all() {
            let basis = &mut reports.of(&site.path).site_basis;
            basis.sought_wheels = originals.are_wanted();
            if pythons.is_none() {
                basis.bytecode = BytecodeStatus::Skipped;
            }
        }
        let read_distributions = || -> Result<Vec<Distribution<'_>>> {
            let mut distributions = distribution::read_all(&system, reader)?;
            if let Some(lock) = self.lock() {
                let not_installed = lock_check::check(&mut distributions, lock, reader)?;
                let first_site = reports.of(&sites.all()[0].path);
                first_site.findings.extend(not_installed);
            }
            if originals.are_wanted() {
                originals::attach_wheels(&mut distributions, originals, verifier, reader)?;
            }
            Ok(distributions)
        };
        let list_sites = || SiteListing::all_of(reader);
        let (listings, distributions) = reader.engine.threads.join(list_sites, read_distributions);
        let listings = listings?;
        let distributions = distributions?;

        let owners = Owners::new(&distributions, &system, reader)?;
        check_files(&listings, &owners, pythons, &mut reports, reader)?;
        if self.keeps_changes {
            changes::add_diffs(&distributions, &mut reports, reader)?;
        }
        finish_reports(distributions, reports, &verifier.policy, reader)
    }
}

/// Adds pipx's shared site to the audit, since code planted there runs in every pipx application.
fn add_shared_sites(environments: &mut Vec<Result<Environment>>, engine: &Engine) {
    let mut shared = BTreeSet::new();
    for environment in environments.iter().flatten() {
        let reader = Reader::new(engine, environment);
        for site in environment.sites.all() {
            shared.extend(venv::pipx_shared_sites(site, &reader).unwrap_or_default());
        }
    }
    for environment in environments.iter().flatten() {
        shared.retain(|path| !environment.sites.is_site(path));
    }
    for path in shared {
        environments.extend(Environment::all_at(&path, engine));
    }
}

fn check_files<'a>(
    listings: &'a [SiteListing<'_>],
    owners: &Owners<'a>,
    pythons: Option<&Pythons>,
    reports: &mut ReportBuilders,
    reader: &Reader<'_>,
) -> Result<()> {
    let threads = &reader.engine.threads;
    let reported_hooks = startup_hooks::search_sys_path(listings, owners, reports, reader)?;
    let bytecode = match pythons {
        Some(pythons) => BytecodeResults::compare_all(pythons, listings, owners, reports, reader)?,
        None => BytecodeResults::default(),
    };

    reader.engine.begin(Phase::CheckingFiles, 0);
    let search = unowned::Search {
        owners,
        bytecode: &bytecode,
        reported_hooks: &reported_hooks,
        reader,
    };
    let (files, searched) = threads.join(
        || InstalledFiles::read(owners, listings, reader),
        || search.run(listings, reports),
    );
    let files = files?;
    searched?;

    let comparer = Comparer {
        owners,
        files: &files,
        bytecode: &bytecode,
        reader,
    };
    let (compared, shadows_checked) = threads.join(
        || {
            threads.try_map_with(owners.distributions, |(): &mut (), distribution| {
                comparer.check_distribution(distribution)
            })
        },
        || shadowed_modules::check(owners, &files, reports, reader),
    );
    shadows_checked?;
    for (distribution, report) in owners.distributions.iter().zip(compared?) {
        reports.of(&distribution.path).append(report);
    }
    for site in reader.sites.all() {
        comparer.check_system_only(site, reports.of(&site.path))?;
    }
    Ok(())
}

/// Gives, for each site, the reports of its distributions and then the report of the site itself.
fn finish_reports(
    distributions: Vec<Distribution<'_>>,
    mut builders: ReportBuilders,
    policy: &Policy,
    reader: &Reader<'_>,
) -> Result<Vec<Report>> {
    let mut reports = Vec::new();
    let mut remaining = distributions.into_iter().peekable();
    for site in reader.sites.all() {
        while let Some(distribution) = remaining.next_if(|next| next.site.path == site.path) {
            reader.check()?;
            let builder = builders.take(&distribution.path);
            reports.push(distribution.into_report(builder, policy));
        }
        let builder = builders.take(&site.path);
        reports.push(builder.finish(&site.shown, TargetKind::Environment, policy));
    }
    // A fatal error may so far have been recorded only as one file's error, in one report.
    reader.check()?;
    Ok(reports)
}
