//! What changed between two wheels?

mod alert;
pub(crate) mod align;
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
pub use entry_points::EntryPointDelta;
pub use fields::{FieldDelta, MetadataDelta, diff_metadata};
pub use files::{Comparison, FileDelta, FileState};
pub use fold::RepeatedEdit;
pub use hunks::{Hunk, Line, LineKind, diff_text};
pub use records::diff_records;
pub use requirements::{RequirementDelta, RequirementPart};

use crate::error::{Error, ErrorKind, Result};
use crate::format::Metadata;
use crate::report::Report;
use crate::source::Wheel;
use crate::verify::Verifier;
use crate::verify::examine::{Examined, examine_whole};
use std::cmp::Ordering;
use std::fmt;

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
        Self { unfolded: !fold, ..self }
    }

    /// Verifies both wheels and compares their real bytes.
    ///
    /// A wheel that fails is still compared, under an alert. It is an error if one cannot be read, is
    /// neither an archive nor an unpacked wheel, or passes a limit.
    pub fn diff(&self, old: &Wheel, new: &Wheel) -> Result<Delta> {
        let engine = &self.verifier.engine;
        let (old, new) = engine.threads.join(|| examine_whole(old, engine), || examine_whole(new, engine));
        let (old, new) = (old?, new?);
        if let Some(folder) = [&old, &new]
            .into_iter()
            .find(|side| side.contents.wheel.storage().is_none() && side.layout.dist_info.is_none())
        {
            let cause = "this folder is no unpacked wheel, since it has no `*.dist-info`; name a wheel in it";
            return Err(Error::new(ErrorKind::NotAWheel, folder.contents.wheel.path(), cause));
        }
        let (mut files, moved) = files::compare(&old, &new)?;
        let repeated_edits = if self.unfolded { Vec::new() } else { fold::fold(&mut files, &engine.threads) };

        let absent = Metadata::default();
        let [old_metadata, new_metadata] =
            [&old, &new].map(|side| side.documents.metadata.as_ref().unwrap_or(&absent));
        let mut metadata = diff_metadata(old_metadata, new_metadata);
        metadata.add_wheel_files(old.documents.wheel_file.as_ref(), new.documents.wheel_file.as_ref());
        let entry_points =
            entry_points::compare(old.documents.entry_points.as_ref(), new.documents.entry_points.as_ref());
        let direction = match old.identify().1.zip(new.identify().1).map(|(old, new)| new.cmp(&old)) {
            Some(Ordering::Greater) => Some(Direction::Upgrade),
            Some(Ordering::Less) => Some(Direction::Downgrade),
            Some(Ordering::Equal) => Some(Direction::Same),
            None => None,
        };
        let content_alerts = triage::of_content(&old, &new, &files, &metadata, &entry_points);
        let (tags, folded_view) = ([tags(&old), tags(&new)], !self.unfolded);
        let [old, new] = [old, new].map(|side| {
            let (mut report, findings) = side.into_report();
            report.add(findings, &self.verifier.policy);
            report
        });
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
    let named =
        side.file_name.as_ref().and_then(|name| name.as_str().strip_suffix(".whl")?.splitn(3, '-').nth(2));
    let declared = || Some(side.documents.wheel_file.as_ref()?.tags().ok()?.dotted());
    named.map(str::to_owned).or_else(declared).unwrap_or_default()
}

/// How the new version stands to the old one under PEP 440.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// It is later.
    Upgrade,
    /// It is earlier.
    Downgrade,
    /// It is equal.
    Same,
}

/// What happened to a file, a requirement or an entry point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Change {
    /// Only the new side has it.
    Added,
    /// Only the old side has it.
    Removed,
    /// Both have it, and it differs.
    Modified,
    /// A file has the same bytes at a new path.
    Renamed,
}

impl Change {
    fn between<T>(old: Option<T>, new: Option<T>) -> Self {
        match (old, new) {
            (None, _) => Self::Added,
            (_, None) => Self::Removed,
            _ => Self::Modified,
        }
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Upgrade => "upgrade",
            Self::Downgrade => "downgrade",
            Self::Same => "same",
        })
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Modified => "modified",
            Self::Renamed => "renamed",
        })
    }
}

/// Everything that differs between two wheels.
#[derive(Clone, Debug)]
pub struct Delta {
    old: Report,
    new: Report,
    direction: Option<Direction>,
    alerts: Vec<Alert>,
    metadata: MetadataDelta,
    entry_points: Vec<EntryPointDelta>,
    files: Vec<FileDelta>,
    repeated_edits: Vec<RepeatedEdit>,
    pub(crate) tags: [String; 2],
    /// Unchanged files in a versioned folder, which only a patch has to mention.
    pub(crate) moved: Vec<FileDelta>,
    pub(crate) folded_view: bool,
}

impl Delta {
    /// The old wheel's verification, with its name, version and metadata.
    pub fn old_report(&self) -> &Report {
        &self.old
    }

    /// The new wheel's verification.
    pub fn new_report(&self) -> &Report {
        &self.new
    }

    /// The direction, or `None` if a side has no valid version anywhere.
    pub fn direction(&self) -> Option<Direction> {
        self.direction
    }

    /// Whether no file differs. All metadata is in files, so none of that differs either.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.moved.is_empty()
    }

    /// What deserves a look first.
    pub fn alerts(&self) -> &[Alert] {
        &self.alerts
    }

    /// The fields of METADATA and WHEEL whose meaning changed, but for Requires-Dist.
    pub fn fields(&self) -> &[FieldDelta] {
        self.metadata.fields()
    }

    /// The requirements whose meaning changed, by name.
    pub fn requirements(&self) -> &[RequirementDelta] {
        self.metadata.requirements()
    }

    /// The entry points that changed, by group and name.
    pub fn entry_points(&self) -> &[EntryPointDelta] {
        &self.entry_points
    }

    /// The files that changed, by path. Those in `.dist-info` and `.data` are paired by their role.
    pub fn files(&self) -> &[FileDelta] {
        &self.files
    }

    /// The edits that were folded, the most frequent first.
    pub fn repeated_edits(&self) -> &[RepeatedEdit] {
        &self.repeated_edits
    }

    /// Added plus removed lines in modified text files outside dist-info.
    pub fn changed_lines(&self) -> u64 {
        fold::changed_lines(&self.files)
    }

    /// How many of [`changed_lines`](Self::changed_lines) the repeated edits wholly explain.
    pub fn folded_lines(&self) -> u64 {
        self.files.iter().map(FileDelta::folded_lines).sum()
    }
}
