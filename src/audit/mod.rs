//! Is an installed environment what its RECORD files, or its original wheels, say it is?

mod bytecode;
mod distribution;
mod help;
mod hooks;
mod judge;
mod known;
mod observe;
mod origin;
mod packaged;
mod scripts;
mod tally;
mod unowned;

use crate::error::Result;
use crate::installed::site::{self as environment, Site};
use crate::installed::system;
use crate::lock::{self, Lock};
use crate::report::{Finding, Help, Report, Rule, TargetKind};
use crate::source::files;
use crate::verify::Verifier;
use distribution::Distribution;
use foldhash::HashMap;
use known::Known;
use observe::Observations;
use origin::Originals;
use std::path::{Path, PathBuf};

/// Audits an environment with the default settings. See [`Auditor::audit`].
pub fn audit(environment: impl AsRef<Path>) -> Result<Vec<Report>> {
    Auditor::new().audit(environment)
}

/// Settings for auditing installed environments.
///
/// ```no_run
/// use truewheel::{Auditor, Lock, Summary, Verifier};
///
/// let verifier = Verifier::new().lock(Lock::open("uv.lock")?);
/// let reports = Auditor::new().verifier(verifier).wheels("wheelhouse").audit(".venv")?;
/// println!("{}", Summary::from_iter(&reports).outcome());
/// # Ok::<(), truewheel::Error>(())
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

    /// Takes rules, threads, limits, progress and the lock from a verifier.
    ///
    /// With a lock, installed names and versions must be in it, and so must the digests of original wheels.
    pub fn verifier(self, verifier: Verifier) -> Self {
        Self { verifier, ..self }
    }

    /// Trusts the original wheels under a folder, and not the installed RECORD, which whoever edits a file can edit too.
    pub fn wheels(self, folder: impl Into<PathBuf>) -> Self {
        Self {
            wheels: Some(folder.into()),
            ..self
        }
    }

    /// Audits a virtual environment, a prefix, or a site-packages or `--target` folder. It starts no Python, opens
    /// only regular files, and writes nothing.
    ///
    /// For each site-packages there is a report for each distribution, and then one without a name for the
    /// files that belong to none.
    pub fn audit(&self, environment: impl AsRef<Path>) -> Result<Vec<Report>> {
        let (engine, lock) = (&self.verifier.engine, self.verifier.lock.as_deref());
        let sites = environment::sites(environment.as_ref())?;
        let originals = self
            .wheels
            .as_deref()
            .map(|folder| Originals::find(folder, engine))
            .transpose()?;
        // With wheels to trust, a list counts only for a distribution that is reported as having none.
        let system = system::files(&sites, &engine.limits, |folders| {
            originals.as_ref().is_none_or(|originals| {
                !folders.is_empty() && !folders.iter().any(|folder| originals.has(folder))
            })
        })?;
        let mut folders = Vec::new();
        for site in &sites {
            let children = files::children(&site.path)?.into_iter();
            folders.extend(
                children
                    .filter(|child| environment::is_distribution(child))
                    .map(|folder| (site, folder)),
            );
        }
        let read = || {
            engine.threads.map(&folders, |(site, folder)| {
                let mut distribution = Distribution::read(site, folder, &system, &engine.limits);
                let locked = lock.filter(|lock| check_lock(lock, &mut distribution));
                if let Some(originals) = &originals {
                    originals.attach(&mut distribution, &sites, locked, engine);
                }
                distribution
            })
        };
        let (walks, mut distributions) = engine
            .threads
            .join(|| Vec::from_iter(sites.iter().map(Site::walk)), read);
        mark_duplicates(&mut distributions);
        let regular = walks
            .iter()
            .flatten()
            .flatten()
            .filter(|(_, kind)| kind.is_file());
        let regular = regular.map(|(path, _)| path.as_os_str()).collect();

        let known = Known::new(&distributions, &system, &engine.limits);
        let (observed, strays) = engine.threads.join(
            || Observations::of(&known, &sites, &regular, engine),
            || {
                Vec::from_iter(
                    sites
                        .iter()
                        .zip(&walks)
                        .map(|(site, walk)| unowned::search(site, walk, &known)),
                )
            },
        );

        let mut reports = Vec::new();
        for (site, mut strays) in sites.iter().zip(strays) {
            let members = Vec::from_iter(
                distributions
                    .iter()
                    .enumerate()
                    .filter(|(_, distribution)| distribution.site.path == site.path),
            );
            reports.extend(engine.threads.map(&members, |(index, distribution)| {
                let mut tally = judge::distribution(distribution, &known, &observed);
                tally.unverified += strays.covered.get(index).copied().unwrap_or(0);
                let mut report = tally.into_report(
                    &site.shown.join(&distribution.folder),
                    TargetKind::Distribution,
                    &self.verifier.policy,
                );
                (report.name, report.version) =
                    (distribution.name.clone(), distribution.version.clone());
                report.metadata = distribution.metadata.clone();
                report
            }));
            packaged::check_unrecorded(site, &known, &observed, &mut strays.tally);
            reports.push(strays.tally.into_report(
                &site.shown,
                TargetKind::Environment,
                &self.verifier.policy,
            ));
        }
        Ok(reports)
    }
}

/// Whether the lock has a distribution. If not, that is a finding.
fn check_lock(lock: &Lock, distribution: &mut Distribution<'_>) -> bool {
    let finding = match distribution
        .name
        .as_ref()
        .zip(distribution.version.as_ref())
    {
        None => Finding::about(
            Rule::LockUnlisted,
            &distribution.folder,
            "has no valid name and version to look up in the lock",
        ),
        Some((name, version)) => match lock::entries(lock, name, version) {
            Ok(_) => return true,
            Err(_)
                if ["pip", "setuptools", "wheel"].contains(&name.normalized())
                    && lock.entries(name).is_empty() =>
            {
                Finding::new(
                    Rule::Unverifiable,
                    format_args!("{name} is not in the lock, but comes with a new environment"),
                )
                .with_help(Help::LockIfNeeded)
            }
            Err(finding) => finding,
        },
    };
    distribution.tally.findings.push(finding);
    false
}

fn mark_duplicates(distributions: &mut [Distribution<'_>]) {
    let mut first = HashMap::default();
    for distribution in distributions
        .iter_mut()
        .filter(|distribution| distribution.is_dist_info())
    {
        let folder = &distribution.folder;
        let earlier = first
            .entry((&distribution.site.path, distribution.name.clone()))
            .or_insert_with(|| folder.clone());
        if earlier != folder {
            let finding = Finding::about(
                Rule::DistributionDuplicate,
                folder,
                format_args!("is of the same project as {earlier}"),
            );
            distribution.tally.findings.push(finding);
        }
    }
}
