//! Finding and starting pip or uv, without running any code from an audited environment.

use crate::environment::python_folders;
use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use tempfile::TempDir;

/// These variables could lead a Python, or a version manager's shim, into the audited environment.
const ENVIRONMENT_VARIABLES: [&str; 4] =
    ["PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV", "CONDA_PREFIX"];
const PATH_VARIABLES: [&str; 4] = ["PIP_CONFIG_FILE", "PIP_CERT", "PIP_CLIENT_CERT", "NETRC"];
/// This many bytes hold `#!python`, or the two lines that installers write for a long path.
const SCRIPT_HEAD: u64 = 1024;

/// The user's pip or uv.
pub(super) struct Program {
    path: PathBuf,
    search_path: OsString,
    is_for_an_audit: bool,
}

impl Program {
    /// Finds the first of these programs that would run no code from the `audited` environments.
    pub fn find(names: &[&str], audited: &[PathBuf]) -> Option<Self> {
        let untrusted = AuditedFolders(audited.iter().filter_map(|it| prefix_of(it)).collect());
        // A relative entry would find a `pip` in the pull request that is checked out here.
        let mut folders = Vec::from_iter(env::split_paths(&env::var_os("PATH")?));
        if !audited.is_empty() {
            // A version manager's shim could start the audited Python, so its installs are searched.
            folders = python_folders();
            folders.retain(|folder| !folder.ends_with("shims"));
        }
        folders.retain(|folder| folder.is_absolute() && !untrusted.contain(folder));
        let search_path = env::join_paths(folders).ok()?;

        let found = names
            .iter()
            .flat_map(|name| which::which_in_global(name, Some(&search_path)));
        let path = found
            .flatten()
            .find(|program| !untrusted.may_run_for(program))?;
        Some(Self {
            path,
            search_path,
            is_for_an_audit: !audited.is_empty(),
        })
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        command.env("PATH", &self.search_path);
        // The program runs in another directory, so relative paths are made absolute.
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
            for name in ENVIRONMENT_VARIABLES {
                command.env_remove(name);
            }
        }
        command
    }

    /// Starts the program in an empty folder, where it reads no file of a pull request. A failure is not
    /// reported here, since a download through the program would say why.
    pub fn start(&self, arguments: &[&str]) -> Option<Running> {
        let folder = tempfile::tempdir().ok()?;
        let mut command = self.command();
        command
            .args(arguments)
            .current_dir(&folder)
            // Turn off wrapping and colour in `--help`, and keep `pip config list` from being silenced.
            .envs([("COLUMNS", "1000"), ("NO_COLOR", "1"), ("PIP_QUIET", "0")])
            .env_remove("FORCE_COLOR")
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        Some(Running {
            child: command.spawn().ok()?,
            _folder: folder,
        })
    }
}

pub(super) struct Running {
    child: Child,
    _folder: TempDir,
}

impl Running {
    pub fn output(self) -> Option<String> {
        let output = self.child.wait_with_output().ok()?;
        Some(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// Parses the built-in index URL from `--help`, where pip and uv list it under `--index-url`.
    pub fn default_index(self) -> Option<String> {
        let help = self.output()?;
        let (_, entry) = help.split_once("-i, --index-url")?;
        let before_next_option = entry.split("--extra-index-url").next()?;
        let mut words = before_next_option.split(|c: char| c.is_whitespace() || "<>()".contains(c));
        let url = words.find(|word| word.starts_with("http://") || word.starts_with("https://"))?;
        Some(url.to_owned())
    }
}

/// The install prefix of an environment. Any program under it may load the environment's packages.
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
    // The system Python in `/usr` also loads the packages in `/usr/local`.
    if prefix == Path::new("/usr/local") {
        prefix.pop();
    }
    Some(prefix)
}

/// The real paths of the prefixes under audit.
struct AuditedFolders(Vec<PathBuf>);

impl AuditedFolders {
    fn contain(&self, path: &Path) -> bool {
        let is_inside = |real: PathBuf| self.0.iter().any(|folder| real.starts_with(folder));
        path.canonicalize().is_ok_and(is_inside)
    }

    /// Whether starting the program may run code from these directories. A script elsewhere can name an
    /// interpreter inside them. That is often a symlink to the outside, so its parent directory is checked.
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
