//! Environment variables, and the folders in which this machine keeps its Pythons.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// The trimmed value of a variable. An empty variable counts as not set.
pub fn variable(name: &str) -> Option<String> {
    let value = env::var(name).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// Like `variable` for a path, which need not be text and is not trimmed.
pub fn path_variable(name: &str) -> Option<PathBuf> {
    let value = env::var_os(name).filter(|value| !value.is_empty());
    value.map(PathBuf::from)
}

/// The active virtual environment, or else the one in the current folder.
pub fn default_environment() -> Option<PathBuf> {
    let local = Some(PathBuf::from(".venv")).filter(|it| it.exists());
    path_variable("VIRTUAL_ENV").or(local)
}

/// The top of the git repository that the current directory is in, or else that directory.
pub fn repository_root() -> PathBuf {
    let here = env::current_dir().unwrap_or_default();
    repository_of(&here).unwrap_or(here)
}

/// The top of the innermost git repository that a directory is in. This does not ask git, which a CI container may
/// lack, and which refuses a checkout that another user owns.
pub(crate) fn repository_of(directory: &Path) -> Option<PathBuf> {
    let directory = directory.canonicalize().ok()?;
    let top = directory.ancestors().find(|it| it.join(".git").exists())?;
    Some(top.to_owned())
}

/// The entries of PATH, and then the Pythons that uv, pyenv, asdf and mise have installed. The
/// auditor passes over those that lie in an environment under audit.
pub fn python_folders() -> Vec<PathBuf> {
    let on_path = Vec::from_iter(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    let mut folders = on_path.clone();
    for root in install_roots(&on_path) {
        for install in installs_in(&root) {
            // On Windows, the interpreter is at the top of an install.
            folders.push(if cfg!(windows) {
                install
            } else {
                install.join("bin")
            });
        }
    }
    // Skip the active environment, which could pose as a base install and so verify itself. Skip relative
    // entries too, which would find programs in the current checkout.
    let active = path_variable("VIRTUAL_ENV");
    let is_active = |folder: &Path| active.as_ref().is_some_and(|it| folder.starts_with(it));
    folders.retain(|folder| folder.is_absolute() && !is_active(folder));
    folders
}

/// The directories whose subdirectories are each one Python install.
fn install_roots(on_path: &[PathBuf]) -> Vec<PathBuf> {
    let in_home = |path: &str| dirs::home_dir().map(|home| home.join(path));
    let uv_data = if cfg!(windows) {
        dirs::data_dir()
    } else {
        path_variable("XDG_DATA_HOME").or_else(|| in_home(".local/share"))
    };
    let uv = path_variable("UV_PYTHON_INSTALL_DIR").or(uv_data.map(|it| it.join("uv/python")));
    let pyenv = path_variable("PYENV_ROOT").or_else(|| in_home(".pyenv"));

    let mut roots = Vec::from_iter(uv);
    roots.extend(pyenv.map(|root| root.join("versions")));
    // A version manager's shims are never started, but its installs lie beside them.
    for shims in on_path.iter().filter(|folder| folder.ends_with("shims")) {
        roots.extend(["versions", "installs/python"].map(|name| shims.with_file_name(name)));
    }
    roots
}

fn installs_in(root: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(root).into_iter().flatten().flatten();
    let mut installs = Vec::from_iter(entries.map(|entry| entry.path()));
    installs.sort();
    installs
}
