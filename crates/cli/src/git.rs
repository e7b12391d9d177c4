//! Reading files as a revision of git has them.

use crate::frontend::Error;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub struct Revision {
    /// The id of the revision's tree. It is hexadecimal, so git cannot take it for an option.
    tree: String,
}

impl Revision {
    /// Looks a revision up in the repository of the current folder.
    pub fn find(name: &str) -> Result<Self, Error> {
        let refuse = |why: &str| Error::Usage(format!("`{name}` {why}"));
        if name.is_empty() || name.starts_with('-') {
            return Err(refuse("is not a valid git revision"));
        }
        let arguments = [
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{name}^{{tree}}"),
        ];
        let output = git().args(arguments).output();
        let output =
            output.map_err(|error| refuse(&format!("needs git, which cannot be run: {error}")))?;
        if output.status.success() {
            let tree = String::from_utf8_lossy(&output.stdout).trim().to_owned();
            return Ok(Self { tree });
        }
        Err(
            match String::from_utf8_lossy(&output.stderr).lines().next() {
                Some(line) => refuse(&format!("cannot be read; git says: {line}")),
                None => {
                    refuse("is not a revision in this git repository; commit or fetch it first")
                }
            },
        )
    }

    /// The folder that the paths of `REV:PATH` start from, seen from the current folder.
    pub fn top() -> io::Result<PathBuf> {
        let output = git().args(["rev-parse", "--show-cdup"]).output()?;
        Ok(String::from_utf8_lossy(&output.stdout).trim().into())
    }

    /// The git object name, `TREE:./PATH`, for a path relative to the current directory.
    fn name_of(&self, path: &Path) -> String {
        let parts = Vec::from_iter(path.iter().map(|part| part.to_string_lossy()));
        format!("{}:./{}", self.tree, parts.join("/").replace('\n', " "))
    }

    /// Finds the file at a path from the current folder, through any links.
    pub fn find_file(&self, path: &Path) -> io::Result<Option<Blob>> {
        let mut command = git();
        command.args(["cat-file", "--batch-check", "--follow-symlinks"]);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        if let Some(mut input) = child.stdin.take() {
            writeln!(input, "{}", self.name_of(path))?;
        }
        let output = child.wait_with_output()?;
        let answer = String::from_utf8_lossy(&output.stdout);
        match Vec::from_iter(answer.split_whitespace())[..] {
            [id, "blob", size] => Ok(Some(Blob {
                id: id.to_owned(),
                size: size.parse().map_err(io::Error::other)?,
            })),
            [.., "missing"] => Ok(None),
            _ => Err(io::Error::other("this is not a file inside the repository")),
        }
    }

    /// The path that a file had in this revision, if git sees it as renamed since then. The rename must be staged or
    /// committed. Both paths are relative to the current folder.
    pub fn earlier_path(&self, path: &Path) -> io::Result<Option<PathBuf>> {
        let renames = ["--find-renames", "--diff-filter=R", "--name-status", "-z"];
        let mut command = git();
        command.args(["diff-index", "--cached"]).args(renames);
        let output = command.args([&self.tree, "--"]).output()?;
        let answer = String::from_utf8_lossy(&output.stdout);
        let fields = Vec::from_iter(answer.split_terminator('\0'));
        let (top, wanted) = (Self::top()?, path.canonicalize()?);
        for [_status, old, new] in fields.as_chunks().0 {
            if top.join(new).canonicalize().is_ok_and(|it| it == wanted) {
                return Ok(Some(top.join(old)));
            }
        }
        Ok(None)
    }

    /// Lists a directory recursively, with paths relative to it. Empty if the revision has no such directory.
    pub fn files_under(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let list = ["ls-tree", "-r", "-z", "--name-only", "--full-tree"];
        let output = git().args(list).arg(self.name_of(folder)).output()?;
        let names = String::from_utf8_lossy(&output.stdout);
        Ok(names.split_terminator('\0').map(PathBuf::from).collect())
    }
}

/// Where Git LFS keeps the file with this SHA-256, if it has fetched it.
pub fn lfs_object(sha256: &str) -> Option<PathBuf> {
    let output = git()
        .args(["rev-parse", "--git-common-dir"])
        .output()
        .ok()?;
    let folder = PathBuf::from(String::from_utf8_lossy(&output.stdout).trim());
    let subfolder = format!("lfs/objects/{}/{}", sha256.get(..2)?, sha256.get(2..4)?);
    Some(folder.join(subfolder).join(sha256))
}

pub struct Blob {
    id: String,
    size: u64,
}

impl Blob {
    /// Reads the file, or its first `most_bytes`.
    pub fn read(&self, most_bytes: u64) -> io::Result<Vec<u8>> {
        // Unlike `show`, this runs no filter that the repository's attributes name.
        let mut child = git()
            .args(["cat-file", "blob", &self.id])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let mut bytes = Vec::new();
        let read = child
            .stdout
            .take()
            .map(|out| out.take(most_bytes).read_to_end(&mut bytes));
        child.wait()?;
        read.transpose()?;
        if (bytes.len() as u64) < self.size.min(most_bytes) {
            return Err(io::Error::other("git cannot read it"));
        }
        Ok(bytes)
    }
}

fn git() -> Command {
    let mut command = Command::new("git");
    command.stdin(Stdio::null());
    command
}
