//! Writes RECORD, and checks each row against the rows before it.

use crate::digest::{Algorithm, Hash};
use crate::format::layout::{
    self, DATA, DIST_INFO, INSTALLER_FILES, NameAndVersion, SIGNATURES, Scheme,
};
use crate::format::syntax::lines::BOM;
use crate::limits::{Limit, Limits};
use crate::text::{inert, quote};
use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

/// Writes RECORD rows as the specification has them, with LF line ends.
///
/// The writer refuses any row that verifying the wheel would report.
///
/// ```
/// use truewheel::{Algorithm, Hash, RecordWriter, RowError};
///
/// let hash = Hash::of_bytes(Algorithm::Sha256, b"");
/// let mut writer = RecordWriter::new(Vec::new());
/// writer.checked_file("a,b.txt", &hash, 0)?;
/// let refusal = writer.checked_file("../a.txt", &hash, 0);
/// assert!(matches!(refusal, Err(RowError::UnsafePath(_))));
/// writer.checked_own_row("demo-1.0.dist-info/RECORD")?;
/// assert!(writer.finish()?.starts_with(b"\"a,b.txt\",sha256=47DEQ"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct RecordWriter<W: Write> {
    csv: csv::Writer<W>,
    limits: Limits,
    totals: Totals,
    /// The path of each row, by where its file installs.
    paths: BTreeMap<Destination, String>,
    /// The same paths, by that destination in lower case.
    paths_ignoring_case: HashMap<Destination, String>,
    dist_info: Option<String>,
    /// The name and version of the first `.data` or `.dist-info` folder.
    release: Option<NameAndVersion>,
}

impl<W: Write> RecordWriter<W> {
    /// Starts a RECORD.
    pub fn new(output: W) -> Self {
        Self::with_limits(output, &Limits::new())
    }

    /// Starts a RECORD whose rows must keep within other limits than the defaults.
    pub fn with_limits(output: W, limits: &Limits) -> Self {
        Self {
            csv: csv::Writer::from_writer(output),
            limits: *limits,
            totals: Totals::default(),
            paths: BTreeMap::new(),
            paths_ignoring_case: HashMap::new(),
            dist_info: None,
            release: None,
        }
    }

    /// Adds a file's row, unless it is invalid or conflicts with an earlier row. A rejected row changes no
    /// state, so writing can continue.
    pub fn checked_file(&mut self, path: &str, hash: &Hash, size: u64) -> Result<(), RowError> {
        if is_record(path) {
            return Err(RowError::OwnHash);
        }
        if hash.algorithm().is_weak() {
            return Err(RowError::WeakHash(hash.algorithm()));
        }
        if !hash.algorithm().is_for_record() {
            return Err(RowError::UnknownHash(hash.algorithm()));
        }
        self.admit(path, &format!(",{hash},{size}"), size)?;
        Ok(self.unchecked_file(path, hash, size)?)
    }

    /// Adds RECORD's own row, the only one of a wheel without hash and size, under the same checks.
    pub fn checked_own_row(&mut self, path: &str) -> Result<(), RowError> {
        if !is_record(path) {
            return Err(RowError::MissingHash);
        }
        self.admit(path, ",,", 0)?;
        Ok(self.unchecked_own_row(path)?)
    }

    /// Adds a row without checks. A repair needs this, since it keeps paths that are only warnings.
    pub(crate) fn unchecked_file(&mut self, path: &str, hash: &Hash, size: u64) -> io::Result<()> {
        let row = [path, &hash.to_string(), &size.to_string()];
        Ok(self.csv.write_record(row)?)
    }

    pub(crate) fn unchecked_own_row(&mut self, path: &str) -> io::Result<()> {
        Ok(self.csv.write_record([path, "", ""])?)
    }

    /// Flushes the rows and gives back the output.
    pub fn finish(self) -> io::Result<W> {
        let output = self.csv.into_inner();
        output.map_err(csv::IntoInnerError::into_error)
    }

    /// Remembers a row if it passes every check. `after_path` is the rest of the row as it is
    /// written.
    fn admit(&mut self, path: &str, after_path: &str, file_size: u64) -> Result<(), RowError> {
        let totals = self.totals_with(written_length(path) + after_path.len(), file_size)?;
        self.check_spelling(path)?;
        let release = self.check_top_folder(path)?;
        let destination = Destination::of(path)?;
        self.check_destination(&destination, path)?;

        self.totals = totals;
        if self.release.is_none() {
            self.release = release;
        }
        let (top, _) = layout::split_top(path);
        if self.dist_info.is_none() && top.ends_with(DIST_INFO) {
            self.dist_info = Some(top.to_owned());
        }
        self.paths_ignoring_case
            .insert(destination.ignoring_case(), path.to_owned());
        self.paths.insert(destination, path.to_owned());
        Ok(())
    }

    fn totals_with(&self, row_length: usize, file_size: u64) -> Result<Totals, RowError> {
        let row_length = row_length as u64;
        let totals = Totals {
            rows: self.totals.rows + 1,
            record_bytes: self.totals.record_bytes + row_length + "\n".len() as u64,
            file_bytes: self.totals.file_bytes.saturating_add(file_size),
        };
        self.check_limit(Limit::RowSize, row_length)?;
        self.check_limit(Limit::Lines, totals.rows)?;
        self.check_limit(Limit::Members, totals.rows)?;
        self.check_limit(Limit::RecordSize, totals.record_bytes)?;
        let wheel_bytes = totals.file_bytes.saturating_add(totals.record_bytes);
        self.check_limit(Limit::TotalSize, wheel_bytes)?;
        Ok(totals)
    }

    fn check_limit(&self, limit: Limit, amount: u64) -> Result<(), RowError> {
        let outcome = self.limits.check(limit, amount);
        outcome.map_err(|_| RowError::LimitExceeded(limit))
    }

    fn check_spelling(&self, path: &str) -> Result<(), RowError> {
        if let Some(reason) = layout::unsafe_because(path) {
            return Err(RowError::UnsafePath(reason));
        }
        if path.ends_with('/') {
            return Err(RowError::Folder);
        }
        if layout::tidy(path) != path {
            let reason = "has a `.` or empty segment";
            return Err(RowError::UnportablePath(reason.to_owned()));
        }
        if self.totals.rows == 0 && path.starts_with(BOM) {
            let reason = "would start RECORD with a byte order mark";
            return Err(RowError::UnportablePath(reason.to_owned()));
        }
        Ok(())
    }

    /// Checks a path in a `.data` or `.dist-info` folder, and gives the release that it names.
    fn check_top_folder(&self, path: &str) -> Result<Option<NameAndVersion>, RowError> {
        let (top, inside) = layout::split_top(path);
        if top.ends_with(DIST_INFO) {
            self.check_limit(Limit::NameSize, top.len() as u64)?;
            if self.dist_info.as_ref().is_some_and(|first| first != top) {
                return Err(RowError::Misplaced("is in a second dist-info directory"));
            }
            if INSTALLER_FILES.contains(&inside) {
                return Err(RowError::Misplaced(
                    "should be written only by an installer",
                ));
            }
            if SIGNATURES.contains(&inside) {
                return Err(RowError::Misplaced("is a deprecated signature"));
            }
        } else if !top.ends_with(DATA) {
            return Ok(None);
        }
        let release = NameAndVersion::parse(top);
        if self.release.as_ref().is_some_and(|first| *first != release) {
            let reason = "is in a directory of another name or version than an earlier row";
            return Err(RowError::Misplaced(reason));
        }
        Ok(Some(release))
    }

    fn check_destination(&self, destination: &Destination, path: &str) -> Result<(), RowError> {
        // No two earlier destinations overlap, so only a neighbour can overlap with this one.
        let before = self.paths.range(..destination).next_back();
        let from_here = self.paths.range(destination..).next();
        for (other, other_path) in [before, from_here].into_iter().flatten() {
            if other_path == path {
                return Err(RowError::Duplicate);
            }
            if destination.overlaps(other) {
                return Err(RowError::Conflict(other_path.clone()));
            }
        }
        if let Some(other_path) = self.paths_ignoring_case.get(&destination.ignoring_case()) {
            let reason = format!("differs only in letter case from {}", quote(other_path));
            return Err(RowError::UnportablePath(reason));
        }
        Ok(())
    }
}

/// Why a [`RecordWriter`] did not add a row.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RowError {
    /// The path could leave the target folder or mislead a reader, for this reason.
    #[error("the path {0}")]
    UnsafePath(&'static str),
    /// Not every tool or system reads the path alike, for this reason.
    #[error("the path {}", inert(.0))]
    UnportablePath(String),
    /// The path ends in a slash.
    #[error("the path is a directory, and RECORD lists only files")]
    Folder,
    /// An earlier row has the path.
    #[error("the path is listed already")]
    Duplicate,
    /// The file cannot be installed beside that of the earlier row with this path: both go to one
    /// destination, or one is a file where the other needs a folder.
    #[error("the file cannot be installed beside {}", inert(&quote(.0)))]
    Conflict(String),
    /// The path does not belong in the wheel's `.data` or `.dist-info` folder, for this reason.
    #[error("the path {0}")]
    Misplaced(&'static str),
    /// RECORD itself was given a hash.
    #[error("RECORD cannot give a hash or size for itself")]
    OwnHash,
    /// Another file than RECORD was given no hash.
    #[error("only RECORD itself may have no hash")]
    MissingHash,
    /// The algorithm is weaker than SHA-256.
    #[error("{0} is weaker than sha256")]
    WeakHash(Algorithm),
    /// The algorithm is one that only locks use.
    #[error("RECORD may not use {0}")]
    UnknownHash(Algorithm),
    /// The row, or the wheel with it, would exceed this limit.
    #[error("the row would exceed the limit {}", .0.id())]
    LimitExceeded(Limit),
    /// The row is valid, but writing it failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

#[derive(Clone, Copy, Debug, Default)]
struct Totals {
    rows: u64,
    record_bytes: u64,
    file_bytes: u64,
}

/// Where a file installs. The contents of a folder sort right after the folder's own name.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Destination {
    scheme: Scheme,
    /// The path with a NUL after each segment, since NUL sorts first.
    segments: String,
}

impl Destination {
    fn of(path: &str) -> Result<Self, RowError> {
        let Some((scheme, inside)) = layout::destination(path) else {
            let reason = "is not under purelib, platlib, headers, scripts or data";
            return Err(RowError::Misplaced(reason));
        };
        let segments = inside.replace('/', "\0") + "\0";
        Ok(Self { scheme, segments })
    }

    fn ignoring_case(&self) -> Self {
        Self {
            scheme: self.scheme,
            segments: self.segments.to_lowercase(),
        }
    }

    /// Whether the two are the same, or one is inside the other.
    fn overlaps(&self, other: &Self) -> bool {
        let is_nested = self.segments.starts_with(&other.segments)
            || other.segments.starts_with(&self.segments);
        self.scheme == other.scheme && is_nested
    }
}

fn is_record(path: &str) -> bool {
    let (top, inside) = layout::split_top(path);
    top.ends_with(DIST_INFO) && inside == "RECORD"
}

/// The length of a path in CSV, which quotes a path that has a comma or a quote, and doubles each
/// quote in it.
fn written_length(path: &str) -> usize {
    if !path.contains([',', '"']) {
        return path.len();
    }
    path.len() + path.matches('"').count() + "\"\"".len()
}
