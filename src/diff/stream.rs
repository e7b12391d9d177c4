//! A comparison whose hunks are computed on demand.

use super::alert::Alert;
use super::api::ApiDelta;
use super::delta::Delta;
use super::files::{FileDelta, TextComparer, WheelPair};
use super::unexamined::Unexamined;
use crate::error::Result;
use crate::report::Report;
use std::fmt;

/// Two wheels that are verified and paired, and whose text files are read only a few at a time.
///
/// Since a stream keeps no hunks, [`Limit::TextLines`](crate::Limit::TextLines) and
/// [`Limit::DiffSize`](crate::Limit::DiffSize) do not apply. Nothing is folded. Lines are counted
/// only as [`files`](Self::files) reads them, so a stream has no totals.
///
/// ```
/// use truewheel::{Differ, Wheel};
///
/// let old = Wheel::open("fixtures/good/demo-1.0-py3-none-any.whl")?;
/// let new = Wheel::open("fixtures/tampered/demo-1.0-py3-none-any.whl")?;
/// let differ = Differ::new();
/// for file in differ.stream(&old, &new)?.files() {
///     assert_eq!(file?.hunks()[0].header(), "@@ -1,2 +1,2 @@");
/// }
/// # Ok::<(), truewheel::Error>(())
/// ```
pub struct DeltaStream<'a> {
    pub(super) delta: Delta,
    pub(super) wheels: WheelPair<'a>,
}

impl DeltaStream<'_> {
    /// Parses Python source, and adds the [`api`](Self::api) and the alerts that
    /// [need it](crate::diff::AlertKind::needs_code).
    #[cfg(feature = "code")]
    pub fn with_code(mut self) -> Result<Self> {
        if self.delta.api().is_none() {
            super::code::compare(&mut self.delta, &self.wheels, None, |_| Ok(()))?;
        }
        Ok(self)
    }

    /// The delta before any lines are compared. Its line counts are all 0, so it must not be exposed to users.
    pub(crate) fn delta(&self) -> &Delta {
        &self.delta
    }

    /// The report from verifying the old wheel, with its name, version and metadata.
    pub fn old_report(&self) -> &Report {
        self.delta.old_report()
    }

    /// The report from verifying the new wheel.
    pub fn new_report(&self) -> &Report {
        self.delta.new_report()
    }

    /// Whether no file differs.
    pub fn is_empty(&self) -> bool {
        self.delta.is_empty()
    }

    /// The changes that a reviewer should look at, as in [`Delta::alerts`].
    pub fn alerts(&self) -> &[Alert] {
        self.delta.alerts()
    }

    /// The public names that changed, or `None` unless `with_code` has parsed the Python source.
    pub fn api(&self) -> Option<&ApiDelta> {
        self.delta.api()
    }

    /// The Python files that `with_code` could not examine.
    pub fn unexamined(&self) -> &[Unexamined] {
        self.delta.unexamined()
    }

    /// Reads the changed files in path order, and yields each with its hunks. The iterator ends after an error.
    pub fn files(&self) -> impl Iterator<Item = Result<FileDelta>> {
        let mut comparer = TextComparer::new(&self.wheels);
        let mut unread = self.delta.files();
        let mut batch = Vec::new().into_iter();
        std::iter::from_fn(move || {
            if batch.len() == 0 && !unread.is_empty() {
                match comparer.compare_next(unread) {
                    Ok(files) => {
                        unread = &unread[files.len()..];
                        batch = files.into_iter();
                    }
                    Err(error) => {
                        unread = &[];
                        return Some(Err(error));
                    }
                }
            }
            batch.next().map(Ok)
        })
    }
}

impl fmt::Debug for DeltaStream<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeltaStream")
            .field("old", &self.old_report().target())
            .field("new", &self.new_report().target())
            .finish_non_exhaustive()
    }
}
