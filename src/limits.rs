//! The bounds on input.

use crate::text::{grouped, size};

/// One bound on input. The defaults are well above real wheels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// Members in one wheel: 1,000,000.
    Members,
    /// Uncompressed bytes in one wheel: 64 GiB.
    TotalSize,
    /// Bytes of RECORD: 256 MiB.
    RecordSize,
    /// Bytes of METADATA, WHEEL, entry_points.txt, a `.pth` file or a lock file: 32 MiB.
    MetadataSize,
    /// Lines of RECORD, METADATA, WHEEL or entry_points.txt, each of which can be a finding: 2,000,000.
    Lines,
    /// Parentheses within parentheses in a marker or a licence expression: 100.
    /// It cannot be raised above 200, where Python's `packaging` stops.
    Nesting,
    /// Bytes of a file that is diffed as text: 64 MiB. A larger one is compared by digest.
    /// It cannot be raised above 1 GiB.
    TextSize,
}

/// A value for every [`Limit`].
///
/// ```
/// use truewheel::{Limit, Limits};
///
/// let limits = Limits::new().with(Limit::TotalSize, 1 << 30);
/// assert_eq!(limits.get(Limit::Members), 1_000_000);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits([u64; 7]);

impl Limits {
    /// The defaults.
    pub const fn new() -> Self {
        Self([0; 7])
            .with(Limit::Members, 1_000_000)
            .with(Limit::TotalSize, 64 << 30)
            .with(Limit::RecordSize, 256 << 20)
            .with(Limit::MetadataSize, 32 << 20)
            .with(Limit::Lines, 2_000_000)
            .with(Limit::Nesting, 100)
            .with(Limit::TextSize, 64 << 20)
    }

    /// Changes one limit. A value above what a limit can be raised to sets that most.
    #[must_use]
    pub const fn with(mut self, limit: Limit, value: u64) -> Self {
        let ceiling = match limit {
            Limit::Nesting => 200,
            // The diff engine counts lines in 31 bits.
            Limit::TextSize => 1 << 30,
            _ => u64::MAX,
        };
        self.0[limit as usize] = if value < ceiling { value } else { ceiling };
        self
    }

    /// The value of one limit.
    pub const fn get(&self, limit: Limit) -> u64 {
        self.0[limit as usize]
    }

    /// Fails, with words for a message, if `amount` is past the limit.
    pub(crate) fn check(&self, limit: Limit, amount: u64) -> Result<(), String> {
        let allowed = self.get(limit);
        match limit {
            _ if amount <= allowed => Ok(()),
            Limit::Members => Err(format!(
                "has more members than the limit of {}",
                grouped(allowed)
            )),
            Limit::Lines => Err(format!(
                "has more lines than the limit of {}",
                grouped(allowed)
            )),
            _ => Err(format!(
                "holds {}, more than the limit of {}",
                size(amount),
                size(allowed)
            )),
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::new()
    }
}
