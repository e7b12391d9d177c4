//! Stopping a run early, by cancellation from another thread or at a deadline.

use crate::error::{AtPath, Error, ErrorKind, Result};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

/// Lets one thread end the runs of another. Clones share their state.
///
/// ```
/// use truewheel::{CancellationToken, ErrorKind, Verifier, Wheel};
///
/// let wheel = Wheel::open("fixtures/good/demo-1.0-py3-none-any.whl")?;
/// let verifier = Verifier::new();
///
/// let token = CancellationToken::new();
/// let for_one_request = verifier.clone().cancellation(token.clone());
/// token.cancel();
/// assert_eq!(for_one_request.verify(&wheel).unwrap_err().kind(), ErrorKind::Cancelled);
/// assert!(verifier.verify(&wheel)?.passed());
/// # Ok::<(), truewheel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct CancellationToken(Arc<AtomicBool>);

impl CancellationToken {
    /// A token that is not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Ends every run that has this token, now or later.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) was called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// A run's token and deadline. Once either has fired, it stays so.
#[derive(Clone, Debug, Default)]
pub(crate) struct Interruption {
    pub token: Option<CancellationToken>,
    pub deadline: Option<Instant>,
}

impl Interruption {
    pub fn is_possible(&self) -> bool {
        self.token.is_some() || self.deadline.is_some()
    }

    fn is_cancelled(&self) -> bool {
        self.token
            .as_ref()
            .is_some_and(CancellationToken::is_cancelled)
    }

    fn is_late(&self) -> bool {
        self.deadline
            .is_some_and(|deadline| Instant::now() >= deadline)
    }

    pub fn is_due(&self) -> bool {
        self.is_cancelled() || self.is_late()
    }

    /// Stops iterating on cancellation or at the deadline. Call [`check`](Self::check) afterwards, since the
    /// loop's result may be incomplete.
    pub fn until_due<I: IntoIterator>(&self, items: I) -> impl Iterator<Item = I::Item> {
        items.into_iter().take_while(|_| !self.is_due())
    }

    /// Fails if the run is cancelled or past its deadline. Every loop over unbounded input calls this.
    pub fn check(&self, target: &Path) -> Result<()> {
        if self.is_cancelled() {
            return Err(Error::new(
                ErrorKind::Cancelled,
                target,
                "the run was cancelled",
            ));
        }
        if self.is_late() {
            return Err(Error::new(
                ErrorKind::DeadlinePassed,
                target,
                "the run timed out: its deadline has passed",
            ));
        }
        Ok(())
    }

    /// Sleeps for `pause`, but fails early on cancellation or at the deadline.
    #[cfg(feature = "index")]
    pub fn sleep(&self, pause: std::time::Duration) -> Result<()> {
        let step = std::time::Duration::from_millis(20);
        let start = Instant::now();
        while start.elapsed() < pause && !self.is_due() {
            std::thread::sleep(step.min(pause));
        }
        self.check(Path::new(""))
    }

    /// Wraps a reader so that it fails on cancellation or at the deadline, for loops inside another crate.
    pub fn reader<R>(&self, inner: R) -> InterruptibleReader<'_, R> {
        InterruptibleReader {
            inner,
            interruption: self,
        }
    }

    /// Converts the result of work with a [`reader`](Self::reader), whose I/O error may be the interruption.
    pub fn explain<T>(&self, result: io::Result<T>, target: &Path) -> Result<T> {
        if result.is_err() {
            self.check(target)?;
        }
        result.at(target)
    }
}

pub(crate) struct InterruptibleReader<'a, R> {
    inner: R,
    interruption: &'a Interruption,
}

impl<R: Read> Read for InterruptibleReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.interruption.is_due() {
            // Not `ErrorKind::Interrupted`, which callers of `read` would retry.
            return Err(io::Error::other("the run was ended early"));
        }
        self.inner.read(buffer)
    }
}

impl<R: Seek> Seek for InterruptibleReader<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.inner.seek(to)
    }
}
