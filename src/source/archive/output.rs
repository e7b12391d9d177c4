//! An output for the zip crate that never fails in its hands.
//!
//! A `ZipWriter` that has failed tries to finish the archive when it is dropped, and prints to
//! standard error if that fails too, as on a full disk. So the first error is kept here for the
//! caller, and everything after it is discarded.

use std::cell::Cell;
use std::io::{self, Seek, SeekFrom, Write};

/// The first error of a [`QuietOutput`], until it is taken.
#[derive(Default)]
pub(super) struct KeptError(Cell<Option<io::Error>>);

impl KeptError {
    pub fn check(&self) -> io::Result<()> {
        match self.0.take() {
            Some(error) => Err(error),
            None => Ok(()),
        }
    }
}

pub(super) struct QuietOutput<'a, W> {
    /// `None` once it has failed.
    inner: Option<W>,
    error: &'a KeptError,
    /// As they would be if nothing had failed, since zip computes with them.
    position: u64,
    length: u64,
}

impl<'a, W> QuietOutput<'a, W> {
    /// `inner` must be empty.
    pub fn new(inner: W, error: &'a KeptError) -> Self {
        Self {
            inner: Some(inner),
            error,
            position: 0,
            length: 0,
        }
    }

    fn attempt<T>(&mut self, operation: impl FnOnce(&mut W) -> io::Result<T>) {
        if let Some(inner) = &mut self.inner
            && let Err(error) = operation(inner)
        {
            self.error.0.set(Some(error));
            self.inner = None;
        }
    }
}

impl<W: Write> Write for QuietOutput<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|inner| inner.write_all(bytes));
        self.position += bytes.len() as u64;
        self.length = self.length.max(self.position);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(Write::flush);
        Ok(())
    }
}

impl<W: Seek> Seek for QuietOutput<'_, W> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let target = match to {
            SeekFrom::Start(offset) => offset,
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset),
            SeekFrom::End(offset) => self.length.saturating_add_signed(offset),
        };
        if target != self.position {
            self.attempt(|inner| inner.seek(SeekFrom::Start(target)));
            self.position = target;
        }
        Ok(target)
    }
}
