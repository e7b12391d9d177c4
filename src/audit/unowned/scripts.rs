//! The unlisted files in a virtual environment's scripts folder. Some come with the environment.

use super::kind;
use crate::audit::tally::Tally;
use crate::digest::Algorithm;
use crate::error::Result;
use crate::installed::venv::{self, Config};
use crate::installed::{FileState, HashRequest, Reader, Site, SiteEntry, SiteListing};
use crate::installed::{activation, hash_files, names};
use crate::report::{Finding, Rule};
use crate::source::files;
use crate::text::{quote, shorten_path};
use std::path::{Path, PathBuf};

pub(super) struct Folder<'a> {
    site: &'a Site,
    path: PathBuf,
    config: Config,
    /// Whether a file that is named like the interpreter can be a copy of it.
    may_have_copies: bool,
    reader: &'a Reader<'a>,
}

impl<'a> Folder<'a> {
    pub fn of(listing: &SiteListing<'a>, reader: &'a Reader<'a>) -> Result<Self> {
        let site = listing.site;
        Ok(Self {
            site,
            path: site.scripts(),
            config: Config::of(site, reader),
            // On Windows, python.exe and pythonw.exe differ.
            may_have_copies: site.is_windows() || has_one_interpreter(listing, reader)?,
            reader,
        })
    }

    pub fn check(&self, entry: &SiteEntry, tally: &mut Tally) {
        let label = self.site.label(&entry.path);
        let name = files::name_of(&entry.path);
        let is_on_top = entry.path.parent() == Some(&self.path);

        if is_on_top && entry.kind.is_symlink() && names::is_interpreter(&name) {
            tally.findings.extend(self.link_fault(&entry.path, &label));
        } else if is_on_top && entry.kind.is_file() && venv::is_activation_script(&name) {
            self.check_activation_script(entry, label, tally);
        } else if is_on_top && self.is_copy_of_interpreter(entry, &name) {
            tally.count_unverified(label);
        } else {
            tally.add(kind::finding(self.site, entry, &label, self.reader));
        }
    }

    fn check_activation_script(&self, entry: &SiteEntry, label: String, tally: &mut Tally) {
        // The known lines are those for Linux and macOS, where nothing runs a batch file.
        if self.site.is_windows() || label.ends_with(".bat") {
            return tally.count_unverified(label);
        }
        let checked = activation::first_unknown_line(&entry.path, self.site, self.reader);
        let Some(unknown_line) = tally.ok_or_fail(checked) else {
            return;
        };
        if let Some(line) = unknown_line {
            let fault = format!(
                "has a line that no known release of venv, virtualenv or uv would write here: {}",
                quote(&line.text)
            );
            let finding = |rule| Finding::about(rule, &label, &fault).with_line(line.number);
            if !activation::are_all_lines_known(self.site, &self.config) {
                tally.add(finding(Rule::Unverifiable));
                return tally.count_unverified(label);
            }
            tally.add(finding(Rule::ScriptModified));
        }
        if let FileState::Present(content) = entry.peek(self.reader) {
            tally.count_compared(&content);
        }
    }

    /// The original may have been upgraded since, so there is nothing to compare a copy with.
    fn is_copy_of_interpreter(&self, entry: &SiteEntry, name: &str) -> bool {
        let is_named_so =
            (names::is_interpreter(name) && self.may_have_copies) || venv::is_runtime_library(name);
        is_named_so
            && matches!(entry.peek(self.reader), FileState::Present(file) if file.is_machine_code())
    }

    /// One of the interpreter's names leads to its home, and the others to that one.
    fn link_fault(&self, link: &Path, label: &str) -> Option<Finding> {
        let target = link.read_link().unwrap_or_default();
        let place = files::without_dots(&self.path.join(&target));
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

    /// Old releases of virtualenv give the prefix as the home, and not its `bin`.
    fn is_at_home(&self, interpreter: &Path) -> bool {
        let Some(home) = self.config.home() else {
            return false;
        };
        // Python takes its standard library from beside the home, wherever the link leads.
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
    entries.retain(|entry| entry.is_on_top && names::is_interpreter(&files::name_of(&entry.path)));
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
