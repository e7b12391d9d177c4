//! Finds what changed between two wheels. This file has the settings and the main steps of a comparison.

mod alert;
mod api;
mod change;
#[cfg(feature = "code")]
mod code;
mod delta;
mod detect;
mod files;
mod fold;
mod location;
mod metadata;
mod paths;
mod stream;
pub(crate) mod text;
mod text_digests;
mod unexamined;

pub use crate::sides::{Side, Sides};
pub use alert::{Acceptance, Alert, AlertFilter, AlertGroup, AlertKind, BrokenUse, ReachedBy};
pub use api::{ApiChange, ApiChangeKind, ApiDelta};
pub use change::{Change, Direction};
pub use delta::Delta;
pub use files::{Comparison, FileDelta, FileState, diff_records};
pub use fold::RepeatedEdit;
pub use metadata::{EntryPointDelta, FieldDelta, RequirementDelta, RequirementPart};
pub use stream::DeltaStream;
pub use text::{Hunk, Line, LineKind, diff_text};
pub use unexamined::Unexamined;

pub(crate) use api::NewName;
#[cfg(feature = "code")]
pub(crate) use code::api_alert;
pub(crate) use files::Comparable;
pub(crate) use location::Location;
#[cfg(feature = "code")]
pub(crate) use unexamined::Purpose;

use crate::error::{Error, ErrorKind, Result};
use crate::format::Metadata;
use crate::report::{Report, TargetKind};
use crate::source::Wheel;
use crate::verify::Verifier;
use files::{KeptHunks, TextComparer, WheelPair, compare_in_memory};
use fold::ProtectedLines;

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
#[derive(Clone, Debug)]
#[must_use]
pub struct Differ {
    pub(crate) verifier: Verifier,
    folds: bool,
    pub(crate) keeps_hunks: bool,
    /// A review turns this off, since the text of removed files would be a third of its page.
    pub(crate) keeps_removed_files: bool,
    #[cfg(feature = "code")]
    compares_code: bool,
    /// A review sets this, so that it need not parse the new wheels again.
    #[cfg(feature = "code")]
    pub(crate) module_cache: Option<std::sync::Arc<crate::python::ModuleCache>>,
}

impl Default for Differ {
    fn default() -> Self {
        Self::new()
    }
}

impl Differ {
    /// Creates a differ with the default settings, which fold edits, keep hunks and compare code.
    pub fn new() -> Self {
        Self {
            verifier: Verifier::new(),
            folds: true,
            keeps_hunks: true,
            keeps_removed_files: true,
            #[cfg(feature = "code")]
            compares_code: true,
            #[cfg(feature = "code")]
            module_cache: None,
        }
    }

    /// Takes threads, limits, progress, cancellation and the deadline from a verifier.
    ///
    /// A wheel that does not pass this verifier raises `integrity-failed`. The verifier's rules and
    /// [lock](Verifier::lock) apply to both wheels, so a lock has to list both.
    pub fn verifier(mut self, verifier: Verifier) -> Self {
        self.verifier = verifier;
        self
    }

    /// Whether to look for [`RepeatedEdit`]s. [`FileDelta::hunks`] is the same either way.
    pub fn fold(mut self, fold: bool) -> Self {
        self.folds = fold;
        self
    }

    /// Whether the delta keeps its hunks. Without hunks a delta needs far less memory, and has the
    /// same counts, repeated edits, JSON and summaries.
    pub fn hunks(mut self, hunks: bool) -> Self {
        self.keeps_hunks = hunks;
        self
    }

    /// Whether [`diff`](Self::diff) parses Python source, for [`Delta::api`] and the alerts that
    /// [need it](AlertKind::needs_code).
    #[cfg(feature = "code")]
    pub fn code(mut self, code: bool) -> Self {
        self.compares_code = code;
        self
    }

    /// Verifies both wheels and compares their actual content, whatever RECORD claims.
    ///
    /// A wheel that fails verification is still compared, and raises an alert. `Err` means that a wheel cannot be read,
    /// is neither an archive nor an unpacked wheel, or exceeds a verification limit. A file that exceeds a limit on
    /// text is compared by digest.
    pub fn diff(&self, old: &Wheel, new: &Wheel) -> Result<Delta> {
        self.compare_content(self.compare_listings(Some(old), new)?)
    }

    /// Examines the wheel of a newly added package. Every file counts as added, and the old report is empty.
    #[cfg(feature = "code")]
    pub(crate) fn diff_added(&self, new: &Wheel) -> Result<Delta> {
        let mut delta = self.compare_content(self.compare_listings(None, new)?)?;
        delta.alerts.retain(|it| it.kind().applies_to_new_package());
        Ok(delta)
    }

    /// Finds only the risk alerts and the unexamined modules of a comparison. Without an old wheel,
    /// the package is new. All comparisons of one package should share a `cache`.
    #[cfg(feature = "code")]
    pub(crate) fn diff_risks<'a>(
        &'a self,
        old: Option<Comparable<'a>>,
        new: Comparable<'a>,
        cache: &crate::python::ModuleCache,
    ) -> Result<(Vec<Alert>, Vec<Unexamined>)> {
        let is_added = old.is_none();
        let DeltaStream { mut delta, wheels } = self.compare_verified(old, new)?;
        if self.compares_code {
            code::add_risks(&mut delta, &wheels, cache)?;
        }
        text_digests::add_text_digests(&mut delta.alerts, &wheels.new)?;
        let mut alerts = Vec::from_iter(detect::failed_verification(Side::New, delta.new_report()));
        alerts.extend(delta.alerts.into_iter().filter(|alert| {
            let kind = alert.kind();
            kind.is_sought_in_every_wheel()
                && kind != AlertKind::IntegrityFailed
                && (!is_added || kind.applies_to_new_package())
        }));
        Ok((alerts, delta.unexamined))
    }

    /// Like [`diff`](Self::diff), but leaves the hunks to be computed a few files at a time, as for
    /// a patch of any size. No Python source is parsed.
    pub fn stream<'a>(&'a self, old: &'a Wheel, new: &'a Wheel) -> Result<DeltaStream<'a>> {
        self.compare_listings(Some(old), new)
    }

    /// Compares two METADATA files without their wheels, from the reports that
    /// [`Verifier::verify_metadata`] gave for them.
    ///
    /// The delta has only the alerts that METADATA alone can raise, and lists no file but `METADATA`. `Err` means that
    /// a report is not about a METADATA file, or that the file exceeds a limit.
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
            old: standalone_metadata(&old)?.as_bytes(),
            new: standalone_metadata(&new)?.as_bytes(),
        };
        let file = compare_in_memory("METADATA", texts, engine, self.kept_hunks());

        let metadata = Location::new(Side::New, "METADATA");
        let mut delta = Delta::of_reports(Sides { old, new }, &metadata, &engine.interruption);
        delta.files.extend(file);
        if !self.keeps_hunks {
            delta.files.iter_mut().for_each(FileDelta::drop_hunks);
        }
        delta.add_alerts(detect::release_alerts(&delta, &metadata));
        engine.interruption.check(delta.new_report().target())?;
        Ok(delta)
    }

    /// The first half of a comparison: verifies the wheels, compares their metadata, pairs their
    /// files, and raises the alerts that need no parsing.
    fn compare_listings<'a>(
        &'a self,
        old: Option<&'a Wheel>,
        new: &'a Wheel,
    ) -> Result<DeltaStream<'a>> {
        let verify = |wheel| Comparable::verify(&self.verifier, wheel);
        let threads = &self.verifier.engine.threads;
        let (old, new) = threads.join(|| old.map(verify).transpose(), || verify(new));
        self.compare_verified(old?, new?)
    }

    fn compare_verified<'a>(
        &'a self,
        old: Option<Comparable<'a>>,
        new: Comparable<'a>,
    ) -> Result<DeltaStream<'a>> {
        let (wheels, reports) = WheelPair::new(&self.verifier, old, new);
        let metadata = Location::new(Side::New, &wheels.new.layout.path("METADATA"));
        let mut delta = Delta::of_reports(reports, &metadata, &wheels.engine().interruption);
        let files = wheels.pair_files()?;
        delta.files = files.changed;
        delta.moved = files.moved;
        delta.add_alerts(detect::content_alerts(&delta, &wheels)?);
        delta.add_alerts(detect::release_alerts(&delta, &metadata));
        wheels.check_interruption()?;
        Ok(DeltaStream { delta, wheels })
    }

    /// The second half of a comparison: compares lines and Python source, and folds repeated edits.
    fn compare_content(&self, DeltaStream { mut delta, wheels }: DeltaStream<'_>) -> Result<Delta> {
        self.compare_lines_and_code(&mut delta, &wheels)?;
        text_digests::add_text_digests(&mut delta.alerts, &wheels.new)?;
        delta.changed_lines = fold::foldable_lines(&delta.files);
        if self.folds {
            let protected = ProtectedLines::at(delta.locations());
            let kept = self.kept_hunks();
            delta.repeated_edits = fold::fold(&mut delta.files, &protected, kept, wheels.engine());
            delta.is_folded = true;
        }
        if !self.keeps_hunks {
            delta.files.iter_mut().for_each(FileDelta::drop_hunks);
        }
        wheels.check_interruption()?;
        Ok(delta)
    }

    fn compare_lines_and_code(&self, delta: &mut Delta, wheels: &WheelPair<'_>) -> Result<()> {
        let compare_lines = |files: &mut [FileDelta]| {
            TextComparer::new(wheels).compare_within_limits(
                files,
                self.kept_hunks(),
                self.keeps_removed_files,
            )
        };
        #[cfg(feature = "code")]
        if self.compares_code {
            return code::compare(delta, wheels, self.module_cache.as_deref(), compare_lines);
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

/// The METADATA of a report from `verify_metadata`, if all of the file was read.
fn standalone_metadata(report: &Report) -> Result<&Metadata> {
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
