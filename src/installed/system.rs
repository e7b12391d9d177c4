//! What dpkg and conda say they installed.
//!
//! Both patch, strip and move files after RECORD is written, and Debian often drops RECORD. Their own lists
//! tell such packaging from a later edit.

use super::site::{Site, is_distribution};
use crate::digest::{Algorithm, Hash};
use crate::error::Result;
use crate::limits::{Limit, Limits};
use crate::source::files;
use foldhash::HashMap;
use serde::Deserialize;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy)]
pub(crate) struct SystemFile {
    pub manager: &'static str,
    pub hash: Option<Hash>,
}

/// The files and folders of the system packages that reach into a site.
pub(crate) type SystemFiles = HashMap<PathBuf, SystemFile>;

type Package = Vec<(PathBuf, Option<Hash>)>;

/// `wanted` is given the distributions that a package has, and tells whether its list is to count.
pub(crate) fn files(
    sites: &[Site],
    limits: &Limits,
    wanted: impl Fn(&[&Path]) -> bool,
) -> Result<SystemFiles> {
    let mut all = SystemFiles::default();
    for site in sites {
        for (manager, packages) in [
            ("dpkg", dpkg(site, limits)?),
            ("conda", conda(site, limits)?),
        ] {
            let current = packages.into_iter().filter(|package| {
                let tops = package.iter().filter_map(|(path, _)| {
                    path.ancestors()
                        .find(|top| top.parent() == Some(&site.path))
                });
                let distributions = Vec::from_iter(tops.filter(|top| is_distribution(top)));
                // pip may since have removed or replaced a package, which leaves its list stale.
                distributions.iter().all(|folder| folder.exists()) && wanted(&distributions)
            });
            all.extend(
                current
                    .flatten()
                    .map(|(path, hash)| (files::tidy(&path), SystemFile { manager, hash })),
            );
        }
    }
    Ok(all)
}

fn lists(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let children = if folder.is_dir() {
        files::children(folder)?
    } else {
        Vec::new()
    };
    Ok(children
        .into_iter()
        .filter(|path| path.extension().is_some_and(|found| found == extension))
        .collect())
}

fn dpkg(site: &Site, limits: &Limits) -> Result<Vec<Package>> {
    const SITE: &str = "usr/lib/python3/dist-packages";
    let Some(root) = site.prefix.parent().filter(|_| site.path.ends_with(SITE)) else {
        return Ok(Vec::new());
    };
    let read = |path: &Path| {
        let bytes = files::read_if_present(path, Limit::RecordSize, limits)?.unwrap_or_default();
        Result::<_>::Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    let mut packages = Vec::new();
    for list in lists(&root.join("var/lib/dpkg/info"), "list")? {
        let paths = read(&list)?;
        if paths.contains(SITE) {
            let sums = read(&list.with_extension("md5sums"))?;
            let sums: HashMap<&str, &str> = sums
                .lines()
                .filter_map(|line| line.split_once("  "))
                .map(|(sum, path)| (path, sum))
                .collect();
            let hash = |path: &str| Hash::from_hex(Algorithm::Md5, sums.get(path)?).ok();
            let paths = paths.lines().map(|path| path.trim_start_matches('/'));
            packages.push(paths.map(|path| (root.join(path), hash(path))).collect());
        }
    }
    Ok(packages)
}

#[derive(Deserialize)]
struct CondaPackage {
    #[serde(default)]
    files: Vec<String>,
    paths_data: Option<CondaPaths>,
}

#[derive(Deserialize)]
struct CondaPaths {
    paths: Vec<CondaPath>,
}

#[derive(Deserialize)]
struct CondaPath {
    #[serde(rename = "_path")]
    path: String,
    path_type: Option<String>,
    sha256: Option<String>,
    /// After the prefix was written into the file.
    sha256_in_prefix: Option<String>,
}

fn conda(site: &Site, limits: &Limits) -> Result<Vec<Package>> {
    let mut packages = Vec::new();
    for list in lists(&site.prefix.join("conda-meta"), "json")? {
        // A list that does not parse vouches for nothing, so its files are judged by RECORD alone.
        let Ok(package) =
            serde_json::from_slice::<CondaPackage>(&files::read(&list, Limit::RecordSize, limits)?)
        else {
            continue;
        };
        // A noarch package's paths are not those of the environment.
        let locate = |path: &str| {
            path.strip_prefix("site-packages/")
                .map_or_else(|| site.prefix.join(path), |inside| site.path.join(inside))
        };
        let hashed = package
            .paths_data
            .into_iter()
            .flat_map(|data| data.paths)
            .map(|file| {
                // A link's digest is not always its target's.
                let digest = file
                    .sha256_in_prefix
                    .or(file.sha256)
                    .filter(|_| file.path_type.as_deref() != Some("softlink"));
                (
                    locate(&file.path),
                    digest.and_then(|hex| Hash::from_hex(Algorithm::Sha256, &hex).ok()),
                )
            });
        packages.push(
            package
                .files
                .iter()
                .map(|path| (locate(path), None))
                .chain(hashed)
                .collect(),
        );
    }
    Ok(packages)
}
