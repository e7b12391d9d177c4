//! The names in Python's cache of compiled modules.

use crate::source::files;
use std::path::{Path, PathBuf};

pub(crate) const CACHE_FOLDER: &str = "__pycache__";

pub(crate) fn is_bytecode(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "pyc")
}

/// Whether it is bytecode that Python rewrites whenever it likes, even if it came in the wheel.
pub(crate) fn is_cached(path: &Path) -> bool {
    is_bytecode(path)
        && path
            .parent()
            .is_some_and(|folder| folder.ends_with(CACHE_FOLDER))
}

/// Each `STEM.py` that `__pycache__/STEM.*.pyc` could be compiled from. A stem may have dots itself.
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

/// Whether it is a module as pytest caches it after rewriting its assertions.
pub(crate) fn is_from_pytest(path: &Path) -> bool {
    is_cached(path) && files::name_of(path).contains("-pytest-")
}

/// The part of a cached file's name that says which Python loads it, as in `cpython-312`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct CacheTag {
    pub text: String,
    /// How the names of that implementation's programs start.
    pub program: &'static str,
    pub minor: u64,
}

impl CacheTag {
    /// `None` for a tag that no Python has, such as those of pytest and typeguard.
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

/// A file that some Python looks for before it compiles a source.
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
