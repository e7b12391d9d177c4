//! The state of an API comparison. Entries with the same cause are merged into one change.

use crate::diff::api::{ApiChange, ApiChangeKind, ApiDelta, NewName};
use crate::diff::location::Location;
use crate::python::Code;
use crate::sides::{Side, Sides};
use foldhash::HashMap;
use pysource::{Budget, Definition, FileId, Resolver, Sources};

/// Identifies a binding by its memory address, which is unique for as long as its module is loaded.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct BindingId(usize);

impl BindingId {
    pub fn of(definition: Definition<'_>) -> Self {
        Self(std::ptr::from_ref(definition.binding).addr())
    }
}

/// The module or definition that changed. Entries are grouped by this.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Cause<'m> {
    Module(String),
    /// A definition, and one of the names that it is bound to.
    Name(BindingId, &'m str),
    /// The constructor of a class, which its subclasses inherit.
    Constructor {
        old: BindingId,
        new: BindingId,
    },
}

/// A change as seen through one dotted path. A name that is re-exported or inherited has several entries.
pub(super) struct Entry<'m> {
    pub cause: Cause<'m>,
    /// Whether the path goes through a subclass of the class that changed.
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

    /// The sort key within a group. The entry that sorts first gives the merged change its name.
    fn rank(&self) -> impl Ord {
        let (dots, length, name) = brevity(&self.change.name);
        let is_unsure = !self.change.is_sure();
        (is_unsure, dots, self.is_inherited, length, name)
    }
}

/// A sort key for dotted paths that puts first the one that users most likely write.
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
    new_names: HashMap<Cause<'m>, NewName>,
}

impl<'m> Comparer<'m> {
    /// `changed` lists the new wheel's changed modules. Only those are searched for new assignments to a name that
    /// another module no longer defines.
    pub fn new(code: Sides<&'m Code<'m>>, changed: Vec<FileId>) -> Self {
        Self {
            code,
            resolvers: Sides {
                old: Resolver::new(code.old, Vec::new()),
                new: Resolver::new(code.new, changed),
            },
            groups: HashMap::default(),
            new_names: HashMap::default(),
        }
    }

    /// The old wheel's budget. The comparison is charged to it, because it iterates over the old wheel's names.
    pub fn budget(&self) -> &'m Budget {
        self.code.old.budget()
    }

    /// Adds an entry, unless a budget is spent. Lookups then return `Unknown`, which could be mistaken for a removal.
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
        // Most causes have one entry, and pushing to an empty vector would allocate room for four.
        let group = self.groups.entry(key);
        group.or_insert_with(|| Vec::with_capacity(1)).push(entry);
    }

    /// Of several paths to one new definition, the shortest is kept.
    pub fn add_new_name(&mut self, cause: Cause<'m>, name: String, location: Location) {
        let known = self.new_names.get(&cause);
        if known.is_none_or(|known| brevity(&name) < brevity(&known.name))
            && self.budget().keep(name.len() + location.path.len())
        {
            self.new_names.insert(cause, NewName { name, location });
        }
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
        let mut new_names = Vec::from_iter(self.new_names.into_values());
        new_names.sort_by(|a, b| (&a.name, a.location.line).cmp(&(&b.name, b.location.line)));
        ApiDelta { changes, new_names }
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
    // `also` lists only paths with the same kind of change, so a possible removal is not shown as a certain one.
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
