//! Decides whether the licence changed, regardless of which METADATA field states it and how it is spelled.

use crate::format::meaning::{self, Meaning, Values};
use crate::format::{Field, LicenseExpression, Metadata};
use crate::sides::Sides;
use std::collections::HashSet;

/// The old and new licence, if they differ. Moving the same licence to License-Expression is not a change.
pub(super) fn change(metadata: Sides<&Metadata>) -> Option<Sides<Vec<String>>> {
    if is_only_respelled(metadata) {
        return None;
    }
    let mut stated = metadata.map(stated_license);
    if let Some(lines) = first_other_lines(metadata) {
        if lines.old != lines.new {
            return Some(lines);
        }
        // The texts differ only in years or layout, so only the classifiers can show a change.
        stated.new = stated_license(metadata.old);
    }
    let classified = metadata.map(license_classifiers);

    // If neither the licence field nor the classifiers are on both sides, compare whatever each side has.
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

/// If both sides have a licence's full text, returns the first line of each that the other lacks. A new year in a
/// copyright line is not a change.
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
    // A License field often holds the licence's full text, whose first line is its name.
    let text = stated_text(in_words).unwrap_or_default();
    if names.is_empty() {
        names.extend(text.lines().next());
    }
    names_match_ids(&names, &expression.licenses())
}

fn stated_text(metadata: &Metadata) -> Option<String> {
    let expression = metadata.text(Field::LicenseExpression);
    expression.or_else(|| metadata.text(Field::License))
}

fn as_expression(text: &str, metadata: &Metadata) -> Option<LicenseExpression> {
    let parse = |text: &str| LicenseExpression::parse_with(text, metadata.limits()).ok();
    // Retry with hyphens for spaces, since many upgrades only respell `Apache 2.0` as `Apache-2.0`.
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
    let each_after_a_hyphen = text.split_whitespace().flat_map(|word| ["-", word]);
    each_after_a_hyphen.skip(1).collect()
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

/// The words in a licence's name that do not help to tell licences apart.
const FILLERS: [&str; 6] = ["gnu", "licence", "license", "software", "the", "version"];

/// The SPDX ids that the normalized name of a licence, as in a classifier, may stand for. An id that
/// ends in `-` is a prefix of several.
const IDS_BY_NAME: [(&str, &[&str]); 37] = [
    ("0bsd", &["0BSD"]),
    ("3-clause bsd", &["BSD-3-Clause"]),
    ("agplv3", &["AGPL-3.0", "AGPL-3.0-"]),
    ("agplv3+", &["AGPL-3.0-or-later"]),
    ("affero general public v3", &["AGPL-3.0", "AGPL-3.0-"]),
    ("apache", &["Apache-"]),
    ("apache 2", &["Apache-2.0"]),
    ("apache 2.0", &["Apache-2.0"]),
    ("bsd", &["BSD-", "0BSD"]),
    ("bsd 2-clause", &["BSD-2-Clause"]),
    ("bsd 3-clause", &["BSD-3-Clause"]),
    ("bsl-1.0", &["BSL-1.0"]),
    (
        "cc0 1.0 universal cc0 1.0 public domain dedication",
        &["CC0-1.0"],
    ),
    ("epl-1.0", &["EPL-1.0"]),
    ("epl-2.0", &["EPL-2.0"]),
    ("eupl 1.2", &["EUPL-1.2"]),
    ("gpl", &["GPL-"]),
    ("gplv2", &["GPL-2.0", "GPL-2.0-"]),
    ("gplv2+", &["GPL-2.0-or-later"]),
    ("gplv3", &["GPL-3.0", "GPL-3.0-"]),
    ("gplv3+", &["GPL-3.0-or-later"]),
    ("hpnd", &["HPND"]),
    ("isc", &["ISC"]),
    ("iscl", &["ISC"]),
    ("lgpl", &["LGPL-"]),
    (
        "lgplv2",
        &["LGPL-2.0", "LGPL-2.0-", "LGPL-2.1", "LGPL-2.1-"],
    ),
    ("lgplv2+", &["LGPL-2.0-or-later", "LGPL-2.1-or-later"]),
    ("lgplv3", &["LGPL-3.0", "LGPL-3.0-"]),
    ("lgplv3+", &["LGPL-3.0-or-later"]),
    ("mit", &["MIT"]),
    ("mit-0", &["MIT-0"]),
    ("mit-cmu", &["MIT-CMU"]),
    ("mpl 2.0", &["MPL-2.0"]),
    ("python foundation", &["PSF-2.0", "Python-"]),
    ("unlicense", &["Unlicense"]),
    ("zlib/libpng", &["Zlib", "Libpng"]),
    ("zope public", &["ZPL-"]),
];

/// Whether each name stands for one of the ids, and each id has a name.
fn names_match_ids(names: &[&str], ids: &[&str]) -> bool {
    let mut known: Vec<&[&str]> = Vec::new();
    for name in names {
        let normalized = normalize_name(name);
        match IDS_BY_NAME.iter().find(|(name, _)| *name == normalized) {
            Some((_, patterns)) if known.contains(patterns) => {}
            Some((_, patterns)) => known.push(patterns),
            None => return false,
        }
    }
    let has_its_id = |patterns: &&[&str]| ids.iter().any(|id| fits(patterns, id));
    let has_its_name = |id: &&str| known.iter().any(|patterns| fits(patterns, id));
    known.iter().all(has_its_id) && ids.iter().all(has_its_name)
}

fn fits(patterns: &[&str], id: &str) -> bool {
    let fits =
        |pattern: &&str| *pattern == id || (pattern.ends_with('-') && id.starts_with(pattern));
    patterns.iter().any(fits)
}

/// Reduces a name to its final abbreviation in parentheses, or else to its words without `FILLERS`.
fn normalize_name(name: &str) -> String {
    let name = name.trim().to_lowercase();
    let short = name.strip_suffix(')').and_then(|it| it.rsplit('(').next());
    let words = short.unwrap_or(&name).split([' ', ',', '(', ')']);
    let kept = words.filter(|word| !word.is_empty() && !FILLERS.contains(word));
    Vec::from_iter(kept).join(" ")
}
