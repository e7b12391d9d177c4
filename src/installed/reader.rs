//! Reading the files of an environment within the verifier's limits.

use super::environment::Environment;
use super::file_state::{FileId, FileState};
use super::links::LinkResolver;
use super::site::Sites;
use crate::engine::Engine;
use crate::error::{AtPath, Error, Result};
use crate::format::lines;
use crate::limits::{Limit, Limits};
use crate::source::files;
use crate::text::size;
use foldhash::HashMap;
use std::borrow::Cow;
use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock, PoisonError};

/// Roughly the memory in bytes that a parsed line takes as a row, a listed file and a finding.
const LINE_COST: u64 = 256;
/// A path of up to this many bytes does not count as repeated work.
const ORDINARY_PATH: u64 = 256;

/// The sites of one environment and access to its files, for all the threads that audit it.
///
/// Most errors concern one file, and the audit continues. A fatal error, which would make later
/// results wrong, is stored here so that it ends the audit even if the caller ignores it.
pub(crate) struct Reader<'a> {
    pub engine: &'a Engine,
    pub sites: &'a Sites,
    environment: &'a Path,
    fatal_error: OnceLock<Error>,
    /// The path by which each file was first read.
    first_paths: Mutex<HashMap<FileId, PathBuf>>,
    links: LinkResolver<'a>,
    /// The total of [`count_repeated_work`](Self::count_repeated_work).
    repeated_bytes: AtomicU64,
}

impl<'a> Reader<'a> {
    pub fn new(engine: &'a Engine, environment: &'a Environment) -> Self {
        Self {
            engine,
            sites: &environment.sites,
            environment: &environment.shown,
            fatal_error: OnceLock::new(),
            first_paths: Mutex::default(),
            links: LinkResolver::new(environment.link_root.as_deref()),
            repeated_bytes: AtomicU64::new(0),
        }
    }

    pub fn limits(&self) -> &'a Limits {
        &self.engine.limits
    }

    /// Fails after cancellation, the deadline or a fatal error. Every loop whose length depends on
    /// the input must call this.
    pub fn check(&self) -> Result<()> {
        self.engine.interruption.check(self.environment)?;
        match self.fatal_error.get() {
            Some(error) => Err(error.clone()),
            None => Ok(()),
        }
    }

    /// Makes "too many open files" fatal, so that no caller mistakes it for a missing file.
    pub fn fail_if_out_of_descriptors(&self, error: &Error) {
        if error.is_too_many_open_files() {
            self.fatal_error.get_or_init(|| error.clone());
        }
    }

    /// Reads a file that will be parsed line by line, such as RECORD.
    pub fn read(&self, path: &Path, limit: Limit) -> Result<Vec<u8>> {
        self.read_counting_repeats(path, limit, LINE_COST)
    }

    /// Reads a file that is not parsed into per-line allocations, such as a script.
    pub fn read_unparsed(&self, path: &Path, limit: Limit) -> Result<Vec<u8>> {
        self.read_counting_repeats(path, limit, 0)
    }

    /// Reads a file without counting it as repeated work. Sound environments link some files many
    /// times: Fedora shares bytecode between optimization levels.
    pub fn read_shared(&self, path: &Path, limit: Limit) -> Result<Vec<u8>> {
        self.read_resolved(&self.to_open(path).at(path)?, limit)
    }

    fn read_resolved(&self, to_open: &Path, limit: Limit) -> Result<Vec<u8>> {
        self.check()?;
        files::read(to_open, limit, self.limits())
            .inspect_err(|error| self.fail_if_out_of_descriptors(error))
    }

    fn read_counting_repeats(&self, path: &Path, limit: Limit, line_cost: u64) -> Result<Vec<u8>> {
        let to_open = self.to_open(path).at(path)?;
        let bytes = self.read_resolved(&to_open, limit)?;
        if self.was_read_by_another_path(path, &fs::metadata(to_open).at(path)?) {
            let line_count = lines::count_breaks(&bytes) as u64;
            self.count_repeated_work(bytes.len() as u64 + line_count * line_cost);
            self.check()?;
        }
        Ok(bytes)
    }

    /// Opens a regular file. If a listing has shown it to be one, that saves a `stat`.
    pub(super) fn open(&self, path: &Path, is_known_regular: bool) -> io::Result<(File, Metadata)> {
        if is_known_regular {
            return files::open_listed(path);
        }
        files::open(&self.to_open(path)?)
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

    /// The path with symlinks resolved, if something is there. Long links count as repeated work.
    pub fn real_path(&self, path: &Path) -> Option<PathBuf> {
        let count_if_long = |bytes: u64| {
            self.count_repeated_work(bytes.saturating_sub(ORDINARY_PATH));
        };
        let on_look_up = |path: &Path| count_if_long(path.as_os_str().len() as u64);
        let resolved = self.links.resolve(path, &on_look_up);
        count_if_long(resolved.link_bytes);
        resolved.path
    }

    /// The path with the symlinks in its folder resolved, if that folder exists. Call this before
    /// any system call on a path that did not come from a directory listing.
    pub fn in_real_folder(&self, path: &Path) -> Option<PathBuf> {
        Some(self.real_path(path.parent()?)?.join(path.file_name()?))
    }

    /// The path to open. In an image, the system would resolve symlinks against the wrong root.
    fn to_open<'p>(&self, path: &'p Path) -> io::Result<Cow<'p, Path>> {
        if self.links.has_own_root() {
            let real = self.real_path(path).ok_or(io::ErrorKind::NotFound)?;
            return Ok(Cow::Owned(real));
        }
        Ok(self
            .in_real_folder(path)
            .map_or(Cow::Borrowed(path), Cow::Owned))
    }

    /// The metadata of what a path leads to, through any symlinks.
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

    /// The state of a path that could not be read as a regular file.
    pub(super) fn state_after_failure(&self, path: &Path, cause: io::Error) -> FileState {
        let kind = cause.kind();
        if files::is_absent(kind) {
            return FileState::Absent;
        }
        let error = Error::io(path, cause);
        self.fail_if_out_of_descriptors(&error);
        match self.metadata(path) {
            Some(metadata) if metadata.is_dir() => FileState::Folder,
            Some(metadata) if metadata.is_file() => FileState::Unreadable(error),
            _ if kind == io::ErrorKind::PermissionDenied => FileState::Unreadable(error),
            _ => FileState::Special,
        }
    }

    /// The entries of a folder, sorted, or none if there is no such folder.
    pub fn children(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let Some(real) = self.real_path(folder).filter(|real| real.is_dir()) else {
            return Ok(Vec::new());
        };
        let children =
            files::children(&real).inspect_err(|error| self.fail_if_out_of_descriptors(error))?;
        let names = children.iter().filter_map(|child| child.file_name());
        Ok(names.map(|name| folder.join(name)).collect())
    }

    /// Charges work, in bytes, that the file size limits do not bound: a thousand links to one
    /// RECORD use no disk space, but would be parsed a thousand times.
    ///
    /// Exceeding the limit ends the whole audit, since which thread and file exceed it is nondeterministic.
    pub fn count_repeated_work(&self, bytes: u64) {
        if bytes == 0 {
            return;
        }
        // Use at least the default limit, so that lowering it does not reject ordinary links.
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
