//! The file name, the dist-info folder and METADATA must name one release.

use super::documents::Layout;
use crate::format::layout::{INSTALLER_FILES, SIGNATURES, Stem, split_top};
use crate::format::{Metadata, WheelName};
use crate::report::{Finding, Rule};
use crate::source::Member;
use crate::text::{quote, some_of};
use std::fmt::Display;

pub(super) fn check_file_name(text: &str, findings: &mut Vec<Finding>) -> Option<WheelName> {
    let name: WheelName = text
        .parse()
        .map_err(|error| findings.push(Finding::new(Rule::FilenameInvalid, error)))
        .ok()?;
    let normal = normal_stem(&Stem::from(&name))?;
    if !text.starts_with(&format!("{normal}-")) {
        findings.push(Finding::new(
            Rule::NameUnnormalized,
            format_args!("the file name would normally start with {}", quote(&normal)),
        ));
    }
    Some(name)
}

fn normal_stem(stem: &Stem) -> Option<String> {
    Some(format!(
        "{}-{}",
        stem.name.normalized().replace('-', "_"),
        stem.version.as_ref()?.normalized()
    ))
}

pub(super) fn check(
    members: &[Member],
    file_name: Option<&WheelName>,
    layout: &Layout,
    metadata: Option<&Metadata>,
    findings: &mut Vec<Finding>,
) {
    let Some(folder) = &layout.dist_info else {
        let is_sdist = members
            .iter()
            .any(|member| split_top(&member.name).1 == "PKG-INFO");
        let remark = if is_sdist {
            "; with its PKG-INFO it looks like an sdist"
        } else {
            ""
        };
        findings.push(
            Finding::new(
                Rule::DistInfoMissing,
                "there is no top-level `*.dist-info` folder",
            )
            .with_remark(remark),
        );
        return;
    };
    if layout.dist_infos.len() > 1 {
        let others = some_of(layout.dist_infos.iter().filter(|other| *other != folder));
        findings.push(Finding::about(
            Rule::DistInfoMultiple,
            folder,
            format_args!("stands beside {others}"),
        ));
    }
    for (file, found) in [
        ("METADATA", layout.metadata),
        ("WHEEL", layout.wheel_file),
        ("RECORD", layout.record),
    ] {
        if found.is_none() {
            findings.push(Finding::about(
                Rule::RequiredFileMissing,
                &layout.path(file),
                "is missing",
            ));
        }
    }
    for member in members {
        match member
            .name
            .strip_prefix(folder.as_str())
            .and_then(|rest| rest.strip_prefix('/'))
        {
            Some(file) if INSTALLER_FILES.contains(&file) => {
                findings.push(Finding::about(
                    Rule::InstallerFileShipped,
                    &member.name,
                    "is for installers to write",
                ));
            }
            Some(file) if SIGNATURES.contains(&file) => {
                findings.push(Finding::about(
                    Rule::SignatureDeprecated,
                    &member.name,
                    "is a deprecated signature, and is not verified",
                ));
            }
            _ => {}
        }
    }

    let stem = Stem::parse(folder);
    let names = [
        file_name.map(|file| file.name().clone()),
        Some(stem.name.clone()),
        metadata.and_then(|m| m.name()?.ok()),
    ];
    findings.extend(disagreement(Rule::NameMismatch, "name", &names));
    let versions = [
        file_name.map(|file| file.version().clone()),
        stem.version.clone(),
        metadata.and_then(|m| m.version()?.ok()),
    ];
    findings.extend(disagreement(Rule::VersionMismatch, "version", &versions));
    match normal_stem(&stem).map(|normal| normal + ".dist-info") {
        Some(normal) if normal == *folder => {}
        Some(normal) => findings.push(Finding::about(
            Rule::NameUnnormalized,
            folder,
            format_args!("would normally be {}", quote(&normal)),
        )),
        // An invalid version that is everywhere is one fault, and has its finding.
        None if versions.iter().all(Option::is_none) => {}
        None => findings.push(Finding::about(
            Rule::VersionMismatch,
            folder,
            "has no valid version in its name",
        )),
    }
}

fn disagreement<T: PartialEq + Display>(
    rule: Rule,
    what: &str,
    values: &[Option<T>; 3],
) -> Option<Finding> {
    let places = ["the file name", "the dist-info folder", "METADATA"];
    let known: Vec<(&T, &str)> = values
        .iter()
        .zip(places)
        .filter_map(|(value, place)| Some((value.as_ref()?, place)))
        .collect();
    let (first, _) = known.first()?;
    let (other, _) = known.iter().find(|(value, _)| value != first)?;
    let listed = Vec::from_iter(
        known
            .iter()
            .map(|(value, place)| format!("{} in {place}", quote(&value.to_string()))),
    );
    Some(
        Finding::new(rule, format_args!("the {what} is {}", listed.join(", ")))
            .with_values(first, other),
    )
}
