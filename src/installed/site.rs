//! Finding site-packages from the layout of folders alone, without starting Python.

use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::format::layout::DIST_INFO;
use crate::source::files;
use std::path::{Component, Path, PathBuf};
use walkdir::{FileType, WalkDir};

const SITE_NAMES: [&str; 2] = ["site-packages", "dist-packages"];
const LIB_NAMES: [&str; 3] = ["lib", "lib64", "Lib"];

/// One site-packages folder.
#[derive(Debug)]
pub(crate) struct Site {
    /// As the user would write it.
    pub shown: PathBuf,
    /// Without links.
    pub path: PathBuf,
    /// The folder that rows may not leave. For a `--target` folder it is the site itself.
    pub prefix: PathBuf,
}

/// The site-packages folders of a virtual environment or a prefix, or the folder itself if it is one.
pub(crate) fn sites(environment: &Path) -> Result<Vec<Site>> {
    let root = environment.canonicalize().at(environment)?;
    let children = files::children(environment)?;
    let itself = || {
        vec![Site {
            shown: environment.to_owned(),
            prefix: prefix_of(&root).to_owned(),
            path: root.clone(),
        }]
    };
    if SITE_NAMES.contains(&&*files::name_of(&root)) {
        return Ok(itself());
    }
    let mut sites: Vec<Site> = Vec::new();
    // Debian keeps what pip installs under /usr/local.
    for lib in [environment.to_owned(), environment.join("local")]
        .iter()
        .flat_map(|base| LIB_NAMES.map(|name| base.join(name)))
    {
        let pythons = if lib.is_dir() {
            files::children(&lib)?
        } else {
            Vec::new()
        };
        let pythons = pythons.into_iter().filter(|folder| is_python(folder));
        for shown in pythons
            .chain([lib])
            .flat_map(|parent| SITE_NAMES.map(|name| parent.join(name)))
        {
            // lib64 is often a link to lib, and conda links python3.1 to python3.11.
            match shown.canonicalize() {
                Ok(path)
                    if path.is_dir()
                        && path.starts_with(&root)
                        && sites.iter().all(|site| site.path != path) =>
                {
                    let shown = environment.join(path.strip_prefix(&root).unwrap_or(&path));
                    let prefix = Some(prefix_of(&path))
                        .filter(|prefix| *prefix != path)
                        .unwrap_or(&root)
                        .to_owned();
                    sites.push(Site {
                        shown,
                        prefix,
                        path,
                    });
                }
                Err(error) if !files::is_absent(error.kind()) => {
                    return Err(Error::io(&shown, error));
                }
                _ => {}
            }
        }
    }
    // Neither a planted layout nor a stray egg-info may draw the audit away from what is installed.
    let counts = |child: &PathBuf| {
        files::name_of(child).ends_with(DIST_INFO) || (sites.is_empty() && is_distribution(child))
    };
    if children.iter().any(counts) {
        sites.extend(itself());
    }
    if sites.is_empty() {
        let cause = "there is no site-packages in it, and no installed distribution";
        return Err(Error::new(ErrorKind::NotAnEnvironment, environment, cause));
    }
    Ok(sites)
}

pub(crate) fn is_distribution(path: &Path) -> bool {
    let name = files::name_of(path);
    [DIST_INFO, ".egg-info", ".egg-link", ".egg"]
        .iter()
        .any(|suffix| name.ends_with(suffix))
}

/// Whether a folder or a program is named for an interpreter.
pub(crate) fn is_python(folder: &Path) -> bool {
    ["python", "pypy", "graalpy"]
        .iter()
        .any(|name| files::name_of(folder).starts_with(name))
}

/// The prefix that `lib/pythonX.Y/site-packages` or `Lib/site-packages` implies, or else the site itself.
fn prefix_of(site: &Path) -> &Path {
    let lib = site
        .ancestors()
        .skip(1)
        .take(2)
        .find(|folder| !is_python(folder));
    let is_standard = |lib: &&Path| {
        LIB_NAMES.contains(&&*files::name_of(lib)) && SITE_NAMES.contains(&&*files::name_of(site))
    };
    lib.filter(is_standard)
        .and_then(Path::parent)
        .unwrap_or(site)
}

impl Site {
    pub fn is_windows(&self) -> bool {
        self.path
            .parent()
            .is_some_and(|lib| files::name_of(lib) == "Lib")
    }

    /// Everything in it but folders, without following any link.
    pub fn walk(&self) -> Vec<Result<(PathBuf, FileType)>> {
        let walk = WalkDir::new(&self.path)
            .min_depth(1)
            .sort_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str()));
        let entries = walk.into_iter().map(|entry| {
            let entry = entry.map_err(|error| files::walk_error(error, &self.path))?;
            let kind = entry.file_type();
            Ok((entry.into_path(), kind))
        });
        entries
            .filter(|entry| !matches!(entry, Ok((_, kind)) if kind.is_dir()))
            .collect()
    }

    pub fn scripts(&self) -> PathBuf {
        self.prefix
            .join(if self.is_windows() { "Scripts" } else { "bin" })
    }

    /// A path as findings give it.
    pub fn label(&self, path: &Path) -> String {
        files::relative(path, &self.path)
    }

    /// The file that a row of an installed RECORD means, or `None` if it is outside the prefix.
    pub fn resolve(&self, row: &str) -> Option<PathBuf> {
        let row = if self.is_windows() {
            row.replace('\\', "/").into()
        } else {
            std::borrow::Cow::Borrowed(row)
        };
        // `pip install --target` writes rows for lib/python in a temporary prefix, from which it then moves the files.
        let moved = row.strip_prefix("../").filter(|_| self.prefix == self.path);
        let moved = moved.map(|rest| {
            rest.strip_prefix("../")
                .map_or_else(|| format!("lib/{rest}"), str::to_owned)
        });
        let row = Path::new(moved.as_deref().unwrap_or(&row));
        let (mut path, mut plain) = (self.path.clone(), true);
        for segment in row.components() {
            plain &= matches!(segment, Component::Normal(_));
            match segment {
                Component::CurDir => {}
                Component::ParentDir => _ = path.pop(),
                other => path.push(other),
            }
        }
        if plain {
            return Some(path);
        }
        // Such a row may reach a site by way of lib64, or enter or leave the prefix by way of a link.
        let real = path
            .parent()
            .and_then(|folder| Some(folder.canonicalize().ok()?.join(path.file_name()?)));
        Some(real.unwrap_or(path)).filter(|path| path.starts_with(&self.prefix))
    }
}
