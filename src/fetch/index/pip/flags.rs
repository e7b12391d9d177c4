//! The options that make pip take the wheel that a request is for.

use crate::fetch::choice::WheelChoice;
use crate::fetch::index::known_file::KnownFile;
use crate::fetch::likeness::{is_pure, minor_version};
use crate::fetch::platforms::{self, Family};
use crate::fetch::request::WheelRequest;
use crate::format::{Tag, TagSet};

/// Each is one argument, whose value is a part of a valid tag and so only a word.
pub(super) type Flags = Vec<String>;

const ANY_PYTHON: &str = "--ignore-requires-python";

/// To be tried in this order. The earlier ones are coarse, so that many requests share a run.
pub(super) fn attempts(request: &WheelRequest) -> Vec<Flags> {
    let mut attempts = Vec::new();
    match &request.likeness {
        Some(likeness) if likeness.is_required => {
            attempts.extend([near(&likeness.tags), exactly(&likeness.tags)]);
        }
        _ if request.choice.is_set() => attempts.push(of_choice(&request.choice)),
        Some(likeness) => attempts.extend([near(&likeness.tags), Flags::new()]),
        None => attempts.push(Flags::new()),
    }
    if let Ok(Some(file)) = KnownFile::of(request) {
        attempts.push(exactly(file.file_name.tags()));
    }
    attempts.dedup();
    for flags in &mut attempts {
        flags.push(ANY_PYTHON.to_owned());
    }
    attempts
}

/// For a wheel that a listing has shown. Only `@latest` with a chosen Python obeys Requires-Python.
pub(super) fn for_listed(tags: &TagSet, request: &WheelRequest) -> Flags {
    if heeds_requires_python(request) {
        return of_choice(&request.choice);
    }
    let mut flags = exactly(tags);
    flags.push(ANY_PYTHON.to_owned());
    flags
}

pub(super) fn for_listing(request: &WheelRequest) -> Flags {
    if heeds_requires_python(request) {
        return of_choice(&request.choice);
    }
    vec![ANY_PYTHON.to_owned()]
}

fn heeds_requires_python(request: &WheelRequest) -> bool {
    request.version().is_none() && request.choice.python.is_some()
}

fn of_choice(choice: &WheelChoice) -> Flags {
    let platforms = choice
        .platform
        .iter()
        .flat_map(|it| platforms::with_older(it));
    let mut flags = Vec::from_iter(platforms.map(|platform| format!("--platform={platform}")));
    if let Some(python) = choice.python {
        flags.push(format!("--python-version={python}"));
        flags.extend(python.free_threaded_abi().map(|abi| format!("--abi={abi}")));
    }
    flags
}

/// Only what pip does not assume anyway.
fn near(tags: &TagSet) -> Flags {
    let Some(tag) = tags.iter().last().filter(|_| !is_pure(tags)) else {
        return Flags::new();
    };
    let mut flags = Flags::new();
    if !matches!(tag.abi(), "none" | "abi3") {
        flags = of_interpreter(tag);
    }
    if Family::of(tag.platform()) != Family::of(&platforms::of_this_machine()) {
        let platforms = platforms::with_older(tag.platform()).into_iter();
        flags.extend(platforms.map(|platform| format!("--platform={platform}")));
    }
    flags
}

fn exactly(tags: &TagSet) -> Flags {
    let Some(tag) = tags.iter().last() else {
        return Flags::new();
    };
    let mut flags = of_interpreter(tag);
    flags.push(format!("--platform={}", tag.platform()));
    flags
}

fn of_interpreter(tag: &Tag) -> Flags {
    let implementation = tag.python().trim_end_matches(|c: char| !c.is_alphabetic());
    let mut flags = vec![
        format!("--implementation={implementation}"),
        format!("--abi={}", tag.abi()),
    ];
    flags.extend(minor_version(tag).map(|minor| format!("--python-version=3.{minor}")));
    flags
}
