//! A comparison whose hunks are computed as they are asked for.

use super::delta::Delta;
use super::files::{FileDelta, TextComparer, WheelPair};
use crate::error::Result;
use std::fmt;

/// Two wheels that are verified and paired, and whose text files are read only a few at a time.
///
/// Since it keeps no hunks, [`Limit::TextLines`](crate::Limit::TextLines) and
/// [`Limit::DiffSize`](crate::Limit::DiffSize) do not apply. Nothing is folded.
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
    /// Parses Python source, and adds [`Delta::api`] and the alerts that
    /// [need it](crate::diff::AlertKind::needs_code).
    #[cfg(feature = "code")]
    pub fn with_code(mut self) -> Result<Self> {
        if self.delta.api().is_none() {
            super::code::compare(&mut self.delta, &self.wheels, |_| Ok(()))?;
        }
        Ok(self)
    }

    /// The alerts, metadata and files. The files have no hunks, and their counts of lines are 0.
    pub fn delta(&self) -> &Delta {
        &self.delta
    }

    /// Reads the files that changed, and gives each with its hunks, by path. It ends after an error.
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
            .field("delta", &self.delta)
            .finish_non_exhaustive()
    }
}
