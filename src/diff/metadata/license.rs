//! Whether the licence changed, wherever METADATA states it.

use crate::diff::sides::Sides;
use crate::format::meaning::{self, Meaning, Values};
use crate::format::{Field, LicenseExpression, Metadata};

/// What each side says of its licence, if they disagree. Moving it to License-Expression is no
/// change.
pub(super) fn change(metadata: Sides<&Metadata>) -> Option<Sides<Vec<String>>> {
    let stated = metadata.map(stated_license);
    let classified = metadata.map(license_classifiers);

    // A source that only one side has counts only if there is none that both have.
    if !is_on_both_sides(&stated) && !is_on_both_sides(&classified) {
        let all = Sides {
            old: [spellings(&stated.old), spellings(&classified.old)].concat(),
            new: [spellings(&stated.new), spellings(&classified.new)].concat(),
        };
        return (all.old != all.new).then_some(all);
    }
    for source in [&stated, &classified] {
        let removed = source.old.without(&source.new);
        let added = source.new.without(&source.old);
        if is_on_both_sides(source) && !(removed.is_empty() && added.is_empty()) {
            return Some(Sides {
                old: removed,
                new: added,
            });
        }
    }
    None
}

fn is_on_both_sides(source: &Sides<Values>) -> bool {
    !source.old.is_empty() && !source.new.is_empty()
}

fn spellings(values: &Values) -> Vec<String> {
    values.without(&Values::default())
}

fn stated_license(metadata: &Metadata) -> Values {
    let expression = metadata.text(Field::LicenseExpression);
    let Some(text) = expression.or_else(|| metadata.text(Field::License)) else {
        return Values::default();
    };
    // A space for a hyphen is no other licence: `Apache 2.0` becomes `Apache-2.0` in many an upgrade.
    let value = match LicenseExpression::parse_with(&hyphenated(&text), metadata.limits()) {
        Ok(expression) => (Meaning::License(expression), text),
        Err(_) => meaning::of_with(Field::License, text, metadata.limits()),
    };
    Values::from_iter([value])
}

fn hyphenated(text: &str) -> String {
    let mut joined = String::new();
    for word in text.split_whitespace() {
        if !joined.is_empty() {
            joined.push('-');
        }
        joined.push_str(word);
    }
    joined
}

fn license_classifiers(metadata: &Metadata) -> Values {
    metadata
        .texts(Field::Classifier)
        .filter(|text| text.starts_with("License ::"))
        .map(|text| meaning::of_with(Field::Classifier, text, metadata.limits()))
        .collect()
}
