//! Listed paths at which there is no regular file.

use crate::audit::bytecode;
use crate::audit::distribution::ExpectedFile;
use crate::audit::owners::Owner;
use crate::examine::row_finding;
use crate::installed::{FileState, Reader, SystemFiles};
use crate::report::{Finding, Help, Rule};

/// Bytecode may be absent, and so may a folder, such as the `__pycache__` that virtualenv lists in
/// advance.
pub(super) fn is_harmless(expected: &ExpectedFile, state: &FileState, reader: &Reader<'_>) -> bool {
    let path = expected.path();
    let is_unhashed = expected.rows.iter().all(|row| row.hash.is_none());
    match state {
        FileState::Absent if bytecode::is_cached(path) => true,
        _ if expected.member.is_some() => false,
        FileState::Absent => {
            let is_compiled = path.ends_with(bytecode::CACHE_FOLDER) || bytecode::is_bytecode(path);
            expected.is_folder || (is_unhashed && is_compiled)
        }
        // A real folder is searched, and a linked one would not be.
        FileState::Folder => (expected.is_folder || is_unhashed) && !reader.is_link(path),
        _ => false,
    }
}

/// Whether a package manager installed the distribution, and left this file out.
pub(super) fn was_never_packaged(owner: Owner<'_>, system: &SystemFiles) -> bool {
    owner.distribution.manager.is_some()
        && owner.expected.member.is_none()
        && !system.contains(owner.expected.path())
}

pub(super) fn finding(owner: Owner<'_>, state: &FileState) -> Finding {
    let Owner {
        distribution,
        expected,
    } = owner;
    let label = owner.label();
    let fault = match state {
        FileState::Absent => "is missing",
        _ => "is no longer a regular file",
    };
    let is_in_wheel = expected.member.is_some();
    let missing = match expected.rows.first() {
        Some(row) => row_finding(Rule::FileMissing, &label, row.line, fault),
        None if is_in_wheel => {
            return Finding::about(Rule::OriginMismatch, &label, fault)
                .with_remark("; the wheel has it, and RECORD has no row");
        }
        None => Finding::about(Rule::FileMissing, &label, fault),
    };
    if distribution.has_wheel() && !is_in_wheel && !distribution.is_generated(expected.path()) {
        return missing
            .with_remark("; the wheel lacks it too, so it shipped broken")
            .with_help(Help::ShippedBroken);
    }
    missing.with_help(Help::Reinstall)
}
