//! The alerts about Requires-Dist. Markers are compared by evaluating them on common systems and Python versions.

use super::requirements::{Declared, RequirementDelta};
use crate::diff::alert::{Alert, AlertKind};
use crate::diff::location::Location;
use crate::diff::text::StepBudget;
use crate::engine::Interruption;
use crate::format::{
    Field, Marker, MarkerEnvironment, MarkerVariable, Metadata, Requirement, Specifiers, Version,
};
use crate::sides::Sides;
use crate::wording::Wording;
use std::collections::{HashMap, HashSet};

/// `file` is the new METADATA. The result is unfinished if the run is interrupted.
pub(super) fn find(
    metadata: Sides<&Metadata>,
    declared: Sides<&[Declared]>,
    deltas: &[RequirementDelta],
    file: &Location,
    interruption: &Interruption,
) -> Vec<Alert> {
    if deltas.is_empty() {
        return Vec::new();
    }
    let mut required_before: HashMap<&str, Vec<&Declared>> = HashMap::new();
    let mut old_urls = HashSet::new();
    for old in interruption.until_due(declared.old) {
        if !old.is_extra_only() {
            required_before.entry(old.name()).or_default().push(old);
        }
        old_urls.extend(old.requirement().and_then(Requirement::url));
    }
    let mut lines = HashMap::new();
    for header in interruption.until_due(metadata.new.all(Field::RequiresDist)) {
        let text = header.unfolded().trim().to_owned();
        lines.entry(text).or_insert(header.line());
    }

    let mut environments = Environments::of(metadata, interruption);
    let mut reported = HashSet::new();
    let mut alerts = Vec::new();
    let changed = deltas.iter().filter_map(|delta| delta.new.as_ref());
    for new in interruption.until_due(changed) {
        let location = || file.at_line(lines.get(new.text().trim()).copied());
        let url = new.requirement().and_then(Requirement::url);
        if url.is_some_and(|url| !old_urls.contains(url)) {
            let words = " is fetched from a URL, not from an index";
            let wording = Wording::of_value(new.text()).words(words);
            let kind = AlertKind::UrlDependencyAdded;
            alerts.push(Alert::new(kind, location(), wording));
        }
        if new.is_extra_only() || reported.contains(new.name()) {
            continue;
        }
        let wording = match required_before.get(new.name()) {
            Some(before) => applies_more_widely(new, before, &mut environments),
            None => Some(Wording::of_value(new.text()).words(" is now required")),
        };
        if let Some(wording) = wording {
            reported.insert(new.name());
            alerts.push(Alert::new(AlertKind::DependencyAdded, location(), wording));
        }
    }
    if declared.new.iter().all(Declared::is_extra_only) {
        alerts.extend(all_removed(declared.old, &mut environments, file));
    }
    alerts
}

/// Describes a requirement that now applies in an environment where it did not before.
fn applies_more_widely(
    new: &Declared,
    before: &[&Declared],
    environments: &mut Environments<'_>,
) -> Option<Wording> {
    let first = before.first()?.marker()?;
    if Some(first) == new.marker() || !environments.only_applies_somewhere(new, before) {
        return None;
    }
    let markers = before.iter().filter_map(|old| old.marker());
    let markers: Vec<&str> = markers.map(Marker::as_str).collect();
    let wording = Wording::of_value(new.name()).words(" is now required ");
    let wording = match new.marker() {
        Some(marker) => wording.words("where ").value(marker.as_str()),
        None => wording.words("everywhere"),
    };
    let wording = wording.words(", but was required only where ");
    Some(wording.values(markers.into_iter()))
}

/// The alert for a new version that has no required dependencies left.
fn all_removed(
    old: &[Declared],
    environments: &mut Environments<'_>,
    file: &Location,
) -> Option<Alert> {
    let needed = old.iter().filter(|one| !one.is_extra_only());
    let needed = needed.filter(|one| !environments.never_applies(one));
    let mut names: Vec<&str> = needed.map(Declared::name).collect();
    names.dedup();
    if names.is_empty() {
        return None;
    }
    let wording =
        Wording::new("the new version has no required dependencies; the old version required ");
    let wording = wording.values(names.into_iter());
    let kind = AlertKind::DependencyRemoved;
    Some(Alert::new(kind, file.clone(), wording))
}

/// The Python 3 minor versions for which markers are evaluated, besides 2.7. Each is tried with both `PATCHES`.
const MINORS: std::ops::RangeInclusive<u8> = 0..=20;
const PATCHES: [u8; 2] = [0, 99];
/// The values of `implementation_name` and `platform_python_implementation`.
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

/// The common marker environments in which both releases can be installed, without extras.
struct Environments<'a> {
    metadata: Sides<&'a Metadata>,
    /// The environments, which are built only when a marker first has to be evaluated.
    all: Option<Vec<MarkerEnvironment>>,
    budget: StepBudget,
}

impl<'a> Environments<'a> {
    fn of(metadata: Sides<&'a Metadata>, interruption: &Interruption) -> Self {
        Self {
            metadata,
            all: None,
            budget: StepBudget::new(StepBudget::FOR_A_STAGE, interruption),
        }
    }

    /// Whether there surely is an environment in which `requirement` applies and none of `others` does.
    fn only_applies_somewhere(&mut self, requirement: &Declared, others: &[&Declared]) -> bool {
        if self.budget.ran_short() {
            return false;
        }
        let all = others.iter().copied().chain([requirement]);
        let bytes = all.map(|one| one.text().len()).sum();
        self.within_budget(bytes).iter().any(|environment| {
            let fails = |other: &&Declared| applies(other, environment) == Some(false);
            others.iter().all(fails) && applies(requirement, environment) == Some(true)
        })
    }

    /// Whether a requirement certainly applies nowhere, such as a backport for a Python that Requires-Python excludes.
    fn never_applies(&mut self, requirement: &Declared) -> bool {
        let all = self.within_budget(requirement.text().len());
        let fails = |environment| applies(requirement, environment) == Some(false);
        !all.is_empty() && all.iter().all(fails)
    }

    /// All environments, or none if the step budget cannot pay for evaluating `bytes` of markers in each.
    fn within_budget(&mut self, bytes: usize) -> &[MarkerEnvironment] {
        let all = self
            .all
            .get_or_insert_with(|| admitted_environments(self.metadata));
        let steps = (bytes * all.len()) as u64 * STEPS_PER_MARKER_BYTE;
        if self.budget.spend(steps) { all } else { &[] }
    }
}

fn admitted_environments(metadata: Sides<&Metadata>) -> Vec<MarkerEnvironment> {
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

/// Whether a requirement applies, or `None` if it is invalid or its marker cannot be evaluated.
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
