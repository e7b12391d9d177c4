//! The bounds on input.

use crate::text::{grouped, size};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::collections::HashMap;
use std::fmt;

/// One bound on input. The defaults are well above real wheels.
///
/// The limits are in this order: the archive, its metadata files, findings, Python source, diffs, and fetching.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Limit {
    /// Members in one wheel: 1,000,000.
    Members,
    /// Uncompressed bytes in one wheel: 64 GiB.
    TotalSize,
    /// Bytes of the name of a dist-info folder or of a group of entry points: 1 KiB.
    NameSize,

    /// Bytes of RECORD: 256 MiB.
    RecordSize,
    /// Bytes of one row of RECORD: 128 KiB, twice the longest name that an archive can hold.
    RowSize,
    /// Bytes of METADATA, WHEEL, entry_points.txt, a `.pth` file or a lock file: 32 MiB.
    MetadataSize,
    /// Lines of RECORD, METADATA, WHEEL or entry_points.txt: 2,000,000.
    Lines,
    /// Headers of METADATA or WHEEL, or entries or groups of entry_points.txt: 100,000.
    Entries,
    /// Bytes of one name, version, requirement, marker, set of specifiers or licence expression:
    /// 64 KiB. The header values of one file that are within this limit may together hold 32 times as
    /// much, and at least 2 MiB.
    ValueSize,
    /// Parentheses within parentheses in a marker or a licence expression: 100.
    /// The ceiling is 200, where Python's `packaging` stops.
    Nesting,

    /// Findings for one target, and bytes that are not UTF-8 in one of its metadata files: 100,000.
    Findings,

    /// Bytes of a Python module that is parsed or compared: 16 MiB. A larger module is not examined. Raising
    /// this also raises the token limit for a module and the minimum parsing budget for a wheel. The ceiling
    /// is 1 GiB.
    SourceSize,
    /// The depth of brackets, blocks and chained operators in a Python module: 1,000. A deeper module
    /// is not examined. The ceiling is 2,000.
    SourceNesting,

    /// Bytes of a file that is diffed as text: 64 MiB. A larger file is compared by digest.
    /// The ceiling is 1 GiB.
    TextSize,
    /// Lines of a file that is diffed as text: 1,000,000. A longer file is compared by digest.
    TextLines,
    /// Bytes of all the hunks of one diff, with 16 more for each line: 64 MiB. The largest files
    /// are compared by digest if their hunks do not fit.
    DiffSize,

    /// Bytes of a wheel that is fetched: 8 GiB.
    Download,
    /// Bytes of an index's page for one project: 64 MiB.
    PageSize,
    /// Bytes of the provenance that an index gives for one file: 1 MiB.
    ProvenanceSize,
}

/// What a limit counts.
#[derive(Clone, Copy)]
enum Unit {
    Bytes,
    /// A number of things, with their plural noun.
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
        Self::NameSize,
        Self::RecordSize,
        Self::RowSize,
        Self::MetadataSize,
        Self::Lines,
        Self::Entries,
        Self::ValueSize,
        Self::Nesting,
        Self::Findings,
        Self::SourceSize,
        Self::SourceNesting,
        Self::TextSize,
        Self::TextLines,
        Self::DiffSize,
        Self::Download,
        Self::PageSize,
        Self::ProvenanceSize,
    ];

    const fn definition(self) -> Definition {
        use Unit::{Bytes, Count};
        match self {
            Self::Members => Definition::new("members", Count("members"), 1_000_000),
            Self::TotalSize => Definition::new("total-size", Bytes, 64 * GIB),
            Self::NameSize => Definition::new("name-size", Bytes, KIB),
            Self::RecordSize => Definition::new("record-size", Bytes, 256 * MIB),
            Self::RowSize => Definition::new("row-size", Bytes, 128 * KIB),
            Self::MetadataSize => Definition::new("metadata-size", Bytes, 32 * MIB),
            Self::Lines => Definition::new("lines", Count("lines"), 2_000_000),
            Self::Entries => Definition::new("entries", Count("entries"), 100_000),
            Self::ValueSize => Definition::new("value-size", Bytes, 64 * KIB),
            Self::Nesting => Definition::new("nesting", Count("levels"), 100).at_most(200),
            Self::Findings => Definition::new("findings", Count("findings"), 100_000),
            // The parser's byte offsets are 32-bit.
            Self::SourceSize => Definition::new("source-size", Bytes, 16 * MIB).at_most(GIB),
            Self::SourceNesting => {
                Definition::new("source-nesting", Count("levels"), 1_000).at_most(2_000)
            }
            // The diff engine counts lines in 31 bits.
            Self::TextSize => Definition::new("text-size", Bytes, 64 * MIB).at_most(GIB),
            Self::TextLines => Definition::new("text-lines", Count("lines"), 1_000_000),
            Self::DiffSize => Definition::new("diff-size", Bytes, 64 * MIB),
            Self::Download => Definition::new("download", Bytes, 8 * GIB),
            Self::PageSize => Definition::new("page-size", Bytes, 64 * MIB),
            Self::ProvenanceSize => Definition::new("provenance-size", Bytes, MIB),
        }
    }

    /// The limit's name, such as `total-size`.
    pub const fn id(self) -> &'static str {
        self.definition().id
    }
}

/// A value for every [`Limit`].
///
/// The serialized form is a map from [`Limit::id`] to the value. A limit that the map leaves out has its
/// default, and a value above a limit's ceiling is an error.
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

    /// Changes one limit to a value that the program chooses.
    ///
    /// A few limits have a ceiling, which [`Limit`] states. A value above it sets the ceiling, so
    /// `u64::MAX` always means as much as is supported. For a value from a user, call [`Limits::try_with`].
    #[must_use]
    pub const fn with(mut self, limit: Limit, value: u64) -> Self {
        let ceiling = limit.definition().ceiling;
        self.values[limit as usize] = if value < ceiling { value } else { ceiling };
        self
    }

    /// Changes one limit, or fails if the value is above that limit's ceiling.
    pub fn try_with(self, limit: Limit, value: u64) -> Result<Self, LimitTooHigh> {
        if value > limit.definition().ceiling {
            return Err(LimitTooHigh { limit });
        }
        Ok(self.with(limit, value))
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
            limits = limits.try_with(limit, value).map_err(de::Error::custom)?;
        }
        Ok(limits)
    }
}

/// A limit was to be raised above its ceiling. The message names the limit and the ceiling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LimitTooHigh {
    limit: Limit,
}

impl fmt::Display for LimitTooHigh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let definition = self.limit.definition();
        let ceiling = match definition.unit {
            Unit::Bytes => size(definition.ceiling),
            Unit::Count(_) => grouped(definition.ceiling),
        };
        write!(f, "the limit `{}` can be at most {ceiling}", definition.id)
    }
}

impl std::error::Error for LimitTooHigh {}

/// An amount that is past its limit. Its text is the rest of a sentence about what is too large, such as
/// "has more lines than the limit of 5".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Excess {
    pub limit: Limit,
    allowed: u64,
    amount: u64,
}

impl fmt::Display for Excess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.limit.definition().unit {
            // Counting stops at the limit, so `amount` is not the real total and is not shown.
            Unit::Count(things) => write!(
                f,
                "has more {things} than the limit of {}",
                grouped(self.allowed)
            ),
            Unit::Bytes => write!(
                f,
                "has {}, more than the limit of {}",
                size(self.amount),
                size(self.allowed)
            ),
        }
    }
}
