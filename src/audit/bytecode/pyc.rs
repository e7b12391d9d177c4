//! The names and headers (PEP 552) of `.pyc` files, by which Python decides whether to load them.

use crate::source::files;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

pub(crate) const CACHE_FOLDER: &str = "__pycache__";

const FIRST_MINOR_WITH_FLAGS: u64 = 7;
const HASH_BASED: u32 = 1;
const CHECK_SOURCE: u32 = 2;

pub(crate) fn is_bytecode(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "pyc")
}

/// Whether a file is bytecode in `__pycache__`, which Python may rewrite even if the wheel had it.
pub(crate) fn is_cached(path: &Path) -> bool {
    is_bytecode(path)
        && path
            .parent()
            .is_some_and(|folder| folder.ends_with(CACHE_FOLDER))
}

/// Each `STEM.py` that `__pycache__/STEM.*.pyc` could be compiled from. A stem may have dots
/// itself.
pub(crate) fn possible_sources(path: &Path) -> Vec<PathBuf> {
    if !is_cached(path) {
        return Vec::new();
    }
    let Some(package) = path.parent().and_then(Path::parent) else {
        return Vec::new();
    };
    let name = files::name_of(path);
    let stem_and_tag = name.trim_end_matches(".pyc");
    let mut sources = Vec::new();
    for (dot, _) in stem_and_tag.match_indices('.') {
        sources.push(package.join(format!("{}.py", &stem_and_tag[..dot])));
    }
    sources
}

/// Whether a file is a module that pytest cached after rewriting its assertions.
pub(crate) fn is_from_pytest(path: &Path) -> bool {
    is_cached(path) && files::name_of(path).contains("-pytest-")
}

/// The part of a cached file's name that says which Python loads it, as in `cpython-312`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct CacheTag {
    pub text: String,
    /// How the names of that implementation's executables start, such as `python` or `pypy`.
    pub program: &'static str,
    pub minor: u64,
}

impl CacheTag {
    /// Returns `None` for a tag that no Python uses, such as those of pytest and typeguard.
    fn parse(text: &str) -> Option<Self> {
        let (program, version) = if let Some(version) = text.strip_prefix("cpython-") {
            ("python", version)
        } else if let Some(version) = text.strip_prefix("pypy") {
            ("pypy", version)
        } else {
            let (_, version) = text.strip_prefix("graalpy")?.split_once('-')?;
            ("graalpy", version)
        };
        let minor: u8 = version.strip_prefix('3')?.parse().ok()?;
        Some(Self {
            text: text.to_owned(),
            program,
            minor: minor.into(),
        })
    }
}

/// A `.pyc` file that some version of Python looks for before it compiles the source.
pub(super) struct CachedModule<'a> {
    pub path: &'a Path,
    pub source: PathBuf,
    pub tag: CacheTag,
    pub optimization: u8,
}

impl<'a> CachedModule<'a> {
    pub fn at(path: &'a Path) -> Option<Self> {
        if !is_cached(path) {
            return None;
        }
        let name = files::name_of(path);
        let (mut stem, mut tag) = name.strip_suffix(".pyc")?.rsplit_once('.')?;
        let mut optimization = 0;
        if let Some(level) = tag.strip_prefix("opt-") {
            // `python -OOO` has a cache of its own, and compiles as `-OO` does.
            optimization = level.parse::<u8>().ok()?.min(2);
            (stem, tag) = stem.rsplit_once('.')?;
        }
        Some(Self {
            path,
            source: path.parent()?.with_file_name(format!("{stem}.py")),
            tag: CacheTag::parse(tag)?,
            optimization,
        })
    }
}

/// Whether this header is that of an unchecked hash-based `.pyc`, which loads even if its source changed.
pub(super) fn is_unchecked(head: &[u8; 8]) -> bool {
    head.ends_with(&HASH_BASED.to_le_bytes())
}

/// False if Python 3.`minor` is sure to ignore this bytecode. Only Python can check a source's
/// hash.
pub(super) fn may_be_loaded(bytecode: &[u8], minor: u64, source: &Metadata) -> bool {
    let (words, _) = bytecode.as_chunks();
    let header = match *words {
        [_magic, time, size, ..] if minor < FIRST_MINOR_WITH_FLAGS => [[0; 4], time, size],
        [_magic, flags, time, size, ..] => [flags, time, size],
        _ => return false,
    };
    let [flags, source_time, source_size] = header.map(u32::from_le_bytes);
    if flags & !(HASH_BASED | CHECK_SOURCE) != 0 {
        return false;
    }
    // The header has the size and the time modulo 2^32.
    flags & HASH_BASED != 0
        || (source_size == source.len() as u32 && Some(source_time) == python_mtime(source))
}

/// A file's modification time. Python rounds it to a float, so the last nanoseconds of a second
/// count as the next second.
fn python_mtime(source: &Metadata) -> Option<u32> {
    let seconds = match source.modified().ok()?.duration_since(UNIX_EPOCH) {
        Ok(after) => after.as_secs_f64(),
        Err(before) => -before.duration().as_secs_f64(),
    };
    Some(seconds as i64 as u32)
}
