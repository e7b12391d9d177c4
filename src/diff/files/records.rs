//! Comparing two RECORD files.

use super::file_delta::FileDelta;
use super::pairing;
use super::state::{FileState, NamedFile};
use crate::cancel::Interruption;
use crate::format::Record;
use crate::sides::Sides;

/// Compares what two RECORD files claim, without their wheels. The deltas have no hunks.
///
/// Rows with hashes of different algorithms count as modified, since nothing shows that they are
/// the same.
pub fn diff_records(old: &Record, new: &Record) -> Vec<FileDelta> {
    let files = Sides { old, new }.map(listed_files);
    pairing::pair(files.as_ref().map(Vec::as_slice), &Interruption::default()).changed
}

fn listed_files(record: &Record) -> Vec<NamedFile<'_>> {
    let mut files = Vec::new();
    for row in record.entries() {
        if !row.path().ends_with('/') {
            files.push(NamedFile {
                path: row.path(),
                state: FileState::of_row(row),
            });
        }
    }
    files
}
