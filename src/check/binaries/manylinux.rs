//! What a manylinux tag promises beside its glibc, and the finding for a newer libstdc++.

use super::platform_tags::TaggedPlatform;
use super::sniffer::Binary;
use crate::format::layout::file_name;
use crate::native::{Image, System};
use crate::report::{Finding, Rule};
use crate::text::quote;
use std::sync::LazyLock;

/// The N of each `manylinux_2_N` is its `minor`.
#[derive(Default)]
struct Policies {
    /// Each library with the first minor that promises it.
    libraries: Vec<(u32, &'static str)>,
    /// These are sorted by their minor.
    libstdcxx: Vec<Libstdcxx>,
}

/// The newest versions of libstdc++ that one policy promises on one processor.
struct Libstdcxx {
    minor: u32,
    processor: &'static str,
    glibcxx: Vec<u32>,
    cxxabi: Vec<u32>,
}

static POLICIES: LazyLock<Policies> = LazyLock::new(|| {
    let mut policies = Policies::default();
    for line in include_str!("manylinux.txt").lines() {
        let words = Vec::from_iter(line.split(' '));
        let minor = words
            .get(1)
            .and_then(|it| it.parse().ok())
            .unwrap_or_default();
        match words[..] {
            ["library", _, name] => policies.libraries.push((minor, name)),
            ["libstdc++", _, processor, glibcxx, cxxabi] => policies.libstdcxx.push(Libstdcxx {
                minor,
                processor,
                glibcxx: numbers(glibcxx),
                cxxabi: numbers(cxxabi),
            }),
            _ => {}
        }
    }
    policies
});

/// A version such as `TM_1` has no numbers, and so is older than any other.
fn numbers(version: &str) -> Vec<u32> {
    version.split('.').map_while(|it| it.parse().ok()).collect()
}

impl Libstdcxx {
    fn has(&self, version: &str) -> bool {
        match version.split_once('_') {
            Some(("GLIBCXX", rest)) => numbers(rest) <= self.glibcxx,
            Some(("CXXABI", rest)) => numbers(rest) <= self.cxxabi,
            _ => true,
        }
    }
}

pub(super) fn promises_library(glibc_minor: u32, name: &str) -> bool {
    let mut libraries = POLICIES.libraries.iter();
    libraries.any(|&(first, library)| library == name && first <= glibc_minor)
}

/// Gives at most one finding, since one build image or tag fixes all files.
pub(super) fn check_libstdcxx(
    binaries: &[&Binary<'_>],
    platforms: &[TaggedPlatform<'_>],
) -> Option<Finding> {
    if binaries
        .iter()
        .any(|it| file_name(it.path()) == "libstdc++.so.6")
    {
        return None;
    }
    let mut findings = binaries.iter().filter_map(|binary| {
        let fault = too_new(binary.images().first()?, platforms)?;
        Some(Finding::about(Rule::BinaryTooNew, binary.path(), fault))
    });
    let first = findings.next()?;
    Some(first.likewise(findings.count(), "file"))
}

fn too_new(image: &Image, platforms: &[TaggedPlatform<'_>]) -> Option<String> {
    let platform =
        TaggedPlatform::oldest_for(image, platforms).filter(|it| it.system == System::Linux)?;
    let (minor, processor) = (platform.oldest?.minor, platform.linux_processor());
    // A tag between two policies gets the benefit of the newer one.
    let policies = POLICIES.libstdcxx.iter();
    let mut policies = policies.filter(|it| it.processor == processor && it.minor >= minor);
    let promised = policies.next()?;
    let versions = &image.links.libstdcxx_versions;
    let lacking = versions.iter().filter(|it| !promised.has(it));
    let newest = lacking.max_by_key(|it| it.split_once('_').map(|(_, rest)| numbers(rest)))?;
    let mut fault = format!(
        "needs a libstdc++ with {}, which {} does not guarantee",
        quote(newest),
        quote(platform.tag)
    );
    if let Some(policy) = policies.find(|policy| versions.iter().all(|it| policy.has(it))) {
        fault += &format!("; `manylinux_2_{}_{processor}` does", policy.minor);
    }
    Some(fault)
}
