use super::files::{FileDelta, FileState};
use super::pairing::{self, Files};
use crate::format::Record;

/// Compares what two RECORD files claim, without their wheels. The deltas have no hunks.
///
/// Rows with hashes of different algorithms count as modified, since nothing shows that they are the same.
pub fn diff_records(old: &Record, new: &Record) -> Vec<FileDelta> {
    fn files(record: &Record) -> Files<'_> {
        let rows = record
            .entries()
            .iter()
            .filter(|row| !row.path().ends_with('/'));
        rows.map(|row| {
            (
                row.path(),
                FileState::claimed(row.size(), row.hash().and_then(Result::ok)),
            )
        })
        .collect()
    }
    pairing::pair(files(old), files(new)).0
}
