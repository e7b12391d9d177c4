//! An installed file against what dpkg or conda says of it.

use super::evidence::{Evidence, help_for_changed};
use crate::audit::bytecode;
use crate::audit::installed_files::InstalledFile;
use crate::audit::tally::Tally;
use crate::error::Result;
use crate::installed::{Content, FileState, Site, SystemFile};
use crate::report::{Finding, Help, Rule};
use std::path::Path;

pub(super) enum ByManager {
    Same,
    Differs(Finding),
    /// conda writes its own commands for entry points, and keeps no digest of them.
    OwnCommand,
    /// The file is not in the list, or is there without a digest.
    Unknown,
}

impl ByManager {
    pub fn of(site: &Site, path: &Path, listed: &SystemFile, content: &Content) -> Self {
        let Some(expected) = listed.hash else {
            if path.starts_with(site.scripts()) {
                return Self::OwnCommand;
            }
            return Self::Unknown;
        };
        match content.hash(expected.algorithm()) {
            Some(actual) if actual == expected => Self::Same,
            Some(actual) => {
                let fault = format!("differs from what {} installed", listed.manager);
                let finding = Finding::about(Rule::HashMismatch, &site.label(path), fault)
                    .with_values(expected, actual)
                    .with_help(help_for_changed(content));
                Self::Differs(finding)
            }
            None => Self::Unknown,
        }
    }
}

/// Checks the files in a site that no RECORD lists, but a package manager does.
pub(crate) fn check_system_only(
    site: &Site,
    evidence: Evidence<'_, '_>,
    tally: &mut Tally,
) -> Result<()> {
    for path in evidence.owners.system_only(site) {
        evidence.reader.check()?;
        if let Some(listed) = evidence.owners.system.get(path) {
            check_file(site, evidence.files.get(path), listed, evidence, tally);
        }
    }
    Ok(())
}

fn check_file(
    site: &Site,
    file: &InstalledFile<'_>,
    listed: &SystemFile,
    evidence: Evidence<'_, '_>,
    tally: &mut Tally,
) {
    let is_cached = bytecode::is_cached(file.path);
    let content = match &file.state {
        FileState::Present(content) => content,
        FileState::Unreadable(error) => return tally.fail(error),
        // Bytecode may be absent, and a path without a digest may be a folder or a link.
        _ if is_cached || listed.hash.is_none() => return,
        _ => {
            let fault = format!("was installed by {}, and is missing", listed.manager);
            let finding = Finding::about(Rule::FileMissing, &site.label(file.path), fault);
            return tally.add(finding.with_help(Help::Reinstall));
        }
    };
    evidence.note_hook(site, file, tally);
    match ByManager::of(site, file.path, listed, content) {
        ByManager::Same if !evidence.bytecode.has(file.path) => tally.count_compared(content),
        ByManager::Differs(finding) if !is_cached => {
            tally.count_compared(content);
            tally.add(finding);
        }
        _ if is_cached => evidence.bytecode.report(site, file.path, content, tally),
        _ => tally.count_unverified(site.label(file.path)),
    }
}
