//! The settings for a comparison, and its steps in order.

use super::delta::Delta;
use super::files::{FileDelta, KeptHunks, TextComparer, WheelPair, compare_in_memory};
use super::fold::{self, Pins, Remainders};
use super::location::Location;
use super::stream::DeltaStream;
use super::triage;
use crate::error::{Error, ErrorKind, Result};
use crate::format::Metadata;
use crate::installed;
use crate::report::{Report, TargetKind};
use crate::sides::{Side, Sides};
use crate::source::Wheel;
use crate::verify::{VerifiedWheel, Verifier};

/// Compares two wheels with the default settings. See [`Differ::diff`].
///
/// ```
/// use truewheel::diff::AlertKind;
/// use truewheel::Wheel;
///
/// let old = Wheel::open("fixtures/good/demo-1.0-py3-none-any.whl")?;
/// let new = Wheel::open("fixtures/later/demo-1.1-py3-none-any.whl")?;
/// let delta = truewheel::diff(&old, &new)?;
/// assert!(delta.alerts().iter().any(|alert| alert.kind() == AlertKind::DependencyAdded));
/// # Ok::<(), truewheel::Error>(())
/// ```
pub fn diff(old: &Wheel, new: &Wheel) -> Result<Delta> {
    Differ::new().diff(old, new)
}

/// Settings for comparing wheels.
///
/// ```
/// use truewheel::{Differ, Verifier, Wheel};
///
/// let old = Wheel::open("fixtures/good/demo-1.0-py3-none-any.whl")?;
/// let new = Wheel::open("fixtures/later/demo-1.1-py3-none-any.whl")?;
/// let differ = Differ::new().verifier(Verifier::new().jobs(1)).hunks(false);
/// let delta = differ.diff(&old, &new)?;
/// assert!(delta.files().iter().all(|file| file.insertions() > 0 && file.hunks().is_empty()));
/// # Ok::<(), truewheel::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Differ {
    pub(crate) verifier: Verifier,
    folds: bool,
    pub(crate) keeps_hunks: bool,
    #[cfg(feature = "code")]
    compares_code: bool,
}

impl Default for Differ {
    fn default() -> Self {
        Self::new()
    }
}

impl Differ {
    /// The defaults, with folding, hunks and the comparison of code on.
    pub fn new() -> Self {
        Self {
            verifier: Verifier::new(),
            folds: true,
            keeps_hunks: true,
            #[cfg(feature = "code")]
            compares_code: true,
        }
    }

    /// Takes threads, limits, progress, cancellation and the deadline from a verifier.
    ///
    /// A side that does not pass this verifier raises `integrity-failed`. That includes its rules
    /// and its [lock](Verifier::lock), which applies to both wheels and so has to list both.
    pub fn verifier(mut self, verifier: Verifier) -> Self {
        self.verifier = verifier;
        self
    }

    /// Whether to look for [`RepeatedEdit`](crate::diff::RepeatedEdit)s.
    /// [`FileDelta::hunks`](crate::diff::FileDelta::hunks) is the same either way.
    pub fn fold(mut self, fold: bool) -> Self {
        self.folds = fold;
        self
    }

    /// Whether the delta keeps its hunks. Without them it needs far less memory, and has the same
    /// counts, repeated edits, JSON and summaries.
    pub fn hunks(mut self, hunks: bool) -> Self {
        self.keeps_hunks = hunks;
        self
    }

    /// Whether [`diff`](Self::diff) parses Python source, for [`Delta::api`] and the alerts that
    /// [need it](crate::diff::AlertKind::needs_code).
    #[cfg(feature = "code")]
    pub fn code(mut self, code: bool) -> Self {
        self.compares_code = code;
        self
    }

    /// Verifies both wheels and compares their real bytes.
    ///
    /// A wheel that fails is still compared, under an alert. It is an error if one cannot be read,
    /// is neither an archive nor an unpacked wheel, or is past a limit of verification. A file that
    /// is past a limit on text is compared by digest.
    pub fn diff(&self, old: &Wheel, new: &Wheel) -> Result<Delta> {
        let DeltaStream { mut delta, wheels } = self.stream(old, new)?;
        self.compare_content(&mut delta, &wheels)?;
        delta.changed_lines = fold::foldable_lines(&delta.files);

        if self.folds {
            let remainders = if self.keeps_hunks {
                Remainders::Kept
            } else {
                Remainders::Dropped
            };
            let pins = Pins::of(delta.locations());
            delta.repeated_edits = fold::fold(&mut delta.files, &pins, remainders, wheels.engine());
            delta.is_folded = true;
        }
        if !self.keeps_hunks {
            for file in &mut delta.files {
                file.drop_hunks();
            }
        }
        wheels.check_interruption()?;
        Ok(delta)
    }

    /// Each file is added, and the old report is empty.
    #[cfg(feature = "code")]
    pub(crate) fn diff_with_nothing(&self, new: &Wheel) -> Result<Delta> {
        const EMPTY_ARCHIVE: &[u8; 22] = b"PK\x05\x06\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";
        let mut delta = self.diff(&Wheel::from_bytes("nothing", EMPTY_ARCHIVE)?, new)?;
        delta.forget_old_side();
        Ok(delta)
    }

    /// Like [`diff`](Self::diff), but leaves the hunks to be computed a few files at a time, as for
    /// a patch of any size. It parses no Python source.
    pub fn stream<'a>(&'a self, old: &'a Wheel, new: &'a Wheel) -> Result<DeltaStream<'a>> {
        let Sides { old, new } = verify_both(&self.verifier, old, new)?;
        let reports = Sides {
            old: old.report,
            new: new.report,
        };
        let wheels = WheelPair {
            verifier: &self.verifier,
            old: old.wheel,
            new: new.wheel,
        };

        let metadata = Location::new(Side::New, &wheels.new.layout.path("METADATA"));
        let mut delta = Delta::of_reports(reports, &metadata, &wheels.engine().interruption);
        let files = wheels.pair_files()?;
        delta.files = files.changed;
        delta.moved = files.moved;
        delta.add_alerts(triage::of_content(&delta, &wheels)?);
        delta.add_alerts(triage::of_releases(&delta, &metadata));
        wheels.check_interruption()?;
        Ok(DeltaStream { delta, wheels })
    }

    /// Compares two METADATA files without their wheels, from the reports that
    /// [`Verifier::verify_metadata`] gave for them.
    ///
    /// The delta has the alerts that need no other file, and at most the one file `METADATA`. It is
    /// an error if a report is about something else or is past a limit.
    ///
    /// ```
    /// use truewheel::diff::AlertKind;
    /// use truewheel::{Differ, Verifier};
    ///
    /// let verifier = Verifier::new();
    /// let old = verifier.verify_metadata("old", b"Metadata-Version: 2.4\nName: demo\nVersion: 2\n")?;
    /// let new = verifier.verify_metadata("new", b"Metadata-Version: 2.4\nName: demo\nVersion: 1\n")?;
    /// let delta = Differ::new().diff_metadata(old, new)?;
    /// assert_eq!(delta.alerts()[0].kind(), AlertKind::Downgrade);
    /// # Ok::<(), truewheel::Error>(())
    /// ```
    pub fn diff_metadata(&self, old: Report, new: Report) -> Result<Delta> {
        let engine = &self.verifier.engine;
        let texts = Sides {
            old: metadata_alone(&old)?.as_bytes(),
            new: metadata_alone(&new)?.as_bytes(),
        };
        let file = compare_in_memory("METADATA", texts, engine, self.kept_hunks());

        let metadata = Location::new(Side::New, "METADATA");
        let mut delta = Delta::of_reports(Sides { old, new }, &metadata, &engine.interruption);
        if let Some(mut file) = file {
            if !self.keeps_hunks {
                file.drop_hunks();
            }
            delta.files.push(file);
        }
        delta.add_alerts(triage::of_releases(&delta, &metadata));
        engine.interruption.check(delta.new_report().target())?;
        Ok(delta)
    }

    /// The lines of the text files, and the Python source if that is to be compared.
    fn compare_content(&self, delta: &mut Delta, wheels: &WheelPair<'_>) -> Result<()> {
        let compare_lines = |files: &mut [FileDelta]| {
            TextComparer::new(wheels).compare_within_limits(files, self.kept_hunks())
        };
        #[cfg(feature = "code")]
        if self.compares_code {
            return super::code::compare(delta, wheels, compare_lines);
        }
        compare_lines(&mut delta.files)
    }

    fn kept_hunks(&self) -> KeptHunks {
        if self.keeps_hunks {
            KeptHunks::All
        } else if self.folds {
            KeptHunks::Foldable
        } else {
            KeptHunks::None
        }
    }
}

fn verify_both<'a>(
    verifier: &'a Verifier,
    old: &'a Wheel,
    new: &'a Wheel,
) -> Result<Sides<VerifiedWheel<'a>>> {
    let threads = &verifier.engine.threads;
    let (old, new) = threads.join(|| verify(verifier, old), || verify(verifier, new));
    Sides { old, new }.transpose()
}

fn verify<'a>(verifier: &'a Verifier, wheel: &'a Wheel) -> Result<VerifiedWheel<'a>> {
    if wheel.is_folder() && installed::is_site_packages(wheel.path())? {
        let cause = "this folder holds installed distributions, and is no unpacked wheel; audit it to compare them with their wheels";
        return Err(Error::new(ErrorKind::NotAWheel, wheel.path(), cause));
    }
    let verified = verifier.verdict(wheel)?.into_complete()?;
    if wheel.is_folder() && verified.wheel.layout.dist_info.is_none() {
        let cause =
            "this folder is no unpacked wheel, since it has no `*.dist-info`; name a wheel in it";
        return Err(Error::new(ErrorKind::NotAWheel, wheel.path(), cause));
    }
    Ok(verified)
}

fn metadata_alone(report: &Report) -> Result<&Metadata> {
    if let Some(finding) = report.unchecked() {
        return Err(finding.to_error(report.target()));
    }
    match report.metadata() {
        Some(metadata) if report.kind() == TargetKind::Metadata => Ok(metadata),
        _ => {
            let kind = ErrorKind::Io(std::io::ErrorKind::InvalidInput);
            let cause = "this report is not about a METADATA file by itself";
            Err(Error::new(kind, report.target(), cause))
        }
    }
}
