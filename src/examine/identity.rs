//! Checking that the file name, the dist-info folder and METADATA name the same release.

use super::layout::Layout;
use crate::format::layout::{INSTALLER_FILES, NameAndVersion, split_top};
use crate::format::{Metadata, PackageName, Version, WheelName};
use crate::report::{Finding, Findings, Rule};
use crate::source::Member;
use crate::text::{quote, some_of};
use std::fmt::Display;

/// A project's name and version, each from METADATA if it is valid there, or else from a file or
/// folder name.
pub(crate) fn name_and_version(
    metadata: Option<&Metadata>,
    fallback: Option<NameAndVersion>,
) -> (Option<PackageName>, Option<Version>) {
    let name = metadata.and_then(Metadata::name).and_then(Result::ok);
    let version = metadata.and_then(Metadata::version).and_then(Result::ok);
    match fallback {
        Some(stem) => (name.or(Some(stem.name)), version.or(stem.version)),
        None => (name, version),
    }
}

pub(super) fn check_file_name(text: &str, findings: &mut Findings) -> Option<WheelName> {
    let name: WheelName = match text.parse() {
        Ok(name) => name,
        Err(error) => {
            findings.push(Finding::new(Rule::FilenameInvalid, error));
            return None;
        }
    };
    let normal = normal_stem(name.name(), name.version());
    if !text.starts_with(&format!("{normal}-")) {
        let message = format!("the file name would normally start with {}", quote(&normal));
        findings.push(Finding::new(Rule::NameUnnormalized, message));
    }
    Some(name)
}

fn normal_stem(name: &PackageName, version: &Version) -> String {
    let name = name.normalized().replace('-', "_");
    format!("{name}-{}", version.normalized())
}

/// Checks that there is exactly one dist-info folder, with the required files and no forbidden ones.
pub(super) fn check_dist_info(members: &[Member], layout: &Layout, findings: &mut Findings) {
    let Some(folder) = &layout.dist_info else {
        findings.push(dist_info_missing(members));
        return;
    };
    if !layout.other_dist_infos.is_empty() {
        let fault = format!(
            "is not the only dist-info directory; the wheel also has {}",
            some_of(&layout.other_dist_infos)
        );
        findings.push(Finding::about(Rule::DistInfoMultiple, folder, fault));
    }
    let required = [
        ("METADATA", layout.metadata),
        ("WHEEL", layout.wheel_file),
        ("RECORD", layout.record),
    ];
    for (file, member) in required {
        if member.is_none() {
            let path = layout.path(file);
            let fault = "is missing";
            findings.push(Finding::about(Rule::RequiredFileMissing, &path, fault));
        }
    }
    for Member { name, .. } in members {
        let is_this_member = |file: &&str| layout.is_own_file(name, file);
        if INSTALLER_FILES.iter().any(is_this_member) {
            let fault = "should be written only by an installer";
            findings.push(Finding::about(Rule::InstallerFileShipped, name, fault));
        } else if layout.is_signature(name) {
            let fault = "is a deprecated signature, and is not verified";
            findings.push(Finding::about(Rule::SignatureDeprecated, name, fault));
        }
    }
}

fn dist_info_missing(members: &[Member]) -> Finding {
    let message = "there is no top-level `*.dist-info` directory";
    let finding = Finding::new(Rule::DistInfoMissing, message);
    let is_pkg_info = |member: &Member| matches!(split_top(&member.name), (_, "PKG-INFO"));
    if members.iter().any(is_pkg_info) {
        return finding.with_remark("; it has a PKG-INFO, so it looks like an sdist");
    }
    finding
}

/// Compares the name and the version in the file name, the dist-info folder and METADATA.
pub(super) fn check_agreement(
    file_name: Option<&WheelName>,
    folder: &str,
    metadata: Option<&Metadata>,
    findings: &mut Findings,
) {
    let stem = NameAndVersion::parse(folder);
    let (declared_name, declared_version) = name_and_version(metadata, None);
    let names = [
        file_name.map(WheelName::name),
        Some(&stem.name),
        declared_name.as_ref(),
    ];
    findings.extend(disagreement(Rule::NameMismatch, "name", names));
    let versions = [
        file_name.map(WheelName::version),
        stem.version.as_ref(),
        declared_version.as_ref(),
    ];
    findings.extend(disagreement(Rule::VersionMismatch, "version", versions));

    if let Some(version) = &stem.version {
        let normal = normal_stem(&stem.name, version) + ".dist-info";
        if normal != folder {
            let fault = format!("would normally be {}", quote(&normal));
            findings.push(Finding::about(Rule::NameUnnormalized, folder, fault));
        }
    } else if file_name.is_some() || declared_version.is_some() {
        // A version that is invalid in all three places is one fault, which is reported elsewhere.
        let fault = "has no valid version in its name";
        findings.push(Finding::about(Rule::VersionMismatch, folder, fault));
    }
}

/// Compares the valid values in the file name, the dist-info folder and METADATA, in that order.
fn disagreement<T: PartialEq + Display>(
    rule: Rule,
    what: &str,
    values: [Option<&T>; 3],
) -> Option<Finding> {
    let mut valid = values.into_iter().flatten();
    let first = valid.next()?;
    let other = valid.find(|value| *value != first)?;

    let places = ["the file name", "the dist-info directory", "METADATA"];
    let mut listed = Vec::new();
    for (place, value) in places.into_iter().zip(values) {
        if let Some(value) = value {
            listed.push(format!("{} in {place}", quote(&value.to_string())));
        }
    }
    let message = format!("the {what} is {}", listed.join(", "));
    Some(Finding::new(rule, message).with_values(first, other))
}
