//! Resolving symlinks one at a time, with a cache, and measuring how much work that takes.
//!
//! The system resolves the whole chain again for each path, and forty long links can make that take
//! a millisecond. Here each name is looked up once.

use crate::source::files::without_root;
use foldhash::HashMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Linux treats a longer chain of symlinks as a loop.
const MAX_LINKS: usize = 40;

#[derive(Clone, Default)]
pub(super) struct Resolved {
    /// The path with symlinks resolved, or `None` if nothing is there.
    pub path: Option<PathBuf>,
    /// The total length in bytes of the targets of all the symlinks that were followed.
    pub link_bytes: u64,
}

pub(super) struct LinkResolver<'a> {
    /// The result for each existing name that has been looked up in a resolved folder.
    cache: Mutex<HashMap<OsString, Resolved>>,
    /// The folder that paths and symlinks treat as `/`, or `None` for the system's own root.
    root: Option<&'a Path>,
}

impl<'a> LinkResolver<'a> {
    pub fn new(root: Option<&'a Path>) -> Self {
        Self {
            cache: Mutex::default(),
            root,
        }
    }

    pub fn has_own_root(&self) -> bool {
        self.root.is_some()
    }

    /// Resolves an absolute path. `on_look_up` is called for each path that misses the cache.
    pub fn resolve(&self, path: &Path, on_look_up: &dyn Fn(&Path)) -> Resolved {
        self.walk(PathBuf::new(), path, MAX_LINKS, on_look_up)
    }

    fn walk(
        &self,
        mut folder: PathBuf,
        path: &Path,
        links_left: usize,
        on_look_up: &dyn Fn(&Path),
    ) -> Resolved {
        let mut link_bytes: u64 = 0;
        let mut path = path;
        if let Some(root) = self.root
            && path.has_root()
        {
            folder = root.to_owned();
            path = path.strip_prefix(root).unwrap_or(without_root(path));
        }
        for segment in path.components() {
            match segment {
                Component::CurDir => {}
                Component::ParentDir if Some(&*folder) == self.root => {}
                Component::ParentDir => _ = folder.pop(),
                Component::Prefix(_) | Component::RootDir => folder.push(segment),
                Component::Normal(name) => {
                    let step = self.step(folder.join(name), links_left, on_look_up);
                    link_bytes = link_bytes.saturating_add(step.link_bytes);
                    let Some(end) = step.path else {
                        return Resolved { link_bytes, ..step };
                    };
                    folder = end;
                }
            }
        }
        let path = Some(folder);
        Resolved { path, link_bytes }
    }

    /// Resolves the last segment of a path whose folder is resolved already.
    fn step(&self, path: PathBuf, links_left: usize, on_look_up: &dyn Fn(&Path)) -> Resolved {
        if let Some(resolved) = self.cache().get(path.as_os_str()) {
            return resolved.clone();
        }
        on_look_up(&path);
        let mut resolved = Resolved::default();
        let Ok(metadata) = path.symlink_metadata() else {
            return resolved;
        };
        if !metadata.is_symlink() {
            resolved.path = Some(path.clone());
        } else if links_left > 0
            && let Some(folder) = path.parent()
            && let Ok(target) = path.read_link()
        {
            resolved = self.walk(folder.to_owned(), &target, links_left - 1, on_look_up);
            resolved.link_bytes = resolved
                .link_bytes
                .saturating_add(target.as_os_str().len() as u64);
        }
        self.cache().insert(path.into(), resolved.clone());
        resolved
    }

    fn cache(&self) -> MutexGuard<'_, HashMap<OsString, Resolved>> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
