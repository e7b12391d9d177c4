//! One site-packages folder, and the prefix around it.

use super::names::is_python;
use crate::error::{AtPath, Result};
use crate::format::layout::DIST_INFO;
use crate::source::files;
use std::path::{Path, PathBuf};

pub(super) const SITE_NAMES: [&str; 2] = ["site-packages", "dist-packages"];
pub(super) const LIB_NAMES: [&str; 3] = ["lib", "lib64", "Lib"];
pub(crate) const VENV_CONFIG: &str = "pyvenv.cfg";

#[derive(Debug)]
pub(crate) struct Site {
    /// As the user would write it.
    pub shown: PathBuf,
    /// Without links.
    pub path: PathBuf,
    /// The folder that rows may not leave. For a `--target` folder it is the site itself.
    pub prefix: PathBuf,
    pub kind: PrefixKind,
    layout: Layout,
    /// The folder that is `/` to the programs in it, if it is in an image or was found in a tree.
    pub root: Option<PathBuf>,
}

/// Which interpreter a prefix has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PrefixKind {
    /// That of a virtual environment.
    Virtual,
    /// A whole Python, with its standard library.
    Installation,
    /// None, like a user's site or a `--target` folder.
    Bare,
}

/// On whatever system it is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// The layout that a site's path shows, and the prefix in that.
    fn of(site: &Path) -> Option<(Self, &Path)> {
        let parent = site.parent().filter(|_| is_named(site, &SITE_NAMES))?;
        let above = parent.parent()?;
        if is_named(parent, &["Lib"]) {
            Some((Self::Windows, above))
        } else if is_named(parent, &LIB_NAMES) {
            Some((Self::Posix, above))
        } else if is_python(parent) && is_named(above, &LIB_NAMES) {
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
        .any(|folder| files::is_there(&folder.join(VENV_CONFIG)))
}

pub(super) fn is_named(path: &Path, names: &[&str]) -> bool {
    names.contains(&&*files::name_of(path))
}

/// As in `Python312`, `Python312-32` or `Python313t`.
pub(super) fn is_windows_user_folder(path: &Path) -> bool {
    let name = files::name_of(path);
    let version = name.strip_prefix("Python").unwrap_or_default();
    version.starts_with(|c: char| c.is_ascii_digit())
}

impl Site {
    /// `path` has no links. `prefix` is for a path that shows no layout.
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
        } else if files::is_there(&path.with_file_name("os.py")) {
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

    /// The site that Python looks for at `place` in a prefix, and finds at the real `path`. It stays
    /// a site of that prefix even if a link leads out of it, so that its commands are still checked.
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

    /// Whether a path ends as that of a site in a prefix does.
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

    /// Whether it is what `pip install --target` makes, with no prefix around it.
    pub fn is_target_folder(&self) -> bool {
        self.layout == Layout::Target
    }

    /// Whether the user's own code may lie beside the distributions, as in a package for AWS Lambda.
    pub fn may_hold_own_code(&self) -> bool {
        self.is_target_folder() && !is_named(&self.path, &SITE_NAMES)
    }

    /// Whether `--target` may have been used on it although it is named like a site, as in a layer
    /// for AWS Lambda, or to fill a virtual environment from outside.
    pub fn may_be_target_folder(&self) -> bool {
        self.kind != PrefixKind::Installation && !self.is_target_folder()
    }

    /// The folder for commands.
    pub fn scripts(&self) -> PathBuf {
        match self.layout {
            Layout::Posix | Layout::Target => self.prefix.join("bin"),
            Layout::Windows => self.prefix.join("Scripts"),
            Layout::WindowsUser => self.path.with_file_name("Scripts"),
        }
    }

    /// Whether a file is where installers put commands.
    pub fn is_script(&self, file: &Path) -> bool {
        // This is asked of every file, and its folder's name rules out nearly all.
        let Some(folder) = file.parent().filter(|up| is_named(up, &["bin", "Scripts"])) else {
            return false;
        };
        folder == self.scripts() || (self.may_be_target_folder() && folder == self.path.join("bin"))
    }

    /// The folder under which `include` is.
    pub fn headers_base(&self) -> &Path {
        match self.path.parent() {
            Some(parent) if self.layout == Layout::WindowsUser => parent,
            _ => &self.prefix,
        }
    }

    /// What an absolute path in one of its files may mean: itself, or that path under the root.
    pub fn readings_of(&self, path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
        let under_root = self
            .root
            .as_ref()
            .map(|root| root.join(files::without_root(path)));
        [path.to_owned()].into_iter().chain(under_root)
    }

    /// A path as findings give it.
    pub fn label(&self, path: &Path) -> String {
        files::relative(path, &self.path)
    }
}

/// Whether an installer has been at work in a folder, which an unpacked wheel otherwise resembles.
pub(crate) fn is_site_packages(folder: &Path) -> Result<bool> {
    let real = folder.canonicalize().at(folder)?;
    if SITE_NAMES.contains(&&*files::name_of(&real)) {
        return Ok(true);
    }
    let mut dist_infos = files::children(folder)?;
    dist_infos.retain(|child| files::name_of(child).ends_with(DIST_INFO));
    Ok(match &dist_infos[..] {
        [] => false,
        [only] => files::is_there(&only.join("INSTALLER")),
        _ => true,
    })
}
