//! The rules for WHEEL.

use crate::format::{DefectKind, FormatVersion, WheelFile, WheelName};
use crate::report::{Finding, Rule};
use crate::text::{quote, some_of};
use std::fmt::Display;

pub(super) fn check(
    file: &WheelFile,
    path: &str,
    file_name: Option<&WheelName>,
    findings: &mut Vec<Finding>,
) {
    let headers = file.headers();
    for defect in file.defects() {
        let unreadable = matches!(
            defect.kind(),
            DefectKind::NotUtf8 | DefectKind::ByteOrderMark
        );
        findings.push(Finding::from_defect(
            if unreadable {
                Rule::WheelInvalid
            } else {
                Rule::WheelNonconforming
            },
            path,
            defect,
        ));
    }
    let at = |rule: Rule, field: &str, fault: &dyn Display| match headers.get(field) {
        Some(header) => Finding::inside(rule, path, header.line(), fault),
        None if headers.body_has(field) => Finding::about(
            rule,
            path,
            format_args!("has its {field} after the empty or stray line that ends the headers"),
        ),
        None => Finding::about(rule, path, format_args!("has no {field}")),
    };

    match file.wheel_version() {
        Some(Ok(version)) if version == FormatVersion::new(1, 0) => {}
        Some(Ok(version)) => {
            let rule = if version.major() <= 1 {
                Rule::WheelNonconforming
            } else {
                Rule::WheelInvalid
            };
            findings.push(at(
                rule,
                "Wheel-Version",
                &format_args!("Wheel-Version is {version}, and only 1.0 is specified"),
            ));
        }
        Some(Err(error)) => findings.push(at(Rule::WheelInvalid, "Wheel-Version", &error)),
        None => findings.push(at(Rule::WheelInvalid, "Wheel-Version", &"")),
    }
    match file.root_is_purelib() {
        Some(Ok(_)) => {}
        Some(Err(error)) => findings.push(at(Rule::WheelNonconforming, "Root-Is-Purelib", &error)),
        None if headers.is_hidden("Root-Is-Purelib") => {}
        None => findings.push(at(Rule::WheelNonconforming, "Root-Is-Purelib", &"")),
    }
    for field in ["Wheel-Version", "Root-Is-Purelib", "Build"] {
        if let Some(second) = headers.get_all(field).nth(1) {
            findings.push(Finding::inside(
                Rule::WheelNonconforming,
                path,
                second.line(),
                format_args!("repeats {field}"),
            ));
        }
    }
    if let Some(dotted) = headers
        .get_all("Tag")
        .find(|header| header.value().contains('.'))
    {
        let fault = format!(
            "the Tag {} is dotted; each tag needs a line of its own",
            quote(dotted.value().trim())
        );
        findings.push(Finding::inside(
            Rule::WheelNonconforming,
            path,
            dotted.line(),
            fault,
        ));
    }

    let tags = file
        .tags()
        .map_err(|error| findings.push(at(Rule::TagMismatch, "Tag", &error)));
    let Some(file_name) = file_name else { return };
    if file.build() != file_name.build() && !headers.is_hidden("Build") {
        let [named, declared] =
            [file_name.build(), file.build()].map(|build| build.unwrap_or("none"));
        findings.push(
            at(
                Rule::WheelNonconforming,
                "Build",
                &"Build is not the file name's",
            )
            .with_values(named, declared),
        );
    }
    if let Some(tags) = tags
        .ok()
        .filter(|tags| tags != file_name.tags() && !headers.is_hidden("Tag"))
    {
        let finding = at(
            Rule::TagMismatch,
            "Tag",
            &"the Tag lines are not the file name's tags",
        );
        findings.push(finding.with_values(
            file_name.tags().dotted(),
            if tags.is_empty() {
                "none".into()
            } else {
                some_of(tags.iter())
            },
        ));
    }
}
