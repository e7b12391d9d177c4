//! What a platform tag promises, and the tag that would be true of some code.

use crate::native::{Image, Processor, System, SystemVersion};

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
pub(super) struct Promise<'a> {
    pub tag: &'a str,
    pub system: System,
    pub processor: Processor,
    /// The oldest glibc or macOS.
    pub oldest: Option<SystemVersion>,
}

impl<'a> Promise<'a> {
    /// None for `any`, or for a system that is not known here.
    pub fn all_of(tag: &'a str) -> Vec<Self> {
        let (system, oldest, processors) = if let Some(rest) = tag.strip_prefix("macosx_") {
            let Some((version, name)) = split_version(rest) else {
                return Vec::new();
            };
            let processors = match name {
                "universal2" => vec![Processor::X86_64, Processor::Arm64],
                "intel" | "universal" | "fat3" | "fat64" => vec![Processor::X86_64],
                _ => spelled_as(name, |spelling| spelling.mac),
            };
            (System::MacOs, Some(version), processors)
        } else if let Some((oldest, name)) = split_linux(tag) {
            (
                System::Linux,
                oldest,
                spelled_as(name, |spelling| spelling.linux),
            )
        } else {
            (
                System::Windows,
                None,
                spelled_as(tag, |spelling| spelling.windows),
            )
        };
        let promise = |processor| Self {
            tag,
            system,
            processor,
            oldest: match (system, processor) {
                (System::MacOs, Processor::Arm64) => oldest.max(Some(FIRST_MACOS_ON_ARM)),
                _ => oldest,
            },
        };
        processors.into_iter().map(promise).collect()
    }

    /// Its tag, with the version that an image needs.
    pub fn raised_for(&self, image: &Image) -> String {
        let tag = true_tag(image);
        match tag.strip_suffix(spelling_of(image.processor).mac) {
            Some(start) if self.tag.ends_with("universal2") => format!("{start}universal2"),
            _ => tag,
        }
    }

    /// Whatever its version.
    pub fn is_kept_by(&self, image: &Image) -> bool {
        let needs_another_libc = self.tag.starts_with("musl") && image.needs.is_some();
        image.system == self.system && image.processor == self.processor && !needs_another_libc
    }
}

fn spelled_as(name: &str, column: fn(&Spelling) -> &'static str) -> Vec<Processor> {
    let fitting = SPELLINGS
        .iter()
        .filter(|spelling| !name.is_empty() && column(spelling) == name);
    fitting.map(|spelling| spelling.processor).collect()
}

/// For a text such as `2_17_x86_64`.
fn split_version(text: &str) -> Option<(SystemVersion, &str)> {
    let (major, rest) = text.split_once('_')?;
    let (minor, processor) = rest.split_once('_')?;
    let version = SystemVersion {
        major: major.parse().ok()?,
        minor: minor.parse().ok()?,
    };
    Some((version, processor))
}

/// The glibc, if the tag names one, and the processor.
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

/// Such as "aarch64 Linux".
pub(super) fn describe(system: System, processor: Processor) -> String {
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

pub(super) fn true_tag(image: &Image) -> String {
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
        // From 11 on, tags name only whole releases.
        (System::MacOs, needs) => {
            let SystemVersion { major, minor } = needs.unwrap_or(FIRST_MACOS_ON_ARM);
            format!("macosx_{}_0_{mac}", major + u32::from(minor > 0))
        }
    }
}
