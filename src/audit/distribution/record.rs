//! Turning the rows of an installed RECORD into the paths and digests of expected files.

use super::model::Distribution;
use crate::audit::report_builder::ReportBuilder;
use crate::digest::Hash;
use crate::error::Result;
use crate::examine::{RecordRow, normalize_record_path, row_finding};
use crate::format::{Record, RecordEntry, layout};
use crate::installed::{Reader, Site};
use crate::report::{Finding, Help, Rule};
use crate::source::files;
use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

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
        distribution.report.add(finding);
    }

    distribution.files.reserve(record.entries().len());
    for entry in record {
        reader.check()?;
        match locate(entry.path(), distribution, reader) {
            // The path of a damaged row is a guess, and the row is reported already.
            Some(path) if entry.is_damaged() && !reader.exists(&path) => {}
            Some(path) => add_row(distribution, entry, &path),
            // Debian's rows point to where the scripts were at build time, so they are not reported.
            None if distribution.manager.is_some() => {}
            None => distribution.report.add(row_finding(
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

/// Finds the file that a row means, or gives `None` if the row leads outside the environment.
fn locate(row: &str, distribution: &Distribution<'_>, reader: &Reader<'_>) -> Option<PathBuf> {
    let site = distribution.site;
    let literal = resolve_row(row, site, reader);
    if let Some(other_row) = alternative_path(row, distribution)
        && !literal.as_deref().is_some_and(|path| reader.exists(path))
        && let Some(other) = resolve_row(&other_row, site, reader)
        && reader.exists(&other)
    {
        return Some(other);
    }
    literal
}

/// The fallback path for a row whose literal path does not exist. pip keeps a wheel's misspelled
/// rows in RECORD, but installs the files at their correct paths.
fn alternative_path(row: &str, distribution: &Distribution<'_>) -> Option<String> {
    let (top, inside) = layout::split_top(row);
    if row.starts_with('/') || row.contains('\\') {
        Some(normalize_record_path(row))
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
        hash: valid_hash(entry, &mut distribution.report),
        size: entry.size(),
        line: entry.line(),
    };
    let file = distribution.files.entry(path);
    file.is_folder |= entry.path().ends_with('/');
    file.rows.push(row);
}

/// The row's hash. A hash that cannot be parsed is reported.
fn valid_hash(entry: &RecordEntry, report: &mut ReportBuilder) -> Option<Hash> {
    match entry.hash()? {
        Ok(hash) => Some(hash),
        Err(_) if entry.is_damaged() => None,
        Err(error) => {
            let fault = format!("cannot be checked: {error}");
            let finding = row_finding(Rule::HashInvalid, entry.path(), entry.line(), fault);
            report.add(finding.with_help(Help::Reinstall));
            None
        }
    }
}

/// The absolute path for a row, or `None` if that is outside the prefix.
pub(super) fn resolve_row(row: &str, site: &Site, reader: &Reader<'_>) -> Option<PathBuf> {
    let mut row = if site.is_windows() {
        Cow::Owned(row.replace('\\', "/"))
    } else {
        Cow::Borrowed(row)
    };
    if site.is_target_folder()
        && let Some(moved) = row_in_target_folder(&row)
    {
        row = Cow::Owned(moved);
    }

    let row = Path::new(&*row);
    let only_descends = row
        .components()
        .all(|segment| matches!(segment, Component::Normal(_)));
    if only_descends {
        let mut path = site.path.clone();
        path.extend(row);
        return Some(path);
    }
    let path = files::normalize_path(&site.path.join(row));

    // A row with `..` may reach a site through lib64, or enter or leave the prefix through a symlink.
    let path = reader.in_real_folder(&path).unwrap_or(path);
    path.starts_with(&site.prefix).then_some(path)
}

/// Corrects a row in a `--target` folder. pip writes rows relative to lib/python in a temporary
/// prefix, and then moves the files. Returns `None` for a row that is still right after the move.
fn row_in_target_folder(row: &str) -> Option<String> {
    let in_lib = row.strip_prefix("../")?;
    Some(match in_lib.strip_prefix("../") {
        Some(in_prefix) => in_prefix.to_owned(),
        None => format!("lib/{in_lib}"),
    })
}
