//! Modules that cannot be imported, since another distribution has a package of the same name.

use super::installed_files::InstalledFiles;
use super::owners::{OwnedFile, Owners};
use super::report_builder::ReportBuilders;
use crate::error::Result;
use crate::format::layout::module_name;
use crate::installed::{FileState, Reader};
use crate::report::{Finding, Rule};
use crate::text::shorten_path;
use foldhash::HashMap;
use std::path::Path;

pub(super) fn check(
    owners: &Owners<'_>,
    files: &InstalledFiles<'_>,
    reports: &mut ReportBuilders,
    reader: &Reader<'_>,
) -> Result<()> {
    let is_present =
        |file: &OwnedFile<'_>| matches!(files.get(file.path).state, FileState::Present(_));
    let mut packages = HashMap::default();
    for file in owners.files() {
        if module_of(file.path) == Some("__init__")
            && let Some(folder) = file.path.parent()
            && is_present(file)
        {
            packages.insert(folder.as_os_str().as_encoded_bytes(), file);
        }
    }

    for module in owners.files() {
        reader.check()?;
        if let Some(stem) = without_suffixes(module.path)
            && let Some(package) = packages.get(stem)
            && is_present(module)
        {
            report_shadowed(module, package, reports);
        }
    }
    Ok(())
}

fn module_of(path: &Path) -> Option<&str> {
    module_name(path.file_name()?.to_str()?)
}

/// A module's path without its suffixes, which is the path of a package that would hide it.
fn without_suffixes(module: &Path) -> Option<&[u8]> {
    let suffixes = module.file_name()?.len() - module_of(module)?.len();
    let path = module.as_os_str().as_encoded_bytes();
    Some(&path[..path.len() - suffixes])
}

fn report_shadowed(module: &OwnedFile<'_>, package: &OwnedFile<'_>, reports: &mut ReportBuilders) {
    let (Some(hidden), Some(hiding)) = (module.owners.first(), package.owners.first()) else {
        return;
    };
    // If one distribution has both the module and the package, the shadowing is intentional.
    if hidden.distribution.files.contains(package.path) {
        return;
    }
    let fault = format!(
        "cannot be imported, since {} has {}",
        hiding.distribution.folder,
        shorten_path(&hiding.label())
    );
    let finding = Finding::about(Rule::ModuleShadowed, &hidden.label(), fault);
    reports.of(&hidden.distribution.path).add(finding);
}
