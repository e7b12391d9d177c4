//! The bounds on input.

use crate::text::{grouped, size};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::collections::HashMap;
use std::fmt;

/// One bound on input. The defaults are well above real wheels.
///
/// ```
/// use truewheel::{Limit, Limits};
///
/// assert_eq!(Limit::TotalSize.id(), "total-size");
/// assert_eq!(Limits::new().get(Limit::TotalSize), 64 << 30);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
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
    /// Lines of RECORD, METADATA, WHEEL or entry_points.txt: 2,000,000.
    Lines,
    /// Parentheses within parentheses in a marker or a licence expression: 100.
    /// It cannot be raised above 200, where Python's `packaging` stops.
    Nesting,
    /// Bytes of a file that is diffed as text: 64 MiB. A larger one is compared by digest.
    /// It cannot be raised above 1 GiB.
    TextSize,
    /// Findings for one target, and bytes that are not UTF-8 in one of its metadata files: 100,000.
    Findings,
    /// Bytes of one row of RECORD: 128 KiB, twice the longest name that an archive can hold.
    RowSize,
    /// Bytes of one name, version, requirement, marker, set of specifiers or licence expression:
    /// 64 KiB. The header values of one file that are within it may together hold 32 times as much,
    /// and at least 2 MiB.
    ValueSize,
    /// Bytes of the name of a dist-info folder or of a group of entry points: 1 KiB.
    NameSize,
    /// Lines of a file that is diffed as text: 1,000,000. A longer one is compared by digest.
    TextLines,
    /// Bytes of all the hunks of one diff, with 16 more for each line: 64 MiB. The largest files
    /// are compared by digest if theirs do not fit.
    DiffSize,
    /// Headers of METADATA or WHEEL, or entries or groups of entry_points.txt: 100,000.
    Entries,
    /// Bytes of a Python module that is parsed or compared: 1 MiB. A larger one is passed over.
    SourceSize,
    /// The depth of brackets, blocks and chained operators in such a module: 1,000, and at most
    /// 2,000. A deeper one is passed over.
    SourceNesting,
    /// Bytes of a wheel that is fetched: 8 GiB.
    Download,
    /// Bytes of an index's page for one project: 64 MiB.
    PageSize,
}

/// What a limit counts.
#[derive(Clone, Copy)]
enum Unit {
    Bytes,
    /// Things, by their plural noun.
    Count(&'static str),
}

struct Definition {
    id: &'static str,
    unit: Unit,
    default: u64,
    ceiling: u64,
}

impl Definition {
    const fn new(id: &'static str, unit: Unit, default: u64) -> Self {
        Self {
            id,
            unit,
            default,
            ceiling: u64::MAX,
        }
    }

    const fn at_most(self, ceiling: u64) -> Self {
        Self { ceiling, ..self }
    }
}

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;

impl Limit {
    /// Every limit.
    pub const ALL: &'static [Self] = &[
        Self::Members,
        Self::TotalSize,
        Self::RecordSize,
        Self::MetadataSize,
        Self::Lines,
        Self::Nesting,
        Self::TextSize,
        Self::Findings,
        Self::RowSize,
        Self::ValueSize,
        Self::NameSize,
        Self::TextLines,
        Self::DiffSize,
        Self::Entries,
        Self::SourceSize,
        Self::SourceNesting,
        Self::Download,
        Self::PageSize,
    ];

    const fn definition(self) -> Definition {
        use Unit::{Bytes, Count};
        match self {
            Self::Members => Definition::new("members", Count("members"), 1_000_000),
            Self::TotalSize => Definition::new("total-size", Bytes, 64 * GIB),
            Self::RecordSize => Definition::new("record-size", Bytes, 256 * MIB),
            Self::MetadataSize => Definition::new("metadata-size", Bytes, 32 * MIB),
            Self::Lines => Definition::new("lines", Count("lines"), 2_000_000),
            Self::Nesting => Definition::new("nesting", Count("levels"), 100).at_most(200),
            // The diff engine counts lines in 31 bits.
            Self::TextSize => Definition::new("text-size", Bytes, 64 * MIB).at_most(GIB),
            Self::Findings => Definition::new("findings", Count("findings"), 100_000),
            Self::RowSize => Definition::new("row-size", Bytes, 128 * KIB),
            Self::ValueSize => Definition::new("value-size", Bytes, 64 * KIB),
            Self::NameSize => Definition::new("name-size", Bytes, KIB),
            Self::TextLines => Definition::new("text-lines", Count("lines"), 1_000_000),
            Self::DiffSize => Definition::new("diff-size", Bytes, 64 * MIB),
            Self::Entries => Definition::new("entries", Count("entries"), 100_000),
            // The parser counts bytes in 32 bits.
            Self::SourceSize => Definition::new("source-size", Bytes, MIB).at_most(GIB),
            Self::SourceNesting => {
                Definition::new("source-nesting", Count("levels"), 1_000).at_most(2_000)
            }
            Self::Download => Definition::new("download", Bytes, 8 * GIB),
            Self::PageSize => Definition::new("page-size", Bytes, 64 * MIB),
        }
    }

    /// Its name, such as `total-size`.
    pub const fn id(self) -> &'static str {
        self.definition().id
    }
}

/// A value for every [`Limit`].
///
/// It is serialized as a map from [`Limit::id`] to the value, in which a limit that is left out has its default.
///
/// ```
/// use truewheel::{Limit, Limits};
///
/// let limits = Limits::new().with(Limit::TotalSize, 1 << 30);
/// assert_eq!(limits.get(Limit::Members), 1_000_000);
/// assert_eq!(limits, serde_json::from_str(r#"{"total-size": 1073741824}"#)?);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    values: [u64; Limit::ALL.len()],
}

impl Limits {
    /// The defaults.
    pub const fn new() -> Self {
        let mut values = [0; Limit::ALL.len()];
        let mut index = 0;
        while index < values.len() {
            let limit = Limit::ALL[index];
            values[limit as usize] = limit.definition().default;
            index += 1;
        }
        Self { values }
    }

    /// Changes one limit. A value above what a limit can be raised to sets that most.
    #[must_use]
    pub const fn with(mut self, limit: Limit, value: u64) -> Self {
        let ceiling = limit.definition().ceiling;
        self.values[limit as usize] = if value < ceiling { value } else { ceiling };
        self
    }

    /// The value of one limit.
    pub const fn get(&self, limit: Limit) -> u64 {
        self.values[limit as usize]
    }

    /// Fails if `amount` is past the limit.
    pub(crate) fn check(&self, limit: Limit, amount: u64) -> Result<(), Excess> {
        let allowed = self.get(limit);
        if amount <= allowed {
            return Ok(());
        }
        Err(Excess {
            limit,
            allowed,
            amount,
        })
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::new()
    }
}

impl Serialize for Limits {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Limit::ALL.iter().map(|limit| (limit, self.get(*limit))))
    }
}

impl<'de> Deserialize<'de> for Limits {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut limits = Self::new();
        for (limit, value) in HashMap::<Limit, u64>::deserialize(deserializer)? {
            limits = limits.with(limit, value);
        }
        Ok(limits)
    }
}

/// An amount that is past its limit. It displays as what is said of the thing that is too large.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Excess {
    pub limit: Limit,
    allowed: u64,
    amount: u64,
}

impl fmt::Display for Excess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.limit.definition().unit {
            // Counting stops at the limit, so the amount is not the whole.
            Unit::Count(things) => write!(
                f,
                "has more {things} than the limit of {}",
                grouped(self.allowed)
            ),
            Unit::Bytes => write!(
                f,
                "holds {}, more than the limit of {}",
                size(self.amount),
                size(self.allowed)
            ),
        }
    }
}
