//! One run of `pip download`, and what its output says.

use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::fetch::index::answer::LONGEST_REASON;
use crate::fetch::index::fault::fault;
use crate::fetch::request::WheelRequest;
use crate::format::PackageName;
use crate::limits::Limit;
use crate::source::{Engine, files};
use crate::text::{shorten, shorten_path, without_logins};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;
use tempfile::TempDir;

pub(in crate::fetch::index) type PipCommand = Arc<dyn Fn() -> Command + Send + Sync>;

/// With wheels only and no dependencies, pip runs no package's code.
const ARGUMENTS: [&str; 9] = [
    "download",
    "--no-deps",
    "--only-binary=:all:",
    "--ignore-requires-python",
    "--no-input",
    "--no-color",
    "--disable-pip-version-check",
    "--progress-bar=off",
    "--dest=wheels",
];
const POLLING_PAUSE: Duration = Duration::from_millis(10);

/// Its files last as long as it does.
pub(super) struct PipRun {
    folder: TempDir,
    pub has_succeeded: bool,
    output: String,
}

impl PipRun {
    /// In an empty folder, no requirement can be taken for a path, and no module for pip's own.
    pub fn of(
        mut command: Command,
        flags: &[String],
        requests: &[&WheelRequest],
        engine: &Engine,
    ) -> Result<Self> {
        let folder = tempfile::tempdir().at(Path::new("a temporary folder"))?;
        let log_path = folder.path().join("output.txt");
        let log = File::create(&log_path).at(&log_path)?;
        command
            .args(ARGUMENTS)
            .args(flags)
            .arg("--")
            .args(requests.iter().map(|request| requirement(request)))
            .current_dir(&folder)
            .stdin(Stdio::null())
            .stdout(log.try_clone().at(&log_path)?)
            .stderr(log);

        let program = PathBuf::from(command.get_program());
        let mut child = command.spawn().at(&program)?;
        let status = loop {
            if let Some(status) = child.try_wait().at(&program)? {
                break status;
            }
            if let Err(interruption) = engine.interruption.sleep(POLLING_PAUSE) {
                // It may have ended by itself meanwhile.
                let _ = child.kill().and_then(|()| child.wait());
                return Err(interruption);
            }
        };
        let output = files::read(&log_path, Limit::PageSize, &engine.limits)?;
        Ok(Self {
            folder,
            has_succeeded: status.success(),
            output: without_logins(&String::from_utf8_lossy(&output)),
        })
    }

    pub fn files(&self) -> Result<Vec<PathBuf>> {
        files::children(&self.folder.path().join("wheels"))
    }

    /// The reason, if pip warned of that.
    pub fn yanked(&self, name: &PackageName) -> Option<String> {
        let warning = format!("is a yanked version: '{}' candidate", name.normalized());
        let (_, after) = self.output.split_once(&warning)?;
        let next_line = after.lines().nth(1).unwrap_or_default().trim();
        let reason = next_line
            .strip_prefix("Reason for being yanked: ")
            .unwrap_or_default();
        Some(shorten(reason.trim_start_matches("<none given>"), LONGEST_REASON).into_owned())
    }

    /// What every request would meet, if the failure is of that kind.
    pub fn general_fault(&self) -> Option<Error> {
        let line_with = |signs: &[&str]| {
            let mut lines = self.output.lines().rev();
            lines.find(|line| signs.iter().any(|sign| line.contains(sign)))
        };
        if let Some(line) = line_with(&["401 Error", "401 Client Error"]) {
            return Some(quoting(
                ErrorKind::Unauthorized,
                "pip's index wants a login",
                line,
            ));
        }
        if let Some(line) = line_with(&["Retrying (Retry(total=0", "Could not fetch URL"]) {
            return Some(quoting(
                ErrorKind::Unavailable,
                "pip cannot reach its index",
                line,
            ));
        }
        let has_begun = line_with(&["Collecting ", "Processing ", NO_MATCH]).is_some();
        (!has_begun).then(|| self.fault())
    }

    /// pip stops at the first project that it finds no wheel for.
    pub fn unmatched(&self) -> Option<PackageName> {
        let (_, after) = self.output.split_once(NO_MATCH)?;
        after
            .split(|c| !PackageName::allows(c))
            .next()?
            .parse()
            .ok()
    }

    pub fn fault(&self) -> Error {
        let mut lines = self.output.lines().filter(|line| !line.trim().is_empty());
        let error = lines.clone().find(|line| line.starts_with("ERROR"));
        let line = error.or(lines.next_back()).unwrap_or("it says nothing");
        quoting(ErrorKind::Unavailable, "pip has failed", line)
    }
}

const NO_MATCH: &str = "No matching distribution found for ";

/// A normalized name starts with a letter or a digit. The brackets keep a version such as
/// `1+a.zip` from looking like a file.
fn requirement(request: &WheelRequest) -> String {
    let name = request.name().normalized();
    match request.version() {
        Some(version) => format!("{name}(=={})", version.normalized()),
        None => name.to_owned(),
    }
}

fn quoting(kind: ErrorKind, words: &str, line: &str) -> Error {
    fault(kind, format!("{words}: {}", shorten_path(line.trim())))
}
