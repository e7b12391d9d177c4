//! The command-line options that make pip download the requested wheel.

use crate::fetch::choice::WheelChoice;
use crate::fetch::index::known_file::KnownFile;
use crate::fetch::platforms;
use crate::fetch::request::WheelRequest;
use crate::fetch::tag_match::{is_pure, minor_version};
use crate::format::{Tag, TagSet};

/// Each option is one argument. Its value is part of a valid tag, so it needs no escaping.
pub(super) type Options = Vec<String>;

const IGNORE_REQUIRES_PYTHON: &str = "--ignore-requires-python";

/// The sets of options to try, in order. The first are coarse, so that many requests share a run.
pub(super) fn attempts(request: &WheelRequest) -> Vec<Options> {
    let mut attempts = Vec::new();
    match &request.tag_match {
        Some(tag_match) if request.file_name().is_some() => {
            attempts.push(for_exact_tags(&tag_match.tags))
        }
        Some(tag_match) if tag_match.is_required => {
            attempts.extend([
                for_similar_tags(&tag_match.tags),
                for_exact_tags(&tag_match.tags),
            ]);
        }
        _ if request.choice.is_set() => attempts.push(for_choice(&request.choice)),
        Some(tag_match) => attempts.extend([for_similar_tags(&tag_match.tags), Options::new()]),
        None => attempts.push(Options::new()),
    }
    if let Ok(Some(file)) = KnownFile::of(request) {
        attempts.push(for_exact_tags(file.file_name.tags()));
    }
    attempts.dedup();
    for options in &mut attempts {
        options.push(IGNORE_REQUIRES_PYTHON.to_owned());
    }
    attempts
}

/// The options for a wheel that was chosen from a listing.
pub(super) fn for_listed_wheel(tags: &TagSet, request: &WheelRequest) -> Options {
    if obeys_requires_python(request) {
        return for_choice(&request.choice);
    }
    let mut options = for_exact_tags(tags);
    options.push(IGNORE_REQUIRES_PYTHON.to_owned());
    options
}

pub(super) fn for_listing(request: &WheelRequest) -> Options {
    if obeys_requires_python(request) {
        return for_choice(&request.choice);
    }
    vec![IGNORE_REQUIRES_PYTHON.to_owned()]
}

/// Only `@latest` with a chosen Python obeys Requires-Python.
fn obeys_requires_python(request: &WheelRequest) -> bool {
    request.version().is_none() && request.choice.python.is_some()
}

fn for_choice(choice: &WheelChoice) -> Options {
    let platform = choice.platform.as_deref();
    let mut options = platform.map(for_platform).unwrap_or_default();
    if let Some(python) = choice.python {
        options.push(format!("--python-version={}", python.version()));
        options.extend(python.free_threaded_abi().map(|abi| format!("--abi={abi}")));
    }
    options
}

fn for_platform(platform: &str) -> Options {
    let platforms = platforms::compatible_with(platform).into_iter();
    platforms.map(|it| format!("--platform={it}")).collect()
}

/// Gives only the options that pip would not assume anyway.
fn for_similar_tags(tags: &TagSet) -> Options {
    let Some(tag) = tags.iter().last().filter(|_| !is_pure(tags)) else {
        return Options::new();
    };
    let mut options = Options::new();
    if !matches!(tag.abi(), "none" | "abi3") {
        options = for_interpreter(tag);
    }
    if !platforms::is_same_family(tag.platform(), &platforms::host()) {
        options.extend(for_platform(tag.platform()));
    }
    options
}

fn for_exact_tags(tags: &TagSet) -> Options {
    let Some(tag) = tags.iter().last() else {
        return Options::new();
    };
    let mut options = for_interpreter(tag);
    options.push(format!("--platform={}", tag.platform()));
    options
}

fn for_interpreter(tag: &Tag) -> Options {
    let implementation = tag.python().trim_end_matches(|c: char| !c.is_alphabetic());
    let mut options = vec![
        format!("--implementation={implementation}"),
        format!("--abi={}", tag.abi()),
    ];
    options.extend(minor_version(tag).map(|minor| format!("--python-version=3.{minor}")));
    options
}
