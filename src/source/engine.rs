use crate::limits::Limits;
use crate::threads::Threads;
use std::fmt;
use std::sync::Arc;

/// A step of long work. It is reported from any thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// This many more bytes are to be hashed.
    #[non_exhaustive]
    Planned {
        /// Their number.
        bytes: u64,
    },
    /// This many more bytes were hashed.
    #[non_exhaustive]
    Hashed {
        /// Their number.
        bytes: u64,
    },
}

/// How input is read, as opposed to how it is judged.
#[derive(Clone)]
pub(crate) struct Engine {
    pub threads: Arc<Threads>,
    pub limits: Limits,
    /// Stream every member through zlib-rs and sha2 alone.
    pub plain: bool,
    pub progress: Arc<dyn Fn(Progress) + Send + Sync>,
}

impl Default for Engine {
    fn default() -> Self {
        Self {
            threads: Threads::new(0),
            limits: Limits::new(),
            plain: false,
            progress: Arc::new(|_| ()),
        }
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine")
            .field("jobs", &self.threads.count())
            .field("limits", &self.limits)
            .finish_non_exhaustive()
    }
}
