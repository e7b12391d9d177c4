//! Reading files as a revision of git has them.

use super::setup_error::SetupError;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub struct Revision {
    /// In hexadecimal, so that it can be no option.
    tree: String,
}

impl Revision {
    /// In the repository of the current folder.
    pub fn find(name: &str) -> Result<Self, SetupError> {
        let refuse = |why: &str| SetupError::Usage(format!("`{name}` {why}"));
        if name.is_empty() || name.starts_with('-') {
            return Err(refuse("is no revision of git"));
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
                    refuse("is no revision of this repository; in a shallow clone, fetch it first")
                }
            },
        )
    }

    /// The folder that the paths of `REV:PATH` start from, seen from the current one.
    pub fn top() -> io::Result<PathBuf> {
        let output = git().args(["rev-parse", "--show-cdup"]).output()?;
        Ok(String::from_utf8_lossy(&output.stdout).trim().into())
    }

    pub fn has(&self, path: &Path) -> io::Result<bool> {
        let output = git()
            .args(["cat-file", "-e", &self.object(path)])
            .output()?;
        Ok(output.status.success())
    }

    /// `path` starts from the current folder. No more than `most_bytes` are read.
    pub fn read(&self, path: &Path, most_bytes: u64) -> io::Result<Vec<u8>> {
        // Unlike `show`, this runs no filter that the repository's attributes name.
        let mut command = git();
        command.args(["cat-file", "blob", &self.object(path)]);
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let mut bytes = Vec::new();
        let read = child
            .stdout
            .take()
            .map(|out| out.take(most_bytes).read_to_end(&mut bytes));
        let has_succeeded = child.wait()?.success();
        read.transpose()?;
        if !has_succeeded && bytes.is_empty() {
            return Err(io::Error::new(
                io::ErrorKind::NotFound,
                "that revision has no such file",
            ));
        }
        Ok(bytes)
    }

    fn object(&self, path: &Path) -> String {
        let parts = Vec::from_iter(path.iter().map(|part| part.to_string_lossy()));
        format!("{}:./{}", self.tree, parts.join("/"))
    }
}

fn git() -> Command {
    let mut command = Command::new("git");
    command.stdin(Stdio::null());
    command
}
