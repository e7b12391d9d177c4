//! A site-packages folder with the prefix around it, and the set of an environment's sites.

use super::names;
use crate::error::{AtPath, Result};
use crate::format::layout::DIST_INFO;
use crate::source::files;
use foldhash::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(super) const SITE_NAMES: [&str; 2] = ["site-packages", "dist-packages"];
pub(super) const LIB_NAMES: [&str; 3] = ["lib", "lib64", "Lib"];
pub(crate) const VENV_CONFIG: &str = "pyvenv.cfg";

pub(crate) struct Site {
    /// The site's path for messages, based on the path that the user gave.
    pub shown: PathBuf,
    /// The site's path with symlinks resolved.
    pub path: PathBuf,
    /// The folder that paths in RECORD must stay in. For a `--target` folder it is the site itself.
    pub prefix: PathBuf,
    pub kind: PrefixKind,
    layout: Layout,
    /// For a site in an image or another searched tree, the folder that its programs see as `/`.
    pub root: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PrefixKind {
    /// A virtual environment.
    Virtual,
    /// A whole Python installation, with its standard library.
    Installation,
    /// A prefix without an interpreter, such as that of a user's site or a `--target` folder.
    Bare,
}

/// The layout is inferred from the path, so a Windows environment can be audited on Linux.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    /// `lib/python3.12/site-packages`
    Posix,
    /// `Lib/site-packages`
    Windows,
    /// `Python312/site-packages`, with `Scripts` beside it.
    WindowsUser,
    /// What `pip install --target` makes.
    Target,
}

impl Layout {
    /// The layout and the prefix that a site's path implies.
    fn of(site: &Path) -> Option<(Self, &Path)> {
        let parent = site.parent().filter(|_| is_named(site, &SITE_NAMES))?;
        let above = parent.parent()?;
        if is_named(parent, &["Lib"]) {
            Some((Self::Windows, above))
        } else if is_named(parent, &LIB_NAMES) {
            Some((Self::Posix, above))
        } else if names::is_python(parent) && is_named(above, &LIB_NAMES) {
            Some((Self::Posix, above.parent()?))
        } else if is_windows_user_folder(parent) {
            Some((Self::WindowsUser, above))
        } else {
            None
        }
    }
}

/// Python also finds pyvenv.cfg beside its executable.
fn is_virtual_environment(prefix: &Path) -> bool {
    let folders = ["", "bin", "Scripts"].map(|folder| prefix.join(folder));
    folders
        .iter()
        .any(|folder| files::entry_exists(&folder.join(VENV_CONFIG)))
}

pub(super) fn is_named(path: &Path, names: &[&str]) -> bool {
    names.contains(&&*files::name_of(path))
}

/// Whether a folder is named like `Python312`, `Python312-32` or `Python313t`.
pub(super) fn is_windows_user_folder(path: &Path) -> bool {
    let name = files::name_of(path);
    let version = name.strip_prefix("Python").unwrap_or_default();
    version.starts_with(|c: char| c.is_ascii_digit())
}

impl Site {
    /// `path` must have its symlinks resolved. `prefix` is used only if the path implies none.
    pub(super) fn new(shown: PathBuf, path: PathBuf, prefix: &Path, root: Option<&Path>) -> Self {
        let unknown = if prefix == path {
            Layout::Target
        } else {
            Layout::Posix
        };
        let (layout, prefix) = Layout::of(&path).unwrap_or((unknown, prefix));
        let kind = if layout == Layout::Target {
            PrefixKind::Bare
        } else if is_virtual_environment(prefix) {
            PrefixKind::Virtual
        } else if files::entry_exists(&path.with_file_name("os.py")) {
            PrefixKind::Installation
        } else {
            PrefixKind::Bare
        };
        Self {
            shown,
            prefix: prefix.to_owned(),
            kind,
            layout,
            root: root.map(Path::to_owned),
            path,
        }
    }

    /// The site at `place` in a prefix, which resolves to the real `path`. It belongs to that
    /// prefix even if a symlink leads out of it, so that its commands are still checked.
    pub(super) fn at_place(
        shown: PathBuf,
        place: PathBuf,
        path: PathBuf,
        prefix: &Path,
        root: Option<&Path>,
    ) -> Self {
        if path.starts_with(prefix) {
            return Self::new(shown, path, prefix, root);
        }
        Self {
            path,
            ..Self::new(shown, place, prefix, root)
        }
    }

    /// Whether a path has a known site layout, such as `lib/python3.12/site-packages`.
    pub(super) fn has_layout(path: &Path) -> bool {
        Layout::of(path).is_some()
    }

    pub fn is_windows(&self) -> bool {
        matches!(self.layout, Layout::Windows | Layout::WindowsUser)
    }

    pub fn may_be_windows(&self) -> bool {
        self.layout != Layout::Posix
    }

    pub fn is_virtual(&self) -> bool {
        self.kind == PrefixKind::Virtual
    }

    /// Whether `pip install --target` made this site, so that there is no prefix around it.
    pub fn is_target_folder(&self) -> bool {
        self.layout == Layout::Target
    }

    /// Whether the user's own code may lie beside the distributions, as in a package for AWS
    /// Lambda.
    pub fn may_hold_own_code(&self) -> bool {
        self.is_target_folder() && !is_named(&self.path, &SITE_NAMES)
    }

    /// Whether `--target` may have filled this folder although it is named like a site, as in a
    /// layer for AWS Lambda or a virtual environment that was filled from outside.
    pub fn may_be_target_folder(&self) -> bool {
        self.kind != PrefixKind::Installation && !self.is_target_folder()
    }

    /// The folder that commands are installed into.
    pub fn scripts(&self) -> PathBuf {
        match self.layout {
            Layout::Posix | Layout::Target => self.prefix.join("bin"),
            Layout::Windows => self.prefix.join("Scripts"),
            Layout::WindowsUser => self.path.with_file_name("Scripts"),
        }
    }

    /// Whether a file is where installers put commands.
    pub fn is_script(&self, file: &Path) -> bool {
        // This runs for every file, and the name of the folder rules out nearly all of them.
        let Some(folder) = file.parent().filter(|up| is_named(up, &["bin", "Scripts"])) else {
            return false;
        };
        folder == self.scripts() || (self.may_be_target_folder() && folder == self.path.join("bin"))
    }

    /// The parent of the `include` folder.
    pub fn headers_base(&self) -> &Path {
        match self.path.parent() {
            Some(parent) if self.layout == Layout::WindowsUser => parent,
            _ => &self.prefix,
        }
    }

    /// The paths that an absolute path in one of the site's files may mean: that very path, or the
    /// same path under the root of the image.
    pub fn possible_paths(&self, path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
        let under_root = self
            .root
            .as_ref()
            .map(|root| root.join(files::without_root(path)));
        [path.to_owned()].into_iter().chain(under_root)
    }

    /// A file's label, which is its path relative to the site. Findings name files by their labels.
    pub fn label(&self, path: &Path) -> String {
        files::relative(path, &self.path)
    }
}

/// Whether a folder holds installed distributions, as opposed to being an unpacked wheel.
pub(crate) fn is_site_packages(folder: &Path) -> Result<bool> {
    let real = folder.canonicalize().at(folder)?;
    if is_named(&real, &SITE_NAMES) {
        return Ok(true);
    }
    let mut dist_infos = files::children(folder)?;
    dist_infos.retain(|child| files::name_of(child).ends_with(DIST_INFO));
    Ok(match &dist_infos[..] {
        [] => false,
        [only] => files::entry_exists(&only.join("INSTALLER")),
        _ => true,
    })
}

/// The sites of one environment, without duplicates.
#[derive(Default)]
pub(crate) struct Sites {
    list: Vec<Site>,
    positions: HashMap<OsString, usize>,
    /// The length in bytes of the longest site path.
    longest_path: usize,
    /// The prefixes of all the environments that the same search found.
    pub(super) all_prefixes: Arc<HashSet<PathBuf>>,
}

impl Sites {
    /// lib64 is often a link to lib, and conda links python3.1 to python3.11, so a site can be
    /// found twice.
    pub(super) fn add(&mut self, site: Site) {
        if self.is_site(&site.path) {
            return;
        }
        let path = site.path.as_os_str();
        self.longest_path = self.longest_path.max(path.len());
        self.positions.insert(path.to_owned(), self.list.len());
        self.list.push(site);
    }

    pub fn all(&self) -> &[Site] {
        &self.list
    }

    /// The first site of each prefix, whose report gets the findings about the prefix as a whole.
    pub fn first_of_each_prefix(&self) -> impl Iterator<Item = &Site> {
        let mut seen = HashSet::default();
        let sites = self.list.iter().filter(|site| !site.is_target_folder());
        sites.filter(move |site| seen.insert(&site.prefix))
    }

    pub fn is_site(&self, folder: &Path) -> bool {
        self.positions.contains_key(folder.as_os_str())
    }

    /// Whether a folder inside a site is another site or environment, which is audited separately.
    pub(super) fn has_own_report(&self, folder: &Path) -> bool {
        self.is_site(folder) || self.all_prefixes.contains(folder)
    }

    /// The innermost site that a path is in.
    pub fn containing(&self, path: &Path) -> Option<&Site> {
        let position = path
            .ancestors()
            .skip(1)
            .map(Path::as_os_str)
            .filter(|folder| folder.len() <= self.longest_path)
            .find_map(|folder| self.positions.get(folder))?;
        Some(&self.list[*position])
    }

    /// The other sites of the same Python. purelib and platlib can be in lib and lib64.
    pub fn of_same_python<'a>(&'a self, site: &'a Site) -> impl Iterator<Item = &'a Site> {
        let python = |site: &'a Site| site.path.parent().and_then(Path::file_name);
        self.list.iter().filter(move |other| {
            python(other) == python(site) && other.prefix == site.prefix && other.path != site.path
        })
    }
}
