//! The wheel that pip would take for a platform and a Python.

use super::{likeness, platforms};
use crate::error::ParseError;
use crate::format::{SupportedTags, Tag, Version, WheelName};
use std::collections::BTreeSet;

/// Stands in where no wheel names a minor version. Later ones in a file name are not tried.
const LAST_MINOR: u8 = 30;

/// The platform and the CPython to take wheels for. With only one of them, the other is this
/// machine, or the newest CPython that has a wheel.
///
/// ```
/// use truewheel::{WheelChoice, WheelName, WheelRequest};
///
/// let name: WheelName = "demo-1.0-cp39-abi3-macosx_11_0_arm64.whl".parse()?;
/// let choice = WheelChoice::new().platform("macosx_14_0_arm64")?.python("3.12")?;
/// let request = "demo==1.0".parse::<WheelRequest>()?.choice(choice);
/// assert_eq!(request.choose([&name]), Some(&name));
/// # Ok::<(), truewheel::ParseError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct WheelChoice {
    pub(super) platform: Option<String>,
    pub(super) python: Option<Python>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Python {
    pub major: u8,
    pub minor: u8,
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

    /// Takes a version such as `3.12`.
    pub fn python(mut self, version: &str) -> Result<Self, ParseError> {
        let release = version.parse::<Version>().map(|it| it.release());
        if let Ok([major @ (2 | 3), minor @ 0..100, ..]) = release.as_deref() {
            self.python = Some(Python {
                major: *major as u8,
                minor: *minor as u8,
            });
            return Ok(self);
        }
        Err(ParseError::new(
            "version of Python",
            version,
            "expected one such as `3.12`",
        ))
    }

    pub(super) fn is_set(&self) -> bool {
        self.platform.is_some() || self.python.is_some()
    }

    /// Of equally good files it takes the first.
    pub(super) fn best<'a>(&self, files: &[&'a WheelName]) -> Option<&'a WheelName> {
        let mut platforms = Vec::new();
        // Spelling out all the tags of a platform takes longer than the rest of a cached request.
        if !files.iter().all(|file| likeness::is_pure(file.tags())) {
            platforms = platforms::with_older(
                &self
                    .platform
                    .clone()
                    .unwrap_or_else(platforms::of_this_machine),
            );
        }
        let mut pure = None;
        for Python { major, minor } in self.pythons(files) {
            let supported = SupportedTags::cpython(major, minor, &platforms).ok()?;
            let ranked = files
                .iter()
                .filter_map(|it| Some((supported.rank(it.tags())?, *it)));
            match ranked.min_by_key(|(rank, _)| *rank) {
                Some((_, file)) if likeness::is_pure(file.tags()) => pure = pure.or(Some(file)),
                Some((_, file)) => return Some(file),
                None => {}
            }
        }
        pure
    }

    /// The newest first.
    fn pythons(&self, files: &[&WheelName]) -> Vec<Python> {
        if let Some(python) = self.python {
            return vec![python];
        }
        let tags = files.iter().flat_map(|file| file.tags());
        let named = BTreeSet::from_iter(tags.filter_map(likeness::minor_version));
        let minors = named.range(..LAST_MINOR).rev().chain([&LAST_MINOR]);
        minors.map(|&minor| Python { major: 3, minor }).collect()
    }
}
