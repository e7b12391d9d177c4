//! The systems and Pythons on which markers are tried.

use super::requirement_delta::Declared;
use crate::cancel::Interruption;
use crate::diff::text::Effort;
use crate::format::{MarkerEnvironment, MarkerVariable, Metadata, Specifiers, Version};
use crate::sides::Sides;

/// The first and a late patch release of each of these minor versions of Python 3, and of 2.7.
const MINORS: std::ops::RangeInclusive<u8> = 0..=20;
const PATCHES: [u8; 2] = [0, 99];
/// `implementation_name` and `platform_python_implementation`.
const IMPLEMENTATIONS: [(&str, &str); 2] = [("cpython", "CPython"), ("pypy", "PyPy")];
const STEPS_PER_MARKER_BYTE: u64 = 16;

struct System {
    os_name: &'static str,
    sys_platform: &'static str,
    platform_system: &'static str,
    machines: &'static [&'static str],
}

const SYSTEMS: [System; 3] = [
    System {
        os_name: "posix",
        sys_platform: "linux",
        platform_system: "Linux",
        machines: &["x86_64", "aarch64", "s390x"],
    },
    System {
        os_name: "posix",
        sys_platform: "darwin",
        platform_system: "Darwin",
        machines: &["x86_64", "arm64"],
    },
    System {
        os_name: "nt",
        sys_platform: "win32",
        platform_system: "Windows",
        machines: &["AMD64", "ARM64"],
    },
];

/// The usual environments in which both releases can be installed, without extras.
pub(super) struct Environments<'a> {
    metadata: Sides<&'a Metadata>,
    /// Made only if a marker has to be tried.
    all: Option<Vec<MarkerEnvironment>>,
    effort: Effort,
}

impl<'a> Environments<'a> {
    pub fn of(metadata: Sides<&'a Metadata>, interruption: &Interruption) -> Self {
        Self {
            metadata,
            all: None,
            effort: Effort::new(Effort::FOR_A_STAGE, interruption),
        }
    }

    /// Whether there surely is one in which `requirement` applies and none of `others` does.
    pub fn have_only(&mut self, requirement: &Declared, others: &[&Declared]) -> bool {
        if self.effort.ran_short() {
            return false;
        }
        let all = others.iter().copied().chain([requirement]);
        let bytes = all.map(|one| one.text().len()).sum();
        self.affordable(bytes).iter().any(|environment| {
            let fails = |other: &&Declared| applies(other, environment) == Some(false);
            others.iter().all(fails) && applies(requirement, environment) == Some(true)
        })
    }

    /// Whether it surely applies in none, as a backport for a Python that is no longer admitted.
    pub fn never_have(&mut self, requirement: &Declared) -> bool {
        let all = self.affordable(requirement.text().len());
        let fails = |environment| applies(requirement, environment) == Some(false);
        !all.is_empty() && all.iter().all(fails)
    }

    /// All of them, or none if trying markers of this length in each would take too long.
    fn affordable(&mut self, bytes: usize) -> &[MarkerEnvironment] {
        let all = self.all.get_or_insert_with(|| admitted(self.metadata));
        let steps = (bytes * all.len()) as u64 * STEPS_PER_MARKER_BYTE;
        if self.effort.spend(steps) { all } else { &[] }
    }
}

fn admitted(metadata: Sides<&Metadata>) -> Vec<MarkerEnvironment> {
    let required = [metadata.old, metadata.new].map(Metadata::requires_python);
    let required: Vec<Specifiers> = required.into_iter().flatten().flatten().collect();
    let minors = MINORS.map(|minor| format!("3.{minor}"));
    let mut all = Vec::new();
    for minor in minors.chain(["2.7".to_owned()]) {
        for patch in PATCHES {
            let full = format!("{minor}.{patch}");
            let is_admitted = |python: Version| required.iter().all(|it| it.contains(&python));
            if full.parse().is_ok_and(is_admitted) {
                add_systems(&minor, &full, &mut all);
            }
        }
    }
    all
}

/// `None` if that depends on more than is known.
fn applies(requirement: &Declared, environment: &MarkerEnvironment) -> Option<bool> {
    match requirement.requirement()?.marker() {
        Some(marker) => marker.evaluate(environment).ok(),
        None => Some(true),
    }
}

fn add_systems(minor: &str, full: &str, all: &mut Vec<MarkerEnvironment>) {
    for system in SYSTEMS {
        for machine in system.machines {
            for (name, implementation) in IMPLEMENTATIONS {
                let environment = MarkerEnvironment::new()
                    .with(MarkerVariable::PythonVersion, minor)
                    .with(MarkerVariable::PythonFullVersion, full)
                    .with(MarkerVariable::OsName, system.os_name)
                    .with(MarkerVariable::SysPlatform, system.sys_platform)
                    .with(MarkerVariable::PlatformSystem, system.platform_system)
                    .with(MarkerVariable::PlatformMachine, *machine)
                    .with(MarkerVariable::ImplementationName, name)
                    .with(MarkerVariable::PlatformPythonImplementation, implementation);
                all.push(environment);
            }
        }
    }
}
