//! Making one change of all the entries that have one cause.

use crate::diff::api::{ApiChange, ApiChangeKind, ApiDelta};
use crate::diff::location::Location;
use crate::python::Definition;
use foldhash::{HashMap, HashSet};

/// A binding by its address, which is its own for as long as its module is loaded.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Identity(usize);

impl Identity {
    pub fn of(definition: Definition<'_>) -> Self {
        Self(std::ptr::from_ref(definition.binding).addr())
    }
}

/// What a change happened to.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Cause<'m> {
    Module(String),
    /// A definition, under one of the names that it goes by.
    Name(Identity, &'m str),
    /// What two classes give those that inherit their constructors.
    Constructor {
        old: Identity,
        new: Identity,
    },
}

pub(super) struct Entry<'m> {
    pub cause: Cause<'m>,
    /// The name is that of a subclass of the class that has the cause.
    pub is_inherited: bool,
    pub change: ApiChange,
}

impl<'m> Entry<'m> {
    pub fn new(cause: Cause<'m>, kind: ApiChangeKind, name: &str, location: Location) -> Self {
        Self {
            cause,
            is_inherited: false,
            change: ApiChange {
                kind,
                name: name.to_owned(),
                parameter: None,
                detail: String::new(),
                also: Vec::new(),
                location,
            },
        }
    }

    pub fn with_detail(mut self, detail: &str) -> Self {
        self.change.detail = detail.to_owned();
        self
    }

    /// The least gives the change its name.
    fn rank(&self) -> impl Ord {
        let (dots, length, name) = brevity(&self.change.name);
        (
            !self.change.is_sure(),
            dots,
            self.is_inherited,
            length,
            name,
        )
    }
}

/// The least is the path that users most likely write.
pub(super) fn brevity(name: &str) -> (usize, usize, &str) {
    (name.matches('.').count(), name.len(), name)
}

#[derive(PartialEq, Eq, Hash)]
struct Key<'m> {
    cause: Cause<'m>,
    kind: ApiChangeKind,
    parameter: Option<String>,
}

#[derive(Default)]
pub(super) struct Entries<'m> {
    groups: HashMap<Key<'m>, Vec<Entry<'m>>>,
    added: HashSet<Cause<'m>>,
}

impl<'m> Entries<'m> {
    pub fn add(&mut self, entry: Entry<'m>) {
        let key = Key {
            cause: entry.cause.clone(),
            kind: match entry.change.kind {
                ApiChangeKind::PossiblyRemoved => ApiChangeKind::Removed,
                kind => kind,
            },
            parameter: entry.change.parameter.clone(),
        };
        self.groups.entry(key).or_default().push(entry);
    }

    pub fn count_as_added(&mut self, cause: Cause<'m>) {
        self.added.insert(cause);
    }

    pub fn finish(self) -> ApiDelta {
        let mut changes: Vec<ApiChange> = self.groups.into_values().filter_map(merge).collect();
        changes.sort_by(|a, b| order(a).cmp(&order(b)));
        changes.dedup_by(|a, b| (&a.name, a.kind, &a.parameter) == (&b.name, b.kind, &b.parameter));
        ApiDelta {
            changes,
            added: self.added.len() as u64,
        }
    }
}

fn order(change: &ApiChange) -> impl Ord {
    let ApiChange { name, kind, .. } = change;
    (name, kind, change.line(), change.parameter(), change.path())
}

fn merge(mut entries: Vec<Entry<'_>>) -> Option<ApiChange> {
    entries.sort_by(|a, b| a.rank().cmp(&b.rank()));
    let mut changes = entries.into_iter().map(|entry| entry.change);
    let mut first = changes.next()?;
    // Where a name is sure to be gone, a path that may still serve it is not said to break.
    let others = changes.filter(|other| other.kind == first.kind && other.name != first.name);
    first.also = others.map(|other| other.name).collect();
    first.also.dedup();
    Some(first)
}
