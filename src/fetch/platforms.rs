//! Platform tags: which ones a machine can install, and what they imply for markers.

use crate::format::{MarkerEnvironment, MarkerVariable};
use std::env::consts::{ARCH, OS};

// A wheel is tagged with the oldest system that it needs, so machines are assumed to be recent.
const RECENT_LINUX: &str = "manylinux_2_44";
const RECENT_MUSL: &str = "musllinux_1_2";
const RECENT_MACOS: &str = "macosx_27_0";
const OLDEST_GLIBC_MINOR: u8 = 5;
/// The old names of manylinux, each with the minor version of the glibc that it stands for.
const LEGACY_MANYLINUX: [(u8, &str); 3] = [
    (17, "manylinux2014"),
    (12, "manylinux2010"),
    (5, "manylinux1"),
];

/// The parts of a tag such as `manylinux_2_28_x86_64`.
struct VersionedPlatform<'a> {
    system: &'a str,
    version: (u8, u8),
    processor: &'a str,
}

impl<'a> VersionedPlatform<'a> {
    fn parse(platform: &'a str) -> Option<Self> {
        let (system, rest) = platform.split_once('_')?;
        if let Some(&(minor, _)) = LEGACY_MANYLINUX.iter().find(|(_, name)| *name == system) {
            return Some(Self {
                system: "manylinux",
                version: (2, minor),
                processor: rest,
            });
        }
        let (major, rest) = rest.split_once('_')?;
        let (minor, processor) = rest.split_once('_')?;
        Some(Self {
            system,
            version: (major.parse().ok()?, minor.parse().ok()?),
            processor,
        })
    }
}

/// A tag without a version, such as `win_amd64`, counts as a system of its own.
fn system_and_processor(platform: &str) -> (&str, &str) {
    VersionedPlatform::parse(platform).map_or((platform, ""), |it| (it.system, it.processor))
}

/// Whether two platform tags differ at most in the version of their system.
pub(super) fn is_same_family(a: &str, b: &str) -> bool {
    system_and_processor(a) == system_and_processor(b)
}

/// The newest platform tag of the machine that this library was built for.
pub(super) fn host() -> String {
    match (OS, ARCH) {
        ("windows", "x86") => "win32".to_owned(),
        ("windows", "aarch64") => "win_arm64".to_owned(),
        ("windows", _) => "win_amd64".to_owned(),
        ("macos", "aarch64") => format!("{RECENT_MACOS}_arm64"),
        ("macos", _) => format!("{RECENT_MACOS}_{ARCH}"),
        (_, "x86") => format!("{RECENT_LINUX}_i686"),
        (_, "arm") => format!("{RECENT_LINUX}_armv7l"),
        (_, "powerpc64") => format!("{RECENT_LINUX}_ppc64le"),
        _ => format!("{RECENT_LINUX}_{ARCH}"),
    }
}

/// The name and the newest tag of each platform that developers and servers often have.
pub(super) fn common() -> [(&'static str, String); 5] {
    [
        ("Linux on x86-64", format!("{RECENT_LINUX}_x86_64")),
        ("Linux on Arm", format!("{RECENT_LINUX}_aarch64")),
        ("macOS on Arm", format!("{RECENT_MACOS}_arm64")),
        ("macOS on x86-64", format!("{RECENT_MACOS}_x86_64")),
        ("Windows", "win_amd64".to_owned()),
    ]
}

/// Further platforms, for which many packages never had a wheel. 32-bit ones are left out, since dropping them is routine.
pub(super) fn less_common() -> [(&'static str, String); 3] {
    [
        ("Alpine on x86-64", format!("{RECENT_MUSL}_x86_64")),
        ("Alpine on Arm", format!("{RECENT_MUSL}_aarch64")),
        ("Windows on Arm", "win_arm64".to_owned()),
    ]
}

/// Whether a user has typed a name that no wheel can have, such as `linux` or `win_x64`. No native wheel
/// would fit that, and so none would be examined.
pub(super) fn is_mistyped(typed: &str) -> bool {
    let Some((system, rest)) = typed.split_once('_') else {
        return !matches!(typed, "any" | "win32");
    };
    let processor = VersionedPlatform::parse(typed).map(|it| it.processor);
    let is_one_of = |names: &[&str]| processor.is_some_and(|it| names.contains(&it));
    let is_right = match system {
        "linux" => !is_mistyped(&format!("{RECENT_LINUX}_{rest}")),
        "win" => matches!(rest, "amd64" | "arm32" | "arm64" | "ia64"),
        "macosx" => is_one_of(&["arm64", "i386", "intel", "universal2", "x86_64"]),
        "darwin" | "mac" | "macos" | "osx" | "windows" | "x86" => false,
        _ if system.starts_with("manylinux") || system == "musllinux" => {
            processor.is_some() && !is_one_of(&["amd64", "arm64", "x64", "x86"])
        }
        _ => true,
    };
    !is_right
}

/// The marker variables that a platform tag decides. A rare system gets none.
pub(super) fn marker_environment(platform: &str) -> MarkerEnvironment {
    use MarkerVariable::{OsName, PlatformMachine, PlatformSystem, SysPlatform};
    let ([os_name, sys_platform, platform_system], machine) = match system_and_processor(platform) {
        ("manylinux" | "musllinux", processor) => (["posix", "linux", "Linux"], processor),
        ("macosx", processor) => (["posix", "darwin", "Darwin"], processor),
        ("win_amd64", _) => (["nt", "win32", "Windows"], "AMD64"),
        ("win_arm64", _) => (["nt", "win32", "Windows"], "ARM64"),
        ("win32", _) => (["nt", "win32", "Windows"], ""),
        _ => return MarkerEnvironment::new(),
    };
    let environment = MarkerEnvironment::new()
        .with(OsName, os_name)
        .with(SysPlatform, sys_platform)
        .with(PlatformSystem, platform_system);
    // These tags stand for several processors.
    if matches!(machine, "" | "i686" | "universal2" | "universal" | "intel") {
        return environment;
    }
    environment.with(PlatformMachine, machine)
}

/// The platform itself, and then the older ones whose wheels run on it.
pub(super) fn compatible_with(platform: &str) -> Vec<String> {
    // Python calls every Linux machine so, although nearly all its wheels have a manylinux tag.
    if let Some(processor) = platform.strip_prefix("linux_") {
        let mut platforms = compatible_with(&format!("{RECENT_LINUX}_{processor}"));
        platforms.rotate_right(1);
        return platforms;
    }
    let Some(parsed) = VersionedPlatform::parse(platform) else {
        return vec![platform.to_owned()];
    };
    let ((major, minor), processor) = (parsed.version, parsed.processor);
    let mut platforms = Vec::new();
    match parsed.system {
        "manylinux" => {
            for minor in (OLDEST_GLIBC_MINOR..=minor).rev() {
                platforms.push(format!("manylinux_{major}_{minor}_{processor}"));
                let legacy = LEGACY_MANYLINUX.iter().filter(|(it, _)| *it == minor);
                platforms.extend(legacy.map(|(_, name)| format!("{name}_{processor}")));
            }
            platforms.push(format!("linux_{processor}"));
        }
        "musllinux" => {
            for minor in (0..=minor).rev() {
                platforms.push(format!("musllinux_{major}_{minor}_{processor}"));
            }
            platforms.push(format!("linux_{processor}"));
        }
        "macosx" => {
            for version in macos_versions(major, minor) {
                for format in [&processor].into_iter().chain(macos_fat_formats(processor)) {
                    platforms.push(format!("macosx_{version}_{format}"));
                }
            }
        }
        _ => platforms.push(platform.to_owned()),
    }
    platforms
}

/// The versions up to the given one, newest first. From macOS 11 on, only the major version counts.
fn macos_versions(major: u8, minor: u8) -> Vec<String> {
    let last_of_ten = if major > 10 { 16 } else { minor };
    let later = (11..=major).rev().map(|major| format!("{major}_0"));
    let tens = (4..=last_of_ten).rev().map(|minor| format!("10_{minor}"));
    later.chain(tens).collect()
}

/// The macOS multi-architecture (fat) formats that include this processor.
fn macos_fat_formats(processor: &str) -> &'static [&'static str] {
    match processor {
        "arm64" => &["universal2"],
        "x86_64" => &["intel", "fat64", "fat3", "universal2", "universal"],
        _ => &[],
    }
}
