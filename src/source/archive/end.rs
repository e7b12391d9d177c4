//! The records at the end of an archive, which lead to its central directory.

use super::header::number;
use crate::report::{Finding, Rule};
use crate::source::storage::{ReadAt, Storage};
use crate::text::counted;
use std::io;

const END: &[u8] = b"PK\x05\x06";
const END_LENGTH: usize = 22;
const LOCATOR_LENGTH: usize = 20;
const END64_LENGTH: usize = 56;

pub(super) struct End {
    /// Where the end records start, and so where the directory should stop.
    pub position: u64,
    pub count: u64,
    pub directory_size: u64,
    pub directory_offset: u64,
}

/// Takes the last end record, as Python does. `None` if there is none.
pub(super) fn find(storage: &Storage, findings: &mut Vec<Finding>) -> io::Result<Option<End>> {
    let tail = |length: usize| {
        storage.bytes(
            storage.len().saturating_sub(length as u64),
            length.min(usize::try_from(storage.len()).unwrap_or(length)),
        )
    };
    let mut bytes = tail(END_LENGTH)?;
    let mut start = 0;
    if !(bytes.starts_with(END) && bytes.ends_with(&[0, 0])) {
        bytes = tail(END_LENGTH + 0xFFFF)?;
        start = memchr::memmem::rfind(&bytes, END).unwrap_or(bytes.len());
    }
    let Some((record, after)) = bytes[start..].split_at_checked(END_LENGTH) else {
        return Ok(None);
    };
    check_comment(number::<2>(record, 20) as usize, after, findings);

    let mut inconsistent =
        |message: &str| findings.push(Finding::new(Rule::ArchiveInconsistent, message));
    let mut position = storage.len() - (bytes.len() - start) as u64;
    // Two disk numbers, the counts on this disk and in all, and the directory's size and offset.
    let narrow = [4, 6, 8, 10].map(|at| (number::<2>(record, at), 0xFFFF));
    let narrow = narrow
        .into_iter()
        .chain([12, 16].map(|at| (number::<4>(record, at), 0xFFFF_FFFF)));
    let mut fields: Vec<u64> = narrow.clone().map(|(value, _)| value).collect();
    if let Some(start) = position.checked_sub((END64_LENGTH + LOCATOR_LENGTH) as u64)
        && let bytes = storage.bytes(start, END64_LENGTH + LOCATOR_LENGTH)?
        && let (record, locator) = bytes.split_at(END64_LENGTH)
        && locator.starts_with(b"PK\x06\x07")
    {
        if !record.starts_with(b"PK\x06\x06") {
            return Ok(None);
        }
        position = start;
        fields = [16, 20].map(|at| number::<4>(record, at)).into();
        fields.extend([24, 32, 40, 48].map(|at| number::<8>(record, at)));
        let located = number::<8>(locator, 8) == fields[4].wrapping_add(fields[5]);
        if !located
            || number::<8>(record, 4) != 44
            || number::<4>(locator, 4) != 0
            || number::<4>(locator, 16) > 1
        {
            inconsistent("the ZIP64 end record and its locator do not fit together");
        } else if narrow
            .zip(&fields)
            .any(|((value, deferred), wide)| value != deferred && value != *wide)
        {
            inconsistent("the ZIP64 end record contradicts the ordinary one");
        }
    }
    if fields[..2] != [0, 0] || fields[2] != fields[3] {
        inconsistent("the end record speaks of several disks, or gives two member counts");
    }
    Ok(Some(End {
        position,
        count: fields[3],
        directory_size: fields[4],
        directory_offset: fields[5],
    }))
}

fn check_comment(length: usize, after: &[u8], findings: &mut Vec<Finding>) {
    findings.push(match after.split_at_checked(length) {
        None => Finding::new(
            Rule::ArchiveInconsistent,
            "the archive's comment is shorter than declared",
        ),
        Some((_, tail @ [_, ..])) => Finding::new(
            Rule::ArchiveExtraData,
            format_args!(
                "the file goes on for {} after the archive",
                counted(tail.len(), "byte")
            ),
        ),
        // Every record's signature has such a byte, so uv refuses them.
        Some((comment, [])) if comment.iter().any(|byte| (1..=8).contains(byte)) => Finding::new(
            Rule::ArchiveExtraData,
            "the archive's comment is binary, and could hide ZIP records",
        ),
        Some(_) => return,
    });
}
