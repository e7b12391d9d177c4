//! Choosing the wheel that an installer would take for a platform and a Python.

use super::platforms;
use super::tag_match::{build_rank, is_pure, minor_version};
use crate::error::ParseError;
use crate::format::{
    MarkerEnvironment, MarkerVariable, NEWEST_MINOR, Specifiers, SupportedTags, Tag, Version,
    WheelName,
};
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

/// A user who names no Python is assumed to have at least this minor version of Python 3.
const OLDEST_CURRENT_MINOR: u8 = 8;
const FIRST_FREE_THREADED: (u8, u8) = (3, 13);

/// The platform and the CPython to choose wheels for. If only one is set, the platform defaults to this
/// machine's, and the Python to the newest CPython that has a wheel.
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
    /// Creates a choice with neither a platform nor a Python.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the platform by its tag. Wheels for an older glibc, musl or macOS fit it too, and
    /// manylinux wheels fit `linux_x86_64`. A name such as `linux` or `win_x64` is an error.
    pub fn platform(mut self, platform: &str) -> Result<Self, ParseError> {
        let tag = format!("py3-none-{platform}").parse::<Tag>();
        let Some(tag) = tag.ok().filter(|it| !platforms::is_mistyped(it.platform())) else {
            let reason = "expected a tag such as `manylinux_2_28_x86_64` or `win_amd64`";
            return Err(ParseError::new("platform tag", platform, reason));
        };
        self.platform = Some(tag.platform().to_owned());
        Ok(self)
    }

    /// Sets the Python version, such as `3.12`, or `3.14t` for a free-threaded build.
    pub fn python(mut self, version: &str) -> Result<Self, ParseError> {
        self.python = Some(CPython::parse(version)?);
        Ok(self)
    }

    /// The platform's tag, if one is set.
    pub fn chosen_platform(&self) -> Option<&str> {
        self.platform.as_deref()
    }

    /// The Python's version, such as `3.12` or `3.14t`, if one is set.
    pub fn chosen_python(&self) -> Option<String> {
        self.python
            .map(|it| it.version() + if it.is_free_threaded { "t" } else { "" })
    }

    pub(crate) fn is_set(&self) -> bool {
        self.platform.is_some() || self.python.is_some()
    }

    /// The target Pythons: the chosen one, or else the current ones that a lock's Requires-Python
    /// admits, newest first.
    pub(super) fn pythons(&self, locked: Option<&Specifiers>) -> Vec<CPython> {
        if let Some(python) = self.python {
            return vec![python];
        }
        let current_minors = OLDEST_CURRENT_MINOR..=NEWEST_MINOR;
        let current = current_minors.rev().map(CPython::standard);
        let is_admitted = |python: &CPython| locked.is_none_or(|range| python.satisfies(range));
        let admitted = Vec::from_iter(current.clone().filter(is_admitted));
        if admitted.is_empty() {
            return current.collect();
        }
        admitted
    }

    /// Whether a wheel can be installed on the chosen platform and Python. What is not chosen rules out nothing.
    pub(crate) fn admits(&self, file: &WheelName) -> bool {
        let chosen = self.platform.as_deref().map(platforms::compatible_with);
        let fits = |it: &&str| {
            *it == "any"
                || chosen
                    .as_ref()
                    .is_none_or(|all| all.iter().any(|own| own == it))
        };
        let platforms = file.tags().iter().map(Tag::platform).filter(fits);
        let platforms = Vec::from_iter(platforms.map(str::to_owned));
        !platforms.is_empty()
            && self
                .python
                .is_none_or(|it| it.supported_tags(&platforms).rank(file.tags()).is_some())
    }

    /// Whether an installer finds a wheel among the files. A pure wheel counts only if at least
    /// half of the target Pythons accept it, since most users would otherwise get none.
    pub(crate) fn finds_a_wheel(&self, files: &[&WheelName], locked: Option<&Specifiers>) -> bool {
        let pythons = self.pythons(locked);
        let mut accepting = 0;
        for python in &pythons {
            match self.best_wheel(&[*python], files) {
                Some(file) if is_pure(file.tags()) => accepting += 1,
                Some(_) => return true,
                None => {}
            }
            if 2 * accepting >= pythons.len() {
                return true;
            }
        }
        false
    }

    /// This choice on each common platform, with that platform's name. The list is empty if a
    /// platform is already chosen.
    pub(crate) fn on_common_platforms(&self) -> Vec<(&'static str, Self)> {
        self.on_each_of(&platforms::common())
    }

    /// Like `on_common_platforms`, for those that count only if they lose a wheel.
    pub(crate) fn on_less_common_platforms(&self) -> Vec<(&'static str, Self)> {
        self.on_each_of(&platforms::less_common())
    }

    fn on_each_of(&self, platforms: &[(&'static str, String)]) -> Vec<(&'static str, Self)> {
        let mut choices = Vec::new();
        if self.platform.is_none() {
            for (name, platform) in platforms {
                let (platform, python) = (Some(platform.clone()), self.python);
                choices.push((*name, Self { platform, python }));
            }
        }
        choices
    }

    /// The wheel for the newest Python that the files name. This is the fallback for a release
    /// that no current Python can install.
    pub(super) fn best_for_any_python<'a>(&self, files: &[&'a WheelName]) -> Option<&'a WheelName> {
        if self.python.is_some() {
            return None;
        }
        let tags = files.iter().flat_map(|file| file.tags());
        let minors = BTreeSet::from_iter(tags.filter_map(minor_version));
        let pythons = Vec::from_iter(minors.into_iter().rev().map(CPython::standard));
        self.best_wheel(&pythons, files)
    }

    /// The platform wheel of the first Python that installs one. Otherwise the pure wheel that most
    /// of the Pythons install wins, so that a wheel for a single version cannot hide the usual one.
    pub(super) fn best_wheel<'a>(
        &self,
        pythons: &[CPython],
        files: &[&'a WheelName],
    ) -> Option<&'a WheelName> {
        let platforms = self.compatible_platforms_among(files);
        let mut pure = Vec::new();
        for python in pythons {
            let supported = python.supported_tags(&platforms);
            let ranked = files.iter().filter_map(|file| {
                let rank = supported.rank(file.tags())?;
                Some(((rank, Reverse(build_rank(file))), *file))
            });
            // Of equally good files, `min_by_key` returns the first.
            match ranked.min_by_key(|(rank, _)| *rank) {
                Some((_, file)) if is_pure(file.tags()) => pure.push(file),
                Some((_, file)) => return Some(file),
                None => {}
            }
        }
        let votes = |file: &&WheelName| Reverse(pure.iter().filter(|it| *it == file).count());
        pure.iter().copied().min_by_key(votes)
    }

    /// The compatible platforms that some file names, most preferred first. Building the tags of
    /// all the others would take longer than the rest of a cached request.
    fn compatible_platforms_among(&self, files: &[&WheelName]) -> Vec<String> {
        let tags = files.iter().flat_map(|file| file.tags());
        let named: HashSet<&str> = tags.map(Tag::platform).collect();
        let mut platforms = platforms::compatible_with(&self.target_platform());
        platforms.retain(|platform| platform != "any" && named.contains(platform.as_str()));
        platforms
    }

    /// The marker environment of each target Python on the target platform.
    pub(crate) fn marker_environments(
        &self,
        locked: Option<&Specifiers>,
    ) -> Vec<MarkerEnvironment> {
        use MarkerVariable::{ImplementationName, PlatformPythonImplementation, PythonVersion};
        let machine = platforms::marker_environment(&self.target_platform())
            .with(ImplementationName, "cpython")
            .with(PlatformPythonImplementation, "CPython");
        let with = |python: &CPython| machine.clone().with(PythonVersion, python.version());
        self.pythons(locked).iter().map(with).collect()
    }

    fn target_platform(&self) -> String {
        self.platform.clone().unwrap_or_else(platforms::host)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct CPython {
    major: u8,
    minor: u8,
    is_free_threaded: bool,
}

impl CPython {
    fn standard(minor: u8) -> Self {
        Self {
            major: 3,
            minor,
            is_free_threaded: false,
        }
    }

    fn parse(text: &str) -> Result<Self, ParseError> {
        let invalid = |reason| ParseError::new("version of Python", text, reason);
        let without_suffix = text.trim_end().strip_suffix(['t', 'T']);
        let version = without_suffix.unwrap_or(text).parse::<Version>();
        let release = version.map(|version| version.release());
        let Ok([major @ (2 | 3), minor @ 0..100, ..]) = release.as_deref() else {
            return Err(invalid("expected a version such as `3.12` or `3.14t`"));
        };
        let python = Self {
            major: *major as u8,
            minor: *minor as u8,
            is_free_threaded: without_suffix.is_some(),
        };
        if python.is_free_threaded && (python.major, python.minor) < FIRST_FREE_THREADED {
            return Err(invalid("free-threaded builds start with `3.13t`"));
        }
        Ok(python)
    }

    pub fn version(self) -> String {
        format!("{}.{}", self.major, self.minor)
    }

    /// The ABI tag of a free-threaded build, which the version alone does not imply.
    pub fn free_threaded_abi(self) -> Option<String> {
        let Self { major, minor, .. } = self;
        self.is_free_threaded.then(|| format!("cp{major}{minor}t"))
    }

    fn supported_tags(self, platforms: &[String]) -> SupportedTags {
        let tags = match self.free_threaded_abi() {
            Some(abi) => SupportedTags::cpython_with_abi(self.major, self.minor, &abi, platforms),
            None => SupportedTags::cpython(self.major, self.minor, platforms),
        };
        // The platforms come from valid tags, so this does not fail.
        tags.unwrap_or_default()
    }

    /// Whether a Requires-Python admits this minor version, tested at patch releases 0 and 99.
    pub fn satisfies(self, required: &Specifiers) -> bool {
        [0, 99].iter().any(|patch| {
            let version = format!("{}.{patch}", self.version()).parse::<Version>();
            version.is_ok_and(|version| required.contains(&version))
        })
    }
}
