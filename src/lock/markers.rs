//! Which of a lock's packages its markers leave out on some machines.
//!
//! A package is excluded only if it is certain not to be installed. Poetry and PDM can recompute markers at
//! install time, so their markers are ignored.

use super::lock_file::Lock;
use crate::format::lock::Edge;
use crate::format::{
    LockedPackage, Marker, MarkerEnvironment, MarkerVariable, PackageName, PackageSource, Version,
};
use std::collections::{HashMap, HashSet};

/// A marker past these bounds is assumed to hold.
const LONGEST_MARKER: usize = 2_000;
const MOST_MARKERS: usize = 500;
/// No minor version of Python has had a higher patch number.
const LAST_MICRO: u8 = 30;

pub(crate) struct MarkerFilter<'a> {
    lock: &'a Lock,
    machines: Vec<MarkerEnvironment>,
    /// Whether each marker that was evaluated may hold.
    results: HashMap<&'a str, bool>,
    /// The packages reachable in the graph of a uv.lock, each with the version if its edge has one.
    reached: Option<HashSet<(&'a PackageName, Option<&'a Version>)>>,
}

impl<'a> MarkerFilter<'a> {
    /// Each of `machines` has a `python_version`, and stands for all its patch releases.
    pub fn new(lock: &'a Lock, machines: Vec<MarkerEnvironment>) -> Self {
        let mut markers = Self {
            lock,
            machines,
            results: HashMap::new(),
            reached: None,
        };
        markers.reached = lock.whole_graph().map(|edges| markers.reachable(edges));
        markers
    }

    /// Whether none of the machines installs this release.
    pub fn leave_out(&mut self, name: &'a PackageName, version: Option<&'a Version>) -> bool {
        if let Some(reached) = &self.reached {
            return !reached.contains(&(name, None)) && !reached.contains(&(name, version));
        }
        let asks_for_it = |entry: &&LockedPackage| {
            entry.is_wanted && entry.version().is_none_or(|own| Some(own) == version)
        };
        let entries = self.lock.entries(name);
        let mut entries = entries.iter().filter(asks_for_it).peekable();
        entries.peek().is_some() && !entries.any(|entry| self.may_hold(entry.marker()))
    }

    /// Walks the graph from the project's own folders and from whatever nothing depends on, along
    /// the edges whose markers may hold.
    fn reachable(&mut self, edges: &'a [Edge]) -> HashSet<(&'a PackageName, Option<&'a Version>)> {
        let mut by_dependent: HashMap<&PackageName, Vec<&Edge>> = HashMap::new();
        for edge in edges {
            by_dependent.entry(&edge.dependent).or_default().push(edge);
        }
        let needed: HashSet<&PackageName> = edges.iter().map(|edge| &edge.dependency).collect();
        let is_root = |entry: &&LockedPackage| {
            matches!(entry.source(), PackageSource::Path(_)) || !needed.contains(entry.name())
        };
        let roots = self.lock.iter().filter(is_root);
        let mut pending = Vec::from_iter(roots.map(|entry| (entry.name(), None)));
        let mut reached = HashSet::new();
        while let Some((name, version)) = pending.pop() {
            reached.insert((name, version));
            for edge in by_dependent.remove(name).unwrap_or_default() {
                if self.may_hold(edge.marker.as_deref()) {
                    pending.push((&edge.dependency, edge.version.as_ref()));
                }
            }
        }
        reached
    }

    fn may_hold(&mut self, marker: Option<&'a str>) -> bool {
        let Some(text) = marker else {
            return true;
        };
        if let Some(result) = self.results.get(text) {
            return *result;
        }
        // Which extras and groups will be asked for is not known.
        let depends_on_extras = text.contains("extra") || text.contains("dependency_groups");
        if depends_on_extras || text.len() > LONGEST_MARKER || self.results.len() == MOST_MARKERS {
            return true;
        }
        let result = match text.parse::<Marker>() {
            Ok(marker) if marker.means_the_same_to_uv() => {
                let mut machines = self.machines.iter();
                machines.any(|machine| may_hold_on(&marker, machine))
            }
            _ => true,
        };
        self.results.insert(text, result);
        result
    }
}

fn may_hold_on(marker: &Marker, machine: &MarkerEnvironment) -> bool {
    use MarkerVariable::{PythonFullVersion, PythonVersion};
    let series = machine.get(PythonVersion).unwrap_or_default();
    let needs_micro = marker.as_str().contains(PythonFullVersion.name());
    let last_micro = if needs_micro { LAST_MICRO } else { 0 };
    (0..=last_micro).any(|micro| {
        let version = format!("{series}.{micro}");
        let machine = machine.clone().with(PythonFullVersion, version);
        marker.evaluate(&machine).unwrap_or(true)
    })
}
