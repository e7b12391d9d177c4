//! The file name, the dist-info folder and METADATA must name one release.

use super::layout::Layout;
use crate::format::layout::{INSTALLER_FILES, Stem, split_top};
use crate::format::{Metadata, PackageName, Version, WheelName};
use crate::report::{Finding, Findings, Rule};
use crate::source::Member;
use crate::text::{quote, some_of};
use std::fmt::Display;

/// A project's name and version, as far as they are known and valid.
#[derive(Default)]
pub(crate) struct Identity {
    pub name: Option<PackageName>,
    pub version: Option<Version>,
}

impl Identity {
    /// Each from METADATA, or else from a file or folder name.
    pub fn of(metadata: Option<&Metadata>, fallback: Option<Stem>) -> Self {
        let mut identity = Self::default();
        if let Some(metadata) = metadata {
            identity.name = metadata.name().and_then(Result::ok);
            identity.version = metadata.version().and_then(Result::ok);
        }
        if let Some(stem) = fallback {
            identity.name = identity.name.or(Some(stem.name));
            identity.version = identity.version.or(stem.version);
        }
        identity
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
    format!(
        "{}-{}",
        name.normalized().replace('-', "_"),
        version.normalized()
    )
}

/// Checks that there is one dist-info folder, with the files that it must and may have.
pub(super) fn check_dist_info(members: &[Member], layout: &Layout, findings: &mut Findings) {
    let Some(folder) = &layout.dist_info else {
        findings.push(dist_info_missing(members));
        return;
    };
    if !layout.other_dist_infos.is_empty() {
        let fault = format!("stands beside {}", some_of(&layout.other_dist_infos));
        findings.push(Finding::about(Rule::DistInfoMultiple, folder, fault));
    }
    let required = [
        ("METADATA", layout.metadata),
        ("WHEEL", layout.wheel_file),
        ("RECORD", layout.record),
    ];
    for (file, member) in required {
        if member.is_none() {
            findings.push(Finding::about(
                Rule::RequiredFileMissing,
                &layout.path(file),
                "is missing",
            ));
        }
    }
    for Member { name, .. } in members {
        if INSTALLER_FILES
            .iter()
            .any(|file| layout.is_own_file(name, file))
        {
            findings.push(Finding::about(
                Rule::InstallerFileShipped,
                name,
                "is for installers to write",
            ));
        } else if layout.is_signature(name) {
            let fault = "is a deprecated signature, and is not verified";
            findings.push(Finding::about(Rule::SignatureDeprecated, name, fault));
        }
    }
}

fn dist_info_missing(members: &[Member]) -> Finding {
    let finding = Finding::new(
        Rule::DistInfoMissing,
        "there is no top-level `*.dist-info` folder",
    );
    let is_pkg_info = |member: &Member| matches!(split_top(&member.name), (_, "PKG-INFO"));
    if members.iter().any(is_pkg_info) {
        return finding.with_remark("; with its PKG-INFO it looks like an sdist");
    }
    finding
}

/// Compares the name and the version in the three places.
pub(super) fn check_agreement(
    file_name: Option<&WheelName>,
    folder: &str,
    metadata: Option<&Metadata>,
    findings: &mut Findings,
) {
    let stem = Stem::parse(folder);
    let declared = Identity::of(metadata, None);
    let names = Spellings {
        in_file_name: file_name.map(WheelName::name),
        in_folder: Some(&stem.name),
        in_metadata: declared.name.as_ref(),
    };
    findings.extend(names.disagreement(Rule::NameMismatch, "name"));
    let versions = Spellings {
        in_file_name: file_name.map(WheelName::version),
        in_folder: stem.version.as_ref(),
        in_metadata: declared.version.as_ref(),
    };
    findings.extend(versions.disagreement(Rule::VersionMismatch, "version"));

    if let Some(version) = &stem.version {
        let normal = normal_stem(&stem.name, version) + ".dist-info";
        if normal != folder {
            let fault = format!("would normally be {}", quote(&normal));
            findings.push(Finding::about(Rule::NameUnnormalized, folder, fault));
        }
    } else if file_name.is_some() || declared.version.is_some() {
        // An invalid version that is everywhere is one fault, and has its finding.
        findings.push(Finding::about(
            Rule::VersionMismatch,
            folder,
            "has no valid version in its name",
        ));
    }
}

/// One value in each place that has a valid one.
struct Spellings<'a, T> {
    in_file_name: Option<&'a T>,
    in_folder: Option<&'a T>,
    in_metadata: Option<&'a T>,
}

impl<T: PartialEq + Display> Spellings<'_, T> {
    fn disagreement(&self, rule: Rule, what: &str) -> Option<Finding> {
        let places = [
            ("the file name", self.in_file_name),
            ("the dist-info folder", self.in_folder),
            ("METADATA", self.in_metadata),
        ];
        let mut values = places.iter().filter_map(|(_, value)| *value);
        let first = values.next()?;
        let other = values.find(|value| *value != first)?;

        let mut listed = Vec::new();
        for (place, value) in places {
            if let Some(value) = value {
                listed.push(format!("{} in {place}", quote(&value.to_string())));
            }
        }
        let message = format!("the {what} is {}", listed.join(", "));
        Some(Finding::new(rule, message).with_values(first, other))
    }
}
