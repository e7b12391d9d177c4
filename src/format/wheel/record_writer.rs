//! Writes RECORD.

use crate::digest::Hash;
use std::io::{self, Write};

/// Writes RECORD rows as the specification has them, with LF line ends.
///
/// ```
/// use truewheel::{Algorithm, Hash, RecordWriter};
///
/// let mut writer = RecordWriter::new(Vec::new());
/// writer.file("a,b.txt", &Hash::of_bytes(Algorithm::Sha256, b""), 0)?;
/// writer.unhashed("demo-1.0.dist-info/RECORD")?;
/// assert!(writer.finish()?.starts_with(b"\"a,b.txt\",sha256=47DEQ"));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct RecordWriter<W: Write>(csv::Writer<W>);

impl<W: Write> RecordWriter<W> {
    /// Starts a RECORD.
    pub fn new(output: W) -> Self {
        Self(csv::Writer::from_writer(output))
    }

    /// Adds the row of a file.
    pub fn file(&mut self, path: &str, hash: &Hash, size: u64) -> io::Result<()> {
        Ok(self
            .0
            .write_record([path, &hash.to_string(), &size.to_string()])?)
    }

    /// Adds a row without hash and size, such as RECORD's own.
    pub fn unhashed(&mut self, path: &str) -> io::Result<()> {
        Ok(self.0.write_record([path, "", ""])?)
    }

    /// Flushes the rows and gives back the output.
    pub fn finish(self) -> io::Result<W> {
        self.0.into_inner().map_err(csv::IntoInnerError::into_error)
    }
}
