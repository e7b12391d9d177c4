//! The settings that every command shares.

use crate::engine::{CancellationToken, Engine, Progress, Threads};
use crate::limits::Limits;
use crate::lock::Lock;
use crate::report::{Glob, Level, Policy, Rule};
use std::sync::Arc;
use std::time::Instant;

/// Settings for verification, and the threads that do it.
///
/// Make one and reuse it: clones share the threads, it can be used from several threads at once,
/// and it works in a forked child, where it starts threads anew. [`Auditor`](crate::Auditor),
/// [`Differ`](crate::Differ) and [`Repairer`](crate::Repairer) take one too.
///
/// ```
/// use truewheel::{Rule, Verifier, Wheel};
///
/// let verifier = Verifier::new().strict(true).allow(Rule::TagMismatch);
/// let report = verifier.verify(&Wheel::from_bytes("demo-1.0-py3-none-any.whl", "<html>")?)?;
/// assert!(!report.passed());
/// assert_eq!(report.findings()[0].rule(), Rule::ArchiveInvalid);
/// # Ok::<(), truewheel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Verifier {
    pub(crate) engine: Engine,
    pub(crate) policy: Policy,
    pub(crate) lock: Option<Arc<Lock>>,
}

impl Verifier {
    /// A verifier with the defaults: only errors fail, all cores are used, and the default
    /// [`Limits`] apply.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes warnings fail too.
    pub fn strict(mut self, strict: bool) -> Self {
        self.policy.strict = Some(strict);
        self
    }

    /// Turns a rule's findings into notes. If several settings match a finding, the last one
    /// counts.
    ///
    /// An exceeded limit still leaves the outcome incomplete.
    pub fn allow(mut self, rule: Rule) -> Self {
        self.policy.set_level(rule, None, Level::Note);
        self
    }

    /// Like [`allow`](Self::allow), for findings whose path matches.
    pub fn allow_at(mut self, rule: Rule, paths: Glob) -> Self {
        self.policy.set_level(rule, Some(paths), Level::Note);
        self
    }

    /// Turns a rule's findings into errors.
    pub fn deny(mut self, rule: Rule) -> Self {
        self.policy.set_level(rule, None, Level::Error);
        self
    }

    /// Sets the number of threads. With 1, no thread is started. With 0, the default, there is one
    /// for each core.
    pub fn jobs(mut self, jobs: usize) -> Self {
        self.engine.threads = Threads::new(jobs);
        self.with_own_threads_if_interruptible()
    }

    /// Sets the limits on input.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.engine.limits = limits;
        self
    }

    /// Also requires each wheel's name, version and digest to be in a lock.
    pub fn lock(mut self, lock: Lock) -> Self {
        self.lock = Some(Arc::new(lock));
        self
    }

    /// Calls a function as hashing is planned and done.
    pub fn progress(mut self, callback: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.engine.on_progress = Arc::new(callback);
        self
    }

    /// Ends every run with [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled) once the token is
    /// cancelled. Runs stop in the same way as at a [`deadline`](Self::deadline).
    pub fn cancellation(mut self, token: CancellationToken) -> Self {
        self.engine.interruption.token = Some(token);
        self.with_own_threads_if_interruptible()
    }

    /// Ends every run with [`ErrorKind::DeadlinePassed`](crate::ErrorKind::DeadlinePassed) from
    /// this time on.
    ///
    /// Set it on a clone for each request; the original verifier is not affected. A clone never
    /// queues behind another request: up to four clones at a time get their own threads, and
    /// further ones run on the calling thread. The run returns within about 100 ms of the deadline,
    /// unless a reader or a visitor blocks, and all of its work has then stopped.
    ///
    /// ```
    /// use std::time::{Duration, Instant};
    /// use truewheel::{ErrorKind, Verifier, Wheel};
    ///
    /// let wheel = Wheel::open("fixtures/good/demo-1.0-py3-none-any.whl")?;
    /// let verifier = Verifier::new();
    /// let late = verifier.clone().deadline(Instant::now()).verify(&wheel);
    /// assert_eq!(late.unwrap_err().kind(), ErrorKind::DeadlinePassed);
    ///
    /// let in_an_hour = Instant::now() + Duration::from_secs(3600);
    /// assert!(verifier.clone().deadline(in_an_hour).verify(&wheel)?.passed());
    /// # Ok::<(), truewheel::Error>(())
    /// ```
    pub fn deadline(mut self, deadline: Instant) -> Self {
        self.engine.interruption.deadline = Some(deadline);
        self.with_own_threads_if_interruptible()
    }

    /// Gives an interruptible run its own thread pool. While queued behind other runs in a shared
    /// pool, it could not notice a cancellation or a deadline.
    fn with_own_threads_if_interruptible(mut self) -> Self {
        if self.engine.interruption.is_possible() {
            self.engine.threads = self.engine.threads.separate();
        }
        self
    }
}
