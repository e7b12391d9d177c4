//! Files that several distributions install, so that the last one overwrites the others.

use super::matches::{ScriptMatch, WheelMatch, is_as_recorded};
use crate::audit::installed_files::{InstalledFile, Writers};
use crate::audit::owners::{Owner, Owners};
use crate::format::layout::module_name;
use crate::installed::{Content, Reader};
use crate::report::{Finding, Help, Rule};
use crate::source::files;

/// The finding for a file that does not match `owner`'s copy, if it matches another distribution's.
pub(super) fn finding<'a>(
    owner: Owner<'_>,
    file: &InstalledFile<'a>,
    content: &Content,
    owners: &Owners<'a>,
    reader: &Reader<'_>,
) -> Option<Finding> {
    if owners.of(file.path).len() < 2 {
        return None;
    }
    let writers = file.writers(|| find_writers(file, content, owners, reader));
    // If the owner has an original wheel, only a match with another wheel counts, not with a RECORD.
    let writer = if owner.distribution.has_wheel() {
        writers.by_wheel?
    } else {
        writers.by_wheel_or_record?
    };
    let fault = format!("was overwritten by {}", writer.distribution.folder);
    let finding = Finding::about(Rule::FileShared, &owner.label(), fault);
    if is_code(owner) {
        return Some(finding);
    }
    Some(finding.with_help(Help::SharedData))
}

fn is_code(owner: Owner<'_>) -> bool {
    let path = owner.expected.path();
    let name = files::name_of(path);
    module_name(&name).is_some()
        || name.ends_with(".pth")
        || name.contains(".so.")
        || owner.distribution.site.is_script(path)
}

fn find_writers<'a>(
    file: &InstalledFile<'a>,
    content: &Content,
    owners: &Owners<'a>,
    reader: &Reader<'_>,
) -> Writers<'a> {
    let mut writers = Writers::default();
    for &owner in owners.of(file.path) {
        let by_wheel = WheelMatch::of(owner, file, content, reader);
        let by_script = ScriptMatch::of(owner, file, content, by_wheel, owners.system, reader);
        match (by_wheel, by_script) {
            (WheelMatch::Same(_), _) | (WheelMatch::Generated, ScriptMatch::Sound) => {
                writers.by_wheel.get_or_insert(owner);
                writers.by_wheel_or_record.get_or_insert(owner);
            }
            (WheelMatch::NoWheel, _) if is_as_recorded(owner, content) => {
                writers.by_wheel_or_record.get_or_insert(owner);
            }
            _ => {}
        }
    }
    writers
}
