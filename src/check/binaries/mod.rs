//! The rules about a wheel's native code.

mod abi;
mod libraries;
mod manylinux;
mod platform_tags;
mod sniffer;
mod stable_abi;

pub(super) use sniffer::Sniffer;

use libraries::Libraries;
use platform_tags::TaggedPlatform;
use sniffer::Binary;

use crate::check::subject::Subject;
use crate::error::Result;
use crate::format::Tag;
use crate::format::layout::{self, Scheme};
use crate::native::{Role, System};
use crate::python::is_in_test_folder;
use crate::report::{Finding, Findings, Rule};
use std::collections::BTreeSet;

pub(super) fn check(
    subject: &Subject<'_>,
    sniffer: Sniffer,
    findings: &mut Findings,
) -> Result<()> {
    let all = sniffer.into_binaries(subject.wheel)?;
    let binaries = Vec::from_iter(
        all.iter()
            .filter(|binary| !is_in_test_folder(binary.path())),
    );
    for binary in &binaries {
        if binary.images.is_none() {
            let why =
                "looks like a native binary, but is truncated, corrupt or has an unusual layout";
            findings.push(Finding::about(Rule::NotExamined, binary.path(), why));
        }
        findings.extend(check_executable(binary));
    }

    let Some(tags) = &subject.tags else {
        return Ok(());
    };
    let platforms = BTreeSet::from_iter(tags.iter().map(Tag::platform));
    if platforms.contains("any") {
        findings.extend(platform_tags::check_pure(&binaries));
        return Ok(());
    }
    let tagged = Vec::from_iter(platforms.into_iter().flat_map(TaggedPlatform::all_of));
    findings.extend(platform_tags::check_platform(&binaries, &tagged));
    findings.extend(platform_tags::check_versions(&binaries, &tagged));
    findings.extend(manylinux::check_libstdcxx(&binaries, &tagged));
    findings.extend(abi::check(subject, tags));
    let libraries = Libraries::of(subject, &all);
    stable_abi::check(&binaries, tags, &tagged, &libraries, findings);
    libraries.check(&binaries, &tagged, subject, findings)
}

fn check_executable(binary: &Binary<'_>) -> Option<Finding> {
    let image = binary.images().first()?;
    let path = binary.path();
    // Installers make scripts executable. Some shared libraries look like programs, but need no executable bit.
    let is_script = matches!(layout::destination(path), Some((Scheme::Scripts, _)));
    let is_named_like_a_library = layout::file_name(path).contains(".so");
    if image.role != Role::Program
        || image.system == System::Windows
        || binary.file.member.is_executable()
        || is_script
        || is_named_like_a_library
    {
        return None;
    }
    let fault = format!(
        "is a program for {}, but has no executable bit",
        image.system
    );
    Some(Finding::about(Rule::ProgramNotExecutable, path, fault))
}
