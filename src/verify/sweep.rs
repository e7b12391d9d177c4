//! Verifying many wheels at a time.

use super::release::Releases;
use super::targets::Targets;
use super::verifier::Verifier;
use crate::error::{Error, Result};
use crate::report::{Report, Summary, TargetKind};
use crate::source::discover::{self, Found};
use crate::source::{Target, Wheel};
use std::path::Path;
use std::sync::{PoisonError, RwLock};

impl Verifier {
    /// Verifies wheels, unpacked wheels, and the wheels under any other folder, several at a time.
    ///
    /// Sdists are passed over, unless every path names one. Wheels of one release are also compared
    /// with each other. `on_report` gets the reports in order, on the calling thread, and can stop
    /// the run with an error. What cannot be read, and a folder without wheels, gets an incomplete
    /// report. So does the first wheel that a cancellation or a deadline interrupts, and that report
    /// is the last.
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
        on_report: impl FnMut(Report) -> Result<(), E>,
    ) -> Result<Summary, E> {
        let targets = paths.into_iter().map(|path| Ok(Target::new(path.as_ref())));
        self.verify_targets(targets, on_report)
    }

    /// Like [`verify_all`](Self::verify_all), where some wheels were [fetched](crate::Provider). An
    /// error among the targets gets an incomplete report in its place.
    pub fn verify_targets<E>(
        &self,
        targets: impl IntoIterator<Item = Result<Target>>,
        on_report: impl FnMut(Report) -> Result<(), E>,
    ) -> Result<Summary, E> {
        let judge = |wheel: &Wheel| self.verify(wheel);
        let sweep = Sweep::new(self, &judge);
        let mut wheels = Targets::new(targets.into_iter(), |path| sweep.discover(path));
        let mut summary = sweep.run(&mut wheels, on_report)?;
        summary.sdists = wheels.sdists_passed_over();
        Ok(summary)
    }
}

/// Gives a wheel's report.
type Judge<'a> = dyn Fn(&Wheel) -> Result<Report> + Sync + 'a;

enum EarlyEnd<E> {
    Caller(E),
    Interrupted,
}

enum Attempt {
    Done(Box<Report>),
    /// There were no file descriptors to spare, so this wheel is left until it can be read alone.
    Postponed(Target),
}

pub(crate) struct Sweep<'a> {
    verifier: &'a Verifier,
    judge: &'a Judge<'a>,
    /// Shared by the wheels that are being read, and held alone by whatever ran out of descriptors.
    open_files: RwLock<()>,
}

impl<'a> Sweep<'a> {
    pub fn new(verifier: &'a Verifier, judge: &'a Judge<'a>) -> Self {
        Self {
            verifier,
            judge,
            open_files: RwLock::new(()),
        }
    }

    pub fn run<E>(
        &self,
        wheels: impl Iterator<Item = Result<Target>>,
        mut on_report: impl FnMut(Report) -> Result<(), E>,
    ) -> Result<Summary, E> {
        let Verifier { engine, policy, .. } = self.verifier;
        let mut summary = Summary::default();
        let mut releases = Releases::new(&engine.limits);
        let emit = |attempt: Attempt| {
            let mut report = self.finish(attempt);
            report.add(releases.check(&report), policy);
            summary.add(&report);
            let is_interrupted = report.is_interrupted();
            on_report(report).map_err(EarlyEnd::Caller)?;
            if is_interrupted {
                Err(EarlyEnd::Interrupted)
            } else {
                Ok(())
            }
        };
        let ended = engine
            .threads
            .pipeline(wheels, |wheel| self.attempt(wheel), emit);
        if let Err(EarlyEnd::Caller(error)) = ended {
            return Err(error);
        }
        Ok(summary)
    }

    fn discover(&self, path: &Path) -> Found {
        let search = || discover::wheels(path, &self.verifier.engine);
        let found = search();
        let mut errors = found.wheels.iter().filter_map(|wheel| wheel.as_ref().err());
        if errors.any(Error::is_too_many_open_files) {
            return self.alone(search);
        }
        found
    }

    /// It runs on the pool, and so must not wait for the lock: a thread can take up a second wheel
    /// while it is in the middle of one.
    fn attempt(&self, wheel: Result<Target>) -> Attempt {
        let target = match wheel {
            Ok(target) => target,
            Err(error) => return Attempt::Done(Box::new(Report::from(error))),
        };
        let Ok(_shared) = self.open_files.try_read() else {
            return Attempt::Postponed(target);
        };
        let report = self.verify(&target);
        if report.error().is_some_and(Error::is_too_many_open_files) {
            return Attempt::Postponed(target);
        }
        Attempt::Done(Box::new(report))
    }

    fn finish(&self, attempt: Attempt) -> Report {
        match attempt {
            Attempt::Done(report) => *report,
            Attempt::Postponed(target) => self.alone(|| self.verify(&target)),
        }
    }

    /// Waits until no wheel is open, and keeps it so during `work`.
    fn alone<T>(&self, work: impl FnOnce() -> T) -> T {
        let _exclusive = self
            .open_files
            .write()
            .unwrap_or_else(PoisonError::into_inner);
        work()
    }

    fn verify(&self, target: &Target) -> Report {
        let path = target.shown();
        let wheel = match target.open() {
            Ok(wheel) => wheel,
            Err(error) => return Report::unread(path, TargetKind::Unknown, error),
        };
        match (self.judge)(&wheel) {
            Ok(report) => report,
            Err(error) => Report::unread(path, wheel.kind(), error),
        }
    }
}
