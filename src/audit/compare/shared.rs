//! Files that several distributions install, of which the last overwrites the others.

use super::by_record::is_as_recorded;
use super::by_script::ByScript;
use super::by_wheel::ByWheel;
use super::evidence::Evidence;
use crate::audit::installed_files::{InstalledFile, Writers};
use crate::audit::owners::Owner;
use crate::format::layout::module_name;
use crate::installed::Content;
use crate::report::{Finding, Help, Rule};
use crate::source::files;

/// The finding if a file that is not `owner`'s copy is that of another distribution.
pub(super) fn overwritten<'a>(
    owner: Owner<'_>,
    file: &InstalledFile<'a>,
    content: &Content,
    evidence: Evidence<'a, '_>,
) -> Option<Finding> {
    if evidence.owners.of(file.path).len() < 2 {
        return None;
    }
    let writers = file.writers(|| find_writers(file, content, evidence));
    // Against a wheel, only another wheel's word counts.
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
    evidence: Evidence<'a, '_>,
) -> Writers<'a> {
    let mut writers = Writers::default();
    for &owner in evidence.owners.of(file.path) {
        let by_wheel = ByWheel::of(owner, file, content, evidence.reader);
        let by_script = ByScript::of(owner, file, content, by_wheel, evidence);
        match (by_wheel, by_script) {
            (ByWheel::Same(_), _) | (ByWheel::Generated, ByScript::Sound) => {
                writers.by_wheel.get_or_insert(owner);
                writers.by_wheel_or_record.get_or_insert(owner);
            }
            (ByWheel::NoWheel, _) if is_as_recorded(owner, content) => {
                writers.by_wheel_or_record.get_or_insert(owner);
            }
            _ => {}
        }
    }
    writers
}
