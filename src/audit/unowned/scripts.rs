//! The unlisted files in a virtual environment's scripts folder. Some come with the environment.

use crate::audit::tally::Tally;
use crate::installed::{FileState, Reader, Site, SiteEntry, names, venv};
use crate::report::{Finding, Rule};
use crate::source::files;
use crate::text::shorten_path;
use std::path::{Path, PathBuf};

/// The finding for a file of which nothing is known.
pub(super) fn unowned(entry: &SiteEntry, label: &str) -> Finding {
    let fault = if entry.kind.is_symlink() {
        "is a link that belongs to no distribution"
    } else {
        "belongs to no distribution"
    };
    Finding::about(Rule::FileUnowned, label, fault)
}

pub(super) struct Folder<'a> {
    site: &'a Site,
    path: PathBuf,
    /// Where pyvenv.cfg says that the interpreter is.
    home: Option<PathBuf>,
    reader: &'a Reader<'a>,
}

impl<'a> Folder<'a> {
    pub fn of(site: &'a Site, reader: &'a Reader<'a>) -> Self {
        Self {
            site,
            path: site.scripts(),
            home: venv::home(site, reader),
            reader,
        }
    }

    pub fn check(&self, entry: &SiteEntry, tally: &mut Tally) {
        let label = self.site.label(&entry.path);
        let name = files::name_of(&entry.path);
        let is_on_top = entry.path.parent() == Some(&self.path);

        if is_on_top && entry.kind.is_symlink() && names::is_interpreter(&name) {
            tally.findings.extend(self.link_fault(&entry.path, &label));
        } else if is_on_top && self.came_with_environment(entry, &name) {
            tally.count_unverified(label);
        } else {
            tally.add(unowned(entry, &label));
        }
    }

    /// There is nothing to compare these with.
    fn came_with_environment(&self, entry: &SiteEntry, name: &str) -> bool {
        if venv::is_activation_script(name) {
            return entry.kind.is_file();
        }
        (names::is_interpreter(name) || venv::is_runtime_library(name))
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
        let Some(home) = &self.home else {
            return false;
        };
        if interpreter.starts_with(&self.site.prefix) {
            return false;
        }
        let at_home = home.join(interpreter.file_name().unwrap_or_default());
        let real = self.reader.real_path(interpreter);
        interpreter == at_home
            || interpreter.parent() == Some(&home.join("bin"))
            || (real.is_some() && real == self.reader.real_path(&at_home))
    }
}
