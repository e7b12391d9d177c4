//! What every run works with: its threads, limits, cancellation and progress.

mod cancel;
mod per_process;
mod pool;
#[cfg(feature = "code")]
mod quota;
mod threads;

pub use cancel::CancellationToken;

pub(crate) use cancel::Interruption;
pub(crate) use threads::Threads;
#[cfg(feature = "index")]
pub(crate) use threads::within_open_file_limit;

use crate::limits::Limits;
use std::fmt;
use std::sync::Arc;

/// A step of long work, for [`Verifier::progress`](crate::Verifier::progress). Any thread may
/// report one.
///
/// ```
/// use std::sync::Arc;
/// use std::sync::atomic::{AtomicU64, Ordering};
/// use truewheel::verify::Progress;
/// use truewheel::{Verifier, Wheel};
///
/// let hashed = Arc::new(AtomicU64::new(0));
/// let counter = Arc::clone(&hashed);
/// let verifier = Verifier::new().progress(move |step| {
///     if let Progress::Hashed { bytes, .. } = step {
///         counter.fetch_add(bytes, Ordering::Relaxed);
///     }
/// });
/// assert!(verifier.verify(&Wheel::open("fixtures/good/demo-1.0-py3-none-any.whl")?)?.passed());
/// assert!(hashed.load(Ordering::Relaxed) > 0);
/// # Ok::<(), truewheel::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// This many more bytes are to be hashed.
    #[non_exhaustive]
    Planned {
        /// The number of bytes.
        bytes: u64,
    },
    /// This many more bytes were hashed.
    #[non_exhaustive]
    Hashed {
        /// The number of bytes.
        bytes: u64,
    },
    /// This many more bytes are to be downloaded.
    #[non_exhaustive]
    ToDownload {
        /// The number of bytes.
        bytes: u64,
    },
    /// This many more bytes were downloaded.
    #[non_exhaustive]
    Downloaded {
        /// The number of bytes.
        bytes: u64,
    },
}

#[derive(Clone)]
pub(crate) struct Engine {
    pub threads: Arc<Threads>,
    pub limits: Limits,
    pub interruption: Interruption,
    pub on_progress: Arc<dyn Fn(Progress) + Send + Sync>,
}

impl Engine {
    pub fn report_planned(&self, bytes: u64) {
        (self.on_progress)(Progress::Planned { bytes });
    }

    pub fn report_hashed(&self, bytes: u64) {
        (self.on_progress)(Progress::Hashed { bytes });
    }
}

impl Default for Engine {
    fn default() -> Self {
        Self {
            threads: Threads::new(0),
            limits: Limits::new(),
            interruption: Interruption::default(),
            on_progress: Arc::new(|_| ()),
        }
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine")
            .field("jobs", &self.threads.count())
            .field("limits", &self.limits)
            .field("interruption", &self.interruption)
            .finish_non_exhaustive()
    }
}
