//! Following links one at a time, to learn where a path leads and how far the way there is.
//!
//! The system walks the whole way again for each path, and forty long links can make that a
//! millisecond. Here each name is looked up once.

use crate::source::files::without_root;
use foldhash::HashMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Linux takes a longer chain for a loop.
const MOST_LINKS: usize = 40;

#[derive(Clone)]
pub(super) struct Route {
    /// The path without links, or `None` if it leads nowhere.
    pub end: Option<PathBuf>,
    /// The bytes of the targets of all links on the way.
    pub detour: u64,
}

pub(super) struct Links<'a> {
    /// The route of each name so far that exists in a real folder.
    routes: Mutex<HashMap<OsString, Route>>,
    /// The folder that is `/` to the paths and links, if that is not the system's own.
    root: Option<&'a Path>,
}

impl<'a> Links<'a> {
    pub fn new(root: Option<&'a Path>) -> Self {
        Self {
            routes: Mutex::default(),
            root,
        }
    }

    pub fn has_own_root(&self) -> bool {
        self.root.is_some()
    }

    /// `path` is absolute. `on_look_up` is told of each path that the system is asked about.
    pub fn route(&self, path: &Path, on_look_up: &dyn Fn(&Path)) -> Route {
        self.walk(PathBuf::new(), path, MOST_LINKS, on_look_up)
    }

    fn walk(
        &self,
        mut folder: PathBuf,
        path: &Path,
        links_left: usize,
        on_look_up: &dyn Fn(&Path),
    ) -> Route {
        let mut detour: u64 = 0;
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
                Component::ParentDir => {
                    folder.pop();
                }
                Component::Prefix(_) | Component::RootDir => folder.push(segment),
                Component::Normal(name) => {
                    let step = self.step(folder.join(name), links_left, on_look_up);
                    detour = detour.saturating_add(step.detour);
                    match step.end {
                        Some(end) => folder = end,
                        None => return Route { end: None, detour },
                    }
                }
            }
        }
        let end = Some(folder);
        Route { end, detour }
    }

    /// The route of one name in a real folder.
    fn step(&self, path: PathBuf, links_left: usize, on_look_up: &dyn Fn(&Path)) -> Route {
        if let Some(route) = self.routes().get(path.as_os_str()) {
            return route.clone();
        }
        on_look_up(&path);
        let mut route = Route {
            end: None,
            detour: 0,
        };
        let Ok(metadata) = path.symlink_metadata() else {
            return route;
        };
        if !metadata.is_symlink() {
            route.end = Some(path.clone());
        } else if links_left > 0
            && let Some(folder) = path.parent()
            && let Ok(target) = path.read_link()
        {
            route = self.walk(folder.to_owned(), &target, links_left - 1, on_look_up);
            route.detour = route.detour.saturating_add(target.as_os_str().len() as u64);
        }
        self.routes().insert(path.into(), route.clone());
        route
    }

    fn routes(&self) -> MutexGuard<'_, HashMap<OsString, Route>> {
        self.routes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
