//! A folder of wheels as a side of the review.

use super::release::{Identity, Release, ReleaseFile};
use crate::digest::{Algorithm, Hash};
use crate::engine::Engine;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::{Fetched, WheelRequest};
use crate::format::lock::sdist_release;
use crate::format::{PackageName, Version, WheelName};
use crate::source::{Wheel, discover, files};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The wheels and sdists in a folder, by project and version.
#[derive(Default)]
pub(super) struct WheelDir(BTreeMap<(PackageName, Version), Vec<LocalFile>>);

struct LocalFile {
    /// The file name of a wheel, or `None` for an sdist.
    wheel_name: Option<WheelName>,
    path: PathBuf,
    sha256: Hash,
}

impl WheelDir {
    pub fn read(folder: &Path, engine: &Engine) -> Result<Self> {
        let found = discover::wheels(folder, engine);
        let mut named = Vec::new();
        for path in found.wheels {
            let path = path?;
            let Ok(name) = files::name_of(&path).parse::<WheelName>() else {
                let cause = "this is not a valid wheel file name, which a review needs to identify the package";
                return Err(Error::new(ErrorKind::NotAWheel, &path, cause));
            };
            let release = (name.name().clone(), name.version().clone());
            named.push((release, Some(name), path));
        }
        for path in found.sdists {
            let release = sdist_release(&files::name_of(&path));
            named.extend(release.map(|release| (release, None, path)));
        }

        let threads = &engine.threads;
        let digests = threads.try_map_with(&named, |(): &mut (), (_, _, path)| {
            Wheel::open(path)?.hash(Algorithm::Sha256, engine)
        })?;
        let mut folder = Self::default();
        for ((release, wheel_name, path), sha256) in named.into_iter().zip(digests) {
            folder.0.entry(release).or_default().push(LocalFile {
                wheel_name,
                path,
                sha256,
            });
        }
        Ok(folder)
    }

    pub fn releases(&self) -> Vec<Release<'_>> {
        let describe = |file: &LocalFile| ReleaseFile {
            identity: match &file.wheel_name {
                Some(name) => Identity::Wheel(name.parts().canonical()),
                None => Identity::Sdist,
            },
            wheel_name: file.wheel_name.as_ref().map(WheelName::to_string),
            digests: vec![file.sha256],
            location: None,
        };
        let mut releases = Vec::new();
        for ((name, version), files) in &self.0 {
            releases.push(Release {
                name: name.clone(),
                version: Some(version.clone()),
                entry: None,
                files: files.iter().map(describe).collect(),
            });
        }
        releases
    }

    /// The wheel that best fits a request. If none fits, any wheel of the release is taken, since the
    /// folder may have been filled for another machine.
    pub fn find(&self, request: &WheelRequest) -> Result<Fetched> {
        let name = request.name();
        let release = request.version().map(|it| (name.clone(), it.clone()));
        let files = release.and_then(|it| self.0.get(&it)).into_iter().flatten();
        let wanted = files.filter(|file| !request.unwanted().contains(&file.sha256));
        let wheels =
            Vec::from_iter(wanted.filter_map(|file| Some((file.wheel_name.as_ref()?, &file.path))));
        let chosen = request.choose(wheels.iter().map(|(name, _)| *name));
        let best = wheels.iter().find(|(name, _)| Some(*name) == chosen);
        let Some((name, path)) = best.or(wheels.first()) else {
            let (kind, cause) = (
                ErrorKind::NoFittingWheel,
                "the directory has no other wheel for this release",
            );
            return Err(Error::of_provider(kind, request, cause));
        };
        Ok(Fetched::new((*name).clone(), path))
    }
}
