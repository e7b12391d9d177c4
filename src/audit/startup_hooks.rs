//! Start-up hooks: files that run whenever Python starts, such as `.pth` files and sitecustomize.
//!
//! Hooks at the top of a site are found along with its other files. This module describes them, and
//! searches the rest of `sys.path`: the standard library's folders, and those that `.pth` files
//! add.

use super::distribution::Distribution;
use super::owners::Owners;
use super::report_builder::ReportBuilders;
use crate::digest::{Algorithm, Hash};
use crate::error::Result;
use crate::examine::{describe_added_archive, describe_added_module, describe_hook};
use crate::format::layout::module_name;
use crate::format::startup::{CUSTOMIZING_MODULES, Hook, StartupFile};
use crate::installed::{Reader, Site, SiteListing, python};
use crate::limits::Limit;
use crate::report::{Finding, Rule};
use crate::source::{Wheel, files};
use foldhash::HashSet;
use std::path::{Path, PathBuf};

const BESIDE_THE_LIBRARY: &str =
    "runs whenever Python starts and is in the standard library's directory";
/// The SHA-256 of Debian's sitecustomize.py, which installs a crash reporter if there is one.
const DEBIAN_SITECUSTOMIZE: &str =
    "43d81125d92376b1a69d53a71126a041cc9a18d8080e92dea0a2ae23be138b1e";

/// The label of a regular file, if its name and folder are those of a hook.
pub(super) fn label_if_hook_name(site: &Site, path: &Path) -> Option<String> {
    // Fast path: a hook is at most one folder below the site, which rules out most files.
    let mut folders = path.ancestors().skip(1).take(2);
    if !folders.any(|folder| folder.as_os_str() == site.path.as_os_str()) {
        return None;
    }
    let label = site.label(path);
    kind_by_name(&label).is_some().then_some(label)
}

/// Describes how a file or symlink runs at start-up, or gives `None` if it does not.
pub(super) fn describe(path: &Path, label: &str, reader: &Reader<'_>) -> Result<Option<String>> {
    let Some(kind) = kind_of(path, label, reader) else {
        return Ok(None);
    };
    let content = match kind {
        Hook::Module => Vec::new(),
        _ => reader.read(path, Limit::MetadataSize)?,
    };
    let description = describe_hook(kind, &StartupFile::parse(&content));
    Ok(description.map(|words| words.to_string()))
}

fn kind_of(path: &Path, label: &str, reader: &Reader<'_>) -> Option<Hook> {
    if let Some(kind) = kind_by_name(label)
        && reader.is_file(path)
    {
        return Some(kind);
    }
    // A symlink to a folder is imported as the package in that folder.
    let kind = kind_by_name(&format!("{label}/__init__.py"))?;
    reader.is_file(&path.join("__init__.py")).then_some(kind)
}

fn kind_by_name(label: &str) -> Option<Hook> {
    // virtualenv's `.pth` file imports whatever has this name.
    if label.starts_with("_virtualenv/__init__.") || module_name(label) == Some("_virtualenv") {
        return Some(Hook::Module);
    }
    Hook::at(label)
}

/// Reports the hooks on `sys.path` outside the top of the sites, and returns their paths.
pub(super) fn search_sys_path(
    listings: &[SiteListing<'_>],
    owners: &Owners<'_>,
    reports: &mut ReportBuilders,
    reader: &Reader<'_>,
) -> Result<HashSet<PathBuf>> {
    let sites = reader.sites;
    let mut search = Search {
        owners,
        reports,
        reader,
        searched: sites.all().iter().map(|site| site.path.clone()).collect(),
        reported: HashSet::default(),
    };
    for site in sites.first_of_each_prefix() {
        let added_by = AddedBy {
            site,
            path_file: None,
            editable: None,
        };
        for place in python::library_paths(site, reader) {
            search.search_entry(&place, &added_by);
        }
    }
    for listing in listings {
        for entry in &listing.entries {
            if entry.is_directly_in(&listing.site.path)
                && Hook::at(&files::name_of(&entry.path)) == Some(Hook::PathFile)
            {
                search.follow_path_file(listing.site, &entry.path)?;
            }
        }
    }
    Ok(search.reported)
}

/// What puts a folder or an archive on `sys.path`.
struct AddedBy<'a> {
    site: &'a Site,
    /// The name of the `.pth` file, or `None` for the standard library.
    path_file: Option<String>,
    /// The editable install that owns the `.pth` file, if any. Its sources are in no RECORD.
    editable: Option<&'a Distribution<'a>>,
}

struct Search<'a, 'b> {
    owners: &'b Owners<'a>,
    reports: &'b mut ReportBuilders,
    reader: &'b Reader<'b>,
    /// The folders and archives that were searched already, with symlinks resolved.
    searched: HashSet<PathBuf>,
    reported: HashSet<PathBuf>,
}

impl Search<'_, '_> {
    fn follow_path_file(&mut self, site: &Site, path: &Path) -> Result<()> {
        // An unreadable `.pth` file is reported later, when its `import` lines are looked for.
        let Ok(content) = self.reader.read(path, Limit::MetadataSize) else {
            return Ok(());
        };
        let mut owners = self.owners.of(path).iter().map(|owner| owner.distribution);
        let added_by = AddedBy {
            site,
            path_file: Some(site.label(path)),
            editable: owners.find(|one| one.editable_sources().is_some()),
        };
        for line in StartupFile::parse(&content).added_paths() {
            self.reader.check()?;
            for place in site.possible_paths(&files::normalize_path(&site.path.join(line))) {
                self.search_entry(&place, &added_by);
            }
        }
        Ok(())
    }

    fn search_entry(&mut self, place: &Path, added_by: &AddedBy<'_>) {
        let Some(place) = self.reader.real_path(place) else {
            return;
        };
        if !self.searched.insert(place.clone()) {
            return;
        }
        let searched = if self.reader.is_file(&place) {
            self.search_archive(&place, added_by)
        } else {
            self.search_folder(&place, added_by)
        };
        self.reports.of(&added_by.site.path).ok_or_fail(searched);
    }

    fn search_archive(&mut self, path: &Path, added_by: &AddedBy<'_>) -> Result<()> {
        let adder = added_by.path_file.as_deref().unwrap_or("Python");
        let archive = Wheel::open(path)?;
        if let Some(description) = describe_added_archive(&archive, adder, self.reader.engine)? {
            self.report(path, description.as_str(), added_by);
        }
        Ok(())
    }

    fn search_folder(&mut self, folder: &Path, added_by: &AddedBy<'_>) -> Result<()> {
        let description = match &added_by.path_file {
            Some(path_file) => describe_added_module(path_file).to_string(),
            None => BESIDE_THE_LIBRARY.to_owned(),
        };
        let mut modules = self.modules_in(folder, &CUSTOMIZING_MODULES)?;
        for package in CUSTOMIZING_MODULES {
            modules.extend(self.modules_in(&folder.join(package), &["__init__"])?);
        }
        for module in modules {
            self.report(&module, &description, added_by);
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

    fn report(&mut self, hook: &Path, description: &str, added_by: &AddedBy<'_>) {
        if !self.reported.insert(hook.to_owned()) {
            return;
        }
        let owner = self.owners.of(hook).first().map(|owner| owner.distribution);
        if let Some(owner) = owner.or(added_by.editable) {
            let note = Finding::about(Rule::StartupHook, &owner.site.label(hook), description);
            return self.reports.of(&owner.path).add(note);
        }
        let label = added_by.site.label(hook);
        let finding = if self.owners.system.contains(hook) || self.is_debian_sitecustomize(hook) {
            Finding::about(Rule::StartupHook, &label, description)
        } else {
            let fault = format!("belongs to no distribution, and {description}");
            Finding::about(Rule::StartupHookUnowned, &label, fault)
        };
        self.reports.of(&added_by.site.path).add(finding);
    }

    fn is_debian_sitecustomize(&self, hook: &Path) -> bool {
        let content = self.reader.read(hook, Limit::MetadataSize);
        content
            .is_ok_and(|it| Hash::of_bytes(Algorithm::Sha256, &it).to_hex() == DEBIAN_SITECUSTOMIZE)
    }
}
