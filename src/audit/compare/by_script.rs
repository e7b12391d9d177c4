//! A file in the scripts folder against what installers write there, whatever RECORD says.

use super::by_wheel::ByWheel;
use super::evidence::Evidence;
use crate::audit::installed_files::InstalledFile;
use crate::audit::owners::Owner;
use crate::digest::Hash;
use crate::installed::scripts::{Command, Script};
use crate::installed::{Content, Manager, Reader};
use crate::report::{Finding, Rule};
use crate::text::quote;

pub(super) enum ByScript {
    /// It is no script that an installer writes or rewrites.
    Unknown,
    Sound,
    Modified(Finding),
}

impl ByScript {
    pub fn of(
        owner: Owner<'_>,
        file: &InstalledFile<'_>,
        content: &Content,
        by_wheel: ByWheel<'_>,
        evidence: Evidence<'_, '_>,
    ) -> Self {
        let distribution = owner.distribution;
        let reader = evidence.reader;
        let modified = |fault: String| {
            Self::Modified(Finding::about(Rule::ScriptModified, &owner.label(), fault))
        };
        let has_new_header =
            matches!(by_wheel, ByWheel::Same(member) if !content.has_hash(&member.hash));
        // dpkg, conda and `setup.py install` write commands of their own.
        let is_by_installer = distribution.is_dist_info() && distribution.manager.is_none();
        let is_by_conda = || {
            let listed = evidence.owners.system.get(file.path);
            listed.is_some_and(|it| matches!(it.manager, Manager::Conda) && it.hash.is_none())
        };
        let entry_point = match distribution.command_at(file.path) {
            Some(Command::Script(callable)) if is_by_installer || is_by_conda() => Some(callable),
            _ if has_new_header => None,
            _ => return Self::Unknown,
        };

        let Some(script) = file.script(reader) else {
            return modified("does not start by naming an interpreter, as a command does".into());
        };
        if let Some(entry_point) = entry_point {
            // conda takes the function from its recipe, which may name another than the project does.
            let is_sound = match &script.callable {
                Some(called) => called == entry_point || !is_by_installer,
                None => false,
            };
            if !is_sound {
                let entry_point = quote(&entry_point.to_string());
                return modified(format!("does more, or other, than call {entry_point}"));
            }
        }
        if !script.interpreter.belongs_to(distribution.site, reader) {
            let interpreter = quote(script.interpreter.as_written());
            let fault = format!("names {interpreter}, which is not this environment's interpreter");
            // A copied environment names another Python. No installer puts anything else above a wheel's script.
            if has_new_header && !script.interpreter.is_some_python() {
                return Self::Modified(Finding::about(Rule::OriginMismatch, &owner.label(), fault));
            }
            return modified(fault);
        }
        Self::Sound
    }
}

/// Whether a script differs from its row only by a header that a tool wrote after the row.
pub(super) fn has_row_from_before_its_header(
    owner: Owner<'_>,
    file: &InstalledFile<'_>,
    by_wheel: ByWheel<'_>,
    reader: &Reader<'_>,
) -> bool {
    let site = owner.distribution.site;
    if !site.is_script(file.path) {
        return false;
    }
    let Some(script) = file.script(reader) else {
        return false;
    };
    let mut recorded = owner.expected.rows.iter().filter_map(|row| row.hash);
    recorded.any(|hash| was_once(script, by_wheel, &hash))
        && script.interpreter.belongs_to(site, reader)
}

fn was_once(script: &Script, by_wheel: ByWheel<'_>, hash: &Hash) -> bool {
    script.earlier_hashes.contains(hash)
        || matches!(by_wheel, ByWheel::Same(member) if member.hash == *hash)
}
