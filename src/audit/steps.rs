//! The steps of one audit, in their order:
//!
//! 1. Find the sites, and read what each distribution and package manager says of its files.
//! 2. Check the releases against the lock, and add what the original wheels say.
//! 3. Hash every file that someone lists, and meanwhile look at those that nobody does.
//! 4. Compare each file with all that is said of it, and write the reports.

use super::compare::{self, Evidence};
use super::distribution::{self, Distribution};
use super::installed_files::InstalledFiles;
use super::origin::{self, Wheelhouse};
use super::owners::Owners;
use super::releases;
use super::tally::Tally;
use super::unowned::{self, Unowned};
use crate::error::Result;
use crate::installed::{Reader, SiteListing, Sites, SystemFiles};
use crate::report::{Policy, Report, TargetKind};
use crate::verify::Verifier;
use std::path::Path;

pub(super) fn run(
    environment: &Path,
    wheels: Option<&Path>,
    verifier: &Verifier,
) -> Result<Vec<Report>> {
    let reader = Reader::new(&verifier.engine, environment);
    reader.check()?;
    let sites = Sites::find(environment)?;
    let wheelhouse = match wheels {
        Some(folder) => Some(Wheelhouse::find(folder, &reader)?),
        None => None,
    };
    let system = SystemFiles::read(&sites, &reader, |distributions| match &wheelhouse {
        Some(wheelhouse) => wheelhouse.leaves_to_package_manager(distributions),
        None => true,
    })?;

    let list_sites = || -> Result<Vec<SiteListing<'_>>> {
        let list = |site| SiteListing::of(site, &sites, &reader);
        sites.all().iter().map(list).collect()
    };
    let read_distributions = || -> Result<Vec<Distribution<'_>>> {
        let mut distributions = distribution::read_all(&sites, &system, &reader)?;
        releases::check_duplicates(&mut distributions);
        if let Some(lock) = &verifier.lock {
            releases::check_lock(&mut distributions, lock, &reader)?;
        }
        if let Some(wheelhouse) = &wheelhouse {
            origin::attach_wheels(&mut distributions, wheelhouse, &sites, verifier, &reader)?;
        }
        Ok(distributions)
    };
    let (listings, distributions) = verifier.engine.threads.join(list_sites, read_distributions);
    let listings = listings?;
    let distributions = distributions?;

    let owners = Owners::new(&distributions, &system, &sites, &reader)?;
    let tallies = check_files(&listings, &owners, &reader)?;
    drop(owners);
    write_reports(&sites, distributions, tallies, &verifier.policy, &reader)
}

/// What the files of an environment have shown.
struct FileTallies {
    /// In the order of the distributions.
    distributions: Vec<Tally>,
    /// In the order of the sites, for the files of no distribution.
    sites: Vec<Tally>,
}

fn check_files(
    listings: &[SiteListing<'_>],
    owners: &Owners<'_>,
    reader: &Reader<'_>,
) -> Result<FileTallies> {
    let threads = &reader.engine.threads;
    let (files, unowned) = threads.join(
        || InstalledFiles::read(owners, listings, reader),
        || unowned::search(listings, owners, reader),
    );
    let files = files?;
    let Unowned {
        mut site_tallies,
        guessed_counts,
    } = unowned?;

    let evidence = Evidence {
        owners,
        files: &files,
        reader,
    };
    let distributions =
        threads.try_map_with(owners.distributions, |(): &mut (), distribution| {
            let mut tally = compare::check_distribution(distribution, evidence)?;
            if let Some(&count) = guessed_counts.get(distribution.path.as_path()) {
                tally.count_unverified(count);
            }
            Result::<Tally>::Ok(tally)
        })?;
    for (listing, tally) in listings.iter().zip(&mut site_tallies) {
        compare::check_system_only(listing.site, evidence, tally)?;
    }
    Ok(FileTallies {
        distributions,
        sites: site_tallies,
    })
}

fn write_reports(
    sites: &Sites,
    distributions: Vec<Distribution<'_>>,
    tallies: FileTallies,
    policy: &Policy,
    reader: &Reader<'_>,
) -> Result<Vec<Report>> {
    let mut reports = Vec::new();
    let mut remaining = distributions
        .into_iter()
        .zip(tallies.distributions)
        .peekable();
    for (site, site_tally) in sites.all().iter().zip(tallies.sites) {
        while let Some((distribution, tally)) =
            remaining.next_if(|(distribution, _)| distribution.site.path == site.path)
        {
            reader.check()?;
            reports.push(distribution.into_report(tally, policy));
        }
        reports.push(site_tally.into_report(&site.shown, TargetKind::Environment, policy));
    }
    // An error that ends the run may so far be only one file's, in one report.
    reader.check()?;
    Ok(reports)
}
