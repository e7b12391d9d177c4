//! Verifying many wheels in parallel, with their reports in order.

use super::release::Releases;
use super::verifier::Verifier;
use crate::engine::Engine;
use crate::error::Result;
use crate::report::{Report, Summary, TargetKind};
use crate::source::{Target, Wheel, discover};
use std::collections::VecDeque;

impl Verifier {
    /// Verifies wheels, unpacked wheels, and the wheels under any other folder, several at a time.
    ///
    /// Sdists are skipped, unless every path names one. Wheels of one release are also compared
    /// with each other. `on_report` gets the reports in order, on the calling thread, and can stop
    /// the run with an error. A path that cannot be read, or a folder without wheels, gets an
    /// incomplete report. So does the first wheel that a cancellation or a deadline interrupts, and
    /// that report is the last.
    pub fn verify_all<E>(
        &self,
        targets: impl IntoIterator<Item = impl Into<Target>>,
        on_report: impl FnMut(Report) -> Result<(), E>,
    ) -> Result<Summary, E> {
        let mut wheels = WheelFinder {
            targets: targets.into_iter().map(Into::into).fuse(),
            engine: &self.engine,
            found: VecDeque::new(),
            sdists_in_folders: 0,
            named_sdists: VecDeque::new(),
            has_other_targets: false,
        };
        let mut summary = self.sweep(&mut wheels, |wheel| self.verify(wheel), on_report)?;
        summary.sdists = wheels.sdists_in_folders + wheels.named_sdists.len() as u64;
        Ok(summary)
    }

    /// Checks many wheels in parallel, and compares those of one release. `check_all` uses this too.
    pub(crate) fn sweep<E>(
        &self,
        wheels: impl Iterator<Item = Target>,
        check_wheel: impl Fn(&Wheel) -> Result<Report> + Sync,
        mut on_report: impl FnMut(Report) -> Result<(), E>,
    ) -> Result<Summary, E> {
        let Verifier { engine, policy, .. } = self;
        let mut summary = Summary::default();
        let mut releases = Releases::default();
        let emit = |mut report: Report| {
            report.add(releases.check(&report, &engine.limits), policy);
            summary.add(&report);
            let is_interrupted = report.is_interrupted();
            on_report(report).map_err(EarlyEnd::Caller)?;
            if is_interrupted {
                Err(EarlyEnd::Interrupted)
            } else {
                Ok(())
            }
        };
        let verify = |target: Target| report_on(&target, &check_wheel);
        let ended = engine.threads.pipeline(wheels, verify, emit);
        if let Err(EarlyEnd::Caller(error)) = ended {
            return Err(error);
        }
        Ok(summary)
    }
}

enum EarlyEnd<E> {
    Caller(E),
    Interrupted,
}

fn report_on(target: &Target, check_wheel: impl Fn(&Wheel) -> Result<Report>) -> Report {
    let path = target.shown();
    let wheel = match target.open() {
        Ok(wheel) => wheel,
        Err(error) => return Report::unread(path, TargetKind::Unknown, error),
    };
    check_wheel(&wheel).unwrap_or_else(|error| Report::unread(path, wheel.kind(), error))
}

/// An iterator that expands targets into wheels. Each target is searched lazily.
struct WheelFinder<'a, I> {
    targets: I,
    engine: &'a Engine,
    found: VecDeque<Target>,
    sdists_in_folders: u64,
    /// The sdists that were named directly, as by `dist/*`. If there is no other target, they are
    /// verified and fail.
    named_sdists: VecDeque<Target>,
    has_other_targets: bool,
}

impl<I> WheelFinder<'_, I> {
    fn search(&mut self, target: Target) {
        match target.searchable_path() {
            Some(path) if discover::is_sdist(path) && path.is_file() => {
                self.named_sdists.push_back(target);
                return;
            }
            Some(path) => {
                let found = discover::wheels(path, self.engine);
                self.sdists_in_folders += found.sdists.len() as u64;
                self.found
                    .extend(found.wheels.into_iter().map(Target::of_found));
            }
            None => self.found.push_back(target),
        }
        self.has_other_targets = true;
    }
}

impl<I: Iterator<Item = Target>> Iterator for WheelFinder<'_, I> {
    type Item = Target;

    fn next(&mut self) -> Option<Self::Item> {
        while self.found.is_empty() {
            match self.targets.next() {
                Some(target) => self.search(target),
                None if self.has_other_targets => return None,
                None => return self.named_sdists.pop_front(),
            }
        }
        self.found.pop_front()
    }
}
