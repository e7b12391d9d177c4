//! Finding an interpreter to compile sources with, without running a program that an attacker planted.

use super::pyc::CacheTag;
use super::worker::{Python, Worker};
use crate::engine::Engine;
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::format::Version;
use crate::installed::{Environment, Reader, is_machine_code, names, python};
use crate::source::files;
use foldhash::HashMap;
use std::env::consts::EXE_SUFFIX;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// Where the caller wants interpreters to be taken from.
#[derive(Clone, Debug)]
pub(crate) enum PythonSource {
    Program(PathBuf),
    Folders(Vec<PathBuf>),
}

/// Starts an interpreter once, to learn which bytecode it writes.
fn start(real_path: &Path, engine: &Engine) -> Result<Arc<Python>> {
    let (_, python) = Worker::start(real_path, &engine.interruption)?;
    Ok(Arc::new(python))
}

/// The interpreters that one run may use.
#[derive(Default)]
pub(crate) struct Pythons {
    named: Option<Arc<Python>>,
    folders: Vec<PathBuf>,
    /// The audited folders from which no program is started.
    untrusted_folders: Vec<PathBuf>,
    /// The audited prefixes that are whole installations. Their interpreters are the last choice.
    installations: Vec<PathBuf>,
    /// The programs tried so far, by real path. `None` marks one that is not a working Python.
    started: Mutex<HashMap<PathBuf, Option<Arc<Python>>>>,
}

impl Pythons {
    pub fn new(source: &PythonSource, audited: &[&Environment], engine: &Engine) -> Result<Self> {
        let mut pythons = Self::default();
        for environment in audited {
            pythons.add_audited(environment, engine);
        }
        match source {
            PythonSource::Program(path) => {
                pythons.named = Some(start_named(path, audited, engine)?);
            }
            PythonSource::Folders(folders) => pythons.folders.clone_from(folders),
        }
        Ok(pythons)
    }

    fn add_audited(&mut self, environment: &Environment, engine: &Engine) {
        let reader = Reader::new(engine, environment);
        for site in environment.sites.all() {
            self.untrusted_folders.push(site.path.clone());
            if site.is_virtual() {
                self.untrusted_folders.push(site.prefix.clone());
            } else if python::has_standard_library(site, &reader) {
                self.installations.push(site.prefix.clone());
            } else {
                self.untrusted_folders.push(site.scripts());
            }
        }
    }

    /// Whether an interpreter is part of an audited installation at this prefix.
    pub(super) fn is_own(&self, python: &Python, prefix: &Path) -> bool {
        python.real_path.starts_with(prefix) && self.installations.iter().any(|it| it == prefix)
    }

    /// Explains why there is no interpreter for a tag.
    pub(super) fn explain_missing(&self, tag: &CacheTag) -> String {
        let wanted = format!("{}3.{}", tag.program, tag.minor);
        match &self.named {
            Some(python) => format!("{} is not {wanted}", python.real_path.display()),
            None => format!("no usable {wanted} was found outside the environment"),
        }
    }

    /// Picks the interpreter for a tag. It prefers the exact `release`, and then one that is not
    /// itself being audited.
    pub(super) fn choose(
        &self,
        tag: &CacheTag,
        release: Option<&Version>,
        engine: &Engine,
    ) -> Result<Option<Arc<Python>>> {
        if let Some(python) = &self.named {
            return Ok((python.cache_tag == tag.text).then(|| Arc::clone(python)));
        }
        let mut programs = self.programs(tag);
        programs.sort_by_key(|program| is_in_any(program, &self.installations));
        let mut of_other_release = None;
        for program in programs {
            let Some(python) = self.identify(&program, tag, engine)? else {
                continue;
            };
            if release.is_none_or(|release| *release == python.release) {
                return Ok(Some(python));
            }
            of_other_release.get_or_insert(python);
        }
        Ok(of_other_release)
    }

    /// One interpreter of each release other than that of `tried`.
    pub(super) fn other_releases(
        &self,
        tag: &CacheTag,
        tried: &Python,
        engine: &Engine,
    ) -> Result<Vec<Arc<Python>>> {
        let mut releases = vec![tried.release.clone()];
        let mut others = Vec::new();
        for program in self.programs(tag) {
            if let Some(python) = self.identify(&program, tag, engine)?
                && !releases.contains(&python.release)
            {
                releases.push(python.release.clone());
                others.push(python);
            }
        }
        Ok(others)
    }

    /// The real paths of the programs that may be the Python for a tag, in the folders' order.
    fn programs(&self, tag: &CacheTag) -> Vec<PathBuf> {
        let versions = [format!("3.{}", tag.minor), "3".to_owned(), String::new()];
        let mut programs = Vec::new();
        for folder in &self.folders {
            for version in &versions {
                let path = folder.join(format!("{}{version}{EXE_SUFFIX}", tag.program));
                if let Some(real_path) = self.resolve(&path)
                    && !programs.contains(&real_path)
                    && may_be_python(&real_path, tag.minor)
                {
                    programs.push(real_path);
                }
            }
        }
        programs
    }

    /// The real path of a program, or `None` if it or any symlink that leads to it is in an
    /// untrusted folder. Whoever controls such a link controls which program runs.
    fn resolve(&self, program: &Path) -> Option<PathBuf> {
        // This also refuses a loop of links, so the walk below ends.
        let real_path = program.canonicalize().ok()?;
        let mut step = program.to_owned();
        loop {
            let folder = step.parent()?;
            let mut real_folders = folder.ancestors().filter_map(|it| it.canonicalize().ok());
            if real_folders.any(|it| is_in_any(&it, &self.untrusted_folders)) {
                return None;
            }
            match step.read_link() {
                Ok(target) => step = folder.join(target),
                Err(_) => return Some(real_path),
            }
        }
    }

    /// Starts a program, and returns it if it is the Python for this tag.
    fn identify(
        &self,
        real_path: &Path,
        tag: &CacheTag,
        engine: &Engine,
    ) -> Result<Option<Arc<Python>>> {
        let mut started = self.started.lock().unwrap_or_else(PoisonError::into_inner);
        if !started.contains_key(real_path) {
            let python = match start(real_path, engine) {
                Err(error) if error.is_interruption() || error.is_too_many_open_files() => {
                    return Err(error);
                }
                result => result.ok(),
            };
            started.insert(real_path.to_owned(), python);
        }
        let python = started[real_path].clone();
        Ok(python.filter(|python| python.cache_tag == tag.text))
    }
}

fn start_named(path: &Path, audited: &[&Environment], engine: &Engine) -> Result<Arc<Python>> {
    let real_path = path.canonicalize().at(path)?;
    let mut sites = audited.iter().flat_map(|it| it.sites.all());
    if sites.any(|site| site.is_virtual() && real_path.starts_with(&site.prefix)) {
        let cause = "this interpreter is inside a virtual environment that is being audited; \
             use the base Python that the environment was created from";
        return Err(Error::new(ErrorKind::Interpreter, path, cause));
    }
    start(&real_path, engine)
}

fn is_in_any(path: &Path, folders: &[PathBuf]) -> bool {
    folders.iter().any(|folder| path.starts_with(folder))
}

/// Whether a program is a native executable named like Python 3.`minor`. This rules out version managers'
/// shims (scripts, or links to the manager), which could start the audited environment's own Python.
fn may_be_python(real_path: &Path, minor: u64) -> bool {
    let name = files::name_of(real_path);
    let named_minor = python::minor_in_name(&name);
    if !names::is_interpreter(&name) || named_minor.is_some_and(|named| named != minor) {
        return false;
    }
    let mut head = [0; 4];
    let read = files::open(real_path).and_then(|(mut file, _)| file.read_exact(&mut head));
    read.is_ok() && is_machine_code(&head)
}
