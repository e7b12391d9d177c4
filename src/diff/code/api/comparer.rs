//! What one round of comparing names works with.

use super::entries::{Entries, Entry};
use super::scope::WheelModel;
use crate::diff::location::Location;
use crate::examine::ExaminedFile;
use crate::python::{Definition, Resolver};
use crate::sides::{Side, Sides};

/// What an entry counts for in the work of a comparison, beside its text.
const STEPS_PER_ENTRY: usize = 10;
const BYTES_PER_STEP: usize = 10;

pub(super) struct Comparer<'m, 'a> {
    pub resolvers: Sides<Resolver<'m, ExaminedFile<'a>>>,
    pub entries: Entries<'m>,
}

impl<'m, 'a> Comparer<'m, 'a> {
    pub fn new(models: &'m Sides<WheelModel<'m, 'a>>, most_steps: usize) -> Self {
        Self {
            resolvers: models.as_ref().map(|it| Resolver::new(it, most_steps)),
            entries: Entries::default(),
        }
    }

    /// The modules that would have had to be loaded.
    pub fn wanted(&self) -> Vec<String> {
        let both = self.resolvers.old.wanted.union(&self.resolvers.new.wanted);
        both.cloned().collect()
    }

    pub fn is_exhausted(&self) -> bool {
        self.resolvers.old.is_exhausted() || self.resolvers.new.is_exhausted()
    }

    /// Counts the work of handling a text, and says whether to go on.
    pub fn spend_on(&mut self, text: &str) -> bool {
        self.resolvers.old.steps += 1 + text.len() / BYTES_PER_STEP;
        !self.is_exhausted()
    }

    /// Once the work is used up, what is unknown could be taken for gone, so nothing more is added.
    pub fn add(&mut self, entry: Entry<'m>) {
        self.resolvers.old.steps += STEPS_PER_ENTRY;
        let change = &entry.change;
        let texts = [
            &change.name,
            &*change.location.path,
            change.parameter().unwrap_or_default(),
        ];
        if texts.iter().all(|text| self.spend_on(text)) {
            self.entries.add(entry);
        }
    }

    pub fn locate(&self, side: Side, definition: Definition<'_>) -> Location {
        let source = self
            .resolvers
            .get(side)
            .model
            .index
            .source(definition.module);
        let path = source.map_or("", |source| &source.place.member.name);
        Location::new(side, path).at_line(definition.binding.line)
    }
}
