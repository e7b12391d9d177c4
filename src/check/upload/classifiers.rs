//! The classifiers that PyPI knows.

use foldhash::HashMap;
use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Current,
    Deprecated,
}

static KNOWN: LazyLock<HashMap<&str, Status>> = LazyLock::new(|| {
    let lines = include_str!("classifiers.txt").lines();
    let entry = |line: &'static str| match line.strip_prefix('!') {
        Some(name) => (name, Status::Deprecated),
        None => (line, Status::Current),
    };
    lines.filter(|it| !it.starts_with('#')).map(entry).collect()
});

/// Says what kind of classifier this is, if PyPI refuses it.
pub(super) fn refusal(classifier: &str) -> Option<&'static str> {
    match KNOWN.get(classifier) {
        Some(Status::Current) => None,
        Some(Status::Deprecated) => Some("the deprecated classifier"),
        None if classifier.starts_with("Private ::") => Some("the private classifier"),
        None if is_new_version(classifier) => None,
        None => Some("the unknown classifier"),
    }
}

/// New version numbers come every month, so any number is accepted below a known classifier.
fn is_new_version(classifier: &str) -> bool {
    classifier
        .rsplit_once(" :: ")
        .is_some_and(|(parent, last)| {
            last.split('.').all(|number| number.parse::<u8>().is_ok())
                && KNOWN.get(parent) == Some(&Status::Current)
        })
}
