//! The files that dpkg and conda say they installed.
//!
//! Both patch, strip and move files after RECORD is written, and Debian often drops RECORD. Their
//! own lists tell such packaging from a later edit.

use super::names;
use super::reader::Reader;
use super::site::{Site, Sites};
use crate::digest::{Algorithm, Hash};
use crate::error::Result;
use crate::limits::Limit;
use crate::source::files;
use foldhash::{HashMap, HashSet};
use serde::Deserialize;
use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

const DEBIAN_SITE: &str = "usr/lib/python3/dist-packages";
const DPKG_DATABASE: &str = "var/lib/dpkg/info";

#[derive(Clone, Copy)]
pub(crate) enum Manager {
    Dpkg,
    Conda,
}

impl fmt::Display for Manager {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Dpkg => "dpkg",
            Self::Conda => "conda",
        })
    }
}

/// What a package manager says of one path.
#[derive(Clone, Copy)]
pub(crate) struct SystemFile {
    pub manager: Manager,
    /// The lists also name folders and symlinks, which have no digest.
    pub hash: Option<Hash>,
}

/// The files of one package, each with its digest if the package manager keeps one.
struct Package {
    manager: Manager,
    files: HashMap<OsString, Option<Hash>>,
}

/// The files of all the packages whose lists are current. Paths are keyed by their bytes, which
/// hash several times as fast as their components.
#[derive(Default)]
pub(crate) struct SystemFiles(HashMap<OsString, SystemFile>);

impl SystemFiles {
    /// Reads the databases. `is_trusted` gets a package's distributions, and decides whether its
    /// list counts.
    pub fn read(
        sites: &Sites,
        reader: &Reader<'_>,
        is_trusted: impl Fn(&[PathBuf]) -> bool,
    ) -> Result<Self> {
        let mut all = Self::default();
        let mut add_if_current = |package: Package| {
            let distributions = distributions_of(&package, sites);
            // pip may since have removed or replaced a package, which leaves its list stale.
            let is_current = distributions.iter().all(|folder| reader.exists(folder));
            if is_current && is_trusted(&distributions) {
                all.add(package);
            }
        };
        let mut prefixes = HashSet::default();
        for site in sites.all() {
            read_dpkg(site, reader, &mut add_if_current)?;
            // conda installs nothing into a virtual environment, so a list there was planted.
            if prefixes.insert(&site.prefix) && !site.is_virtual() {
                read_conda(site, sites, reader, &mut add_if_current)?;
            }
        }
        Ok(all)
    }

    fn add(&mut self, package: Package) {
        let manager = package.manager;
        for (path, hash) in package.files {
            self.0.insert(path, SystemFile { manager, hash });
        }
    }

    pub fn get(&self, path: &Path) -> Option<&SystemFile> {
        self.0.get(path.as_os_str())
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.get(path).is_some()
    }

    /// The listed paths, in no particular order.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().map(Path::new)
    }
}

/// The dist-info folders and eggs that a package has files in.
fn distributions_of(package: &Package, sites: &Sites) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for path in package.files.keys().map(Path::new) {
        if let Some(site) = sites.containing(path)
            && let Ok(inside) = path.strip_prefix(&site.path)
            && let Some(top) = inside.iter().next()
            && names::is_distribution(Path::new(top))
        {
            folders.push(site.path.join(top));
        }
    }
    folders.sort();
    folders.dedup();
    folders
}

/// Calls `add` for each dpkg package with files in the site, if the site is Debian's own. dpkg
/// keeps a list of paths and a list of MD5 sums for each package.
fn read_dpkg(site: &Site, reader: &Reader<'_>, add: &mut dyn FnMut(Package)) -> Result<()> {
    if !site.path.ends_with(DEBIAN_SITE) {
        return Ok(());
    }
    let Some(root) = site.prefix.parent() else {
        return Ok(());
    };
    for list in lists_in(&root.join(DPKG_DATABASE), "list", reader)? {
        let paths = read_text(&list, reader)?;
        if paths.contains(DEBIAN_SITE) {
            let sums = read_text(&list.with_extension("md5sums"), reader)?;
            add(dpkg_package(root, &paths, &sums));
        }
    }
    Ok(())
}

fn read_text(path: &Path, reader: &Reader<'_>) -> Result<String> {
    let bytes = reader.read_if_present(path, Limit::RecordSize)?;
    Ok(String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned())
}

fn dpkg_package(root: &Path, paths: &str, sums: &str) -> Package {
    let mut sum_by_path = HashMap::default();
    for line in sums.lines() {
        if let Some((sum, path)) = line.split_once("  ") {
            sum_by_path.insert(path, sum);
        }
    }
    let mut hashes = HashMap::default();
    for line in paths.lines().filter(|line| !line.is_empty()) {
        let path = line.trim_start_matches('/');
        let sum = sum_by_path.get(path);
        let hash = sum.and_then(|hex| Hash::from_hex(Algorithm::Md5, hex).ok());
        hashes.insert(files::tidy(&root.join(path)).into(), hash);
    }
    Package {
        manager: Manager::Dpkg,
        files: hashes,
    }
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
    /// The digest after conda wrote the prefix into the file.
    sha256_in_prefix: Option<String>,
}

impl CondaPath {
    fn hash(&self) -> Option<Hash> {
        // A link's digest is not always its target's.
        if self.path_type.as_deref() == Some("softlink") {
            return None;
        }
        let hex = self.sha256_in_prefix.as_ref().or(self.sha256.as_ref())?;
        Hash::from_hex(Algorithm::Sha256, hex).ok()
    }
}

/// Calls `add` for each conda package in the prefix of `first_site`. conda keeps a JSON file for
/// each package in `conda-meta`.
fn read_conda(
    first_site: &Site,
    sites: &Sites,
    reader: &Reader<'_>,
    add: &mut dyn FnMut(Package),
) -> Result<()> {
    for list in lists_in(&first_site.prefix.join("conda-meta"), "json", reader)? {
        let bytes = reader.read(&list, Limit::RecordSize)?;
        // A list that does not parse vouches for nothing, so its files are judged by RECORD alone.
        if let Ok(json) = serde_json::from_slice(&bytes) {
            add(conda_package(&json, first_site, sites));
        }
    }
    Ok(())
}

fn conda_package(json: &CondaPackage, first_site: &Site, sites: &Sites) -> Package {
    // An upgrade of Python can leave an old site behind, so the package's own files say which.
    let prefix = &first_site.prefix;
    let own_site = json
        .files
        .iter()
        .filter(|path| path.contains("/site-packages/"))
        .find_map(|path| sites.containing(&files::tidy(&prefix.join(path))));
    let site = own_site.unwrap_or(first_site);

    let mut hashes = HashMap::default();
    for path in &json.files {
        hashes.insert(conda_install_path(path, site).into(), None);
    }
    for entry in json.paths_data.iter().flat_map(|data| &data.paths) {
        hashes.insert(conda_install_path(&entry.path, site).into(), entry.hash());
    }
    Package {
        manager: Manager::Conda,
        files: hashes,
    }
}

/// Where a file is installed. A noarch package lists `site-packages/…` without the real folder.
fn conda_install_path(path: &str, site: &Site) -> PathBuf {
    let located = match path.strip_prefix("site-packages/") {
        Some(inside) => site.path.join(inside),
        None => site.prefix.join(path),
    };
    files::tidy(&located)
}

/// The files with this extension in a database folder, which need not exist.
fn lists_in(database: &Path, extension: &str, reader: &Reader<'_>) -> Result<Vec<PathBuf>> {
    let mut lists = reader.children(database)?;
    lists.retain(|path| path.extension().is_some_and(|found| found == extension));
    Ok(lists)
}
