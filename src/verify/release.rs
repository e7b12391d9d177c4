//! The wheels of one release must agree on their dependencies.

use crate::format::meaning::{self, Values};
use crate::format::{Field, PackageName, Version};
use crate::report::{Finding, Report, Rule};
use crate::source::files;
use crate::text::some_of;
use std::collections::HashMap;

const FIELDS: [Field; 3] = [
    Field::RequiresDist,
    Field::RequiresPython,
    Field::ProvidesExtra,
];

type Texts = [Vec<String>; FIELDS.len()];

/// The first wheel seen of each release, and its values of [`FIELDS`]. They are kept as text and parsed only
/// when they differ, so that a sweep of a mirror stays small and quick.
#[derive(Default)]
pub(super) struct Releases(HashMap<(PackageName, Version), (String, Texts)>);

impl Releases {
    /// Compares a wheel with the first of its release.
    pub fn check(&mut self, report: &Report) -> Vec<Finding> {
        let (Some(name), Some(version), Some(metadata)) =
            (report.name(), report.version(), report.metadata())
        else {
            return Vec::new();
        };
        let texts = FIELDS.map(|field| Vec::from_iter(metadata.texts(field)));
        let first = || (files::name_of(report.target()).into_owned(), texts.clone());
        let (first_name, first_texts) = &*self
            .0
            .entry((name.clone(), version.clone()))
            .or_insert_with(first);
        let compared = FIELDS
            .into_iter()
            .zip(first_texts.iter().zip(&texts))
            .filter(|(_, (first, this))| first != this);
        let findings = compared.filter_map(|(field, (first, this))| {
            let [first, this] = [first, this].map(|texts| {
                Values::from_iter(texts.iter().map(|text| meaning::of(field, text.clone())))
            });
            let differences = [first.without(&this), this.without(&first)];
            differences.iter().any(|only| !only.is_empty()).then(|| {
                let [there, here] = differences.map(|only| {
                    if only.is_empty() {
                        "nothing".into()
                    } else {
                        some_of(only)
                    }
                });
                Finding::new(
                    Rule::ReleaseInconsistent,
                    format_args!("{field} differs from that of {first_name}"),
                )
                .with_values(there, here)
            })
        });
        findings.collect()
    }
}
