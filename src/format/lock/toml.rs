//! pylock.toml, uv.lock and poetry.lock, whose shapes are near enough to share one reader.

use super::{LockFault, Locked, LockedFile, Pin, digest, prefixed_digest, wheel_at};
use crate::error::ParseError;
use crate::format::{PackageName, lines};
use serde::Deserialize;
use std::collections::{BTreeMap, HashMap};
use toml::Spanned;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Document {
    /// In pylock.toml.
    lock_version: Option<Spanned<String>>,
    /// In uv.lock.
    version: Option<Spanned<i64>>,
    /// In poetry.lock.
    metadata: Option<PoetryMetadata>,
    #[serde(default, alias = "package")]
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct PoetryMetadata {
    /// Where Poetry kept the files before 1.3.
    #[serde(default)]
    files: BTreeMap<String, Vec<File>>,
}

#[derive(Deserialize)]
struct Package {
    name: Spanned<String>,
    version: Option<Spanned<String>>,
    #[serde(default, alias = "files")]
    wheels: Vec<File>,
    archive: Option<File>,
}

#[derive(Deserialize)]
struct File {
    #[serde(alias = "file", alias = "filename")]
    name: Option<String>,
    url: Option<String>,
    path: Option<String>,
    hash: Option<Spanned<String>>,
    #[serde(default)]
    hashes: BTreeMap<String, Spanned<String>>,
}

/// A byte offset in the file, and what is wrong there.
type Fault = (usize, String);

pub(crate) fn parse(text: &str) -> Result<Vec<Locked>, LockFault> {
    let document = toml::from_str::<Document>(text).map_err(|error| {
        (
            error.span().map_or(0, |span| span.start),
            error.message().to_owned(),
        )
    });
    document
        .and_then(Document::into_locked)
        .map_err(|(offset, message)| LockFault {
            line: lines::line_at(text.as_bytes(), offset),
            message,
        })
}

impl Document {
    fn into_locked(self) -> Result<Vec<Locked>, Fault> {
        let too_new = |offset: usize| {
            Err((
                offset,
                "this version of the lock format is not known".to_owned(),
            ))
        };
        match (&self.lock_version, &self.version, &self.metadata) {
            (Some(version), ..) if !version.get_ref().starts_with("1.") => {
                return too_new(version.span().start);
            }
            (_, Some(version), _) if *version.get_ref() != 1 => {
                return too_new(version.span().start);
            }
            (None, None, None) if self.packages.is_empty() => {
                return Err((
                    0,
                    "this is TOML, but not a pylock.toml, uv.lock or poetry.lock".to_owned(),
                ));
            }
            _ => {}
        }
        let apart = self
            .metadata
            .into_iter()
            .flat_map(|metadata| metadata.files);
        let mut apart: HashMap<_, _> = apart
            .map(|(name, files)| (PackageName::unchecked(&name), files))
            .collect();
        let mut locked = Vec::new();
        for package in self.packages {
            let name: PackageName = parsed(&package.name)?;
            let pin = package
                .version
                .as_ref()
                .map(parsed)
                .transpose()?
                .map_or(Pin::Source, Pin::Exact);
            let files = package
                .wheels
                .into_iter()
                .chain(package.archive)
                .chain(apart.remove(&name).unwrap_or_default());
            let files = files
                .filter_map(|file| file.into_wheel().transpose())
                .collect::<Result<_, _>>()?;
            locked.push(Locked { name, pin, files });
        }
        Ok(locked)
    }
}

impl File {
    /// `None` for an sdist.
    fn into_wheel(self) -> Result<Option<LockedFile>, Fault> {
        let at = |text: &Spanned<String>| {
            let offset = text.span().start;
            move |message| (offset, message)
        };
        let mut hashes = Vec::new();
        if let Some(text) = &self.hash {
            hashes.extend(prefixed_digest(text.get_ref()).map_err(at(text))?);
        }
        for (algorithm, hex) in &self.hashes {
            hashes.extend(digest(algorithm, hex.get_ref()).map_err(at(hex))?);
        }
        let name = self
            .name
            .or(self.path)
            .or(self.url)
            .as_deref()
            .and_then(wheel_at);
        Ok(name.is_some().then_some(LockedFile { name, hashes }))
    }
}

fn parsed<T: std::str::FromStr<Err = ParseError>>(text: &Spanned<String>) -> Result<T, Fault> {
    text.get_ref()
        .parse()
        .map_err(|error: ParseError| (text.span().start, error.to_string()))
}
