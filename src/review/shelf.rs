//! A folder of wheels as a side of the review.

use super::release::{Identity, Release, ReleaseFile};
use crate::digest::{Algorithm, Hash};
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::{Fetched, WheelRequest};
use crate::format::lock::sdist_release;
use crate::format::{PackageName, Version, WheelName};
use crate::source::{Engine, Wheel, discover, files};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub(super) struct Shelf(BTreeMap<(PackageName, Version), Vec<ShelvedFile>>);

struct ShelvedFile {
    /// `None` for an sdist.
    wheel_name: Option<WheelName>,
    path: PathBuf,
    sha256: Hash,
}

impl Shelf {
    pub fn read(folder: &Path, engine: &Engine) -> Result<Self> {
        let found = discover::wheels(folder, engine);
        let mut named = Vec::new();
        for path in found.wheels {
            let path = path?;
            let Ok(name) = files::name_of(&path).parse::<WheelName>() else {
                let cause = "this has no wheel's file name, which a review goes by";
                return Err(Error::new(ErrorKind::NotAWheel, &path, cause));
            };
            named.push((
                (name.name().clone(), name.version().clone()),
                Some(name),
                path,
            ));
        }
        for path in found.sdists {
            named.extend(
                sdist_release(&files::name_of(&path)).map(|release| (release, None, path.clone())),
            );
        }

        let digests = engine
            .threads
            .try_map_with(&named, |(): &mut (), (_, _, path)| {
                Wheel::open(path)?.hash(Algorithm::Sha256, engine)
            })?;
        let mut releases: BTreeMap<_, Vec<ShelvedFile>> = BTreeMap::new();
        for ((release, wheel_name, path), sha256) in named.into_iter().zip(digests) {
            let file = ShelvedFile {
                wheel_name,
                path,
                sha256,
            };
            releases.entry(release).or_default().push(file);
        }
        Ok(Self(releases))
    }

    pub fn releases(&self) -> Vec<Release<'_>> {
        let describe = |file: &ShelvedFile| ReleaseFile {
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

    /// Where no wheel fits the request, any is better than none: someone has put it here.
    pub fn take(&self, request: &WheelRequest) -> Result<Fetched> {
        let release = request
            .version()
            .map(|version| (request.name().clone(), version.clone()));
        let files = release
            .and_then(|release| self.0.get(&release))
            .into_iter()
            .flatten();
        let wanted = files.filter(|file| !request.unwanted().contains(&file.sha256));
        let wheels =
            Vec::from_iter(wanted.filter_map(|file| Some((file.wheel_name.as_ref()?, &file.path))));
        let chosen = request.choose(wheels.iter().map(|(name, _)| *name));
        match wheels
            .iter()
            .find(|(name, _)| Some(*name) == chosen)
            .or(wheels.first())
        {
            Some((name, path)) => Ok(Fetched::new((*name).clone(), path)),
            None => Err(Error::of_provider(
                ErrorKind::NoFittingWheel,
                request,
                "the folder has no other wheel of it",
            )),
        }
    }
}
