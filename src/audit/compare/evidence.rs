//! What every comparison can draw on.

use crate::audit::bytecode::Comparisons;
use crate::audit::installed_files::{InstalledFile, InstalledFiles};
use crate::audit::owners::Owners;
use crate::audit::tally::Tally;
use crate::audit::{bytecode, hooks};
use crate::installed::{Content, Reader, Site};
use crate::report::{Finding, Help, Rule};
use std::path::Path;

#[derive(Clone, Copy)]
pub(crate) struct Evidence<'a, 'b> {
    pub owners: &'b Owners<'a>,
    pub files: &'b InstalledFiles<'a>,
    pub bytecode: &'b Comparisons<'a>,
    pub reader: &'b Reader<'b>,
}

impl Evidence<'_, '_> {
    /// Whether a path is Python's cache of a source that someone lists.
    pub(super) fn is_cache_of_listed_source(&self, path: &Path) -> bool {
        let sources = bytecode::possible_sources(path);
        sources.iter().any(|source| self.owners.is_listed(source))
    }

    /// Adds the note for a listed file that runs at start-up.
    pub(super) fn note_hook(&self, site: &Site, file: &InstalledFile<'_>, tally: &mut Tally) {
        let Some(label) = hooks::label_if_named_like_one(site, file.path) else {
            return;
        };
        if let Some(description) = tally.ok_or_fail(file.hook(&label, self.reader)).flatten() {
            tally.add(Finding::about(Rule::StartupHook, &label, description));
        }
    }
}

/// What to do about a file that has changed since it was installed.
pub(super) fn help_for_changed(content: &Content) -> Help {
    if content.is_hard_linked {
        Help::CleanCacheAndReinstall
    } else {
        Help::Reinstall
    }
}
