//! The folder of original wheels, and which of them a distribution came from.

use super::installed_as::{self, Release};
use crate::audit::distribution::Distribution;
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::format::{TagSet, WheelFile, WheelName};
use crate::installed::Reader;
use crate::source::{Engine, discover, files};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

struct Candidate {
    path: PathBuf,
    file_name: WheelName,
}

/// How well a wheel's name fits an installed WHEEL. Earlier fields weigh more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    has_same_tags: bool,
    shares_a_tag: bool,
    has_same_build: bool,
}

impl Fit {
    fn of(file_name: &WheelName, installed: &WheelFile, installed_tags: &TagSet) -> Self {
        let tags = file_name.tags();
        Self {
            has_same_tags: tags == installed_tags,
            shares_a_tag: tags.iter().any(|tag| installed_tags.contains(tag)),
            has_same_build: file_name.build() == installed.build(),
        }
    }
}

pub(crate) struct Wheelhouse(HashMap<Release, Vec<Candidate>>);

impl Wheelhouse {
    /// Nothing is compared if there is no wheel at all, so that is an error.
    pub fn find(folder: &Path, engine: &Engine) -> Result<Self> {
        folder.metadata().at(folder)?;
        let mut wheels: HashMap<Release, Vec<Candidate>> = HashMap::new();
        for path in discover::wheels(folder, engine).wheels {
            let path = path?;
            let Ok(file_name) = files::name_of(&path).parse::<WheelName>() else {
                continue;
            };
            let release = Release {
                name: file_name.name().clone(),
                version: file_name.version().clone(),
            };
            let candidate = Candidate { path, file_name };
            wheels.entry(release).or_default().push(candidate);
        }
        if wheels.is_empty() {
            let cause = "there is no wheel file here to compare with";
            return Err(Error::new(ErrorKind::NoWheels, folder, cause));
        }
        Ok(Self(wheels))
    }

    pub(super) fn has(&self, release: &Release) -> bool {
        self.0.contains_key(release)
    }

    /// Of a release's wheels, the first of those that fit the installed WHEEL best. An edit to that
    /// file, or to METADATA, must not be a way out of the comparison.
    pub(super) fn choose(
        &self,
        distribution: &mut Distribution<'_>,
        reader: &Reader<'_>,
    ) -> Option<&Path> {
        let candidates = Release::claimed_by(distribution).find_map(|it| self.0.get(&it))?;

        let installed = installed_as::wheel_file(distribution, reader);
        let tags = installed.tags().unwrap_or_default();
        let best = candidates
            .iter()
            .rev()
            .max_by_key(|candidate| Fit::of(&candidate.file_name, &installed, &tags))?;
        Some(&best.path)
    }
}
