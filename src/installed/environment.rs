//! Finding environments and their sites from folders alone, without starting Python.
//!
//! A path is either one environment, or a tree such as an unpacked image that is searched for them.

use super::links::LinkResolver;
use super::names;
use super::site::{
    LIB_NAMES, SITE_NAMES, Site, Sites, VENV_CONFIG, is_named, is_windows_user_folder,
};
use crate::engine::Engine;
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::format::layout::DIST_INFO;
use crate::source::files;
use foldhash::HashSet;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use walkdir::WalkDir;

/// Every Linux system has one of these.
const SYSTEM_ROOT_FILES: [&str; 3] = ["etc/os-release", "usr/lib/os-release", "etc/passwd"];
/// The kernel's virtual file systems at the root of a running system.
const KERNEL_FOLDERS: [&str; 3] = ["proc", "sys", "dev"];

pub(crate) struct Environment {
    /// The environment's path for messages, based on the path that the user gave.
    pub shown: PathBuf,
    /// An environment has at least one site.
    pub sites: Sites,
    /// For an environment in an image, the folder that its symlinks treat as `/`.
    pub link_root: Option<PathBuf>,
}

impl Environment {
    /// The environment at `path`, or else those under it, with an error for each folder that could
    /// not be searched. The list is never empty.
    pub fn all_at(path: &Path, engine: &Engine) -> Vec<Result<Self>> {
        Self::try_all_at(path, engine).unwrap_or_else(|error| vec![Err(error)])
    }

    fn try_all_at(path: &Path, engine: &Engine) -> Result<Vec<Result<Self>>> {
        let real = path.canonicalize().at(path)?;
        if !real.is_dir() {
            let cause = advice_for_file(path);
            return Err(Error::new(ErrorKind::NotAnEnvironment, path, cause));
        }
        // With /lib linked to /usr/lib, the root of a system also looks like a prefix.
        if !is_system_root(&real) && !has_usr_and_is_no_environment(&real) {
            let image = real.ancestors().find(|folder| is_system_root(folder));
            let sites = sites_in(path, &real, image.filter(|root| root.parent().is_some()))?;
            if !sites.all().is_empty() {
                return Ok(vec![Ok(Self {
                    shown: path.to_owned(),
                    sites,
                    link_root: None,
                })]);
            }
        }

        let found = Self::all_under(path, &real, engine)?;
        if found.is_empty() {
            let cause = "there is no site-packages in it, and no installed distribution";
            return Err(Error::new(ErrorKind::NotAnEnvironment, path, cause));
        }
        Ok(found)
    }

    fn all_under(shown: &Path, root: &Path, engine: &Engine) -> Result<Vec<Result<Self>>> {
        let found = search_tree(root, engine)?;
        let show = |path: &Path| shown.join(path.strip_prefix(root).unwrap_or(path));
        // A virtual environment is never treated as `/`, or planted files could redirect its symlinks.
        let is_link_root = root.parent().is_some() && !files::entry_exists(&root.join(VENV_CONFIG));

        // The search does not follow symlinks, but Python may reach an environment's site through one.
        let links = LinkResolver::new(is_link_root.then_some(root));
        let mut by_path = BTreeMap::new();
        for prefix in &found.virtual_environments {
            // The search has already recorded an error for a folder that cannot be listed.
            for candidate in possible_sites(prefix).unwrap_or_default() {
                engine.interruption.check(root)?;
                if let Some(path) = links.resolve(&candidate, &|_| ()).path
                    && path.is_dir()
                {
                    let site = Site::at_place(show(&path), candidate, path, prefix, Some(root));
                    by_path.insert(site.path.clone(), site);
                }
            }
        }
        for path in found.sites {
            let site = || Site::new(show(&path), path.clone(), &path, Some(root));
            by_path.entry(path.clone()).or_insert_with(site);
        }
        let mut by_prefix: BTreeMap<PathBuf, Sites> = BTreeMap::new();
        for site in by_path.into_values() {
            by_prefix.entry(site.prefix.clone()).or_default().add(site);
        }

        let prefixes: Arc<HashSet<PathBuf>> = Arc::new(by_prefix.keys().cloned().collect());
        let mut environments = Vec::from_iter(found.errors.into_iter().map(Err));
        for (prefix, mut sites) in by_prefix {
            sites.all_prefixes = Arc::clone(&prefixes);
            environments.push(Ok(Self {
                shown: show(&prefix),
                sites,
                link_root: is_link_root.then(|| root.to_owned()),
            }));
        }
        Ok(environments)
    }
}

fn is_system_root(folder: &Path) -> bool {
    let mut signs = SYSTEM_ROOT_FILES.iter();
    signs.any(|sign| files::entry_exists(&folder.join(sign)))
}

/// Whether a folder has `usr/lib` as a system's root does. That alone is no proof, since a wheel's
/// data can put a `usr` into any environment.
fn has_usr_and_is_no_environment(folder: &Path) -> bool {
    let has = |name: &str| files::entry_exists(&folder.join(name));
    has("usr/lib") && !has(VENV_CONFIG) && !has("conda-meta")
}

fn advice_for_file(path: &Path) -> &'static str {
    let name = files::name_of(path).to_ascii_lowercase();
    if name.ends_with(".whl") {
        "this is a wheel, not an environment; verify it instead, or \
         audit the environment that it is installed in"
    } else if name.contains(".tar") || name.ends_with(".tgz") || name.ends_with(".zip") {
        "this is an archive; unpack it, and audit that directory (for an \
         image, unpack its exported file system, not its layers)"
    } else {
        "this is a file; pass the directory of an environment (if this is an archive, unpack it first)"
    }
}

/// The sites of a virtual environment or a prefix, or the folder itself if it is a site. `real` is
/// the folder with its symlinks resolved.
fn sites_in(shown: &Path, real: &Path, root: Option<&Path>) -> Result<Sites> {
    let itself = || Site::new(shown.to_owned(), real.to_owned(), real, root);
    let children = files::children(shown)?;
    let mut sites = Sites::default();
    if is_named(real, &SITE_NAMES) {
        sites.add(itself());
        return Ok(sites);
    }

    for candidate in possible_sites(real)? {
        // Python follows a link that leads out of the prefix, so the audit does too. An absolute
        // link in an image would lead to a site of this machine.
        if let Some(path) = files::if_present(candidate.canonicalize().at(&candidate))?
            && path.is_dir()
            && root.is_none_or(|root| path.starts_with(root))
            && let Ok(inside) = path.strip_prefix(real).or(candidate.strip_prefix(real))
        {
            let shown = shown.join(inside);
            sites.add(Site::at_place(shown, candidate, path, real, root));
        }
    }

    // A planted `lib/…/site-packages` must not hide dist-info folders here. Eggs make this folder a
    // site only if it has no other, since a stray egg-info is no proof.
    let has_dist_info = children
        .iter()
        .any(|child| files::name_of(child).ends_with(DIST_INFO));
    let has_only_eggs =
        sites.all().is_empty() && children.iter().any(|child| names::is_distribution(child));
    if has_dist_info || has_only_eggs {
        sites.add(itself());
    }
    Ok(sites)
}

/// Every path in a prefix at which some layout has a site.
pub(super) fn possible_sites(prefix: &Path) -> Result<Vec<PathBuf>> {
    let mut parents = Vec::new();
    // Debian keeps what pip installs under /usr/local.
    for base in [prefix.to_owned(), prefix.join("local")] {
        for lib in LIB_NAMES.map(|name| base.join(name)) {
            if lib.is_dir() {
                let children = files::children(&lib)?.into_iter();
                parents.extend(children.filter(|folder| names::is_python(folder)));
            }
            parents.push(lib);
        }
    }
    if is_windows_user_folder(prefix) {
        parents.push(prefix.to_owned());
    }
    let sites_under = |parent: &PathBuf| SITE_NAMES.map(|name| parent.join(name));
    Ok(parents.iter().flat_map(sites_under).collect())
}

#[derive(Default)]
struct TreeSearch {
    sites: Vec<PathBuf>,
    /// The folders that have a pyvenv.cfg.
    virtual_environments: Vec<PathBuf>,
    /// One error for each folder that could not be listed.
    errors: Vec<Error>,
}

/// Searches a whole tree for sites, without following any symlink.
fn search_tree(root: &Path, engine: &Engine) -> Result<TreeSearch> {
    let mut found = TreeSearch::default();
    let mut walk = WalkDir::new(root).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        engine.interruption.check(root)?;
        let entry = match entry {
            Ok(entry) if entry.file_type().is_dir() => entry,
            Ok(entry) if entry.file_name() == VENV_CONFIG => {
                let prefix = entry.path().parent().map(Path::to_owned);
                found.virtual_environments.extend(prefix);
                continue;
            }
            Ok(_) => continue,
            Err(error) => {
                found.errors.push(files::walk_error(error, root));
                continue;
            }
        };
        let folder = entry.path();
        if is_site(folder) {
            found.sites.push(folder.to_owned());
            walk.skip_current_dir();
        } else if let Some(target) = target_folder_of(folder) {
            found.sites.push(target.to_owned());
        } else if is_conda_cache(folder)
            || (entry.depth() == 1 && is_named(folder, &KERNEL_FOLDERS))
        {
            walk.skip_current_dir();
        }
    }
    found.sites.sort();
    found.sites.dedup();
    drop_vendored(&mut found.sites);
    Ok(found)
}

fn is_site(folder: &Path) -> bool {
    if !is_named(folder, &SITE_NAMES) {
        return false;
    }
    // If the folder cannot be listed, the search enters it and reports the error there.
    let has_distribution =
        |children: Vec<PathBuf>| children.iter().any(|one| names::is_distribution(one));
    Site::has_layout(folder) || files::children(folder).is_ok_and(has_distribution)
}

/// The `--target` folder that a dist-info folder was installed into. A cache of unpacked wheels is
/// not one, since it has no INSTALLER files.
fn target_folder_of(folder: &Path) -> Option<&Path> {
    if files::name_of(folder).ends_with(DIST_INFO) && files::entry_exists(&folder.join("INSTALLER"))
    {
        return folder.parent();
    }
    None
}

/// Whether this is the folder in which conda keeps unpacked packages that are not installed.
fn is_conda_cache(folder: &Path) -> bool {
    is_named(folder, &["pkgs"]) && files::entry_exists(&folder.with_file_name("conda-meta"))
}

/// Drops each `--target` folder inside another, since it only holds a distribution's vendored
/// packages. `sites` must be sorted.
fn drop_vendored(sites: &mut Vec<PathBuf>) {
    let mut outer: Option<PathBuf> = None;
    sites.retain(|site| {
        if Site::has_layout(site) {
            return true;
        }
        if outer.as_ref().is_some_and(|outer| site.starts_with(outer)) {
            return false;
        }
        outer = Some(site.clone());
        true
    });
}
