//! An installed file against the member of the original wheel that it came from.

use super::evidence::help_for_changed;
use crate::audit::distribution::WheelMember;
use crate::audit::installed_files::InstalledFile;
use crate::audit::owners::Owner;
use crate::installed::{Content, Reader};
use crate::report::{Finding, Help, Rule};

#[derive(Clone, Copy)]
pub(super) enum ByWheel<'a> {
    /// The distribution is not compared with a wheel.
    NoWheel,
    Same(&'a WheelMember),
    Differs(&'a WheelMember),
    /// Installers make the file, so no wheel has it.
    Generated,
    /// It is neither in the wheel nor made by installers.
    Extra,
}

impl<'a> ByWheel<'a> {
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

    /// The finding for a file against which RECORD has nothing to say.
    pub fn hidden_fault(self, owner: Owner<'_>, content: &Content) -> Option<Finding> {
        let finding = |fault| Finding::about(Rule::OriginMismatch, &owner.label(), fault);
        match self {
            Self::NoWheel | Self::Same(_) | Self::Generated => None,
            Self::Extra => Some(finding("is listed in RECORD, but is not in the wheel")),
            Self::Differs(member) => {
                let actual = content.hash(member.hash.algorithm());
                let actual = actual.map(|hash| hash.to_string()).unwrap_or_default();
                let finding = finding("differs from the wheel's, and RECORD does not show it");
                Some(finding.with_values(member.hash, actual))
            }
        }
    }

    /// Adds what the wheel tells of why a file and its row differ.
    pub fn explain(self, mismatch: Finding, content: &Content) -> Finding {
        match self {
            Self::NoWheel | Self::Generated | Self::Extra => {
                mismatch.with_help(help_for_changed(content))
            }
            Self::Differs(_) => mismatch
                .with_remark("; it changed after install")
                .with_help(help_for_changed(content)),
            Self::Same(member)
                if member.is_shipped_broken || mismatch.rule() == Rule::SizeMismatch =>
            {
                mismatch
                    .with_remark("; it is as in the wheel, which shipped broken")
                    .with_help(Help::ShippedBroken)
            }
            Self::Same(_) => mismatch
                .with_remark("; it is as in the wheel, so RECORD was changed after install")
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
