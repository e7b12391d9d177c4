use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::format::PackageName;
use crate::format::lines::line_at;
use crate::format::lock::requirements::{self, Item};
use crate::format::lock::{self, LockFault, Locked};
use crate::limits::{Limit, Limits};
use crate::source::files;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

/// A lock file: a requirements file with `--hash` options, pylock.toml, uv.lock or poetry.lock.
///
/// The format is told from the content. Give it to [`Verifier::lock`](crate::Verifier::lock).
#[derive(Clone, Debug)]
pub struct Lock {
    path: PathBuf,
    projects: HashMap<PackageName, Vec<Locked>>,
}

impl Lock {
    /// Reads a lock, and the files that it includes with `-r`. An error gives the line at fault.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &Limits::new())
    }

    /// Like [`open`](Self::open), under other limits than the defaults.
    pub fn open_with(path: impl AsRef<Path>, limits: &Limits) -> Result<Self> {
        let mut lock = Self {
            path: path.as_ref().to_owned(),
            projects: HashMap::new(),
        };
        let mut seen = HashSet::new();
        let mut pending = vec![lock.path.clone()];
        while let Some(file) = pending.pop() {
            if !seen.insert(file.canonicalize().at(&file)?) {
                continue;
            }
            for (name, line) in
                lock.add(&file, &files::read(&file, Limit::MetadataSize, limits)?)?
            {
                let included = file.parent().unwrap_or(&file).join(&name);
                if !included.is_file() {
                    return Err(invalid(
                        &file,
                        line,
                        &format!("it includes {name}, which is not a local file"),
                    ));
                }
                pending.push(included);
            }
        }
        Ok(lock)
    }

    /// Parses a lock that is in memory. `name` is for messages. No file is read, so `-r` is an error.
    pub fn from_bytes(name: impl AsRef<Path>, bytes: &[u8]) -> Result<Self> {
        let mut lock = Self {
            path: name.as_ref().to_owned(),
            projects: HashMap::new(),
        };
        match lock.add(name.as_ref(), bytes)?.first() {
            Some((_, line)) => Err(invalid(
                name.as_ref(),
                *line,
                "a lock in memory cannot include a file",
            )),
            None => Ok(lock),
        }
    }

    /// Adds one file's projects, and gives its includes with their lines.
    fn add(&mut self, path: &Path, bytes: &[u8]) -> Result<Vec<(String, usize)>> {
        let text = str::from_utf8(bytes)
            .map_err(|error| {
                invalid(
                    path,
                    line_at(bytes, error.valid_up_to()),
                    "it is not UTF-8; save it as UTF-8",
                )
            })?
            .trim_start_matches('\u{feff}');
        let items = match lock::is_toml(text) {
            true => lock::toml::parse(text)
                .map(|projects| projects.into_iter().map(Item::from).collect()),
            false => requirements::parse(text),
        };
        let mut includes = Vec::new();
        for item in items.map_err(|LockFault { line, message }| invalid(path, line, &message))? {
            match item {
                Item::Locked(locked) => self
                    .projects
                    .entry(locked.name.clone())
                    .or_default()
                    .push(*locked),
                Item::Include(name, line) => includes.push((name, line)),
            }
        }
        Ok(includes)
    }

    /// The path that it was read from, or the name that it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn entries(&self, name: &PackageName) -> &[Locked] {
        self.projects.get(name).map_or(&[], Vec::as_slice)
    }
}

fn invalid(path: &Path, line: usize, cause: &str) -> Error {
    Error::new(
        ErrorKind::InvalidLock,
        path,
        format_args!("cannot read the lock: {cause}"),
    )
    .at_line(line)
}
