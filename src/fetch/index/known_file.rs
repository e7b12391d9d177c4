//! The one file that a URL or a lock stands for, where no index has to be asked which it is.

use super::expected::Expected;
use super::fault::{fault, web_url, without_url_paths};
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::fetch::fetched::ONLY_AN_SDIST;
use crate::fetch::request::WheelRequest;
use crate::format::lock::{digests_in_fragment, sdist_release, wheel_at};
use crate::format::{LockedFile, LockedPackage, PackageSource, WheelName};
use crate::source::files;
use crate::text::{quote, some_of};
use std::path::{Path, PathBuf};
use url::Url;

/// Real releases have up to about 200 wheels, with under 20 tags each.
pub(super) const MOST_FILES: usize = 2_000;
const MOST_TAGS: usize = 100;

pub(super) struct KnownFile {
    pub file_name: WheelName,
    pub expected: Vec<Expected>,
    /// A URL or a path.
    pub location: Option<String>,
    pub upload_time: Option<String>,
}

pub(super) enum Location {
    Url(Url),
    Path(PathBuf),
}

impl KnownFile {
    /// `None` if only the release is known.
    pub fn of(request: &WheelRequest) -> Result<Option<Self>> {
        if let Some(url) = request.url() {
            return Self::at(url, request).map(Some);
        }
        let Some(entry) = request.locked() else {
            return Ok(None);
        };
        if entry.files().iter().any(|file| file.name().is_some()) {
            return Self::among_named(entry, request).map(Some);
        }
        match entry.source() {
            _ if entry.has_sdist() => Err(only_sdist()),
            PackageSource::DefaultIndex | PackageSource::Index(_) => Ok(None),
            PackageSource::Url(it) | PackageSource::Path(it) => Self::at(it, request).map(Some),
            PackageSource::Repository(_) => Err(built_from(&entry.source().to_string())),
        }
    }

    fn at(location: &str, request: &WheelRequest) -> Result<Self> {
        let Some(Ok(file_name)) = wheel_at(location).map(|it| it.file_name.parse::<WheelName>())
        else {
            return Err(match sdist_release(location) {
                Some(_) => only_sdist(),
                None => built_from(location),
            });
        };
        let in_fragment = digests_in_fragment(location)
            .map_err(|error| fault(ErrorKind::DigestMismatch, error))?;
        let Some(of_lock) = Expected::of_lock(request, &file_name) else {
            let message = format!("the lock does not have {file_name}");
            return Err(fault(ErrorKind::DigestMismatch, message));
        };
        Ok(Self {
            file_name,
            expected: vec![of_lock, Expected::all("its URL", &in_fragment)],
            location: Some(location.to_owned()),
            upload_time: None,
        })
    }

    fn among_named(entry: &LockedPackage, request: &WheelRequest) -> Result<Self> {
        let is_wanted = |file: &&LockedFile| {
            !file
                .hashes()
                .iter()
                .any(|it| request.unwanted().contains(it))
        };
        let files = Vec::from_iter(entry.files().iter().filter(is_wanted));
        let named = parse_names(files, |file| file.name().unwrap_or_default())?;
        let names = named.iter().map(|(name, _)| name);
        let chosen = request.choose(names.clone());
        let Some((file_name, file)) = named.iter().find(|(name, _)| Some(name) == chosen) else {
            return Err(none_fits("the lock", names));
        };
        let of_entry = match entry.source() {
            PackageSource::Url(it) | PackageSource::Path(it) if wheel_at(it).is_some() => {
                Some(&**it)
            }
            _ => None,
        };
        Ok(Self {
            file_name: file_name.clone(),
            expected: vec![Expected::all("the lock", file.hashes())],
            location: file.location().or(of_entry).map(str::to_owned),
            upload_time: file.upload_time().map(str::to_owned),
        })
    }

    /// A pull request controls its lock, so that can lead only to the web or into its own folder.
    pub fn location(&self, request: &WheelRequest) -> Result<Option<Location>> {
        let Some(location) = &self.location else {
            return Ok(None);
        };
        let refuse = |why: &str| {
            fault(
                ErrorKind::Forbidden,
                format!("{} is {why}", quote(&without_url_paths(location))),
            )
        };
        let has_scheme = location.contains("://") || location.starts_with("file:");
        let found = match request.lock_folder() {
            Some(folder) if !has_scheme => match under(folder, location)? {
                Some(path) => Location::Path(path),
                None => return Err(refuse("not under the lock's folder")),
            },
            _ => Location::Url(web_url(location, None).map_err(|why| refuse(&why))?),
        };
        Ok(Some(found))
    }
}

/// `None` if it leaves the folder, by its text or through a link.
fn under(folder: &Path, location: &str) -> Result<Option<PathBuf>> {
    let Some(path) = files::kept_under(folder, &folder.join(location)) else {
        return Ok(None);
    };
    let real_path = path.canonicalize().at(&path)?;
    let is_inside = real_path.starts_with(folder.canonicalize().at(folder)?);
    Ok(is_inside.then_some(real_path))
}

/// Those of the files that are wheels.
pub(super) fn parse_names<T>(
    files: Vec<T>,
    name_of: impl Fn(&T) -> &str,
) -> Result<Vec<(WheelName, T)>> {
    if files.len() > MOST_FILES {
        let message = format!("the release has more than {MOST_FILES} files");
        return Err(fault(ErrorKind::LimitExceeded, message));
    }
    let parse = |file: T| Some((name_of(&file).parse::<WheelName>().ok()?, file));
    let modest = files
        .into_iter()
        .filter(|it| tag_count(name_of(it)) <= MOST_TAGS);
    Ok(modest.filter_map(parse).collect())
}

/// It is counted before the tags are spelled out, since a short name can stand for thousands.
fn tag_count(file_name: &str) -> usize {
    let parts = file_name.trim_end_matches(".whl").rsplit('-').take(3);
    parts.fold(1, |count, part| {
        count.saturating_mul(part.split('.').count())
    })
}

pub(super) fn none_fits<'a>(place: &str, names: impl Iterator<Item = &'a WheelName>) -> Error {
    let message = match some_of(names.map(WheelName::tags)) {
        tags if tags.is_empty() => format!("{place} has no other wheel of it"),
        tags => format!("no wheel fits the platform and the Python; {place} has {tags}"),
    };
    fault(ErrorKind::NoFittingWheel, message)
}

pub(super) fn only_sdist() -> Error {
    fault(ErrorKind::OnlySdist, ONLY_AN_SDIST)
}

fn built_from(location: &str) -> Error {
    let message = format!(
        "it is built from {}, and has no wheel",
        quote(&without_url_paths(location))
    );
    fault(ErrorKind::NoFittingWheel, message)
}
