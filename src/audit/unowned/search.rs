//! Going through a site's listing, and telling what each unlisted file is.

use super::guesses::Guesses;
use super::own_code::OwnCode;
use super::{kind, scripts, seeded};
use crate::audit::bytecode::{self, Comparisons};
use crate::audit::hooks;
use crate::audit::owners::Owners;
use crate::audit::tallies::Tallies;
use crate::audit::tally::Tally;
use crate::error::Result;
use crate::installed::{FileState, Reader, Site, SiteEntry, SiteListing};
use crate::report::{Finding, Help, Rule};
use foldhash::HashSet;
use std::path::{Path, PathBuf};

pub(crate) struct Search<'a, 'b> {
    pub owners: &'b Owners<'a>,
    pub bytecode: &'b Comparisons<'a>,
    /// Those that the search of Python's path has found.
    pub reported_hooks: &'b HashSet<PathBuf>,
    pub reader: &'b Reader<'b>,
}

impl<'a> Search<'a, '_> {
    pub fn run(&self, listings: &[SiteListing<'_>], tallies: &mut Tallies) -> Result<()> {
        for listing in listings {
            self.site(listing, tallies)?;
            self.scripts_folder(listing, tallies.of_site(listing.site))?;
        }
        Ok(())
    }

    fn site(&self, listing: &SiteListing<'_>, tallies: &mut Tallies) -> Result<()> {
        let site = listing.site;
        let guesses = Guesses::new(self.owners.distributions_in(site));
        let mut own_code = OwnCode::of(site, self.owners);
        for error in &listing.errors {
            tallies.of_site(site).fail(error);
        }
        let mut tally = Tally::new(self.reader.limits());
        for entry in &listing.entries {
            self.reader.check()?;
            if self.is_settled(site, entry, &mut tally) {
                continue;
            }
            let label = site.label(&entry.path);
            // This comes before any guess, so that a planted egg cannot excuse a hook.
            if self.report_if_seeded_or_hook(site, entry, &label, &mut tally) {
                continue;
            }
            if let Some(owner) = guesses.owner(&entry.path, &label, self.owners) {
                tallies.of_distribution(owner).count_unverified(label);
            } else if !own_code
                .as_mut()
                .is_some_and(|it| it.claim(&label, &mut tally))
            {
                tally.add(kind::finding(site, entry, &label, self.reader));
            }
        }
        tallies.of_site(site).append(tally);
        Ok(())
    }

    fn scripts_folder(&self, listing: &SiteListing<'_>, tally: &mut Tally) -> Result<()> {
        if listing.scripts.is_empty() {
            return Ok(());
        }
        let folder = scripts::Folder::of(listing, self.reader)?;
        for entry in &listing.scripts {
            self.reader.check()?;
            if !self.is_settled(listing.site, entry, tally) {
                folder.check(entry, tally);
            }
        }
        Ok(())
    }

    /// Whether a file is listed or reported already, or else is bytecode, which this reports.
    fn is_settled(&self, site: &Site, entry: &SiteEntry, tally: &mut Tally) -> bool {
        if self.owners.is_listed(&entry.path) || self.reported_hooks.contains(&entry.path) {
            return true;
        }
        // pip leaves pytest's cache behind when it removes a module, and nothing loads it then.
        if !self.is_cache_of_a_source(&entry.path) && !bytecode::is_from_pytest(&entry.path) {
            return false;
        }
        match entry.peek(self.reader) {
            FileState::Present(content) => self.bytecode.report(site, &entry.path, &content, tally),
            FileState::Unreadable(error) => {
                tally.count_unverified(site.label(&entry.path));
                tally.fail(&error);
            }
            // Python leaves no FIFO and no dangling link, and either could give it any code.
            _ => return false,
        }
        true
    }

    /// If the source has no owner either, that is the one finding.
    fn is_cache_of_a_source(&self, path: &Path) -> bool {
        bytecode::possible_sources(path)
            .iter()
            .any(|source| self.owners.is_listed(source) || self.reader.is_file(source))
    }

    /// Reports a file that a tool leaves in an environment, or that runs at start-up. For any other
    /// file it gives false.
    fn report_if_seeded_or_hook(
        &self,
        site: &Site,
        entry: &SiteEntry,
        label: &str,
        tally: &mut Tally,
    ) -> bool {
        let distributions = self.owners.distributions_in(site);
        if let Some(tool) = seeded::tool(site, label, distributions, self.reader) {
            let what = format!("is what {tool} leaves in an environment");
            tally.add(Finding::about(Rule::Unverifiable, label, what));
            tally.count_unverified(label.to_owned());
            return true;
        }
        // It runs at every start, but a release that is newer than our list may be the cause.
        if label == seeded::VIRTUALENV_PATCH {
            let fault = "is not what any known release of virtualenv or uv writes";
            tally.add(Finding::about(Rule::FileUnowned, label, fault).with_help(Help::NewRelease));
            return true;
        }
        let hook = hooks::describe(&entry.path, label, self.reader);
        let Some(description) = tally.ok_or_fail(hook).flatten() else {
            return false;
        };
        let fault = format!("belongs to no distribution, and {description}");
        tally.add(Finding::about(Rule::StartupHookUnowned, label, fault));
        true
    }
}
