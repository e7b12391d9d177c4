//! The records at the end of an archive, which lead to its central directory.

use super::header::FieldReader;
use crate::report::{Finding, Findings, Rule};
use crate::source::storage::{ReadAt, Storage};
use crate::text::counted;
use std::io;

const END_SIGNATURE: &[u8] = b"PK\x05\x06";
const END_LENGTH: usize = 22;
const LONGEST_COMMENT: usize = u16::MAX as usize;

const ZIP64_END_SIGNATURE: &[u8] = b"PK\x06\x06";
const ZIP64_END_LENGTH: usize = 56;
/// The length that the record declares for itself, which omits its signature and that field.
const ZIP64_END_DECLARED_LENGTH: u64 = 44;
const LOCATOR_SIGNATURE: &[u8] = b"PK\x06\x07";
const LOCATOR_LENGTH: usize = 20;

/// What the end records declare about the central directory.
pub(super) struct EndRecord {
    /// Where the end records start, and so where the directory should stop.
    pub position: u64,
    disk: u64,
    directory_disk: u64,
    count_on_disk: u64,
    pub count: u64,
    pub directory_size: u64,
    pub directory_offset: u64,
}

/// Reads the last end record in the file, as Python does. Returns `None` if there is none.
pub(super) fn find(storage: &Storage, findings: &mut Findings) -> io::Result<Option<EndRecord>> {
    let Some(tail) = from_last_signature(storage)? else {
        return Ok(None);
    };
    if tail.len() < END_LENGTH {
        return Ok(None);
    }
    let mut fields = FieldReader::after_signature(&tail);
    let mut end = EndRecord {
        position: storage.len() - tail.len() as u64,
        disk: fields.u16().into(),
        directory_disk: fields.u16().into(),
        count_on_disk: fields.u16().into(),
        count: fields.u16().into(),
        directory_size: fields.u32().into(),
        directory_offset: fields.u32().into(),
    };
    let comment_length = usize::from(fields.u16());
    findings.extend(check_comment(comment_length, fields.rest()));

    let zip64_length = ZIP64_END_LENGTH + LOCATOR_LENGTH;
    if let Some(position) = end.position.checked_sub(zip64_length as u64) {
        let bytes = storage.bytes(position, zip64_length)?;
        let (record, locator) = bytes.split_at(ZIP64_END_LENGTH);
        if locator.starts_with(LOCATOR_SIGNATURE) {
            if !record.starts_with(ZIP64_END_SIGNATURE) {
                return Ok(None);
            }
            end = read_zip64(position, record, locator, &end, findings);
        }
    }

    if end.disk != 0 || end.directory_disk != 0 || end.count_on_disk != end.count {
        let message = "the end record declares several disks, or two different member counts";
        findings.push(inconsistent(message));
    }
    Ok(Some(end))
}

/// The bytes from the last end signature to the end of the file.
fn from_last_signature(storage: &Storage) -> io::Result<Option<Vec<u8>>> {
    let last_bytes = |most: usize| {
        let start = storage.len().saturating_sub(most as u64);
        storage.start_of(start..storage.len(), most)
    };
    // Nearly every archive ends with the record, whose last field says that there is no comment.
    let short_tail = last_bytes(END_LENGTH)?;
    if short_tail.starts_with(END_SIGNATURE) && short_tail.ends_with(&[0, 0]) {
        return Ok(Some(short_tail.into_owned()));
    }
    let long_tail = last_bytes(END_LENGTH + LONGEST_COMMENT)?;
    let start = memchr::memmem::rfind(&long_tail, END_SIGNATURE);
    Ok(start.map(|start| long_tail[start..].to_vec()))
}

fn read_zip64(
    position: u64,
    record: &[u8],
    locator: &[u8],
    ordinary: &EndRecord,
    findings: &mut Findings,
) -> EndRecord {
    let mut fields = FieldReader::after_signature(record);
    let declared_length = fields.u64();
    let _versions = fields.u32();
    let end = EndRecord {
        position,
        disk: fields.u32().into(),
        directory_disk: fields.u32().into(),
        count_on_disk: fields.u64(),
        count: fields.u64(),
        directory_size: fields.u64(),
        directory_offset: fields.u64(),
    };

    let mut fields = FieldReader::after_signature(locator);
    let record_disk = fields.u32();
    let record_offset = fields.u64();
    let disks = fields.u32();
    let fit_together = declared_length == ZIP64_END_DECLARED_LENGTH
        && record_offset == end.directory_offset.wrapping_add(end.directory_size)
        && record_disk == 0
        && disks <= 1;
    if !fit_together {
        findings.push(inconsistent(
            "the ZIP64 end record and its locator do not match",
        ));
    } else if !ordinary.agrees_with_zip64(&end) {
        findings.push(inconsistent(
            "the ZIP64 end record contradicts the ordinary one",
        ));
    }
    end
}

impl EndRecord {
    /// Whether each field equals that of the ZIP64 record, or is the all-ones marker that defers to it.
    fn agrees_with_zip64(&self, wide: &Self) -> bool {
        let agrees_16 = |ours: u64, theirs: u64| ours == theirs || ours == u64::from(u16::MAX);
        let agrees_32 = |ours: u64, theirs: u64| ours == theirs || ours == u64::from(u32::MAX);
        agrees_16(self.disk, wide.disk)
            && agrees_16(self.directory_disk, wide.directory_disk)
            && agrees_16(self.count_on_disk, wide.count_on_disk)
            && agrees_16(self.count, wide.count)
            && agrees_32(self.directory_size, wide.directory_size)
            && agrees_32(self.directory_offset, wide.directory_offset)
    }
}

fn check_comment(declared_length: usize, after_record: &[u8]) -> Option<Finding> {
    let Some((comment, tail)) = after_record.split_at_checked(declared_length) else {
        return Some(inconsistent(
            "the archive's comment is shorter than declared",
        ));
    };
    if !tail.is_empty() {
        let message = format!(
            "the file has {} of trailing data after the archive",
            counted(tail.len(), "byte")
        );
        return Some(Finding::new(Rule::ArchiveExtraData, message));
    }
    // Every ZIP signature has a byte from 1 to 8, so uv refuses a comment with one.
    if comment.iter().any(|byte| (1..=8).contains(byte)) {
        let message = "the archive's comment is binary, and could hide ZIP records";
        return Some(Finding::new(Rule::ArchiveExtraData, message));
    }
    None
}

fn inconsistent(message: &str) -> Finding {
    Finding::new(Rule::ArchiveInconsistent, message)
}
