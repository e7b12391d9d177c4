//! Comparing all the bytecode that Python would load with its sources, and reporting on each file.

use super::cache::is_cached;
use super::header::{self, Header};
use super::python::Python;
use super::worker::{Answer, Request, Worker};
use crate::audit::owners::Owners;
use crate::audit::tally::Tally;
use crate::error::Result;
use crate::installed::{Content, Reader, Site, SiteListing};
use crate::limits::Limit;
use crate::report::{Finding, Rule};
use crate::source::files;
use foldhash::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// By the path of each file that was compared. Without an interpreter there are none.
#[derive(Default)]
pub(crate) struct Comparisons<'a>(HashMap<&'a OsStr, Result<Answer>>);

/// Bytecode that the interpreter would look for.
struct Candidate<'a> {
    path: &'a Path,
    source: PathBuf,
    optimization: u8,
}

impl<'a> Candidate<'a> {
    fn at(path: &'a Path, cache_tag: &str) -> Option<Self> {
        if !is_cached(path) {
            return None;
        }
        let name = files::name_of(path);
        let name = name.strip_suffix(".pyc")?;
        let (name, optimization) = match name.rsplit_once('.')? {
            (name, "opt-1") => (name, 1),
            (name, "opt-2") => (name, 2),
            _ => (name, 0),
        };
        let stem = name.strip_suffix(cache_tag)?.strip_suffix('.')?;
        Some(Self {
            path,
            source: path.parent()?.with_file_name(format!("{stem}.py")),
            optimization,
        })
    }
}

impl<'a> Comparisons<'a> {
    pub fn make(
        python: &Python,
        listings: &'a [SiteListing<'_>],
        owners: &Owners<'a>,
        reader: &Reader<'_>,
    ) -> Result<Self> {
        let entries = listings.iter().flat_map(SiteListing::all_entries);
        let found = entries.map(|entry| entry.path.as_path());
        let unowned = found.filter(|path| owners.of(path).is_empty());
        let paths = owners.files().iter().map(|file| file.path).chain(unowned);
        let tag = &python.identity.cache_tag;
        let candidates = Vec::from_iter(paths.filter_map(|path| Candidate::at(path, tag)));

        let threads = &reader.engine.threads;
        let answers = threads.try_map_with(&candidates, |worker, candidate| {
            let answer = compare(candidate, python, worker, reader);
            if let Err(error) = &answer {
                reader.notice(error);
            }
            reader.check().map(|()| answer)
        })?;

        let mut comparisons = HashMap::default();
        for (candidate, answer) in candidates.iter().zip(answers) {
            if !matches!(answer, Ok(Answer::Stale)) {
                comparisons.insert(candidate.path.as_os_str(), answer);
            }
        }
        Ok(Self(comparisons))
    }

    pub fn has(&self, path: &Path) -> bool {
        self.0.contains_key(path.as_os_str())
    }

    /// Counts and reports cached bytecode. Of a file that was not compared, it looks at the flags.
    pub fn report(&self, site: &Site, path: &Path, content: &Content, tally: &mut Tally) {
        let fault = match self.0.get(path.as_os_str()) {
            None | Some(Ok(Answer::Stale)) => return report_unverified(site, path, content, tally),
            Some(Err(error)) => return tally.fail(error),
            Some(Ok(Answer::Same)) => return tally.count_compared(content),
            Some(Ok(Answer::Different)) => "is not what its source compiles to",
            Some(Ok(Answer::SourceDoesNotCompile)) => "has a source that does not compile",
            Some(Ok(Answer::CrashesReader)) => "crashes or stalls Python's reader",
        };
        tally.count_compared(content);
        let fault = format!("would be loaded, and {fault}");
        tally.add(Finding::about(
            Rule::BytecodeMismatch,
            &site.label(path),
            fault,
        ));
    }
}

fn report_unverified(site: &Site, path: &Path, content: &Content, tally: &mut Tally) {
    let label = site.label(path);
    if header::is_unchecked(&content.head) {
        let fault = "runs without being compared with its source";
        tally.add(Finding::about(Rule::BytecodeUnchecked, &label, fault));
    }
    tally.count_unverified(label);
}

/// Gives `Stale` for any file that this Python would not load. `worker` is this thread's own.
fn compare(
    candidate: &Candidate<'_>,
    python: &Python,
    worker: &mut Option<Worker>,
    reader: &Reader<'_>,
) -> Result<Answer> {
    let Some(source_file) = reader.metadata(&candidate.source) else {
        return Ok(Answer::Stale);
    };
    if !source_file.is_file() || !reader.is_file(candidate.path) {
        return Ok(Answer::Stale);
    }
    let bytecode = reader.read_unparsed(candidate.path, Limit::MetadataSize)?;
    let is_loaded = Header::parse(&bytecode).is_some_and(|header| {
        header.magic == python.identity.magic && header.may_be_loaded(&source_file)
    });
    if !is_loaded {
        return Ok(Answer::Stale);
    }

    let request = Request {
        path: candidate.path,
        optimization: candidate.optimization,
        source: &reader.read_unparsed(&candidate.source, Limit::MetadataSize)?,
        bytecode: &bytecode,
    };
    let interruption = &reader.engine.interruption;
    let mut process = match worker.take() {
        Some(process) => process,
        None => Worker::start(&python.real_path, interruption)?.0,
    };
    let answer = process.ask(&request, interruption)?;
    if matches!(answer, Answer::Same | Answer::Stale) {
        *worker = Some(process);
    }
    Ok(answer)
}
