//! Compares native code with the platforms that a wheel's tags name, and suggests the correct tag.

use super::sniffer::Binary;
use crate::native::{Image, Processor, Role, System, SystemVersion};
use crate::report::{Finding, Rule};
use crate::text::quote;

/// A library with one of these words in its path targets one processor on purpose, so it is not reported.
const PROCESSOR_WORDS: [&str; 12] = [
    "x86", "x64", "i386", "i686", "amd64", "intel", "arm", "armhf", "aarch", "ppc", "s390", "riscv",
];

/// Takes `armv7l` and `linux32` for processors, and not `alarm` or `intellij`.
fn names_a_processor(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    path.split(|c: char| !c.is_ascii_alphanumeric())
        .any(|word| {
            let mut rests = PROCESSOR_WORDS
                .iter()
                .filter_map(|it| word.strip_prefix(it));
            let is_variant = |rest: &str| {
                rest.chars()
                    .next()
                    .is_none_or(|c| c.is_ascii_digit() || matches!(c, 'v' | 'x'))
            };
            word.ends_with("32") || rests.any(is_variant)
        })
}

fn images<'a>(binaries: &'a [&Binary<'a>]) -> impl Iterator<Item = (&'a str, &'a Image)> {
    let of_one =
        |binary: &'a &Binary<'a>| binary.images().iter().map(|image| (binary.path(), image));
    binaries.iter().flat_map(of_one)
}

/// Checks a wheel tagged `any`. Such a wheel may hold launcher programs, or libraries for several systems.
pub(super) fn check_pure(binaries: &[&Binary<'_>]) -> Option<Finding> {
    let libraries = || images(binaries).filter(|(_, image)| image.role == Role::Library);
    let (path, first) = libraries().max_by_key(|(_, image)| image.needs)?;
    if libraries().any(|(_, image)| image.system != first.system) {
        return None;
    }
    let fault = format!(
        "is a library for {}, but the tag `any` claims every platform; the correct tag is {}",
        describe(first.system, first.processor),
        quote(&true_tag(first))
    );
    Some(Finding::about(Rule::BinaryPlatformMismatch, path, fault))
}

pub(super) fn check_platform(
    binaries: &[&Binary<'_>],
    platforms: &[TaggedPlatform<'_>],
) -> Option<Finding> {
    // An unreadable binary could be the one that matches the platform, so this check needs all of them.
    let are_all_read = binaries.iter().all(|binary| binary.images.is_some());
    let is_broken = |platform: &&TaggedPlatform<'_>| {
        !images(binaries).any(|(_, image)| platform.matches(image))
    };
    if are_all_read && let Some(platform) = platforms.iter().find(is_broken) {
        let (path, image) = images(binaries)
            .max_by_key(|(_, image)| (image.system == platform.system, image.needs))?;
        return Some(mismatch(path, image, platform, "no binary is built for"));
    }

    let mut lacking = binaries
        .iter()
        .filter_map(|binary| library_without_processor(binary, platforms));
    let first = lacking.next()?;
    Some(first.likewise(lacking.count(), "file"))
}

fn library_without_processor(
    binary: &Binary<'_>,
    platforms: &[TaggedPlatform<'_>],
) -> Option<Finding> {
    let image = binary
        .images()
        .first()
        .filter(|image| image.role == Role::Library)?;
    if names_a_processor(binary.path()) {
        return None;
    }
    let has_processor = |platform: &&TaggedPlatform<'_>| {
        let mut images = binary.images().iter();
        images.any(|image| image.processor == platform.processor)
    };
    let of_its_system = || {
        platforms
            .iter()
            .filter(|platform| platform.system == image.system)
    };
    // Only on macOS can one file serve several processors.
    if image.system != System::MacOs && of_its_system().any(|platform| has_processor(&platform)) {
        return None;
    }
    let platform = of_its_system().find(|platform| !has_processor(platform))?;
    Some(mismatch(
        binary.path(),
        image,
        platform,
        "cannot be loaded on",
    ))
}

fn mismatch(path: &str, image: &Image, platform: &TaggedPlatform<'_>, words: &str) -> Finding {
    let mut promised = describe(platform.system, platform.processor);
    if platform.tag.starts_with("musl") {
        promised += " with musl";
    }
    let fault = format!(
        "is for {}, and {words} {promised}, which the tag {} claims; the correct tag for this file is {}",
        describe(image.system, image.processor),
        quote(platform.tag),
        quote(&true_tag(image))
    );
    Finding::about(Rule::BinaryPlatformMismatch, path, fault)
}

/// Gives at most one finding, about the binary that needs the newest glibc or macOS.
pub(super) fn check_versions(
    binaries: &[&Binary<'_>],
    platforms: &[TaggedPlatform<'_>],
) -> Option<Finding> {
    let mut too_new = Vec::new();
    for binary in binaries {
        let broken = binary.images().iter().find_map(|image| {
            let oldest =
                TaggedPlatform::oldest_for(image, platforms).filter(|it| it.oldest.is_some())?;
            (image.needs > oldest.oldest).then_some((image, oldest))
        });
        too_new.extend(broken.map(|(image, platform)| (binary.path(), image, platform)));
    }
    let (path, image, platform) = too_new
        .iter()
        .rev()
        .max_by_key(|(_, image, _)| image.needs)?;
    let what = if image.system == System::Linux {
        "glibc"
    } else {
        "macOS"
    };
    let fault = format!(
        "needs {what} {}, but the tag {} allows {}; the correct tag is {}",
        image.needs?,
        quote(platform.tag),
        platform.oldest?,
        quote(&platform.tag_with_version_of(image))
    );
    let finding = Finding::about(Rule::BinaryTooNew, path, fault);
    Some(finding.likewise(too_new.len() - 1, "file"))
}

/// How tags for Linux, macOS and Windows spell a processor.
struct Spelling {
    processor: Processor,
    linux: &'static str,
    mac: &'static str,
    windows: &'static str,
}

const fn spelled(processor: Processor, [linux, mac, windows]: [&'static str; 3]) -> Spelling {
    Spelling {
        processor,
        linux,
        mac,
        windows,
    }
}

const SPELLINGS: [Spelling; 9] = [
    spelled(Processor::X86, ["i686", "i386", "win32"]),
    spelled(Processor::X86_64, ["x86_64", "x86_64", "win_amd64"]),
    spelled(Processor::Arm, ["armv7l", "", ""]),
    spelled(Processor::Arm64, ["aarch64", "arm64", "win_arm64"]),
    spelled(Processor::Ppc64, ["ppc64", "", ""]),
    spelled(Processor::Ppc64Le, ["ppc64le", "", ""]),
    spelled(Processor::S390x, ["s390x", "", ""]),
    spelled(Processor::Riscv64, ["riscv64", "", ""]),
    spelled(Processor::Loongarch64, ["loongarch64", "", ""]),
];

const FIRST_MACOS_ON_ARM: SystemVersion = SystemVersion {
    major: 11,
    minor: 0,
};
const OLDEST_GLIBC: SystemVersion = SystemVersion { major: 2, minor: 5 };

/// One system and processor on which a wheel says that it runs.
#[derive(Clone, Copy)]
pub(super) struct TaggedPlatform<'a> {
    pub tag: &'a str,
    pub system: System,
    pub processor: Processor,
    /// The oldest glibc or macOS version that the tag allows.
    pub oldest: Option<SystemVersion>,
}

impl<'a> TaggedPlatform<'a> {
    /// The platforms that a tag names. There are none for `any`, or for an unknown system.
    pub fn all_of(tag: &'a str) -> Vec<Self> {
        let (system, oldest, processors) = if let Some(rest) = tag.strip_prefix("macosx_") {
            let Some((version, name)) = split_version(rest) else {
                return Vec::new();
            };
            let processors = match name {
                "universal2" => vec![Processor::X86_64, Processor::Arm64],
                "intel" | "universal" | "fat3" | "fat64" => vec![Processor::X86_64],
                _ => processors_named(name, |spelling| spelling.mac),
            };
            (System::MacOs, Some(version), processors)
        } else if let Some((oldest, name)) = split_linux(tag) {
            (
                System::Linux,
                oldest,
                processors_named(name, |spelling| spelling.linux),
            )
        } else {
            (
                System::Windows,
                None,
                processors_named(tag, |spelling| spelling.windows),
            )
        };
        let platform = |processor| Self {
            tag,
            system,
            processor,
            oldest: match (system, processor) {
                (System::MacOs, Processor::Arm64) => oldest.max(Some(FIRST_MACOS_ON_ARM)),
                _ => oldest,
            },
        };
        processors.into_iter().map(platform).collect()
    }

    /// The platform with the oldest system among those that an image is for.
    pub fn oldest_for<'p>(image: &Image, platforms: &'p [Self]) -> Option<&'p Self> {
        let own = platforms.iter().filter(|platform| platform.matches(image));
        own.min_by_key(|platform| (platform.oldest.is_none(), platform.oldest))
    }

    /// The processor as a tag for Linux spells it.
    pub fn linux_processor(&self) -> &'static str {
        spelling_of(self.processor).linux
    }

    /// This platform's tag, changed to the version that an image needs.
    pub fn tag_with_version_of(&self, image: &Image) -> String {
        let tag = true_tag(image);
        match tag.strip_suffix(spelling_of(image.processor).mac) {
            Some(start) if self.tag.ends_with("universal2") => format!("{start}universal2"),
            _ => tag,
        }
    }

    /// Whether an image is for this system, processor and libc, whatever version it needs.
    pub fn matches(&self, image: &Image) -> bool {
        let needs_another_libc = self.tag.starts_with("musl") && image.needs.is_some();
        image.system == self.system && image.processor == self.processor && !needs_another_libc
    }
}

fn processors_named(name: &str, column: fn(&Spelling) -> &'static str) -> Vec<Processor> {
    let fitting = SPELLINGS
        .iter()
        .filter(|spelling| !name.is_empty() && column(spelling) == name);
    fitting.map(|spelling| spelling.processor).collect()
}

/// Splits a text such as `2_17_x86_64` into the version and the processor.
fn split_version(text: &str) -> Option<(SystemVersion, &str)> {
    let (major, rest) = text.split_once('_')?;
    let (minor, processor) = rest.split_once('_')?;
    let version = SystemVersion {
        major: major.parse().ok()?,
        minor: minor.parse().ok()?,
    };
    Some((version, processor))
}

/// Splits a Linux tag into the glibc version, if it names one, and the processor.
fn split_linux(tag: &str) -> Option<(Option<SystemVersion>, &str)> {
    let glibc = |minor| Some(SystemVersion { major: 2, minor });
    let (family, rest) = tag.split_once('_')?;
    match family {
        "linux" => Some((None, rest)),
        "manylinux1" => Some((glibc(5), rest)),
        "manylinux2010" => Some((glibc(12), rest)),
        "manylinux2014" => Some((glibc(17), rest)),
        "manylinux" => split_version(rest).map(|(version, processor)| (Some(version), processor)),
        "musllinux" => split_version(rest).map(|(_, processor)| (None, processor)),
        _ => None,
    }
}

/// Names a platform in words, such as "aarch64 Linux".
fn describe(system: System, processor: Processor) -> String {
    let name = match system {
        System::MacOs => spelling_of(processor).mac,
        System::Linux | System::Windows => spelling_of(processor).linux,
    };
    format!("{name} {system}")
}

fn spelling_of(processor: Processor) -> &'static Spelling {
    let mut all = SPELLINGS.iter();
    all.find(|spelling| spelling.processor == processor)
        .unwrap_or(&SPELLINGS[0])
}

/// The platform tag that describes an image.
fn true_tag(image: &Image) -> String {
    let Spelling {
        linux,
        mac,
        windows,
        ..
    } = spelling_of(image.processor);
    match (image.system, image.needs) {
        (System::Windows, _) => (*windows).to_owned(),
        (System::Linux, needs) => {
            let SystemVersion { major, minor } = needs.unwrap_or(OLDEST_GLIBC).max(OLDEST_GLIBC);
            format!("manylinux_{major}_{minor}_{linux}")
        }
        (System::MacOs, Some(SystemVersion { major: 10, minor })) => {
            format!("macosx_10_{minor}_{mac}")
        }
        // From macOS 11 on, tags name only whole releases.
        (System::MacOs, needs) => {
            let SystemVersion { major, minor } = needs.unwrap_or(FIRST_MACOS_ON_ARM);
            match major + u32::from(minor > 0) {
                // macOS went from 15 to 26.
                16..26 => format!("macosx_26_0_{mac}"),
                whole => format!("macosx_{whole}_0_{mac}"),
            }
        }
    }
}
