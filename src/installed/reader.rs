//! Reading an environment under the verifier's limits, and knowing when to give up on it.

use super::environment::Environment;
use super::file_state::FileId;
use super::links::Links;
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::format::lines;
use crate::limits::{Limit, Limits};
use crate::source::{Engine, files};
use crate::text::size;
use foldhash::HashMap;
use std::borrow::Cow;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

/// About the bytes of memory that a line takes once it is a row, a listed file and a finding.
const LINE_COST: u64 = 256;
/// The bytes of a path that is not unusually long.
const ORDINARY_PATH: u64 = 256;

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
    links: Links<'a>,
    /// See [`charge_for_repetition`](Self::charge_for_repetition).
    repeated_bytes: AtomicU64,
}

impl<'a> Reader<'a> {
    pub fn new(engine: &'a Engine, environment: &'a Environment) -> Self {
        Self {
            engine,
            environment: &environment.shown,
            fatal_error: OnceLock::new(),
            first_paths: Mutex::default(),
            links: Links::new(environment.confinement.as_deref()),
            repeated_bytes: AtomicU64::new(0),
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
        self.read_charging(path, limit, LINE_COST)
    }

    /// The content of a file whose lines take no memory of their own, such as a script.
    pub fn read_unparsed(&self, path: &Path, limit: Limit) -> Result<Vec<u8>> {
        self.read_charging(path, limit, 0)
    }

    /// The content of a file that sound environments link many times, such as bytecode, which
    /// Fedora shares between levels of optimization. It does not count as repetition.
    pub fn read_shared(&self, path: &Path, limit: Limit) -> Result<Vec<u8>> {
        self.read_opening(&self.to_open(path).at(path)?, limit)
    }

    fn read_opening(&self, to_open: &Path, limit: Limit) -> Result<Vec<u8>> {
        self.check()?;
        files::read(to_open, limit, self.limits()).inspect_err(|error| self.notice(error))
    }

    fn read_charging(&self, path: &Path, limit: Limit, line_cost: u64) -> Result<Vec<u8>> {
        let to_open = self.to_open(path).at(path)?;
        let bytes = self.read_opening(&to_open, limit)?;
        if self.was_read_by_another_path(path, &fs::metadata(to_open).at(path)?) {
            let line_count = lines::count_breaks(&bytes) as u64;
            self.charge_for_repetition(bytes.len() as u64 + line_count * line_cost);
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

    fn was_read_by_another_path(&self, path: &Path, metadata: &Metadata) -> bool {
        let Some(id) = FileId::of(metadata) else {
            return false;
        };
        let mut first_paths = self
            .first_paths
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        first_paths.entry(id).or_insert_with(|| path.to_owned()) != path
    }

    /// The path without links, if something is there. It counts what the links cost.
    pub fn real_path(&self, path: &Path) -> Option<PathBuf> {
        let charge_if_long = |bytes: u64| {
            self.charge_for_repetition(bytes.saturating_sub(ORDINARY_PATH));
        };
        let on_look_up = |path: &Path| charge_if_long(path.as_os_str().len() as u64);
        let route = self.links.route(path, &on_look_up);
        charge_if_long(route.detour);
        route.end
    }

    /// The path without links in its folder, if that folder exists. Whoever asks the system about
    /// a path that no listing has shown calls this first.
    pub(super) fn in_real_folder(&self, path: &Path) -> Option<PathBuf> {
        Some(self.real_path(path.parent()?)?.join(path.file_name()?))
    }

    /// The path to give to the system, which must not follow the links under a root itself.
    pub(super) fn to_open<'p>(&self, path: &'p Path) -> io::Result<Cow<'p, Path>> {
        if self.links.has_own_root() {
            let real = self.real_path(path).ok_or(io::ErrorKind::NotFound)?;
            return Ok(Cow::Owned(real));
        }
        Ok(self
            .in_real_folder(path)
            .map_or(Cow::Borrowed(path), Cow::Owned))
    }

    /// Of what a path leads to.
    pub fn metadata(&self, path: &Path) -> Option<Metadata> {
        fs::metadata(self.to_open(path).ok()?).ok()
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.metadata(path).is_some()
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.metadata(path)
            .is_some_and(|metadata| metadata.is_file())
    }

    pub fn is_link(&self, path: &Path) -> bool {
        self.in_real_folder(path)
            .is_some_and(|path| path.is_symlink())
    }

    /// The entries of a folder, sorted, or none if there is no such folder.
    pub fn children(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let Some(real) = self.real_path(folder).filter(|real| real.is_dir()) else {
            return Ok(Vec::new());
        };
        let children = files::children(&real).inspect_err(|error| self.notice(error))?;
        let names = children.iter().filter_map(|child| child.file_name());
        Ok(names.map(|name| folder.join(name)).collect())
    }

    /// Counts work, in bytes, that no file's size accounts for: a thousand links to one RECORD take
    /// no room, and would be parsed a thousand times.
    ///
    /// Too much ends the whole run, since which thread passes the bound is a matter of chance.
    pub fn charge_for_repetition(&self, bytes: u64) {
        if bytes == 0 {
            return;
        }
        // A lower limit on single files is no reason to refuse an environment's ordinary links.
        let limit = Limit::MetadataSize;
        let allowed = self.limits().get(limit).max(Limits::new().get(limit));
        let before = self.repeated_bytes.fetch_add(bytes, Relaxed);
        if before.saturating_add(bytes) > allowed {
            let cause = format!(
                "its links and long names repeat more metadata than the limit of {}",
                size(allowed)
            );
            self.fatal_error
                .get_or_init(|| Error::past_limit(self.environment, limit, cause));
        }
    }
}
