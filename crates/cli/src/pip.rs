//! Finding a pip, or a uv, that runs nothing of an environment under audit.

use super::python_folders::python_folders;
use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

/// They could lead a Python, or a version manager's stand-in for one, into the environment.
const LEADING_VARIABLES: [&str; 4] = ["PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV", "CONDA_PREFIX"];
const PATH_VARIABLES: [&str; 4] = ["PIP_CONFIG_FILE", "PIP_CERT", "PIP_CLIENT_CERT", "NETRC"];
/// Enough for `#!python`, and for the two lines that installers write for a long path.
const SCRIPT_HEAD: u64 = 1024;

pub(super) struct Pip {
    program: PathBuf,
    search_path: OsString,
    is_for_an_audit: bool,
}

impl Pip {
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.env("PATH", &self.search_path);
        // The program runs in another folder, where a relative path would lead nowhere.
        for name in PATH_VARIABLES {
            let path = env::var_os(name)
                .map(PathBuf::from)
                .filter(|it| it.is_file());
            if let Some(Ok(path)) = path.map(std::path::absolute) {
                command.env(name, path);
            }
        }
        if self.is_for_an_audit {
            command.env("PYTHONNOUSERSITE", "1");
            for name in LEADING_VARIABLES {
                command.env_remove(name);
            }
        }
        command
    }
}

pub(super) fn find(audited: &[PathBuf]) -> Option<Pip> {
    find_any(&["pip", "pip3"], audited)
}

pub(super) fn find_uv(audited: &[PathBuf]) -> Option<Pip> {
    find_any(&["uv"], audited)
}

fn find_any(names: &[&str], audited: &[PathBuf]) -> Option<Pip> {
    let suspect = SuspectFolders(audited.iter().filter_map(|it| prefix_of(it)).collect());
    // A relative entry would find a `pip` in the pull request that is checked out here.
    let mut folders = Vec::from_iter(env::split_paths(&env::var_os("PATH")?));
    if !audited.is_empty() {
        // A version manager's shim could start the audited Python, so its installs are searched.
        folders = python_folders();
        folders.retain(|folder| !folder.ends_with("shims"));
    }
    folders.retain(|folder| folder.is_absolute() && !suspect.contain(folder));
    let search_path = env::join_paths(folders).ok()?;

    let found = names
        .iter()
        .flat_map(|name| which::which_in_global(name, Some(&search_path)));
    let program = found
        .flatten()
        .find(|program| !suspect.may_run_for(program))?;
    Some(Pip {
        program,
        search_path,
        is_for_an_audit: !audited.is_empty(),
    })
}

/// The folder of all the programs that would load this environment.
fn prefix_of(environment: &Path) -> Option<PathBuf> {
    let mut prefix = environment.canonicalize().ok()?;
    let is_lib = |folder: &&Path| {
        ["lib", "lib64", "Lib"]
            .iter()
            .any(|name| folder.ends_with(name))
    };
    if let Some(lib) = prefix.ancestors().take(3).find(is_lib) {
        prefix = lib.parent()?.to_owned();
    }
    // The system's Python loads what is installed there.
    if prefix == Path::new("/usr/local") {
        prefix.pop();
    }
    Some(prefix)
}

/// By their real paths.
struct SuspectFolders(Vec<PathBuf>);

impl SuspectFolders {
    fn contain(&self, path: &Path) -> bool {
        let is_inside = |real: PathBuf| self.0.iter().any(|folder| real.starts_with(folder));
        path.canonicalize().is_ok_and(is_inside)
    }

    /// A script outside them can still name their interpreter, which is often a link that leads out.
    fn may_run_for(&self, program: &Path) -> bool {
        let mut head = Vec::new();
        let read =
            File::open(program).and_then(|file| file.take(SCRIPT_HEAD).read_to_end(&mut head));
        let head = String::from_utf8_lossy(&head);
        let words = head.split(['!', '"', '\'', ' ', '\r', '\n']).map(Path::new);
        let mut folders = words
            .filter(|word| word.is_absolute())
            .filter_map(Path::parent);
        read.is_err() || self.contain(program) || folders.any(|folder| self.contain(folder))
    }
}
