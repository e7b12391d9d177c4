//! Finding a wheel's members by name.

use crate::error::Result;
use crate::source::{Contents, Member};
use foldhash::{HashMap, HashMapExt};
use std::collections::BTreeMap;
use std::sync::OnceLock;

pub(crate) struct NameIndex<'a> {
    pub members: &'a [Member],
    first_of_name: HashMap<&'a str, usize>,
    /// All members of each name that occurs several times, keyed by the first of them.
    duplicates: BTreeMap<usize, Vec<usize>>,
    /// The members sorted by name. Only faulty rows of RECORD need this, so it is built on demand.
    by_name: OnceLock<Vec<usize>>,
}

impl<'a> NameIndex<'a> {
    pub fn new(contents: &'a Contents<'_>) -> Result<Self> {
        let members = contents.members.as_slice();
        let mut first_of_name = HashMap::with_capacity(members.len());
        let mut duplicates = BTreeMap::new();
        for (index, member) in members.iter().enumerate() {
            contents.check_interruption()?;
            let first = *first_of_name.entry(&*member.name).or_insert(index);
            if first != index {
                duplicates
                    .entry(first)
                    .or_insert_with(|| vec![first])
                    .push(index);
            }
        }
        Ok(Self {
            members,
            first_of_name,
            duplicates,
            by_name: OnceLock::new(),
        })
    }

    /// The first member of this name.
    pub fn get(&self, name: &str) -> Option<usize> {
        self.first_of_name.get(name).copied()
    }

    /// Whether no earlier member has this one's name.
    pub fn is_first_of_name(&self, index: usize) -> bool {
        self.duplicates.is_empty() || self.get(&self.members[index].name) == Some(index)
    }

    /// The members of each name that occurs several times, in order.
    pub fn duplicates(&self) -> impl Iterator<Item = &[usize]> {
        self.duplicates.values().map(Vec::as_slice)
    }

    /// Whether any member is under this path.
    pub fn is_folder(&self, path: &str) -> bool {
        let name_of = |index: &usize| &*self.members[*index].name;
        let by_name = self.by_name.get_or_init(|| {
            let mut indexes: Vec<usize> = (0..self.members.len()).collect();
            indexes.sort_unstable_by_key(name_of);
            indexes
        });
        let prefix = format!("{path}/");
        let position = by_name.partition_point(|index| name_of(index) < prefix.as_str());
        by_name
            .get(position)
            .is_some_and(|index| name_of(index).starts_with(&prefix))
    }
}
