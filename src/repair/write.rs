//! Writing the repaired wheel so that it appears whole and verified, or not at all.

use super::plan;
use crate::digest::{Algorithm, Hash};
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::examine::pass::{Examined, examine_whole};
use crate::format::RecordWriter;
use crate::report::{Level, Rule};
use crate::source::Wheel;
use crate::source::archive::zip_crate;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::Path;

/// Writes `output` with a new RECORD, or else as a copy, and gives its SHA-256.
pub(super) fn write(wheel: &Examined<'_>, new_record: bool, output: &Path) -> Result<Hash> {
    let folder = output
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    fs::create_dir_all(folder).at(folder)?;
    // What a kill leaves behind is not named like a wheel.
    let mut builder = tempfile::Builder::new();
    builder.prefix(".truewheel-").suffix(".tmp");
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut temporary = builder.tempfile_in(folder).at(folder)?;
    match wheel.contents.wheel.storage() {
        Some(storage) if !new_record => {
            _ = io::copy(&mut storage.whole(), temporary.as_file_mut()).at(output)?
        }
        _ => zip_crate::write_replacing(
            &wheel.contents,
            &wheel.layout.path("RECORD"),
            &record(wheel).at(output)?,
            temporary.as_file(),
            output,
        )?,
    }
    temporary.as_file().sync_all().at(output)?;
    confirm(wheel, temporary.path())?;
    let (hash, _) = File::open(temporary.path())
        .and_then(|file| Hash::of_reader(Algorithm::Sha256, file))
        .at(output)?;
    temporary
        .persist(output)
        .map_err(|failure| Error::io(output, failure.error))?;
    Ok(hash)
}

fn record(wheel: &Examined<'_>) -> io::Result<Vec<u8>> {
    let mut writer = RecordWriter::new(Vec::new());
    for (index, member) in plan::listed(wheel) {
        if let Some(digest) = &wheel.digests[index] {
            writer.file(&member.name, &Hash::from_sha256(digest), member.size)?;
        }
    }
    writer.unhashed(&wheel.layout.path("RECORD"))?;
    writer.finish()
}

/// The new wheel must be a sound archive with a faultless RECORD, and hold the very files that were accepted.
fn confirm(original: &Examined<'_>, written: &Path) -> Result<()> {
    let path = original.contents.wheel.path();
    let wheel = Wheel::open(written)?.named(path);
    let repaired = examine_whole(&wheel, original.contents.engine)?;
    let not_written = |cause: &str| {
        Err(Error::new(
            ErrorKind::NotWritten,
            path,
            format_args!("the repaired wheel does not verify: {cause}"),
        ))
    };
    let is_fault = |rule: Rule| {
        rule.topic() == Rule::RecordSyntax.topic()
            || (rule.topic() == Rule::ArchiveInvalid.topic()
                && rule.level() == Level::Error
                && !matches!(rule, Rule::PathConflict | Rule::DataDirInvalid))
    };
    if let Some(finding) = repaired
        .findings
        .iter()
        .find(|finding| is_fault(finding.rule()))
    {
        return not_written(finding.message());
    }
    let record = original.layout.path("RECORD");
    let [before, after] = [original, &repaired].map(|wheel| {
        let others = wheel.files().filter(|(_, member)| *member.name != record);
        HashMap::<_, _>::from_iter(others.map(|(index, member)| {
            (
                &member.name,
                (
                    wheel.digests[index],
                    member.is_executable(),
                    member.is_symlink(),
                ),
            )
        }))
    });
    if before == after {
        Ok(())
    } else {
        not_written("a member other than RECORD differs")
    }
}
