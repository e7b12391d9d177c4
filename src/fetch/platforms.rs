//! The platform tags that a machine runs, given its newest.

#[cfg(feature = "code")]
use crate::format::{MarkerEnvironment, MarkerVariable};
use std::env::consts::{ARCH, OS};

/// Wheels are tagged with the oldest system that they need, so this machine is taken to be recent.
const RECENT_GLIBC: &str = "2_44";
const RECENT_MACOS: &str = "27_0";
const OLDEST_GLIBC_MINOR: u8 = 5;
/// By the minor version of the glibc that each stands for.
const LEGACY_MANYLINUX: [(u8, &str); 3] = [
    (17, "manylinux2014"),
    (12, "manylinux2010"),
    (5, "manylinux1"),
];

/// A platform tag without the version of its system.
#[derive(PartialEq, Eq)]
pub(super) struct Family<'a> {
    system: &'a str,
    processor: &'a str,
}

impl<'a> Family<'a> {
    pub fn of(platform: &'a str) -> Self {
        match Versioned::parse(platform) {
            Some(versioned) => versioned.family,
            None => Self {
                system: platform,
                processor: "",
            },
        }
    }
}

struct Versioned<'a> {
    family: Family<'a>,
    major: u8,
    minor: u8,
}

impl<'a> Versioned<'a> {
    fn parse(platform: &'a str) -> Option<Self> {
        let (system, rest) = platform.split_once('_')?;
        if let Some(&(minor, _)) = LEGACY_MANYLINUX.iter().find(|(_, name)| *name == system) {
            let family = Family {
                system: "manylinux",
                processor: rest,
            };
            return Some(Self {
                family,
                major: 2,
                minor,
            });
        }
        let (major, rest) = rest.split_once('_')?;
        let (minor, processor) = rest.split_once('_')?;
        Some(Self {
            family: Family { system, processor },
            major: major.parse().ok()?,
            minor: minor.parse().ok()?,
        })
    }
}

/// The newest platform tag of the machine that this was built for.
pub(super) fn of_this_machine() -> String {
    match (OS, ARCH) {
        ("windows", "x86") => "win32".to_owned(),
        ("windows", "aarch64") => "win_arm64".to_owned(),
        ("windows", _) => "win_amd64".to_owned(),
        ("macos", "aarch64") => format!("macosx_{RECENT_MACOS}_arm64"),
        ("macos", _) => format!("macosx_{RECENT_MACOS}_{ARCH}"),
        (_, "x86") => format!("manylinux_{RECENT_GLIBC}_i686"),
        (_, "arm") => format!("manylinux_{RECENT_GLIBC}_armv7l"),
        (_, "powerpc64") => format!("manylinux_{RECENT_GLIBC}_ppc64le"),
        _ => format!("manylinux_{RECENT_GLIBC}_{ARCH}"),
    }
}

/// Each has its name, and its newest platform tag.
#[cfg(feature = "code")]
pub(super) fn usual_systems() -> [(&'static str, String); 5] {
    [
        (
            "Linux on x86-64",
            format!("manylinux_{RECENT_GLIBC}_x86_64"),
        ),
        ("Linux on Arm", format!("manylinux_{RECENT_GLIBC}_aarch64")),
        ("macOS on Arm", format!("macosx_{RECENT_MACOS}_arm64")),
        ("macOS on x86-64", format!("macosx_{RECENT_MACOS}_x86_64")),
        ("Windows", "win_amd64".to_owned()),
    ]
}

/// The marker variables that a platform tag decides. There are none for a rare system.
#[cfg(feature = "code")]
pub(super) fn marker_environment(platform: &str) -> MarkerEnvironment {
    use MarkerVariable::{OsName, PlatformMachine, PlatformSystem, SysPlatform};
    let Family { system, processor } = Family::of(platform);
    let (names, machine) = match system {
        "manylinux" | "musllinux" => (["posix", "linux", "Linux"], processor),
        "macosx" => (["posix", "darwin", "Darwin"], processor),
        "win_amd64" => (["nt", "win32", "Windows"], "AMD64"),
        "win_arm64" => (["nt", "win32", "Windows"], "ARM64"),
        "win32" => (["nt", "win32", "Windows"], ""),
        _ => return MarkerEnvironment::new(),
    };
    let [os_name, sys_platform, platform_system] = names;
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
pub(super) fn with_older(platform: &str) -> Vec<String> {
    let Some(Versioned {
        family,
        major,
        minor,
    }) = Versioned::parse(platform)
    else {
        return vec![platform.to_owned()];
    };
    let Family { system, processor } = family;
    let mut platforms = Vec::new();
    match system {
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
                for format in macos_formats(processor) {
                    platforms.push(format!("macosx_{version}_{format}"));
                }
            }
        }
        _ => platforms.push(platform.to_owned()),
    }
    platforms
}

/// From 11 on, only the major version counts.
fn macos_versions(major: u8, minor: u8) -> Vec<String> {
    let last_of_ten = if major > 10 { 16 } else { minor };
    let later = (11..=major).rev().map(|major| format!("{major}_0"));
    let tens = (4..=last_of_ten).rev().map(|minor| format!("10_{minor}"));
    later.chain(tens).collect()
}

fn macos_formats(processor: &str) -> Vec<&str> {
    match processor {
        "arm64" => vec!["arm64", "universal2"],
        "x86_64" => vec![
            "x86_64",
            "intel",
            "fat64",
            "fat3",
            "universal2",
            "universal",
        ],
        other => vec![other],
    }
}
