//! Going through a site's listing, and telling what each unlisted file is.

use super::guesses::Guesses;
use super::seeded;
use crate::audit::distribution::Distribution;
use crate::audit::owners::Owners;
use crate::audit::tally::Tally;
use crate::audit::{bytecode, hooks};
use crate::error::Result;
use crate::installed::{FileState, Reader, Site, SiteEntry, SiteListing};
use crate::report::{Finding, Rule};
use foldhash::HashMap;
use std::path::Path;

#[derive(Default)]
pub(crate) struct Unowned<'a> {
    /// In the order of the listings.
    pub site_tallies: Vec<Tally>,
    /// By the path of a distribution without RECORD: how many files are probably its own.
    pub guessed_counts: HashMap<&'a Path, u64>,
}

pub(crate) fn search<'a>(
    listings: &[SiteListing<'_>],
    owners: &Owners<'a>,
    reader: &Reader<'_>,
) -> Result<Unowned<'a>> {
    let mut unowned = Unowned::default();
    for listing in listings {
        let distributions = owners.distributions_in(listing.site);
        let mut search = Search {
            site: listing.site,
            distributions,
            owners,
            reader,
            guesses: Guesses::new(distributions),
            guessed_counts: &mut unowned.guessed_counts,
            tally: Tally::new(reader.limits()),
        };
        for error in &listing.errors {
            search.tally.fail(error);
        }
        for entry in &listing.entries {
            reader.check()?;
            if !owners.is_listed(&entry.path) {
                search.check(entry);
            }
        }
        unowned.site_tallies.push(search.tally);
    }
    Ok(unowned)
}

/// The search of one site.
struct Search<'a, 'b> {
    site: &'b Site,
    distributions: &'a [Distribution<'a>],
    owners: &'b Owners<'a>,
    reader: &'b Reader<'b>,
    guesses: Guesses<'a>,
    guessed_counts: &'b mut HashMap<&'a Path, u64>,
    tally: Tally,
}

impl Search<'_, '_> {
    fn check(&mut self, entry: &SiteEntry) {
        if self.is_cache_of_a_source(&entry.path) {
            self.check_bytecode(entry);
            return;
        }
        let label = self.site.label(&entry.path);
        if let Some(tool) = seeded::tool(&entry.path, &label, self.distributions, self.reader) {
            self.tally.count_unverified(1);
            let what = format!("is what {tool} leaves in an environment");
            self.tally
                .add(Finding::about(Rule::Unverifiable, &label, what));
            return;
        }
        // Before any guess, so that a planted egg cannot excuse a hook.
        let hook = hooks::describe(&entry.path, &label, self.reader);
        if let Some(description) = self.tally.ok_or_fail(hook).flatten() {
            let fault = format!("belongs to no distribution, and {description}");
            self.tally
                .add(Finding::about(Rule::StartupHookUnowned, &label, fault));
            return;
        }
        if let Some(owner) = self.guesses.owner(&entry.path, &label, self.owners) {
            *self.guessed_counts.entry(&owner.path).or_default() += 1;
            return;
        }
        let fault = if entry.kind.is_symlink() {
            "is a link that belongs to no distribution"
        } else {
            "belongs to no distribution"
        };
        self.tally
            .add(Finding::about(Rule::FileUnowned, &label, fault));
    }

    /// If the source has no owner either, that is the one finding.
    fn is_cache_of_a_source(&self, path: &Path) -> bool {
        bytecode::possible_sources(path)
            .iter()
            .any(|source| self.owners.is_listed(source) || source.is_file())
    }

    fn check_bytecode(&mut self, entry: &SiteEntry) {
        match entry.peek(self.reader) {
            FileState::Present(content) => {
                bytecode::check_unverified(self.site, &entry.path, &content, &mut self.tally);
            }
            FileState::Unreadable(error) => {
                self.tally.count_unverified(1);
                self.tally.fail(&error);
            }
            FileState::Absent | FileState::Folder | FileState::Special => {
                self.tally.count_unverified(1);
            }
        }
    }
}
