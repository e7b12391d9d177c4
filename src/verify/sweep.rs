//! Verifying many wheels at a time.

use super::release::Releases;
use super::targets::Targets;
use super::verifier::Verifier;
use crate::error::Result;
use crate::report::{Report, Summary, TargetKind};
use crate::source::discover;
use crate::source::{Target, Wheel};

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
        targets: impl IntoIterator<Item = impl Into<Target>>,
        on_report: impl FnMut(Report) -> Result<(), E>,
    ) -> Result<Summary, E> {
        let judge = |wheel: &Wheel| self.verify(wheel);
        let sweep = Sweep::new(self, &judge);
        let targets = targets
            .into_iter()
            .map(|target| target.into().into_result());
        let mut wheels = Targets::new(targets, |path| discover::wheels(path, &self.engine));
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

pub(crate) struct Sweep<'a> {
    verifier: &'a Verifier,
    judge: &'a Judge<'a>,
}

impl<'a> Sweep<'a> {
    pub fn new(verifier: &'a Verifier, judge: &'a Judge<'a>) -> Self {
        Self { verifier, judge }
    }

    pub fn run<E>(
        &self,
        wheels: impl Iterator<Item = Result<Target>>,
        mut on_report: impl FnMut(Report) -> Result<(), E>,
    ) -> Result<Summary, E> {
        let Verifier { engine, policy, .. } = self.verifier;
        let mut summary = Summary::default();
        let mut releases = Releases::new(&engine.limits);
        let emit = |mut report: Report| {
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
            .pipeline(wheels, |wheel| self.verify(wheel), emit);
        if let Err(EarlyEnd::Caller(error)) = ended {
            return Err(error);
        }
        Ok(summary)
    }

    fn verify(&self, target: Result<Target>) -> Report {
        let target = match target {
            Ok(target) => target,
            Err(error) => return Report::from(error),
        };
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
