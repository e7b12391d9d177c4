//! Verifies two wheels, finds the files that differ, and reads those files for comparison.

use super::file_delta::{Comparison, FileDelta, FileState, Magic, NamedFile};
use super::pairing::{self, PairedFiles};
#[cfg(feature = "code")]
use crate::diff::{alert::Alert, text_digests::has_other_text};
use crate::engine::Engine;
use crate::error::{Error, ErrorKind, Result};
use crate::examine::{ExaminedFile, ExaminedWheel};
use crate::installed;
use crate::limits::Limit;
use crate::report::{Report, TargetKind};
use crate::sides::Sides;
use crate::source::{Contents, ReadBuffers, Wheel};
use crate::verify::{VerifiedWheel, Verifier};
use std::path::Path;
use std::sync::Arc;

pub(in crate::diff) struct WheelPair<'a> {
    pub verifier: &'a Verifier,
    pub old: Arc<ExaminedWheel<'a>>,
    pub new: Arc<ExaminedWheel<'a>>,
}

/// A verified wheel, which can take part in any number of comparisons.
#[derive(Clone)]
pub(crate) struct Comparable<'a> {
    report: Report,
    wheel: Arc<ExaminedWheel<'a>>,
}

impl<'a> Comparable<'a> {
    pub fn verify(verifier: &'a Verifier, wheel: &'a Wheel) -> Result<Self> {
        let VerifiedWheel { report, wheel } = verify(verifier, wheel)?;
        let wheel = Arc::new(wheel);
        Ok(Self { report, wheel })
    }

    /// Whether the wheel has a start-up hook, or has other text in a file that one of the alerts is about.
    /// What such a wheel gains is known only from its own counterpart in the old release.
    #[cfg(feature = "code")]
    pub fn needs_its_counterpart(&self, alerts: &[&Alert]) -> Result<bool> {
        Ok(!self.wheel.hooks.is_empty() || has_other_text(&self.wheel, alerts)?)
    }

    /// The side of a package that is new, with no files and an empty report.
    fn nothing(new: &Self) -> Self {
        let Contents { wheel, engine, .. } = new.wheel.contents;
        Self {
            report: Report::new(Path::new("nothing"), TargetKind::Wheel),
            wheel: Arc::new(ExaminedWheel::empty(wheel, engine)),
        }
    }
}

impl<'a> WheelPair<'a> {
    /// Also returns the wheels' reports.
    pub fn new(
        verifier: &'a Verifier,
        old: Option<Comparable<'a>>,
        new: Comparable<'a>,
    ) -> (Self, Sides<Report>) {
        let old = old.unwrap_or_else(|| Comparable::nothing(&new));
        let reports = Sides {
            old: old.report,
            new: new.report,
        };
        let wheels = Self {
            verifier,
            old: old.wheel,
            new: new.wheel,
        };
        (wheels, reports)
    }

    pub fn sides(&self) -> Sides<&ExaminedWheel<'a>> {
        Sides {
            old: &self.old,
            new: &self.new,
        }
    }

    pub fn engine(&self) -> &Engine {
        &self.verifier.engine
    }

    /// Fails if the run is interrupted. Call this after any step that may leave its result unfinished.
    pub fn check_interruption(&self) -> Result<()> {
        self.new.contents.check_interruption()
    }

    /// Finds the files that differ, and chooses how to compare each. Lines are not compared yet.
    pub fn pair_files(&self) -> Result<PairedFiles> {
        let files = self.sides().map(named_files);
        let files = files.as_ref().map(Vec::as_slice);
        let mut paired = pairing::pair(files, &self.engine().interruption);
        self.check_interruption()?;

        let probed = self.map(&paired.changed, |buffers, file| {
            let old = probe(&self.old, file.old, buffers)?;
            Ok((old, probe(&self.new, file.new, buffers)?))
        })?;
        for (file, states) in paired.changed.iter_mut().zip(probed) {
            (file.old, file.new) = states;
            self.choose_comparison(file);
        }
        Ok(paired)
    }

    fn choose_comparison(&self, file: &mut FileDelta) {
        let sides = || file.old.iter().chain(&file.new);
        let largest = sides().filter_map(FileState::size).max().unwrap_or(0);
        if sides().any(FileState::is_unreadable) {
            file.comparison = Comparison::Unreadable;
        } else if sides().any(|side| side.is_binary) {
            file.comparison = Comparison::Binary;
        } else if largest > self.engine().limits.get(Limit::TextSize) {
            file.set_past_limit(Limit::TextSize);
        } else {
            file.comparison = Comparison::Text;
        }
    }

    /// The content of both sides. A side that lacks the file has an empty text.
    pub fn read(&self, file: &FileDelta, buffers: &mut ReadBuffers) -> Result<Sides<Vec<u8>>> {
        let mut read = |wheel: &ExaminedWheel<'_>, state| match readable_member(wheel, state) {
            Some(member) => wheel.read(member, buffers),
            None => Ok(Vec::new()),
        };
        Ok(Sides {
            old: read(&self.old, file.old_file())?,
            new: read(&self.new, file.new_file())?,
        })
    }

    /// Maps items in parallel. Each thread has its own buffers for reading files.
    pub fn map<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&mut ReadBuffers, &T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        self.engine().threads.try_map_with(items, work)
    }
}

fn verify<'a>(verifier: &'a Verifier, wheel: &'a Wheel) -> Result<VerifiedWheel<'a>> {
    if wheel.is_folder() && installed::is_site_packages(wheel.path())? {
        let cause = "this directory contains installed distributions and is not an unpacked \
             wheel; audit it to compare them with their wheels";
        return Err(Error::new(ErrorKind::NotAWheel, wheel.path(), cause));
    }
    let verified = verifier.verdict(wheel)?.into_complete()?;
    if wheel.is_folder() && verified.wheel.layout.dist_info.is_none() {
        let cause = "this directory is not an unpacked wheel, since it has no \
             `*.dist-info`; pass the path of a wheel in it";
        return Err(Error::new(ErrorKind::NotAWheel, wheel.path(), cause));
    }
    Ok(verified)
}

fn named_files<'a>(wheel: &'a ExaminedWheel<'_>) -> Vec<NamedFile<'a>> {
    let named = |file: ExaminedFile<'a>| NamedFile {
        path: &file.member.name,
        state: FileState::of_member(file),
    };
    wheel.files().map(named).collect()
}

fn readable_member<'a>(
    wheel: &'a ExaminedWheel<'_>,
    state: Option<&FileState>,
) -> Option<ExaminedFile<'a>> {
    let member = wheel.file(state?.member?);
    member.sha256.is_some().then_some(member)
}

/// Reads a file's first bytes, and records in its state whether it is binary, machine code or a script.
fn probe(
    wheel: &ExaminedWheel<'_>,
    mut state: Option<FileState>,
    buffers: &mut ReadBuffers,
) -> Result<Option<FileState>> {
    if let Some(member) = readable_member(wheel, state.as_ref())
        && let Some(state) = &mut state
    {
        let head = wheel.head(member, Magic::PROBED_BYTES, buffers)?;
        state.is_binary = head.contains(&0);
        state.magic = Magic::of(&head);
    }
    Ok(state)
}
