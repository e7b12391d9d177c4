//! The one file that a URL or a lock identifies, so that no index has to be searched for it.

use super::download::ExpectedDigests;
use super::errors::{fetch_error, forbidden, no_fitting_wheel, only_sdist, parse_http_url};
use super::listing::parse_wheel_names;
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::fetch::request::WheelRequest;
use crate::format::lock::{digests_in_fragment, sdist_release, wheel_at};
use crate::format::{LockedPackage, PackageSource, WheelName};
use crate::source::files;
use crate::text::{host_only, quote};
use std::path::PathBuf;
use url::Url;

pub(super) struct KnownFile {
    pub file_name: WheelName,
    pub expected: Vec<ExpectedDigests>,
    /// The URL or the path as it was written, which is not checked yet.
    location: Option<String>,
    pub upload_time: Option<String>,
}

pub(super) enum FileLocation {
    Url(Url),
    Path(PathBuf),
}

impl KnownFile {
    /// Returns `None` if the request identifies only a release.
    pub fn of(request: &WheelRequest) -> Result<Option<Self>> {
        if let Some(url) = request.url() {
            return Self::at(url, request).map(Some);
        }
        let Some(entry) = request.locked() else {
            return Ok(None);
        };
        if request.lock_names_files() {
            return Self::choose_from_lock(entry, request).map(Some);
        }
        match entry.source() {
            _ if entry.has_sdist() => Err(only_sdist()),
            PackageSource::DefaultIndex | PackageSource::Index(_) => Ok(None),
            PackageSource::Url(it) | PackageSource::Path(it) => Self::at(it, request).map(Some),
            PackageSource::Repository(url) => Err(built_from(url)),
        }
    }

    fn at(location: &str, request: &WheelRequest) -> Result<Self> {
        let file_name = match wheel_at(location).map(|it| it.file_name.parse::<WheelName>()) {
            Some(Ok(file_name)) => file_name,
            _ if sdist_release(location).is_some() => return Err(only_sdist()),
            _ => return Err(built_from(location)),
        };
        let in_fragment = digests_in_fragment(location)
            .map_err(|error| fetch_error(ErrorKind::DigestMismatch, error))?;
        let Some(in_lock) = ExpectedDigests::from_lock(request, &file_name) else {
            let message = format!("the lock does not have {file_name}");
            return Err(fetch_error(ErrorKind::DigestMismatch, message));
        };
        Ok(Self {
            file_name,
            expected: vec![in_lock, ExpectedDigests::all("its URL", &in_fragment)],
            location: Some(location.to_owned()),
            upload_time: None,
        })
    }

    fn choose_from_lock(entry: &LockedPackage, request: &WheelRequest) -> Result<Self> {
        let mut files = Vec::from_iter(entry.files());
        let is_unwanted = |hash| request.unwanted().contains(hash);
        files.retain(|file| !file.hashes().iter().any(is_unwanted));
        let wheels = parse_wheel_names(files, |file| file.name().unwrap_or_default())?;
        let names = Vec::from_iter(wheels.iter().map(|(name, _)| name));
        let chosen = request.choose(names.clone());
        let Some((file_name, file)) = wheels.iter().find(|(name, _)| Some(name) == chosen) else {
            return Err(no_fitting_wheel("the lock", &names));
        };
        let source = match entry.source() {
            PackageSource::Url(it) | PackageSource::Path(it) => Some(it.as_str()),
            _ => None,
        };
        let source = source.filter(|it| wheel_at(it).is_some());
        Ok(Self {
            file_name: file_name.clone(),
            expected: vec![ExpectedDigests::all("the lock", file.hashes())],
            location: file.location().or(source).map(str::to_owned),
            upload_time: file.upload_time().map(str::to_owned),
        })
    }

    /// A pull request controls its lock, so the location must be an http or https URL, or a path that does
    /// not escape the lock's directory through `..` or a symlink.
    pub fn checked_location(&self, request: &WheelRequest) -> Result<Option<FileLocation>> {
        let Some(location) = &self.location else {
            return Ok(None);
        };
        let has_scheme = location.contains("://") || location.starts_with("file:");
        let Some(dir) = request.lock_folder().filter(|_| !has_scheme) else {
            let url = parse_http_url(location, None).map_err(|why| forbidden(location, &why))?;
            return Ok(Some(FileLocation::Url(url)));
        };
        let outside = || forbidden(location, "outside the lock file's directory");
        let path = files::normalize_within(dir, &dir.join(location)).ok_or_else(outside)?;
        let real_path = path.canonicalize().at(&path)?;
        if !real_path.starts_with(dir.canonicalize().at(dir)?) {
            return Err(outside());
        }
        Ok(Some(FileLocation::Path(real_path)))
    }
}

fn built_from(location: &str) -> Error {
    let location = quote(&host_only(location));
    let message = format!("it is built from {location}, and has no wheel");
    fetch_error(ErrorKind::NoFittingWheel, message)
}
