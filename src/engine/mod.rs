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
    /// A review or an audit has begun a phase, which ends the one before. A phase may begin more than once.
    #[non_exhaustive]
    Began {
        /// What is done now.
        phase: Phase,
        /// How many times [`Step`](Self::Step) will follow. This is 0 if the phase does not count its work.
        steps: u64,
    },
    /// One of the current phase's steps is done.
    Step,
}

/// A phase of a review or an audit. `Display` gives words for it, such as `comparing packages`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// Wheels are looked up and downloaded.
    Fetching,
    /// The old and the new wheel of each package are compared.
    Comparing,
    /// Indexes are asked about yanked files, publishers and further wheels.
    AskingIndexes,
    /// The wheels for other platforms are examined for risks.
    ExaminingOtherWheels,
    /// Packages and the project's own code are searched for lines that break.
    Searching,
    /// An environment's distributions and files are listed.
    Listing,
    /// The wheels that an environment was installed from are verified.
    VerifyingOriginals,
    /// Cached bytecode is compared with its source.
    CheckingBytecode,
    /// Installed files are hashed and compared.
    CheckingFiles,
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Fetching => "fetching wheels",
            Self::Comparing => "comparing packages",
            Self::AskingIndexes => "asking the indexes",
            Self::ExaminingOtherWheels => "examining the wheels of other platforms",
            Self::Searching => "searching for broken lines",
            Self::Listing => "listing the environment",
            Self::VerifyingOriginals => "verifying the original wheels",
            Self::CheckingBytecode => "checking bytecode",
            Self::CheckingFiles => "checking installed files",
        })
    }
}

#[derive(Clone)]
pub(crate) struct Engine {
    pub threads: Arc<Threads>,
    pub limits: Limits,
    pub interruption: Interruption,
    pub on_progress: Arc<dyn Fn(Progress) + Send + Sync>,
}

impl Engine {
    pub fn begin(&self, phase: Phase, steps: usize) {
        let steps = steps as u64;
        (self.on_progress)(Progress::Began { phase, steps });
    }

    /// Does the work of one step, and reports it.
    pub fn step<R>(&self, work: impl FnOnce() -> R) -> R {
        let result = work();
        (self.on_progress)(Progress::Step);
        result
    }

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
