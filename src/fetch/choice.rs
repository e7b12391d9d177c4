//! The wheel that an installer would take for a platform and a Python.

use super::cpython::CPython;
use super::{likeness, platforms};
use crate::error::ParseError;
#[cfg(feature = "code")]
use crate::format::{MarkerEnvironment, MarkerVariable};
use crate::format::{Specifiers, Tag, WheelName};
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

/// The platform and the CPython to take wheels for. With only one of them, the other is this
/// machine, or the newest CPython that has a wheel.
///
/// ```
/// use truewheel::fetch::WheelChoice;
/// use truewheel::{WheelName, WheelRequest};
///
/// let name: WheelName = "demo-1.0-cp39-abi3-macosx_11_0_arm64.whl".parse()?;
/// let choice = WheelChoice::new().platform("macosx_14_0_arm64")?.python("3.12")?;
/// let request = "demo==1.0".parse::<WheelRequest>()?.choice(choice);
/// assert_eq!(request.choose([&name]), Some(&name));
/// # Ok::<(), truewheel::format::ParseError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct WheelChoice {
    pub(super) platform: Option<String>,
    pub(super) python: Option<CPython>,
}

impl WheelChoice {
    /// Neither is chosen.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes a platform tag. Wheels for an older glibc, musl or macOS fit it too.
    pub fn platform(mut self, platform: &str) -> Result<Self, ParseError> {
        let Ok(tag) = format!("py3-none-{platform}").parse::<Tag>() else {
            let reason = "expected one such as `manylinux_2_28_x86_64` or `win_amd64`";
            return Err(ParseError::new("platform tag", platform, reason));
        };
        self.platform = Some(tag.platform().to_owned());
        Ok(self)
    }

    /// Takes a version such as `3.12`, or `3.14t` for a free-threaded build.
    pub fn python(mut self, version: &str) -> Result<Self, ParseError> {
        self.python = Some(version.parse()?);
        Ok(self)
    }

    pub(crate) fn is_set(&self) -> bool {
        self.platform.is_some() || self.python.is_some()
    }

    /// The chosen Python, or else the current ones that a lock is for, the newest first.
    pub(super) fn pythons(&self, locked: Option<&Specifiers>) -> Vec<CPython> {
        if let Some(python) = self.python {
            return vec![python];
        }
        let is_admitted = |python: &CPython| locked.is_none_or(|range| python.meets(range));
        let admitted = Vec::from_iter(CPython::current().filter(is_admitted));
        if admitted.is_empty() {
            return CPython::current().collect();
        }
        admitted
    }

    /// The wheel that an installer takes on one of those Pythons.
    pub(super) fn best<'a>(
        &self,
        files: &[&'a WheelName],
        locked: Option<&Specifiers>,
    ) -> Option<&'a WheelName> {
        self.best_for(&self.pythons(locked), files)
    }

    /// Whether an installer finds a wheel to take. A pure wheel that fewer than half of those Pythons
    /// take leaves most users without one.
    #[cfg(feature = "code")]
    pub(crate) fn finds_a_wheel(&self, files: &[&WheelName], locked: Option<&Specifiers>) -> bool {
        let pythons = self.pythons(locked);
        let mut takers = 0;
        for python in &pythons {
            match self.best_for(&[*python], files) {
                Some(file) if likeness::is_pure(file.tags()) => takers += 1,
                Some(_) => return true,
                None => {}
            }
            if 2 * takers >= pythons.len() {
                return true;
            }
        }
        false
    }

    /// If no platform is chosen, the same choice for each system that developers and servers often
    /// have, with its name.
    #[cfg(feature = "code")]
    pub(crate) fn on_usual_systems(&self) -> Vec<(&'static str, Self)> {
        let systems = platforms::usual_systems()
            .into_iter()
            .filter(|_| self.platform.is_none());
        let with = |platform| Self {
            platform: Some(platform),
            python: self.python,
        };
        systems
            .map(|(name, platform)| (name, with(platform)))
            .collect()
    }

    /// For a release that no current Python can install: the wheel for the newest one that it names.
    pub(super) fn best_for_another_python<'a>(
        &self,
        files: &[&'a WheelName],
    ) -> Option<&'a WheelName> {
        if self.python.is_some() {
            return None;
        }
        let tags = files.iter().flat_map(|file| file.tags());
        let minors = BTreeSet::from_iter(tags.filter_map(likeness::minor_version));
        let pythons = Vec::from_iter(minors.into_iter().rev().map(CPython::standard));
        self.best_for(&pythons, files)
    }

    /// The platform wheel of the first Python that takes one. Failing that, it is the pure wheel
    /// that most of them take, so that a wheel for a single version cannot hide the usual one.
    fn best_for<'a>(&self, pythons: &[CPython], files: &[&'a WheelName]) -> Option<&'a WheelName> {
        let platforms = self.platforms_among(files);
        let mut pure = Vec::new();
        for python in pythons {
            let supported = python.supported_tags(&platforms);
            let ranked = files.iter().filter_map(|file| {
                let rank = supported.rank(file.tags())?;
                Some(((rank, Reverse(likeness::build_rank(file))), *file))
            });
            // Of equally good files, this takes the first.
            match ranked.min_by_key(|(rank, _)| *rank) {
                Some((_, file)) if likeness::is_pure(file.tags()) => pure.push(file),
                Some((_, file)) => return Some(file),
                None => {}
            }
        }
        let takers = |file: &WheelName| pure.iter().filter(|other| **other == file).count();
        pure.iter()
            .copied()
            .min_by_key(|file| Reverse(takers(file)))
    }

    /// The platforms that the machine runs and a file names, the most preferred first. Spelling
    /// out the tags of all the others would take longer than the rest of a cached request.
    fn platforms_among(&self, files: &[&WheelName]) -> Vec<String> {
        let tags = files.iter().flat_map(|file| file.tags());
        let named: HashSet<&str> = tags.map(Tag::platform).collect();
        let mut platforms = platforms::with_older(&self.platform_or_this_machine());
        platforms.retain(|platform| platform != "any" && named.contains(platform.as_str()));
        platforms
    }

    /// What markers see on the platform, for each of those Pythons.
    #[cfg(feature = "code")]
    pub(crate) fn machines(&self, locked: Option<&Specifiers>) -> Vec<MarkerEnvironment> {
        use MarkerVariable::{ImplementationName, PlatformPythonImplementation, PythonVersion};
        let machine = platforms::marker_environment(&self.platform_or_this_machine())
            .with(ImplementationName, "cpython")
            .with(PlatformPythonImplementation, "CPython");
        let with = |python: &CPython| machine.clone().with(PythonVersion, python.to_string());
        self.pythons(locked).iter().map(with).collect()
    }

    fn platform_or_this_machine(&self) -> String {
        let chosen = self.platform.clone();
        chosen.unwrap_or_else(platforms::of_this_machine)
    }
}
