//! What changed between two wheels?

mod alert;
pub(crate) mod align;
mod delta;
mod entry_points;
mod fields;
mod files;
mod fold;
mod hunks;
mod pairing;
mod records;
mod requirements;
mod triage;
pub(crate) mod words;

pub use alert::{Alert, AlertKind};
pub use delta::{Change, Delta, Direction};
pub use entry_points::EntryPointDelta;
pub use fields::{FieldDelta, MetadataDelta, diff_metadata};
pub use files::{Comparison, FileDelta, FileState};
pub use fold::RepeatedEdit;
pub use hunks::{Hunk, Line, LineKind, diff_text};
pub use records::diff_records;
pub use requirements::{RequirementDelta, RequirementPart};

use crate::error::{Error, ErrorKind, Result};
use crate::format::Metadata;
use crate::source::Wheel;
use crate::verify::VerifiedWheel as Examined;
use crate::verify::Verifier;
use std::cmp::Ordering;

/// Compares two wheels with the default settings. See [`Differ::diff`].
///
/// ```
/// use truewheel::{AlertKind, Wheel};
///
/// let old = Wheel::open("fixtures/good/demo-1.0-py3-none-any.whl")?;
/// let new = Wheel::open("fixtures/later/demo-1.1-py3-none-any.whl")?;
/// let delta = truewheel::diff(&old, &new)?;
/// assert!(delta.alerts().iter().any(|alert| alert.kind() == AlertKind::DependencyAdded));
/// for file in delta.files() {
///     println!("{} {} +{} -{}", file.change(), file.path(), file.insertions(), file.deletions());
/// }
/// # Ok::<(), truewheel::Error>(())
/// ```
pub fn diff(old: &Wheel, new: &Wheel) -> Result<Delta> {
    Differ::new().diff(old, new)
}

/// Settings for comparing wheels.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Differ {
    verifier: Verifier,
    unfolded: bool,
}

impl Differ {
    /// The defaults, with folding on.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes threads, limits and progress from a verifier, and its rules for the `integrity-failed` alert.
    pub fn verifier(self, verifier: Verifier) -> Self {
        Self { verifier, ..self }
    }

    /// Whether to look for [`RepeatedEdit`]s. [`FileDelta::hunks`] is the same either way.
    pub fn fold(self, fold: bool) -> Self {
        Self {
            unfolded: !fold,
            ..self
        }
    }

    /// Verifies both wheels and compares their real bytes.
    ///
    /// A wheel that fails is still compared, under an alert. It is an error if one cannot be read, is
    /// neither an archive nor an unpacked wheel, or passes a limit.
    pub fn diff(&self, old: &Wheel, new: &Wheel) -> Result<Delta> {
        let engine = &self.verifier.engine;
        let (old, new) = engine.threads.join(
            || self.verifier.verdict(old)?.into_complete(),
            || self.verifier.verdict(new)?.into_complete(),
        );
        let (old, new) = (old?, new?);
        if let Some(folder) = [&old, &new].into_iter().find(|side| {
            side.wheel.contents.wheel.is_folder() && side.wheel.layout.dist_info.is_none()
        }) {
            let cause = "this folder is no unpacked wheel, since it has no `*.dist-info`; name a wheel in it";
            return Err(Error::new(
                ErrorKind::NotAWheel,
                folder.report.target(),
                cause,
            ));
        }
        let (mut files, moved) = files::compare(&old.wheel, &new.wheel)?;
        let repeated_edits = if self.unfolded {
            Vec::new()
        } else {
            fold::fold(&mut files, &engine.threads)
        };

        let absent = Metadata::default();
        let [old_metadata, new_metadata] =
            [&old, &new].map(|side| side.report.metadata.as_ref().unwrap_or(&absent));
        let mut metadata = diff_metadata(old_metadata, new_metadata);
        metadata.add_wheel_files(
            old.report.wheel_file.as_ref(),
            new.report.wheel_file.as_ref(),
        );
        let entry_points = entry_points::compare(
            old.report.entry_points.as_ref(),
            new.report.entry_points.as_ref(),
        );
        let direction = match old
            .report
            .version()
            .zip(new.report.version())
            .map(|(old, new)| new.cmp(old))
        {
            Some(Ordering::Greater) => Some(Direction::Upgrade),
            Some(Ordering::Less) => Some(Direction::Downgrade),
            Some(Ordering::Equal) => Some(Direction::Same),
            None => None,
        };
        let content_alerts = triage::of_content(&old, &new, &files, &metadata, &entry_points);
        let (tags, folded_view) = ([tags(&old), tags(&new)], !self.unfolded);
        let [old, new] = [old, new].map(|side| side.report);
        let mut delta = Delta {
            old,
            new,
            tags,
            direction,
            alerts: Vec::new(),
            metadata,
            entry_points,
            files,
            moved,
            repeated_edits,
            folded_view,
        };
        delta.alerts = triage::complete(&delta, content_alerts);
        Ok(delta)
    }
}

/// The build tag and tags as the file name has them, or else as WHEEL does.
fn tags(side: &Examined<'_>) -> String {
    let named = side
        .report
        .file_name
        .as_ref()
        .and_then(|name| name.as_str().strip_suffix(".whl")?.splitn(3, '-').nth(2));
    let declared = || Some(side.report.wheel_file.as_ref()?.tags().ok()?.dotted());
    named
        .map(str::to_owned)
        .or_else(declared)
        .unwrap_or_default()
}
