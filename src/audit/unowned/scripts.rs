//! The unlisted files in a virtual environment's scripts folder. Some come with the environment.

use super::classify;
use crate::audit::report_builder::ReportBuilder;
use crate::digest::Algorithm;
use crate::error::Result;
use crate::installed::{
    FileState, HashRequest, Reader, Site, SiteEntry, SiteListing, activation, hash_files,
    is_machine_code, names, venv,
};
use crate::report::{Finding, Rule};
use crate::source::files;
use crate::text::{hosts_only, quote, shorten_path};
use std::path::{Path, PathBuf};

pub(super) struct ScriptsFolder<'a> {
    site: &'a Site,
    path: PathBuf,
    config: venv::Config,
    /// Whether a file that is named like the interpreter can be a copy of it.
    may_have_copies: bool,
    reader: &'a Reader<'a>,
}

impl<'a> ScriptsFolder<'a> {
    pub fn of(listing: &SiteListing<'a>, reader: &'a Reader<'a>) -> Result<Self> {
        let site = listing.site;
        Ok(Self {
            site,
            path: site.scripts(),
            config: venv::Config::of(site, reader),
            // On Windows, python.exe and pythonw.exe differ.
            may_have_copies: site.is_windows() || has_one_interpreter(listing, reader)?,
            reader,
        })
    }

    pub fn check(&self, entry: &SiteEntry, report: &mut ReportBuilder) {
        let label = self.site.label(&entry.path);
        let name = files::name_of(&entry.path);
        let is_top_level = entry.is_directly_in(&self.path);

        if is_top_level && entry.kind.is_symlink() && names::is_interpreter(&name) {
            report
                .findings
                .extend(self.check_interpreter_link(&entry.path, &label));
        } else if is_top_level && entry.kind.is_file() && venv::is_activation_script(&name) {
            self.check_activation_script(entry, label, report);
        } else if is_top_level && self.is_copy_of_interpreter(entry, &name) {
            report.count_unverified(label);
        } else {
            report.add(classify::finding(self.site, entry, &label, self.reader));
        }
    }

    fn check_activation_script(
        &self,
        entry: &SiteEntry,
        label: String,
        report: &mut ReportBuilder,
    ) {
        // The known lines are those for Linux and macOS, where nothing runs a batch file.
        if self.site.is_windows() || label.ends_with(".bat") {
            return report.count_unverified(label);
        }
        let checked = activation::first_unknown_line(&entry.path, self.site, self.reader);
        let Some(unknown_line) = report.ok_or_fail(checked) else {
            return;
        };
        if let Some(line) = unknown_line {
            // Users add lines such as `export PIP_INDEX_URL=…`, and that URL can hold a token.
            let fault = format!(
                "has a line that no known release of venv, virtualenv or uv would write here: {}",
                quote(&hosts_only(&line.text))
            );
            let finding = |rule| Finding::about(rule, &label, &fault).with_line(line.number);
            if !activation::are_all_lines_known(self.site, &self.config) {
                report.add(finding(Rule::Unverifiable));
                return report.count_unverified(label);
            }
            report.add(finding(Rule::ScriptModified));
        }
        if let FileState::Present(content) = entry.read_head(self.reader) {
            report.count_compared(&content);
        }
    }

    /// A copy is not compared with the original interpreter, which may have been upgraded since.
    fn is_copy_of_interpreter(&self, entry: &SiteEntry, name: &str) -> bool {
        let has_fitting_name =
            (names::is_interpreter(name) && self.may_have_copies) || venv::is_runtime_library(name);
        has_fitting_name
            && matches!(entry.read_head(self.reader), FileState::Present(file) if is_machine_code(&file.head))
    }

    /// Checks a symlink that is named like the interpreter. It must lead to the `home` in
    /// pyvenv.cfg, or to another of the interpreter's names in this folder.
    fn check_interpreter_link(&self, link: &Path, label: &str) -> Option<Finding> {
        let target = link.read_link().unwrap_or_default();
        let place = files::normalize_path(&self.path.join(&target));
        let is_own = place.parent() == Some(&self.path) || self.is_at_home(&place);
        if is_own && names::is_interpreter(&files::name_of(&place)) {
            return None;
        }
        let fault = format!(
            "is a link to {}, which is not the interpreter that pyvenv.cfg names",
            shorten_path(&target.to_string_lossy())
        );
        Some(Finding::about(Rule::FileUnowned, label, fault))
    }

    /// Whether an interpreter is in `home`, the folder of the Python that the environment was made
    /// from, or in `home/bin` as with old releases of virtualenv.
    fn is_at_home(&self, interpreter: &Path) -> bool {
        let Some(home) = self.config.get("home").map(PathBuf::from) else {
            return false;
        };
        // Python finds its standard library through `home`, whatever the symlink's target is.
        let real_home = self.reader.real_path(&home).unwrap_or_else(|| home.clone());
        if interpreter.starts_with(&self.site.prefix) || real_home.starts_with(&self.site.prefix) {
            return false;
        }
        let at_home = home.join(interpreter.file_name().unwrap_or_default());
        let real = self.reader.real_path(interpreter);
        interpreter == at_home
            || interpreter.parent() == Some(&home.join("bin"))
            || (real.is_some() && real == self.reader.real_path(&at_home))
    }
}

/// Whether all of the interpreter's names lead to the same bytes, as they do in a new environment.
fn has_one_interpreter(listing: &SiteListing<'_>, reader: &Reader<'_>) -> Result<bool> {
    let mut entries = Vec::from_iter(&listing.scripts);
    let folder = listing.site.scripts();
    entries.retain(|entry| {
        entry.is_directly_in(&folder) && names::is_interpreter(&files::name_of(&entry.path))
    });
    if entries.iter().all(|entry| entry.kind.is_symlink()) {
        return Ok(true);
    }
    let requests = Vec::from_iter(entries.iter().map(|entry| HashRequest {
        path: &entry.path,
        algorithms: vec![Algorithm::Sha256],
        likely_size: 0,
        is_known_regular: entry.kind.is_file(),
    }));
    let mut hashes = Vec::new();
    for state in hash_files(&requests, reader)? {
        hashes.push(match state {
            FileState::Present(content) => content.hash(Algorithm::Sha256),
            _ => None,
        });
    }
    hashes.dedup();
    Ok(hashes.len() == 1)
}
