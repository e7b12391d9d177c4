//! From the rows of an installed RECORD to the files that they expect.

use super::model::Distribution;
use crate::audit::tally::Tally;
use crate::digest::Hash;
use crate::error::Result;
use crate::examine::{RecordRow, respell, row_finding};
use crate::format::{Record, RecordEntry, layout};
use crate::installed::{Reader, resolve_row, row_in_target_folder};
use crate::report::{Finding, Help, Rule};
use std::path::{Path, PathBuf};

pub(super) fn add_rows(
    distribution: &mut Distribution<'_>,
    record: &Record,
    reader: &Reader<'_>,
) -> Result<()> {
    let label = format!("{}/RECORD", distribution.folder);
    for defect in record.defects() {
        let mut finding = Finding::from_defect(Rule::RecordSyntax, &label, defect);
        if finding.limit().is_none() {
            finding = finding.with_help(Help::Reinstall);
        }
        distribution.tally.add(finding);
    }

    distribution.files.reserve(record.entries().len());
    for entry in record {
        reader.check()?;
        match locate(entry.path(), distribution, reader) {
            // The path of a damaged row is a guess, and the row is reported already.
            Some(path) if entry.is_damaged() && !reader.exists(&path) => {}
            Some(path) => add_row(distribution, entry, &path),
            // Debian's rows lead to where the scripts were when the package was built.
            None if distribution.manager.is_some() => {}
            None => distribution.tally.add(row_finding(
                Rule::PathOutsideEnvironment,
                entry.path(),
                entry.line(),
                "is outside the environment",
            )),
        }
    }

    // RECORD cannot hash itself, and uv does not list a signature.
    for file in ["RECORD"].into_iter().chain(layout::SIGNATURES) {
        let path = distribution.path.join(file);
        if reader.exists(&path) {
            distribution.files.entry(&path);
        }
    }
    Ok(())
}

/// The file that a row means, or `None` if it is outside the environment.
fn locate(row: &str, distribution: &Distribution<'_>, reader: &Reader<'_>) -> Option<PathBuf> {
    let site = distribution.site;
    let literal = resolve_row(row, site, reader);
    if let Some(other_row) = other_reading(row, distribution)
        && !literal.as_deref().is_some_and(|path| reader.exists(path))
        && let Some(other) = resolve_row(&other_row, site, reader)
        && reader.exists(&other)
    {
        return Some(other);
    }
    literal
}

/// What a row may mean if nothing is at its path. pip keeps a wheel's misspelled rows, and installs
/// their files where they belong.
fn other_reading(row: &str, distribution: &Distribution<'_>) -> Option<String> {
    let (top, inside) = layout::split_top(row);
    if row.starts_with('/') || row.contains('\\') {
        Some(respell(row))
    } else if top.ends_with(layout::DIST_INFO) && top != distribution.folder {
        Some(format!("{}/{inside}", distribution.folder))
    } else if distribution.site.may_be_target_folder() {
        row_in_target_folder(row)
    } else {
        None
    }
}

fn add_row(distribution: &mut Distribution<'_>, entry: &RecordEntry, path: &Path) {
    let row = RecordRow {
        hash: valid_hash(entry, &mut distribution.tally),
        size: entry.size(),
        line: entry.line(),
    };
    let file = distribution.files.entry(path);
    file.is_folder |= entry.path().ends_with('/');
    file.add_row(row);
}

/// The row's hash. One that cannot be parsed is a finding.
fn valid_hash(entry: &RecordEntry, tally: &mut Tally) -> Option<Hash> {
    match entry.hash()? {
        Ok(hash) => Some(hash),
        Err(_) if entry.is_damaged() => None,
        Err(error) => {
            let fault = format!("cannot be checked: {error}");
            let finding = row_finding(Rule::HashInvalid, entry.path(), entry.line(), fault);
            tally.add(finding.with_help(Help::Reinstall));
            None
        }
    }
}
