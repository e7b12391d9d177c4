//! Is a wheel what its RECORD, METADATA and WHEEL say it is?

mod inspect;
mod release;
mod sidecar;

pub use inspect::{Inspection, ListedFile};

use crate::error::Result;
use crate::examine::pass as examine;
use crate::limits::Limits;
use crate::lock::{self, Lock};
use crate::report::{Glob, Level, Policy, Report, Rule, Summary};
use crate::source::{Engine, Progress, Wheel, discover};
use crate::threads::Threads;
use std::path::Path;
use std::sync::Arc;

/// Verifies a wheel file or an unpacked wheel with the default settings.
///
/// A faulty wheel is a [`Report`] that has not passed. `Err` means that it could not be read.
pub fn verify(path: impl AsRef<Path>) -> Result<Report> {
    Verifier::new().verify(&Wheel::open(path)?)
}

/// Settings for verification, and the threads that do it.
///
/// Make one and reuse it: clones share the threads, and it can be used from several threads at once.
/// [`Auditor`](crate::Auditor), [`Differ`](crate::Differ) and [`Repairer`](crate::Repairer) take one too.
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
    /// The defaults: only errors fail, all cores work, and the default [`Limits`] hold.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes warnings fail too.
    pub fn strict(mut self, strict: bool) -> Self {
        self.policy.strict = strict;
        self
    }

    /// Turns a rule's findings into notes. Of several settings that fit a finding, the last one counts.
    ///
    /// An exceeded limit leaves the outcome incomplete even so.
    pub fn allow(mut self, rule: Rule) -> Self {
        self.policy.overrides.push((rule, None, Level::Note));
        self
    }

    /// Like [`allow`](Self::allow), for findings whose path matches.
    pub fn allow_at(mut self, rule: Rule, paths: Glob) -> Self {
        self.policy.overrides.push((rule, Some(paths), Level::Note));
        self
    }

    /// Turns a rule's findings into errors.
    pub fn deny(mut self, rule: Rule) -> Self {
        self.policy.overrides.push((rule, None, Level::Error));
        self
    }

    /// The number of threads. With 1, none is started. With 0, the default, there is one for each core.
    pub fn jobs(mut self, jobs: usize) -> Self {
        self.engine.threads = Threads::new(jobs);
        self
    }

    /// Sets the bounds on input.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.engine.limits = limits;
        self
    }

    /// Also requires each wheel's name, version and digest to be in a lock.
    pub fn lock(mut self, lock: Lock) -> Self {
        self.lock = Some(Arc::new(lock));
        self
    }

    /// Streams every member through zlib-rs and sha2, without the faster paths.
    ///
    /// No C code then touches the input, and deflate streams are judged exactly as strictly as by Python.
    pub fn plain(mut self, plain: bool) -> Self {
        self.engine.plain = plain;
        self
    }

    /// Calls a function as hashing is planned and done.
    pub fn progress(mut self, callback: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.engine.progress = Arc::new(callback);
        self
    }

    /// Verifies one wheel. For one that was opened from a file, a `.metadata` file beside it is compared too.
    ///
    /// A faulty wheel is a [`Report`] that has not passed. `Err` means that it could not be read.
    pub fn verify(&self, wheel: &Wheel) -> Result<Report> {
        let examine = || examine::examine(wheel, &self.engine);
        let (examined, lock_finding) = match &self.lock {
            Some(lock) => self
                .engine
                .threads
                .join(examine, || lock::check_wheel(lock, wheel, &self.engine)),
            None => (examine(), Ok(None)),
        };
        let (mut report, mut findings) = match examined? {
            Ok(mut examined) => {
                examined.findings.extend(sidecar::check(&examined)?);
                examined.into_report()
            }
            Err(findings) => (examine::report_by_name(wheel), findings),
        };
        findings.extend(lock_finding?);
        report.add(findings, &self.policy);
        Ok(report)
    }

    /// Verifies wheels, unpacked wheels, and the wheels under any other folder, several at a time.
    ///
    /// Wheels of one release are also compared with each other. `on_report` gets the reports in order, on the
    /// calling thread, and can stop the run with an error. What cannot be read, and a folder without wheels,
    /// gets an incomplete report.
    ///
    /// ```
    /// let mut reports = Vec::new();
    /// let summary = truewheel::Verifier::new().verify_all(["fixtures"], |report| {
    ///     reports.push(report);
    ///     Ok::<(), std::convert::Infallible>(())
    /// })?;
    /// assert_eq!(summary.outcome(), truewheel::Outcome::Failed);
    /// # Ok::<(), std::convert::Infallible>(())
    /// ```
    pub fn verify_all<E>(
        &self,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        mut on_report: impl FnMut(Report) -> Result<(), E>,
    ) -> Result<Summary, E> {
        let (mut summary, mut sdists, mut releases) =
            (Summary::default(), 0, release::Releases::default());
        let wheels = paths.into_iter().flat_map(|path| {
            let found = discover::wheels(path.as_ref());
            sdists += found.sdists;
            found.wheels
        });
        let verify = |path: Result<std::path::PathBuf>| match path {
            Err(error) => Report::from(error),
            Ok(path) => Wheel::open(&path)
                .and_then(|wheel| self.verify(&wheel))
                .unwrap_or_else(|error| Report::unread(&path, error)),
        };
        self.engine.threads.pipeline(wheels, verify, |mut report| {
            report.add(releases.check(&report), &self.policy);
            summary.add(&report);
            on_report(report)
        })?;
        summary.sdists = sdists;
        Ok(summary)
    }

    /// Reads a wheel's metadata and list of files under this verifier's limits, without verifying them.
    pub fn inspect(&self, wheel: &Wheel) -> Result<Inspection> {
        inspect::inspect(wheel, &self.engine)
    }
}
