//! Reports what PyPI would reject on upload, unless another rule already gives an error or a warning for it.

mod classifiers;
mod fields;
mod platform_tags;

use crate::check::subject::Subject;
use crate::format::layout::DIST_INFO;
use crate::format::{Metadata, PackageName, Tag, Version, WheelName};
use crate::report::{Finding, Findings, Help, Level, Rule};
use crate::text::{quote, size};
use foldhash::HashSet;
use std::collections::BTreeSet;

const LARGEST_FILE: u64 = 100 << 20;

fn refused(what: String) -> Finding {
    Finding::new(Rule::UploadRefused, format!("PyPI refuses {what}"))
}

pub(super) fn check_wheel(subject: &Subject<'_>, findings: &mut Findings) {
    let report = subject.report;
    findings.extend(check_size(subject.wheel.contents.wheel.size()));
    if let Some(file_name) = report.file_name() {
        findings.extend(check_wheel_name(file_name, subject));
        let tags = BTreeSet::from_iter(file_name.tags().iter().map(Tag::platform));
        let mut unaccepted = tags
            .into_iter()
            .filter(|tag| !platform_tags::is_accepted(tag));
        if let Some(tag) = unaccepted.next() {
            let finding = refused(format!("the platform tag {}", quote(tag)));
            findings.push(if tag.starts_with("linux_") {
                finding.with_help(Help::RunAuditwheel)
            } else {
                finding
            });
        }
    }
    if let Some(metadata) = report.metadata() {
        let path = subject.wheel.layout.path("METADATA");
        fields::check(
            metadata,
            &path,
            &faulty_lines(report.findings().iter(), &path),
            findings,
        );
    }

    let path = subject.wheel.layout.path("entry_points.txt");
    let faulty_lines = faulty_lines(report.findings().iter(), &path);
    let is_accepted = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '-');
    for entry in report.entry_points().into_iter().flatten() {
        if entry.is_script()
            && !entry.name().chars().all(is_accepted)
            && !faulty_lines.contains(&entry.line())
        {
            let fault = format!("PyPI refuses the command name {}", quote(entry.name()));
            findings.push(Finding::inside(
                Rule::UploadRefused,
                &path,
                entry.line(),
                fault,
            ));
        }
    }
}

/// Checks an sdist's size, file name and metadata. `path` is the path of its PKG-INFO.
pub(super) fn check_sdist(
    file_name: &str,
    file_size: u64,
    metadata: &Metadata,
    path: &str,
    findings: &mut Findings,
) {
    findings.extend(check_size(file_size));
    if let (Some(Ok(name)), Some(Ok(version))) = (metadata.name(), metadata.version()) {
        findings.extend(check_sdist_name(file_name, &name, &version));
    }
    let faulty_lines = faulty_lines(findings.iter(), path);
    fields::check(metadata, path, &faulty_lines, findings);
}

/// The lines of a file that have an error or a warning already.
fn faulty_lines<'a>(findings: impl Iterator<Item = &'a Finding>, path: &str) -> HashSet<usize> {
    let serious = findings.filter(|finding| finding.rule().level() != Level::Note);
    serious
        .filter(|finding| finding.path() == Some(path))
        .filter_map(Finding::line)
        .collect()
}

fn check_size(bytes: u64) -> Option<Finding> {
    (bytes > LARGEST_FILE).then(|| {
        refused(format!(
            "a file of {}, unless the project's limit of {} was raised",
            size(bytes),
            size(LARGEST_FILE)
        ))
    })
}

/// A project name as file names spell it.
fn in_file_name(name: &PackageName) -> String {
    name.normalized().replace('-', "_")
}

fn check_wheel_name(file_name: &WheelName, subject: &Subject<'_>) -> Option<Finding> {
    let mut parts = file_name.as_str().split('-');
    let (name, version) = (parts.next()?, parts.next()?);
    let normal = in_file_name(file_name.name());
    if name != normal {
        let (name, normal) = (quote(name), quote(&normal));
        return Some(refused(format!(
            "{name} in the file name, which must be {normal}"
        )));
    }
    let mut rules = subject.report.findings().iter().map(Finding::rule);
    let is_of_another_release =
        rules.any(|rule| matches!(rule, Rule::NameMismatch | Rule::VersionMismatch));
    let folder = subject.wheel.layout.dist_info.as_deref()?;
    if is_of_another_release || folder == format!("{name}-{version}{DIST_INFO}") {
        return None;
    }
    Some(refused(format!(
        "{}, which is spelled differently from the file name",
        quote(folder)
    )))
}

fn check_sdist_name(file_name: &str, name: &PackageName, version: &Version) -> Option<Finding> {
    let normal = format!("{}-{}.tar.gz", in_file_name(name), version.normalized());
    (file_name != normal)
        .then(|| refused(format!("this file name, which must be {}", quote(&normal))))
}
