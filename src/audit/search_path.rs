//! Hooks outside the top of a site: beside the standard library, and wherever a `.pth` file leads.

use super::distribution::Distribution;
use super::owners::Owners;
use super::tallies::Tallies;
use crate::error::Result;
use crate::examine::{describe_added_archive, describe_added_module};
use crate::format::layout::module_name;
use crate::format::startup::{CUSTOMIZING_MODULES, Hook, StartupFile};
use crate::installed::{Reader, Site, SiteListing, Sites, shipped, standard_library};
use crate::limits::Limit;
use crate::report::{Finding, Rule};
use crate::source::{Wheel, files};
use foldhash::HashSet;
use std::path::{Path, PathBuf};

const BESIDE_THE_LIBRARY: &str = "runs whenever Python starts, from beside the standard library";

/// Reports each such hook, and gives their paths.
pub(super) fn check(
    sites: &Sites,
    listings: &[SiteListing<'_>],
    owners: &Owners<'_>,
    tallies: &mut Tallies,
    reader: &Reader<'_>,
) -> Result<HashSet<PathBuf>> {
    let mut search = Search {
        owners,
        tallies,
        reader,
        // The hooks at the top of a site are found with its other files.
        searched: sites.all().iter().map(|site| site.path.clone()).collect(),
        reported: HashSet::default(),
    };
    for site in sites.first_of_each_prefix() {
        for place in standard_library::places(site, reader) {
            search.place(&place, &Cause::of_prefix(site));
        }
    }
    for listing in listings {
        for entry in &listing.entries {
            if entry.is_on_top && Hook::at(&files::name_of(&entry.path)) == Some(Hook::PathFile) {
                search.path_file(listing.site, &entry.path)?;
            }
        }
    }
    Ok(search.reported)
}

/// Why a place is on Python's path.
struct Cause<'a> {
    site: &'a Site,
    /// The name of the `.pth` file, or `None` for the standard library.
    path_file: Option<String>,
    /// The editable install that lists that file, and whose sources no RECORD can list.
    editable: Option<&'a Distribution<'a>>,
}

impl<'a> Cause<'a> {
    fn of_prefix(site: &'a Site) -> Self {
        Self {
            site,
            path_file: None,
            editable: None,
        }
    }
}

struct Search<'a, 'b> {
    owners: &'b Owners<'a>,
    tallies: &'b mut Tallies,
    reader: &'b Reader<'b>,
    /// Without links.
    searched: HashSet<PathBuf>,
    reported: HashSet<PathBuf>,
}

impl Search<'_, '_> {
    fn path_file(&mut self, site: &Site, path: &Path) -> Result<()> {
        // One that cannot be read makes a report incomplete when its `import` lines are looked for.
        let Ok(content) = self.reader.read(path, Limit::MetadataSize) else {
            return Ok(());
        };
        let mut listing_it = self.owners.of(path).iter().map(|owner| owner.distribution);
        let cause = Cause {
            site,
            path_file: Some(site.label(path)),
            editable: listing_it.find(|one| one.editable_sources().is_some()),
        };
        for line in StartupFile::parse(&content).added_paths() {
            self.reader.check()?;
            for place in site.readings_of(&files::without_dots(&site.path.join(line))) {
                self.place(&place, &cause);
            }
        }
        Ok(())
    }

    fn place(&mut self, place: &Path, cause: &Cause<'_>) {
        let Some(place) = self.reader.real_path(place) else {
            return;
        };
        if !self.searched.insert(place.clone()) {
            return;
        }
        let searched = if self.reader.is_file(&place) {
            self.archive(&place, cause)
        } else {
            self.folder(&place, cause)
        };
        self.tallies.of_site(cause.site).ok_or_fail(searched);
    }

    fn archive(&mut self, path: &Path, cause: &Cause<'_>) -> Result<()> {
        let adder = cause.path_file.as_deref().unwrap_or("Python");
        let archive = Wheel::open(path)?;
        if let Some(description) = describe_added_archive(&archive, adder, self.reader.engine)? {
            self.report(path, description.as_str(), cause);
        }
        Ok(())
    }

    fn folder(&mut self, folder: &Path, cause: &Cause<'_>) -> Result<()> {
        let description = match &cause.path_file {
            Some(path_file) => describe_added_module(path_file).to_string(),
            None => BESIDE_THE_LIBRARY.to_owned(),
        };
        let mut modules = self.modules_in(folder, &CUSTOMIZING_MODULES)?;
        for package in CUSTOMIZING_MODULES {
            modules.extend(self.modules_in(&folder.join(package), &["__init__"])?);
        }
        for module in modules {
            self.report(&module, &description, cause);
        }
        Ok(())
    }

    fn modules_in(&self, folder: &Path, names: &[&str]) -> Result<Vec<PathBuf>> {
        let mut paths = self.reader.children(folder)?;
        paths.retain(|path| {
            let file = files::name_of(path);
            module_name(&file).is_some_and(|name| names.contains(&name))
                && self.reader.is_file(path)
        });
        Ok(paths)
    }

    fn report(&mut self, hook: &Path, description: &str, cause: &Cause<'_>) {
        if !self.reported.insert(hook.to_owned()) {
            return;
        }
        let owner = self.owners.of(hook).first().map(|owner| owner.distribution);
        if let Some(owner) = owner.or(cause.editable) {
            let note = Finding::about(Rule::StartupHook, &owner.site.label(hook), description);
            return self.tallies.of_distribution(owner).add(note);
        }
        let label = cause.site.label(hook);
        let finding = if self.owners.system.contains(hook) || self.came_with_debian(hook) {
            Finding::about(Rule::StartupHook, &label, description)
        } else {
            let fault = format!("belongs to no distribution, and {description}");
            Finding::about(Rule::StartupHookUnowned, &label, fault)
        };
        self.tallies.of_site(cause.site).add(finding);
    }

    fn came_with_debian(&self, hook: &Path) -> bool {
        let content = self.reader.read(hook, Limit::MetadataSize);
        content.is_ok_and(|content| shipped::is_debians_sitecustomize(&content))
    }
}
