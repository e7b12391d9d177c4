//! The steps of the audit of one environment, in their order:
//!
//! 1. Read what each distribution and package manager says of its files, and list the sites.
//! 2. Check the releases against the lock, and add what the original wheels say.
//! 3. Look for hooks wherever Python would, and compare bytecode with its sources.
//! 4. Hash every file that someone lists, and meanwhile look at those that nobody does.
//! 5. Compare each file with all that is said of it, and write the reports.

use super::bytecode::{Comparisons, Pythons};
use super::changes;
use super::compare::{self, Evidence};
use super::distribution::{self, Distribution};
use super::installed_files::InstalledFiles;
use super::origin::{self, Originals};
use super::owners::Owners;
use super::tallies::Tallies;
use super::{releases, search_path, shadows, unowned};
use crate::error::Result;
use crate::installed::{Environment, Reader, SiteListing, Sites, SystemFiles};
use crate::report::{BytecodeStatus, Policy, Report, TargetKind};
use crate::verify::Verifier;

/// What all the environments of one run share, beside the verifier.
pub(super) struct Settings {
    pub originals: Originals,
    /// `None` leaves bytecode unverified.
    pub pythons: Option<Pythons>,
    pub keeps_changes: bool,
}

pub(super) fn run(
    environment: &Environment,
    settings: &Settings,
    verifier: &Verifier,
) -> Result<Vec<Report>> {
    let sites = &environment.sites;
    let originals = &settings.originals;
    let reader = Reader::new(&verifier.engine, environment);
    reader.check()?;
    let system = SystemFiles::read(sites, &reader, |distributions| {
        originals.leave_to_package_manager(distributions, verifier.lock.as_deref())
    })?;

    let mut tallies = Tallies::new(reader.limits());
    for site in sites.all() {
        let basis = &mut tallies.of_site(site).site_basis;
        basis.sought_wheels = originals.are_wanted();
        if settings.pythons.is_none() {
            basis.bytecode = BytecodeStatus::Skipped;
        }
    }
    let read_distributions = || -> Result<Vec<Distribution<'_>>> {
        let mut distributions = distribution::read_all(sites, &system, &reader)?;
        releases::check_duplicates(&mut distributions);
        if let Some(lock) = &verifier.lock {
            let absent = releases::check_lock(&mut distributions, lock, &reader)?;
            tallies.of_site(&sites.all()[0]).findings.extend(absent);
        }
        if originals.are_wanted() {
            origin::attach_wheels(&mut distributions, originals, sites, verifier, &reader)?;
        }
        Ok(distributions)
    };
    let list_sites = || SiteListing::all_of(sites, &reader);
    let (listings, distributions) = verifier.engine.threads.join(list_sites, read_distributions);
    let listings = listings?;
    let distributions = distributions?;

    check_files(
        sites,
        &listings,
        &distributions,
        &system,
        settings,
        &mut tallies,
        &reader,
    )?;
    if settings.keeps_changes {
        changes::add_hunks(&distributions, &mut tallies, &reader)?;
    }
    write_reports(sites, distributions, tallies, &verifier.policy, &reader)
}

fn check_files(
    sites: &Sites,
    listings: &[SiteListing<'_>],
    distributions: &[Distribution<'_>],
    system: &SystemFiles,
    settings: &Settings,
    tallies: &mut Tallies,
    reader: &Reader<'_>,
) -> Result<()> {
    let threads = &reader.engine.threads;
    let owners = &Owners::new(distributions, system, sites, reader)?;
    let reported_hooks = search_path::check(sites, listings, owners, tallies, reader)?;
    let bytecode = match &settings.pythons {
        Some(pythons) => Comparisons::make(pythons, listings, owners, tallies, reader)?,
        None => Comparisons::default(),
    };

    let search = unowned::Search {
        owners,
        bytecode: &bytecode,
        reported_hooks: &reported_hooks,
        reader,
    };
    let (files, searched) = threads.join(
        || InstalledFiles::read(owners, listings, reader),
        || search.run(listings, tallies),
    );
    let files = files?;
    searched?;

    let evidence = Evidence {
        owners,
        files: &files,
        bytecode: &bytecode,
        reader,
    };
    let (compared, shadows_checked) = threads.join(
        || {
            threads.try_map_with(owners.distributions, |(): &mut (), distribution| {
                compare::check_distribution(distribution, evidence)
            })
        },
        || shadows::check(owners, &files, tallies, reader),
    );
    shadows_checked?;
    for (distribution, tally) in owners.distributions.iter().zip(compared?) {
        tallies.of_distribution(distribution).append(tally);
    }
    for site in sites.all() {
        compare::check_system_only(site, evidence, tallies.of_site(site))?;
    }
    Ok(())
}

fn write_reports(
    sites: &Sites,
    distributions: Vec<Distribution<'_>>,
    mut tallies: Tallies,
    policy: &Policy,
    reader: &Reader<'_>,
) -> Result<Vec<Report>> {
    let mut reports = Vec::new();
    let mut remaining = distributions.into_iter().peekable();
    for site in sites.all() {
        while let Some(distribution) = remaining.next_if(|next| next.site.path == site.path) {
            reader.check()?;
            let tally = tallies.take(&distribution.path);
            reports.push(distribution.into_report(tally, policy));
        }
        let tally = tallies.take(&site.path);
        reports.push(tally.into_report(&site.shown, TargetKind::Environment, policy));
    }
    // An error that ends the run may so far be only one file's, in one report.
    reader.check()?;
    Ok(reports)
}
