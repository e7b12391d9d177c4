//! Reporting the files that nobody lists, in a site and in a virtual environment's scripts folder.

mod classify;
mod probable_owners;
mod scripts;

use crate::audit::bytecode::{BytecodeResults, pyc};
use crate::audit::owners::Owners;
use crate::audit::report_builder::{ReportBuilder, ReportBuilders};
use crate::audit::startup_hooks;
use crate::error::Result;
use crate::installed::{FileState, Reader, Site, SiteEntry, SiteListing};
use crate::report::{Finding, Help, Rule};
use foldhash::HashSet;
use probable_owners::{OwnCode, ProbableOwners};
use scripts::ScriptsFolder;
use std::path::{Path, PathBuf};

pub(super) struct Search<'a, 'b> {
    pub owners: &'b Owners<'a>,
    pub bytecode: &'b BytecodeResults<'a>,
    /// The hooks that the search of `sys.path` has already reported.
    pub reported_hooks: &'b HashSet<PathBuf>,
    pub reader: &'b Reader<'b>,
}

impl<'a> Search<'a, '_> {
    pub fn run(&self, listings: &[SiteListing<'_>], reports: &mut ReportBuilders) -> Result<()> {
        for listing in listings {
            self.search_site(listing, reports)?;
            self.search_scripts(listing, reports.of(&listing.site.path))?;
        }
        Ok(())
    }

    fn search_site(&self, listing: &SiteListing<'_>, reports: &mut ReportBuilders) -> Result<()> {
        let site = listing.site;
        let probable_owners = ProbableOwners::new(self.owners.distributions_in(site));
        let mut own_code = OwnCode::of(site, self.owners);
        for error in &listing.errors {
            reports.of(&site.path).fail(error);
        }
        let mut report = ReportBuilder::new(self.reader.limits());
        for entry in &listing.entries {
            self.reader.check()?;
            if self.is_handled(site, entry, &mut report) {
                continue;
            }
            let label = site.label(&entry.path);
            // Check for hooks before guessing an owner, so that a planted egg cannot hide a hook.
            if self.report_tool_file_or_hook(site, entry, &label, &mut report) {
                continue;
            }
            if let Some(owner) = probable_owners.owner(&entry.path, &label, self.owners) {
                reports.of(&owner.path).count_unverified(label);
            } else if !own_code
                .as_mut()
                .is_some_and(|it| it.claim(&label, &mut report))
            {
                report.add(classify::finding(site, entry, &label, self.reader));
            }
        }
        reports.of(&site.path).append(report);
        Ok(())
    }

    fn search_scripts(&self, listing: &SiteListing<'_>, report: &mut ReportBuilder) -> Result<()> {
        if listing.scripts.is_empty() {
            return Ok(());
        }
        let folder = ScriptsFolder::of(listing, self.reader)?;
        for entry in &listing.scripts {
            self.reader.check()?;
            if !self.is_handled(listing.site, entry, report) {
                folder.check(entry, report);
            }
        }
        Ok(())
    }

    /// Returns true if a file needs no further check: it is listed, it is reported already, or it
    /// is cached bytecode, which this method reports.
    fn is_handled(&self, site: &Site, entry: &SiteEntry, report: &mut ReportBuilder) -> bool {
        if self.owners.is_listed(&entry.path) || self.reported_hooks.contains(&entry.path) {
            return true;
        }
        // pip leaves pytest's cache behind when it removes a module, and nothing loads it then.
        if !self.is_cache_of_a_source(&entry.path) && !pyc::is_from_pytest(&entry.path) {
            return false;
        }
        match entry.read_head(self.reader) {
            FileState::Present(content) => {
                self.bytecode.report(site, &entry.path, &content, report)
            }
            FileState::Unreadable(error) => {
                report.count_unverified(site.label(&entry.path));
                report.fail(&error);
            }
            // Python never writes a FIFO or a dangling symlink, and either could supply any code.
            _ => return false,
        }
        true
    }

    /// Whether a file is a source's bytecode. If both are unowned, only the source is reported.
    fn is_cache_of_a_source(&self, path: &Path) -> bool {
        pyc::possible_sources(path)
            .iter()
            .any(|source| self.owners.is_listed(source) || self.reader.is_file(source))
    }

    /// Reports a file that a tool leaves behind or that runs at start-up. Returns false for others.
    fn report_tool_file_or_hook(
        &self,
        site: &Site,
        entry: &SiteEntry,
        label: &str,
        report: &mut ReportBuilder,
    ) -> bool {
        let distributions = self.owners.distributions_in(site);
        if let Some(tool) = classify::left_by_tool(site, label, distributions, self.reader) {
            let what = format!("is a file that {tool} adds to environments");
            report.add(Finding::about(Rule::Unverifiable, label, what));
            report.count_unverified(label.to_owned());
            return true;
        }
        // The file runs at every start, but it may come from a release that is newer than our list.
        if label == classify::VIRTUALENV_PATCH {
            let fault = "does not match the file that any known release of virtualenv or uv writes";
            report.add(Finding::about(Rule::FileUnowned, label, fault).with_help(Help::NewRelease));
            return true;
        }
        let hook = startup_hooks::describe(&entry.path, label, self.reader);
        let Some(description) = report.ok_or_fail(hook).flatten() else {
            return false;
        };
        let fault = format!("belongs to no distribution, and {description}");
        report.add(Finding::about(Rule::StartupHookUnowned, label, fault));
        true
    }
}
