//! Checking that the wheels of one release agree on their dependencies.

use crate::format::meaning::{self, Meaning};
use crate::format::{Field, Metadata, PackageName, Version};
use crate::limits::Limits;
use crate::report::{Finding, Report, Rule};
use crate::source::files;
use crate::text::some_of_total;
use std::cell::OnceCell;
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

pub(crate) const COMPARED_FIELDS: [Field; 3] = [
    Field::RequiresDist,
    Field::RequiresPython,
    Field::ProvidesExtra,
];

/// The first wheel that was seen of each release.
#[derive(Default)]
pub(super) struct Releases {
    first_wheels: HashMap<(PackageName, Version), FirstWheel>,
}

struct FirstWheel {
    file_name: String,
    fields: [FieldValues; COMPARED_FIELDS.len()],
}

impl Releases {
    /// Compares a wheel with the first of its release.
    pub fn check(&mut self, report: &Report, limits: &Limits) -> Vec<Finding> {
        let (Some(name), Some(version), Some(metadata)) =
            (report.name(), report.version(), report.metadata())
        else {
            return Vec::new();
        };
        // A wheel past a limit may have unread values, which would seem to be missing.
        if report.unchecked().is_some() {
            return Vec::new();
        }
        let fields = COMPARED_FIELDS.map(|field| FieldValues::of(field, metadata));
        let first = match self.first_wheels.entry((name.clone(), version.clone())) {
            Entry::Occupied(first) => first.into_mut(),
            Entry::Vacant(place) => {
                let file_name = files::name_of(report.target()).into_owned();
                place.insert(FirstWheel { file_name, fields });
                return Vec::new();
            }
        };

        let mut findings = Vec::new();
        for (there, here) in first.fields.iter().zip(&fields) {
            if let Some(values) = there.difference(here, limits) {
                let message = format!("{} differs from that of {}", here.field, first.file_name);
                let finding = Finding::new(Rule::ReleaseInconsistent, message);
                findings.push(finding.with_values(values.only_first, values.only_second));
            }
        }
        findings
    }
}

/// The values of one METADATA field. Values are parsed only if their text differs from another
/// wheel's, and then once, so that verifying a whole mirror stays quick and takes little memory.
struct FieldValues {
    field: Field,
    texts: Vec<String>,
    parsed: OnceCell<ValueSet>,
}

impl FieldValues {
    fn of(field: Field, metadata: &Metadata) -> Self {
        Self {
            field,
            texts: metadata.texts(field).collect(),
            parsed: OnceCell::new(),
        }
    }

    fn difference(&self, here: &Self, limits: &Limits) -> Option<Difference> {
        if self.texts == here.texts {
            return None;
        }
        let there = self.by_meaning(limits);
        let here = here.by_meaning(limits);
        let shared = here.meanings.intersection(&there.meanings).count();
        (shared < there.meanings.len() || shared < here.meanings.len()).then(|| Difference {
            only_first: there.list_missing_from(here, shared),
            only_second: here.list_missing_from(there, shared),
        })
    }

    fn by_meaning(&self, limits: &Limits) -> &ValueSet {
        self.parsed.get_or_init(|| {
            let mut set = ValueSet::default();
            for text in &self.texts {
                let (meaning, text) = meaning::of_with(self.field, text.clone(), limits);
                let meaning = Rc::new(meaning);
                if set.meanings.insert(Rc::clone(&meaning)) {
                    set.in_order.push(Value { meaning, text });
                }
            }
            set
        })
    }
}

#[derive(Default)]
struct ValueSet {
    meanings: HashSet<Rc<Meaning>>,
    in_order: Vec<Value>,
}

struct Value {
    meaning: Rc<Meaning>,
    text: String,
}

impl ValueSet {
    /// Lists the values that `other` lacks, for a message. The running time is bounded by the
    /// smaller set, since a wheel with many values can be compared with many other wheels.
    fn list_missing_from(&self, other: &Self, shared: usize) -> String {
        let count = self.in_order.len() - shared;
        if count == 0 {
            return "nothing".to_owned();
        }
        let own = self
            .in_order
            .iter()
            .filter(|value| !other.meanings.contains(&value.meaning));
        some_of_total(own.map(|value| &value.text), count)
    }
}

/// The values of a field that only one of two METADATA files has, as text for a finding.
pub(crate) struct Difference {
    pub only_first: String,
    pub only_second: String,
}

/// Compares a field of two METADATA files. Returns `None` if it means the same in both.
#[cfg(feature = "code")]
pub(crate) fn difference(
    field: Field,
    there: &Metadata,
    here: &Metadata,
    limits: &Limits,
) -> Option<Difference> {
    FieldValues::of(field, there).difference(&FieldValues::of(field, here), limits)
}
