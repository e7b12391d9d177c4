//! Notes on what an audit cannot verify of a distribution.

use crate::audit::distribution::{Distribution, FileList};
use crate::report::{Finding, Help, Rule};
use crate::text::{counted, shorten_path};
use std::fmt::Display;

fn note(distribution: &Distribution<'_>, what: impl Display) -> Finding {
    Finding::about(Rule::Unverifiable, &distribution.folder, what)
}

pub(super) fn without_record(distribution: &Distribution<'_>) -> Option<Finding> {
    if matches!(distribution.file_list, FileList::Record) || distribution.is_incomplete {
        return None;
    }
    if distribution.has_wheel() {
        let what = "has no RECORD, so only its wheel's files are compared";
        return Some(note(distribution, what));
    }
    let what = if distribution.is_dist_info() {
        "has no RECORD"
    } else {
        "is an egg, which has no digests"
    };
    let Some(manager) = distribution.manager else {
        return Some(note(distribution, what));
    };
    let what = format!("{what}; its files are compared with {manager}'s list");
    Some(note(distribution, what).with_help(Help::Repackaged))
}

pub(super) fn editable(distribution: &Distribution<'_>) -> Option<Finding> {
    let sources = distribution.editable_sources()?;
    let sources = shorten_path(&sources);
    let what = format!("is editable: its sources at {sources} are not covered");
    Some(note(distribution, what))
}

pub(super) fn stale_record(distribution: &Distribution<'_>, file_count: u64) -> Option<Finding> {
    let manager = distribution.manager?;
    if file_count == 0 {
        return None;
    }
    let files = counted(file_count, "file");
    let what =
        format!("has a RECORD that is stale for {files}, which {manager} packaged otherwise");
    Some(note(distribution, what).with_help(Help::Repackaged))
}
