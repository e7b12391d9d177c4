//! Whether one installed file matches each thing that describes it: its row in RECORD, a package
//! manager's list, the original wheel, and the form of a generated command.

use crate::audit::distribution::WheelMember;
use crate::audit::installed_files::InstalledFile;
use crate::audit::owners::Owner;
use crate::digest::Hash;
use crate::examine::RecordRow;
use crate::installed::scripts::{Command, Script};
use crate::installed::{Content, Manager, Reader, Site, SystemFile, SystemFiles};
use crate::report::{Finding, Help, Rule};
use crate::text::quote;
use std::path::Path;

pub(super) enum RecordMatch {
    Same,
    Differs(Finding),
    /// No row has a hash, and no recorded size differs from the file's.
    Unknown,
}

impl RecordMatch {
    pub fn of(owner: Owner<'_>, content: &Content) -> Self {
        if is_as_recorded(owner, content) {
            return Self::Same;
        }
        // Most rows without a hash have no size either, and then no label is needed.
        let rows = &owner.expected.rows;
        if rows
            .iter()
            .all(|row| row.hash.is_none() && row.size.is_none())
        {
            return Self::Unknown;
        }
        let label = owner.label();
        for row in rows {
            let actual = row.hash.and_then(|hash| content.hash(hash.algorithm()));
            if let Some(finding) = row.compare(&label, actual, content.size) {
                return Self::Differs(finding);
            }
        }
        Self::Unknown
    }
}

/// Whether a digest in RECORD matches the file, and no other row contradicts it.
pub(super) fn is_as_recorded(owner: Owner<'_>, content: &Content) -> bool {
    let hashed_rows = || owner.expected.rows.iter().filter(|row| row.hash.is_some());
    if !hashed_rows().any(|row| row_matches(row, content)) {
        return false;
    }
    hashed_rows().all(|row| row_matches(row, content)) || may_have_a_stale_row(owner)
}

fn row_matches(row: &RecordRow, content: &Content) -> bool {
    row.hash.is_some_and(|hash| content.has_hash(&hash))
        && row.size.is_none_or(|size| size == content.size)
}

/// Whether RECORD may have an outdated row too: installers keep it when they overwrite, say, INSTALLER.
fn may_have_a_stale_row(owner: Owner<'_>) -> bool {
    let distribution = owner.distribution;
    let path = owner.expected.path();
    path.parent() == Some(&distribution.path) || distribution.site.is_script(path)
}

pub(super) enum ManagerMatch {
    Same,
    Differs(Finding),
    /// conda writes its own commands for entry points, and keeps no digest of them.
    OwnCommand,
    /// The file is not in the list, or is there without a digest.
    Unknown,
}

impl ManagerMatch {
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

#[derive(Clone, Copy)]
pub(super) enum WheelMatch<'a> {
    /// The distribution is not compared with a wheel.
    NoWheel,
    Same(&'a WheelMember),
    Differs(&'a WheelMember),
    /// Installers make the file, so no wheel has it.
    Generated,
    /// The file is neither in the wheel nor made by installers.
    Extra,
}

impl<'a> WheelMatch<'a> {
    pub fn of(
        owner: Owner<'a>,
        file: &InstalledFile<'_>,
        content: &Content,
        reader: &Reader<'_>,
    ) -> Self {
        match &owner.expected.member {
            Some(member) if is_as_shipped(member, file, content, reader) => Self::Same(member),
            Some(member) => Self::Differs(member),
            None if !owner.distribution.has_wheel() => Self::NoWheel,
            None if owner.distribution.is_generated(file.path) => Self::Generated,
            None => Self::Extra,
        }
    }

    /// The finding for a file that differs from the wheel although RECORD shows nothing wrong.
    pub fn finding_despite_record(self, owner: Owner<'_>, content: &Content) -> Option<Finding> {
        let finding = |fault| Finding::about(Rule::OriginMismatch, &owner.label(), fault);
        match self {
            Self::NoWheel | Self::Same(_) | Self::Generated => None,
            Self::Extra => Some(finding("is listed in RECORD, but is not in the wheel")),
            Self::Differs(member) => {
                let actual = content.hash(member.hash.algorithm());
                let actual = actual.map(|hash| hash.to_string()).unwrap_or_default();
                let finding = finding(
                    "differs from the file in the wheel, but the installed RECORD does not show the change",
                );
                Some(finding.with_values(member.hash, actual))
            }
        }
    }

    /// Adds to a mismatch with RECORD what the wheel reveals about its cause.
    pub fn explain(self, mismatch: Finding, content: &Content) -> Finding {
        match self {
            Self::NoWheel | Self::Generated | Self::Extra => {
                mismatch.with_help(help_for_changed(content))
            }
            Self::Differs(_) => mismatch
                .with_remark("; it changed after installation")
                .with_help(help_for_changed(content)),
            Self::Same(member)
                if member.is_shipped_broken || mismatch.rule() == Rule::SizeMismatch =>
            {
                mismatch
                    .with_remark(
                        "; it matches the wheel, which was published with an incorrect RECORD",
                    )
                    .with_help(Help::ShippedBroken)
            }
            Self::Same(_) => mismatch
                .with_remark("; it matches the wheel, so RECORD was changed after installation")
                .with_help(Help::Reinstall),
        }
    }
}

fn is_as_shipped(
    member: &WheelMember,
    file: &InstalledFile<'_>,
    content: &Content,
    reader: &Reader<'_>,
) -> bool {
    if content.has_hash(&member.hash) {
        return true;
    }
    match &member.script_body {
        Some(body) => file
            .script(reader)
            .is_some_and(|script| script.body_hash == **body),
        None => false,
    }
}

pub(super) enum ScriptMatch {
    /// The file is not a script that installers generate or rewrite.
    Unknown,
    Sound,
    Modified(Finding),
}

impl ScriptMatch {
    pub fn of(
        owner: Owner<'_>,
        file: &InstalledFile<'_>,
        content: &Content,
        by_wheel: WheelMatch<'_>,
        system: &SystemFiles,
        reader: &Reader<'_>,
    ) -> Self {
        let distribution = owner.distribution;

        let modified = |fault: String| {
            Self::Modified(Finding::about(Rule::ScriptModified, &owner.label(), fault))
        };
        let has_new_shebang =
            matches!(by_wheel, WheelMatch::Same(member) if !content.has_hash(&member.hash));
        // dpkg, conda and `setup.py install` write commands of their own.
        let is_by_installer = distribution.is_dist_info() && distribution.manager.is_none();
        let is_by_conda = || {
            let listed = system.get(file.path);
            listed.is_some_and(|it| matches!(it.manager, Manager::Conda) && it.hash.is_none())
        };
        let entry_point = match distribution.command_at(file.path) {
            Some(Command::Script(callable)) if is_by_installer || is_by_conda() => Some(callable),
            _ if has_new_shebang => None,
            _ => return Self::Unknown,
        };

        let Some(script) = file.script(reader) else {
            return modified(
                "does not start with the shebang line that a generated command has".into(),
            );
        };
        if let Some(entry_point) = entry_point {
            // conda takes the function from its recipe, which may differ from the entry point.
            let is_sound = match &script.callable {
                Some(called) => called == entry_point || !is_by_installer,
                None => false,
            };
            if !is_sound {
                let entry_point = quote(entry_point);
                return modified(format!("does something other than just call {entry_point}"));
            }
        }
        if !script.interpreter.belongs_to(distribution.site, reader) {
            let interpreter = quote(script.interpreter.as_written());
            let fault =
                format!("runs with {interpreter}, which is not this environment's interpreter");
            // A copied environment names another Python, but no installer writes a non-Python shebang.
            if has_new_shebang && !script.interpreter.is_some_python() {
                return Self::Modified(Finding::about(Rule::OriginMismatch, &owner.label(), fault));
            }
            return modified(fault);
        }
        Self::Sound
    }
}

/// Whether a script differs from its row only by a shebang that was rewritten after RECORD.
pub(super) fn has_row_for_old_shebang(
    owner: Owner<'_>,
    file: &InstalledFile<'_>,
    by_wheel: WheelMatch<'_>,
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
    recorded.any(|hash| had_hash_before(script, by_wheel, &hash))
        && script.interpreter.belongs_to(site, reader)
}

fn had_hash_before(script: &Script, by_wheel: WheelMatch<'_>, hash: &Hash) -> bool {
    script.earlier_hashes.contains(hash)
        || matches!(by_wheel, WheelMatch::Same(member) if member.hash == *hash)
}

/// What to do about a file that has changed since it was installed.
fn help_for_changed(content: &Content) -> Help {
    if content.is_hard_linked {
        Help::CleanCacheAndReinstall
    } else {
        Help::Reinstall
    }
}
