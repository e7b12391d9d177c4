//! The files that dpkg and conda say they installed.
//!
//! Both patch, strip and move files after RECORD is written, and Debian often drops RECORD. Their
//! own file lists distinguish those changes from a later edit.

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

/// The files of one package, or of all the packages whose lists are current. Paths are keyed by
/// their bytes, which hash several times as fast as their components.
#[derive(Default)]
pub(crate) struct SystemFiles(HashMap<OsString, SystemFile>);

impl SystemFiles {
    /// Reads the databases. `is_trusted` gets a package's distributions, and decides whether its
    /// list counts.
    pub fn read(reader: &Reader<'_>, is_trusted: impl Fn(&[PathBuf]) -> bool) -> Result<Self> {
        let mut all = Self::default();
        let mut add_if_current = |package: Self| {
            let distributions = distributions_of(&package, reader.sites);
            // pip may since have removed or replaced a package, which leaves its list stale.
            let is_current = distributions.iter().all(|folder| reader.exists(folder));
            if is_current && is_trusted(&distributions) {
                all.0.extend(package.0);
            }
        };
        let mut prefixes = HashSet::default();
        for site in reader.sites.all() {
            read_dpkg(site, reader, &mut add_if_current)?;
            // conda installs nothing into a virtual environment, so a list there was planted.
            if prefixes.insert(&site.prefix) && !site.is_virtual() {
                read_conda(site, reader, &mut add_if_current)?;
            }
        }
        Ok(all)
    }

    fn add(&mut self, path: &Path, manager: Manager, hash: Option<Hash>) {
        let file = SystemFile { manager, hash };
        self.0.insert(files::tidy(path).into(), file);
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
fn distributions_of(package: &SystemFiles, sites: &Sites) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for path in package.paths() {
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
fn read_dpkg(site: &Site, reader: &Reader<'_>, add: &mut dyn FnMut(SystemFiles)) -> Result<()> {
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
    let bytes = files::if_present(reader.read(path, Limit::RecordSize))?;
    Ok(String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned())
}

fn dpkg_package(root: &Path, paths: &str, sums: &str) -> SystemFiles {
    let mut sum_by_path = HashMap::default();
    for line in sums.lines() {
        if let Some((sum, path)) = line.split_once("  ") {
            sum_by_path.insert(path, sum);
        }
    }
    let mut package = SystemFiles::default();
    for line in paths.lines().filter(|line| !line.is_empty()) {
        let path = line.trim_start_matches('/');
        let sum = sum_by_path.get(path);
        let hash = sum.and_then(|hex| Hash::from_hex(Algorithm::Md5, hex).ok());
        package.add(&root.join(path), Manager::Dpkg, hash);
    }
    package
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
    reader: &Reader<'_>,
    add: &mut dyn FnMut(SystemFiles),
) -> Result<()> {
    for list in lists_in(&first_site.prefix.join("conda-meta"), "json", reader)? {
        let bytes = reader.read(&list, Limit::RecordSize)?;
        // A list that does not parse is ignored, so its files are compared with RECORD alone.
        if let Ok(json) = serde_json::from_slice(&bytes) {
            add(conda_package(&json, first_site, reader.sites));
        }
    }
    Ok(())
}

fn conda_package(json: &CondaPackage, first_site: &Site, sites: &Sites) -> SystemFiles {
    // Upgrading Python can leave an old site behind, so find the site from the package's own files.
    let prefix = &first_site.prefix;
    let own_site = json
        .files
        .iter()
        .filter(|path| path.contains("/site-packages/"))
        .find_map(|path| sites.containing(&files::tidy(&prefix.join(path))));
    let site = own_site.unwrap_or(first_site);

    // A noarch package lists `site-packages/…` without the real folder.
    let locate = |path: &str| match path.strip_prefix("site-packages/") {
        Some(inside) => site.path.join(inside),
        None => site.prefix.join(path),
    };

    let mut package = SystemFiles::default();
    for path in &json.files {
        package.add(&locate(path), Manager::Conda, None);
    }
    for entry in json.paths_data.iter().flat_map(|data| &data.paths) {
        package.add(&locate(&entry.path), Manager::Conda, entry.hash());
    }
    package
}

/// The files with this extension in a database folder, which need not exist.
fn lists_in(database: &Path, extension: &str, reader: &Reader<'_>) -> Result<Vec<PathBuf>> {
    let mut lists = reader.children(database)?;
    lists.retain(|path| path.extension().is_some_and(|found| found == extension));
    Ok(lists)
}
