//! Hashes a stream into a RECORD row: `cargo run --example record_row [FILE]`.

use std::fs::File;
use std::io;
use truewheel::{Algorithm, Hash, RecordWriter};

const FIXTURE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/fixtures/good/demo-1.0-py3-none-any.whl"
);

fn main() -> io::Result<()> {
    let path = std::env::args_os().nth(1).unwrap_or(FIXTURE.into());
    let (hash, size) = Hash::of_reader(Algorithm::Sha256, File::open(&path)?)?;
    let mut record = RecordWriter::new(io::stdout());
    record.file(&path.to_string_lossy(), &hash, size)?;
    record.finish().map(drop)
}
