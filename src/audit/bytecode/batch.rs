//! Having one interpreter compare a batch of cached modules with their sources, on all threads.

use super::cache::CachedModule;
use super::header::Header;
use super::python::Python;
use super::worker::{Answer, Request, Worker};
use crate::error::Result;
use crate::installed::Reader;
use crate::limits::Limit;

/// What a cached module turned out to be.
pub(super) enum Comparison {
    /// No Python would load it.
    Stale,
    /// Its header fits its source, and has the magic number of another release.
    OtherMagic,
    Same,
    /// Says how, as the end of a sentence about the file.
    Differs(&'static str),
}

/// One result for each module. An error among them concerns only that file.
pub(super) fn compare_all(
    modules: &[&CachedModule<'_>],
    python: &Python,
    reader: &Reader<'_>,
) -> Result<Vec<Result<Comparison>>> {
    let threads = &reader.engine.threads;
    threads.try_map_with(modules, |worker, module| {
        let comparison = compare(module, python, worker, reader);
        if let Err(error) = &comparison {
            reader.notice(error);
        }
        reader.check().map(|()| comparison)
    })
}

pub(super) struct Loadable {
    magic: [u8; 4],
    content: Vec<u8>,
}

/// `None` if the file is absent, or if its header shows that Python would ignore it.
pub(super) fn read_if_loadable(
    module: &CachedModule<'_>,
    reader: &Reader<'_>,
) -> Result<Option<Loadable>> {
    let Some(source) = reader.metadata(&module.source) else {
        return Ok(None);
    };
    if !source.is_file() || !reader.is_file(module.path) {
        return Ok(None);
    }
    let content = reader.read_shared(module.path, Limit::MetadataSize)?;
    Ok(match Header::parse(&content, module.tag.minor) {
        Some(header) if header.may_be_loaded(&source) => Some(Loadable {
            magic: header.magic,
            content,
        }),
        _ => None,
    })
}

/// `worker` is this thread's own.
fn compare(
    module: &CachedModule<'_>,
    python: &Python,
    worker: &mut Option<Worker>,
    reader: &Reader<'_>,
) -> Result<Comparison> {
    let Some(bytecode) = read_if_loadable(module, reader)? else {
        return Ok(Comparison::Stale);
    };
    if bytecode.magic != python.identity.magic {
        return Ok(Comparison::OtherMagic);
    }

    let request = Request {
        path: module.path,
        optimization: module.optimization,
        source: &reader.read_unparsed(&module.source, Limit::MetadataSize)?,
        bytecode: &bytecode.content,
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
    Ok(match answer {
        Answer::Stale => Comparison::Stale,
        Answer::Same => Comparison::Same,
        Answer::Different => Comparison::Differs("is not what its source compiles to"),
        Answer::SourceDoesNotCompile => Comparison::Differs("has a source that does not compile"),
        Answer::CrashesReader => Comparison::Differs("crashes or stalls Python's reader"),
    })
}
