//! The state of a comparison of names, which makes one change of all the entries with one cause.

use crate::diff::api::{ApiChange, ApiChangeKind, ApiDelta};
use crate::diff::location::Location;
use crate::python::Code;
use crate::sides::{Side, Sides};
use foldhash::{HashMap, HashSet};
use pysource::{Budget, Definition, FileId, Resolver, Sources};

/// A binding by its address, which no other has for as long as its module is loaded.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct BindingId(usize);

impl BindingId {
    pub fn of(definition: Definition<'_>) -> Self {
        Self(std::ptr::from_ref(definition.binding).addr())
    }
}

/// What a change happened to.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Cause<'m> {
    Module(String),
    /// A definition, under one of the names that it goes by.
    Name(BindingId, &'m str),
    /// The constructor of a class, which its subclasses inherit.
    Constructor {
        old: BindingId,
        new: BindingId,
    },
}

/// One path by which a change breaks a caller.
pub(super) struct Entry<'m> {
    pub cause: Cause<'m>,
    /// Whether the name is that of a subclass of the class that has the cause.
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

    /// The entry with the least rank gives the change its name.
    fn rank(&self) -> impl Ord {
        let (dots, length, name) = brevity(&self.change.name);
        let is_unsure = !self.change.is_sure();
        (is_unsure, dots, self.is_inherited, length, name)
    }
}

/// An order of dotted paths in which the one that users most likely write comes first.
pub(super) fn brevity(name: &str) -> (usize, usize, &str) {
    (name.matches('.').count(), name.len(), name)
}

#[derive(PartialEq, Eq, Hash)]
struct Key<'m> {
    cause: Cause<'m>,
    kind: ApiChangeKind,
    parameter: Option<String>,
}

pub(super) struct Comparer<'m> {
    pub code: Sides<&'m Code<'m>>,
    pub resolvers: Sides<Resolver<'m>>,
    groups: HashMap<Key<'m>, Vec<Entry<'m>>>,
    added: HashSet<Cause<'m>>,
}

impl<'m> Comparer<'m> {
    /// `changed` has the new wheel's changed modules. Only one of these can have begun to set a name
    /// that another module no longer defines.
    pub fn new(code: Sides<&'m Code<'m>>, changed: Vec<FileId>) -> Self {
        Self {
            code,
            resolvers: Sides {
                old: Resolver::new(code.old, Vec::new()),
                new: Resolver::new(code.new, changed),
            },
            groups: HashMap::default(),
            added: HashSet::default(),
        }
    }

    /// The work of comparing is charged to the old wheel, whose names it goes through.
    pub fn budget(&self) -> &'m Budget {
        self.code.old.budget()
    }

    /// Once a budget is spent, what is unknown could be taken for gone, so nothing more is added.
    pub fn add(&mut self, entry: Entry<'m>) {
        let change = &entry.change;
        let parameter = change.parameter().unwrap_or_default();
        let texts = change.name.len() + change.path().len() + parameter.len();
        if !self.budget().keep(size_of::<Entry<'_>>() + texts) || self.code.new.budget().is_spent()
        {
            return;
        }
        let key = Key {
            cause: entry.cause.clone(),
            kind: match change.kind {
                ApiChangeKind::PossiblyRemoved => ApiChangeKind::Removed,
                kind => kind,
            },
            parameter: change.parameter.clone(),
        };
        // Most causes have one entry, and a vector would make room for four.
        let group = self.groups.entry(key);
        group.or_insert_with(|| Vec::with_capacity(1)).push(entry);
    }

    pub fn count_as_added(&mut self, cause: Cause<'m>) {
        self.added.insert(cause);
    }

    pub fn locate(&self, side: Side, definition: Definition<'_>) -> Location {
        let code = self.code.get(side);
        let file = code.index().file(definition.module);
        let path = file.map_or("", |file| code.path(file));
        Location::new(side, path).at_line(definition.binding.line)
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

pub(super) fn removal(may_be_served: bool) -> ApiChangeKind {
    if may_be_served {
        ApiChangeKind::PossiblyRemoved
    } else {
        ApiChangeKind::Removed
    }
}
