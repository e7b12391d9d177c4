//! Native code against the platforms that a wheel's tags promise.

use super::platform::{Promise, describe, true_tag};
use super::sniffer::Binary;
use crate::native::{Image, Role, System};
use crate::report::{Finding, Rule};
use crate::text::quote;

/// With one of these in its path, a library is knowingly for some processor.
const PROCESSOR_WORDS: [&str; 12] = [
    "x86", "x64", "i386", "i686", "amd64", "intel", "arm", "aarch", "ppc", "s390", "riscv", "32",
];

fn images<'a>(binaries: &'a [&Binary<'a>]) -> impl Iterator<Item = (&'a str, &'a Image)> {
    let of_one =
        |binary: &'a &Binary<'a>| binary.images().iter().map(|image| (binary.path(), image));
    binaries.iter().flat_map(of_one)
}

/// For a wheel with the tag `any`. Launchers, and libraries for several systems, are sound.
pub(super) fn check_pure(binaries: &[&Binary<'_>]) -> Option<Finding> {
    let libraries = || images(binaries).filter(|(_, image)| image.role == Role::Library);
    let (path, first) = libraries().max_by_key(|(_, image)| image.needs)?;
    if libraries().any(|(_, image)| image.system != first.system) {
        return None;
    }
    let fault = format!(
        "is a library for {}, and the tag `any` promises every system; {} would be true",
        describe(first.system, first.processor),
        quote(&true_tag(first))
    );
    Some(Finding::about(Rule::BinaryPlatformMismatch, path, fault))
}

pub(super) fn check_platform(
    binaries: &[&Binary<'_>],
    promises: &[Promise<'_>],
) -> Option<Finding> {
    // One that cannot be read may be the one that fits.
    let are_all_read = binaries.iter().all(|binary| binary.images.is_some());
    let is_broken =
        |promise: &&Promise<'_>| !images(binaries).any(|(_, image)| promise.is_kept_by(image));
    if are_all_read && let Some(promise) = promises.iter().find(is_broken) {
        let (path, image) = images(binaries)
            .max_by_key(|(_, image)| (image.system == promise.system, image.needs))?;
        return Some(mismatch(path, image, promise, "no binary fits"));
    }

    let mut lacking = binaries
        .iter()
        .filter_map(|binary| lacking_library(binary, promises));
    let first = lacking.next()?;
    Some(first.likewise(lacking.count(), "file"))
}

fn lacking_library(binary: &Binary<'_>, promises: &[Promise<'_>]) -> Option<Finding> {
    let image = binary
        .images()
        .first()
        .filter(|image| image.role == Role::Library)?;
    let path = binary.path().to_ascii_lowercase();
    if PROCESSOR_WORDS.iter().any(|word| path.contains(word)) {
        return None;
    }
    let has_processor = |promise: &&Promise<'_>| {
        let mut images = binary.images().iter();
        images.any(|image| image.processor == promise.processor)
    };
    let of_its_system = || {
        promises
            .iter()
            .filter(|promise| promise.system == image.system)
    };
    // Only on macOS can one file serve several processors.
    if image.system != System::MacOs && of_its_system().any(|promise| has_processor(&promise)) {
        return None;
    }
    let promise = of_its_system().find(|promise| !has_processor(promise))?;
    Some(mismatch(
        binary.path(),
        image,
        promise,
        "cannot be loaded on",
    ))
}

fn mismatch(path: &str, image: &Image, promise: &Promise<'_>, words: &str) -> Finding {
    let mut promised = describe(promise.system, promise.processor);
    if promise.tag.starts_with("musl") {
        promised += " with musl";
    }
    let fault = format!(
        "is for {}, and {words} {promised}, which {} promises; {} would be true of it",
        describe(image.system, image.processor),
        quote(promise.tag),
        quote(&true_tag(image))
    );
    Finding::about(Rule::BinaryPlatformMismatch, path, fault)
}

/// One finding, about the binary that needs most.
pub(super) fn check_versions(
    binaries: &[&Binary<'_>],
    promises: &[Promise<'_>],
) -> Option<Finding> {
    let mut too_new = Vec::new();
    for binary in binaries {
        let broken = binary.images().iter().find_map(|image| {
            let kept = promises.iter().filter(|promise| promise.is_kept_by(image));
            let oldest = kept
                .filter(|promise| promise.oldest.is_some())
                .min_by_key(|promise| promise.oldest)?;
            (image.needs > oldest.oldest).then_some((image, oldest))
        });
        too_new.extend(broken.map(|(image, promise)| (binary.path(), image, promise)));
    }
    let (path, image, promise) = too_new
        .iter()
        .rev()
        .max_by_key(|(_, image, _)| image.needs)?;
    let what = if image.system == System::Linux {
        "glibc"
    } else {
        "macOS"
    };
    let fault = format!(
        "needs {what} {}, and {} promises {}; {} would be true",
        image.needs?,
        quote(promise.tag),
        promise.oldest?,
        quote(&promise.raised_for(image))
    );
    let finding = Finding::about(Rule::BinaryTooNew, path, fault);
    Some(finding.likewise(too_new.len() - 1, "file"))
}
