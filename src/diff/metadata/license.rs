//! Whether the licence changed, wherever METADATA states it.

use super::license_names;
use crate::format::meaning::{self, Meaning, Values};
use crate::format::{Field, LicenseExpression, Metadata};
use crate::sides::Sides;
use std::collections::HashSet;

/// What each side says of its licence, if they disagree. Moving it to License-Expression is no
/// change.
pub(super) fn change(metadata: Sides<&Metadata>) -> Option<Sides<Vec<String>>> {
    if is_only_respelled(metadata) {
        return None;
    }
    let mut stated = metadata.map(stated_license);
    if let Some(lines) = first_other_lines(metadata) {
        if lines.old != lines.new {
            return Some(lines);
        }
        stated.new = stated_license(metadata.old);
    }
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

/// If both sides have a licence's whole text, the first line of each that the other lacks. A new year
/// in a copyright line is no change.
fn first_other_lines(metadata: Sides<&Metadata>) -> Option<Sides<Vec<String>>> {
    let whole_text = |side| stated_text(side).filter(|text| text.contains('\n'));
    let old = whole_text(metadata.old)?;
    let new = whole_text(metadata.new)?;
    if words_but_years(&old).eq(words_but_years(&new)) {
        return Some(Sides::default());
    }
    let first_lacking = |text: &str, other: &str| {
        let words = |line| Vec::from_iter(words_but_years(line));
        let known: HashSet<_> = other.lines().map(words).collect();
        let line = text.lines().find(|line| !known.contains(&words(line)));
        Vec::from_iter(line.map(|line| line.trim().to_owned()))
    };
    let lines = Sides {
        old: first_lacking(&old, &new),
        new: first_lacking(&new, &old),
    };
    (lines.old != lines.new).then_some(lines)
}

fn words_but_years(text: &str) -> impl Iterator<Item = &str> {
    let is_year = |word: &str| {
        word.parse()
            .is_ok_and(|year: u16| (1970..2100).contains(&year))
    };
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.filter(move |word| !word.is_empty() && !is_year(word))
}

fn is_on_both_sides(source: &Sides<Values>) -> bool {
    !source.old.is_empty() && !source.new.is_empty()
}

fn spellings(values: &Values) -> Vec<String> {
    values.without(&Values::default())
}

/// Whether one side has an SPDX expression, and the other names the same licences in words.
fn is_only_respelled(metadata: Sides<&Metadata>) -> bool {
    let expressions = metadata.map(|side| as_expression(&stated_text(side)?, side));
    let (expression, in_words) = match (expressions.old, expressions.new) {
        (Some(expression), None) => (expression, metadata.new),
        (None, Some(expression)) => (expression, metadata.old),
        _ => return false,
    };
    let classifiers: Vec<String> = classifier_texts(in_words).collect();
    let last_parts = classifiers.iter().filter_map(|it| it.rsplit("::").next());
    let mut names: Vec<&str> = last_parts.map(str::trim).collect();
    names.retain(|name| *name != "OSI Approved");
    // Many a License field holds the whole text, which starts with its name.
    let text = stated_text(in_words).unwrap_or_default();
    if names.is_empty() {
        names.extend(text.lines().next());
    }
    license_names::stand_for(&names, &expression.licenses())
}

fn stated_text(metadata: &Metadata) -> Option<String> {
    let expression = metadata.text(Field::LicenseExpression);
    expression.or_else(|| metadata.text(Field::License))
}

fn as_expression(text: &str, metadata: &Metadata) -> Option<LicenseExpression> {
    let parse = |text: &str| LicenseExpression::parse_with(text, metadata.limits()).ok();
    // A space for a hyphen is no other licence: `Apache 2.0` becomes `Apache-2.0` in many an upgrade.
    parse(text).or_else(|| parse(&hyphenated(text)))
}

fn stated_license(metadata: &Metadata) -> Values {
    let Some(text) = stated_text(metadata) else {
        return Values::default();
    };
    let value = match as_expression(&text, metadata) {
        Some(expression) => (Meaning::License(expression), text),
        None => meaning::of_with(Field::License, text, metadata.limits()),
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

fn classifier_texts(metadata: &Metadata) -> impl Iterator<Item = String> {
    let texts = metadata.texts(Field::Classifier);
    texts.filter(|text| text.starts_with("License ::"))
}

fn license_classifiers(metadata: &Metadata) -> Values {
    classifier_texts(metadata)
        .map(|text| meaning::of_with(Field::Classifier, text, metadata.limits()))
        .collect()
}
