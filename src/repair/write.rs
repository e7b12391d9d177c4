//! Writes the repaired wheel atomically, and verifies it before it gets its final name.

use super::plan::{self, Plan};
use crate::digest::{Algorithm, Hash};
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::examine::ExaminedWheel;
use crate::format::RecordWriter;
use crate::source::Wheel;
use crate::source::archive::{self, Replacement};
use crate::verify::{Verdict, Verifier};
use std::collections::HashMap;
use std::path::Path;
use std::{fs, io};
use tempfile::NamedTempFile;

/// Writes `output` with a new RECORD, or as a copy if the plan has nothing to do. Returns its
/// SHA-256.
pub(super) fn write(
    original: &ExaminedWheel<'_>,
    plan: &Plan,
    verifier: &Verifier,
    output: &Path,
) -> Result<Hash> {
    let contents = &original.contents;
    let temporary = temporary_beside(output)?;
    let file = temporary.as_file();
    if plan.is_empty() {
        contents.wheel.copy_to(file, output, contents.engine)?;
    } else {
        let name = plan::record_path(original);
        let content = new_record(original, &name).at(output)?;
        let record = Replacement {
            name: &name,
            content: &content,
        };
        archive::write_replacing(contents, &record, file, output)?;
    }
    file.sync_all().at(output)?;

    let repaired = Wheel::from_file_at(contents.path().to_owned(), file.try_clone().at(output)?)?;
    confirm(original, &repaired, verifier)?;
    let hash = repaired.hash(Algorithm::Sha256, contents.engine)?;
    drop(repaired);
    temporary
        .persist(output)
        .map_err(|failure| Error::io(output, failure.error))?;
    Ok(hash)
}

fn temporary_beside(output: &Path) -> Result<NamedTempFile> {
    let folder = match output.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    };
    fs::create_dir_all(folder).at(folder)?;
    let mut builder = tempfile::Builder::new();
    // If the process is killed, the leftover temporary file must not look like a wheel.
    builder.prefix(".truewheel-").suffix(".tmp");
    // Request mode 0o666, so that the umask sets the permissions as for any new file.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    builder.tempfile_in(folder).at(folder)
}

fn new_record(wheel: &ExaminedWheel<'_>, own_path: &str) -> io::Result<Vec<u8>> {
    let mut writer = RecordWriter::new(Vec::new());
    for file in plan::files_to_list(wheel) {
        if let Some(hash) = file.hash() {
            writer.unchecked_file(&file.member.name, &hash, file.member.size)?;
        }
    }
    writer.unchecked_own_row(own_path)?;
    writer.finish()
}

/// Verifies the new wheel. It must need no further repair, and contain exactly the files that were accepted.
fn confirm(original: &ExaminedWheel<'_>, repaired: &Wheel, verifier: &Verifier) -> Result<()> {
    // No lock can have the digest of a file that was just written.
    let verifier = Verifier {
        lock: None,
        ..verifier.clone()
    };
    let verdict = verifier.verdict(repaired)?;
    let Some(fault) = fault_of_repaired(original, &verdict) else {
        return Ok(());
    };
    let cause = format!("the repaired wheel does not verify: {fault}");
    Err(Error::new(ErrorKind::NotWritten, repaired.path(), cause))
}

fn fault_of_repaired(original: &ExaminedWheel<'_>, verdict: &Verdict<'_>) -> Option<String> {
    let repaired = match verdict {
        Verdict::Examined(verified) => &verified.wheel,
        Verdict::Refused { reason, .. } => return Some(reason.message().to_owned()),
    };
    let plan = Plan::of(verdict);
    let unchecked = verdict.report().unchecked();
    if let Some(finding) = unchecked.or(plan.obstacles.first()).or(plan.mended.first()) {
        return Some(finding.message().to_owned());
    }
    if !plan.is_empty() {
        return Some("RECORD does not have a matching hash for every file".to_owned());
    }
    if files_but_record(original) != files_but_record(repaired) {
        return Some("a member other than RECORD differs".to_owned());
    }
    None
}

/// What installers act on in each file but RECORD: its content, and whether it is a program or a
/// link.
fn files_but_record<'a>(wheel: &'a ExaminedWheel<'_>) -> HashMap<&'a str, impl PartialEq + use<>> {
    let mut files = HashMap::new();
    for file in wheel.files() {
        let member = file.member;
        let installed_as = (
            file.sha256.copied(),
            member.is_executable(),
            member.is_symlink(),
        );
        files.insert(&*member.name, installed_as);
    }
    files.remove(plan::record_path(wheel).as_str());
    files
}
