//! Reading an environment under the verifier's limits, and knowing when to give up on it.

use super::file_state::FileId;
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::format::lines;
use crate::limits::{Limit, Limits};
use crate::source::{Engine, files};
use crate::text::size;
use foldhash::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

/// About the bytes of memory that a line takes once it is a row, a listed file and a finding.
const LINE_COST: u64 = 256;

/// Shared by all threads of one run over an environment.
///
/// Most errors concern one file, and the run goes on. One that would make any later answer wrong
/// is kept here, so that it ends the run even if the caller that met it takes it lightly.
pub(crate) struct Reader<'a> {
    pub engine: &'a Engine,
    environment: &'a Path,
    fatal_error: OnceLock<Error>,
    /// The path by which each document was first read.
    first_paths: Mutex<HashMap<FileId, PathBuf>>,
    /// See [`charge_for_links`](Self::charge_for_links).
    cost_of_links: AtomicU64,
}

impl<'a> Reader<'a> {
    pub fn new(engine: &'a Engine, environment: &'a Path) -> Self {
        Self {
            engine,
            environment,
            fatal_error: OnceLock::new(),
            first_paths: Mutex::default(),
            cost_of_links: AtomicU64::new(0),
        }
    }

    pub fn limits(&self) -> &'a Limits {
        &self.engine.limits
    }

    /// Fails if the run is to end. Every loop whose length the input decides calls it.
    pub fn check(&self) -> Result<()> {
        self.engine.interruption.check(self.environment)?;
        match self.fatal_error.get() {
            Some(error) => Err(error.clone()),
            None => Ok(()),
        }
    }

    /// Ends the run if an error says nothing about its file, only that too many are open.
    pub fn notice(&self, error: &Error) {
        if error.is_too_many_open_files() {
            self.fatal_error.get_or_init(|| error.clone());
        }
    }

    /// The content of a document, which is a file that is parsed, such as RECORD.
    pub fn read(&self, path: &Path, limit: Limit) -> Result<Vec<u8>> {
        self.check()?;
        let bytes = match files::read(path, limit, self.limits()) {
            Ok(bytes) => bytes,
            Err(error) => {
                self.notice(&error);
                return Err(error);
            }
        };
        if self.was_read_by_another_path(path)? {
            let line_count = lines::count_breaks(&bytes) as u64;
            self.charge_for_links(bytes.len() as u64 + line_count * LINE_COST);
            self.check()?;
        }
        Ok(bytes)
    }

    /// Like [`read`](Self::read), for a document that need not exist.
    pub fn read_if_present(&self, path: &Path, limit: Limit) -> Result<Option<Vec<u8>>> {
        match self.read(path, limit) {
            Ok(bytes) => Ok(Some(bytes)),
            Err(error) => match error.kind() {
                ErrorKind::Io(kind) if files::is_absent(kind) => Ok(None),
                _ => Err(error),
            },
        }
    }

    fn was_read_by_another_path(&self, path: &Path) -> Result<bool> {
        let Some(id) = FileId::of(&fs::metadata(path).at(path)?) else {
            return Ok(false);
        };
        let mut first_paths = self
            .first_paths
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let first_path = first_paths.entry(id).or_insert_with(|| path.to_owned());
        Ok(first_path != path)
    }

    /// Counts work, in bytes, that links cause and that no file's size accounts for: a thousand
    /// links to one RECORD take no room, and would be parsed a thousand times.
    ///
    /// Too much ends the whole run, since which thread passes the bound is a matter of chance.
    pub(super) fn charge_for_links(&self, cost: u64) {
        // A lower limit on single files is no reason to refuse an environment's ordinary links.
        let limit = Limit::MetadataSize;
        let allowed = self.limits().get(limit).max(Limits::new().get(limit));
        if self.cost_of_links.fetch_add(cost, Relaxed) + cost > allowed {
            let cause = format!(
                "its links repeat more metadata than the limit of {}",
                size(allowed)
            );
            self.fatal_error
                .get_or_init(|| Error::past_limit(self.environment, limit, cause));
        }
    }
}
