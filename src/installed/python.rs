//! The Python that an environment is for, as far as files tell without starting it: its version,
//! and where its standard library is.

use super::environment::possible_sites;
use super::reader::Reader;
use super::site::Site;
use super::{names, venv};
use crate::format::Version;
use crate::limits::Limit;
use crate::source::files;
use std::path::{Path, PathBuf};

/// The minor version in a name such as `python3.12`, `python3.13t` or `pypy3.10`.
pub(crate) fn minor_in_name(name: &str) -> Option<u64> {
    let (_, rest) = name.split_once("3.")?;
    leading_digits(rest).parse().ok()
}

/// The sorted minor versions of the Pythons that load a site. Symlinks can give a site several
/// paths, each of which names a version. Returns `None` if a path names no version, as for a
/// `--target` folder, Debian's `python3/dist-packages` and a Windows site.
pub(crate) fn minors_of(site: &Site, reader: &Reader<'_>) -> Option<Vec<u64>> {
    if site.may_be_windows() {
        return None;
    }
    let mut minors = Vec::new();
    for path in possible_sites(&site.prefix).ok()? {
        if reader.real_path(&path).as_ref() == Some(&site.path) {
            minors.push(minor_in_name(&files::name_of(path.parent()?))?);
        }
    }
    // conda links python3.1 to python3.10 and later, for tools that cut the version short.
    minors.retain(|minor| *minor != 1);
    minors.sort_unstable();
    minors.dedup();
    (!minors.is_empty()).then_some(minors)
}

/// The patch release, such as 3.12.4, that the environment says it uses for a minor version.
pub(crate) fn release_of(site: &Site, minor: u64, reader: &Reader<'_>) -> Option<Version> {
    let release = if site.is_virtual() {
        release_in_config(&venv::Config::of(site, reader))
    } else {
        release_in_headers(site, minor, reader)
            .or_else(|| release_in_dpkg_status(site, minor, reader))
    };
    release.filter(|release| release.minor() == minor)
}

/// The release in pyvenv.cfg. venv calls it `version`, and virtualenv and uv `version_info`.
pub(crate) fn release_in_config(config: &venv::Config) -> Option<Version> {
    parse_release(config.get("version").or(config.get("version_info"))?)
}

fn release_in_headers(site: &Site, minor: u64, reader: &Reader<'_>) -> Option<Version> {
    let include = site.prefix.join("include");
    let folder = if site.is_windows() {
        include
    } else {
        include.join(format!("python3.{minor}"))
    };
    let text = read_text(&folder.join("patchlevel.h"), reader)?;
    let (_, definition) = text.split_once("#define PY_VERSION ")?;
    parse_release(definition.trim_start().strip_prefix('"')?)
}

/// Debian's Python has headers only if its development package is installed.
fn release_in_dpkg_status(site: &Site, minor: u64, reader: &Reader<'_>) -> Option<Version> {
    if !site.path.ends_with("dist-packages") {
        return None;
    }
    let usr = site.prefix.ancestors().find(|it| it.ends_with("usr"))?;
    let status = read_text(&usr.with_file_name("var/lib/dpkg/status"), reader)?;
    let (_, package) = status.split_once(&format!("Package: python3.{minor}-minimal\n"))?;
    let (_, version) = package.split_once("\nVersion: ")?;
    parse_release(version)
}

fn read_text(path: &Path, reader: &Reader<'_>) -> Option<String> {
    String::from_utf8(reader.read_unparsed(path, Limit::RecordSize).ok()?).ok()
}

/// The three numbers at the start of a text such as `3.11.7.final.0` or `3.11.2-6`.
fn parse_release(text: &str) -> Option<Version> {
    let (minor, rest) = text.strip_prefix("3.")?.split_once('.')?;
    format!("3.{minor}.{}", leading_digits(rest)).parse().ok()
}

fn leading_digits(text: &str) -> &str {
    let end = text.find(|character: char| !character.is_ascii_digit());
    &text[..end.unwrap_or(text.len())]
}

/// The folders and archives in a site's prefix that may come before the sites on `sys.path`.
pub(crate) fn library_paths(site: &Site, reader: &Reader<'_>) -> Vec<PathBuf> {
    // A virtual environment uses the standard library of another prefix.
    if site.is_virtual() {
        return Vec::new();
    }
    if site.is_windows() {
        return Vec::from(["Lib", "DLLs"].map(|name| site.prefix.join(name)));
    }
    let mut paths = Vec::new();
    // `Lib` is left out, since on a case-insensitive file system it would duplicate `lib`.
    for lib in ["lib", "lib64"] {
        // If `lib` could not be listed, the search for sites would have failed already.
        for child in reader.children(&site.prefix.join(lib)).unwrap_or_default() {
            if names::is_python(&child) {
                paths.push(child.join("lib-dynload"));
                paths.push(child);
            }
        }
    }
    paths
}

/// Whether a site's prefix has a standard library, as a system or a conda environment does.
pub(crate) fn has_standard_library(site: &Site, reader: &Reader<'_>) -> bool {
    let has_landmark = |place: &PathBuf| reader.is_file(&place.join("os.py"));
    !site.is_target_folder() && library_paths(site, reader).iter().any(has_landmark)
}
