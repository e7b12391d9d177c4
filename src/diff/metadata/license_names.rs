//! The SPDX ids that the name of a licence, as in a classifier, may stand for.

/// They tell no licence from another.
const FILLERS: [&str; 6] = ["gnu", "licence", "license", "software", "the", "version"];

/// A name in its [`essence`], and its ids. One that ends in `-` is the start of several.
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
pub(super) fn stand_for(names: &[&str], ids: &[&str]) -> bool {
    let mut known: Vec<&[&str]> = Vec::new();
    for name in names {
        let essence = essence(name);
        match IDS_BY_NAME.iter().find(|(name, _)| *name == essence) {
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

/// The short form in parentheses at its end if it has one, or else its telling words.
fn essence(name: &str) -> String {
    let name = name.trim().to_lowercase();
    let short = name.strip_suffix(')').and_then(|it| it.rsplit('(').next());
    let words = short.unwrap_or(&name).split([' ', ',', '(', ')']);
    let telling = words.filter(|word| !word.is_empty() && !FILLERS.contains(word));
    Vec::from_iter(telling).join(" ")
}
