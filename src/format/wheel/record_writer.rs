//! Writes RECORD.

use super::row_check::{RowCheck, RowError};
use crate::digest::Hash;
use crate::limits::Limits;
use std::io::{self, Write};

/// Writes RECORD rows as the specification has them, with LF line ends.
///
/// [`checked_file`](Self::checked_file) and [`checked_own_row`](Self::checked_own_row) refuse a row
/// that verifying the wheel would report. [`file`](Self::file) and [`unhashed`](Self::unhashed)
/// write any row, as the RECORD of an installed distribution needs; the checks do not see theirs.
///
/// ```
/// use truewheel::{Algorithm, Hash, RecordWriter, RowError};
///
/// let hash = Hash::of_bytes(Algorithm::Sha256, b"");
/// let mut writer = RecordWriter::new(Vec::new());
/// writer.checked_file("a,b.txt", &hash, 0)?;
/// let refusal = writer.checked_file("../a.txt", &hash, 0);
/// assert!(matches!(refusal, Err(RowError::UnsafePath(_))));
/// writer.checked_own_row("demo-1.0.dist-info/RECORD")?;
/// assert!(writer.finish()?.starts_with(b"\"a,b.txt\",sha256=47DEQ"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct RecordWriter<W: Write> {
    csv: csv::Writer<W>,
    check: RowCheck,
}

impl<W: Write> RecordWriter<W> {
    /// Starts a RECORD.
    pub fn new(output: W) -> Self {
        Self::with_limits(output, &Limits::new())
    }

    /// Starts a RECORD whose checked rows must keep within other limits than the defaults.
    pub fn with_limits(output: W, limits: &Limits) -> Self {
        Self {
            csv: csv::Writer::from_writer(output),
            check: RowCheck::new(*limits),
        }
    }

    /// Adds the row of a file in a wheel, unless it is faulty alone or beside the checked rows
    /// before it. A refused row leaves no trace, so writing can go on.
    pub fn checked_file(&mut self, path: &str, hash: &Hash, size: u64) -> Result<(), RowError> {
        self.check.admit_file(path, hash, size)?;
        Ok(self.file(path, hash, size)?)
    }

    /// Adds RECORD's own row, the only one of a wheel without hash and size, under the same checks.
    pub fn checked_own_row(&mut self, path: &str) -> Result<(), RowError> {
        self.check.admit_own_row(path)?;
        Ok(self.unhashed(path)?)
    }

    /// Adds the row of a file, whatever its path and hash.
    pub fn file(&mut self, path: &str, hash: &Hash, size: u64) -> io::Result<()> {
        let row = [path, &hash.to_string(), &size.to_string()];
        Ok(self.csv.write_record(row)?)
    }

    /// Adds a row without hash and size, whatever its path.
    pub fn unhashed(&mut self, path: &str) -> io::Result<()> {
        Ok(self.csv.write_record([path, "", ""])?)
    }

    /// Flushes the rows and gives back the output.
    pub fn finish(self) -> io::Result<W> {
        let output = self.csv.into_inner();
        output.map_err(csv::IntoInnerError::into_error)
    }
}
