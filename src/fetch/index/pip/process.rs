//! One run of pip, and what its output says.

use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::fetch::index::answer::LONGEST_REASON;
use crate::fetch::index::fault::{fault, without_url_paths};
use crate::format::index_page::Link;
use crate::format::{PackageName, Version};
use crate::limits::Limit;
use crate::source::{Engine, files};
use crate::text::{shorten, shorten_path, without_logins};
use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;
use tempfile::TempDir;

pub(in crate::fetch::index) type PipCommand = Arc<dyn Fn() -> Command + Send + Sync>;

/// With wheels only and no dependencies, pip runs no package's code.
const DOWNLOAD: [&str; 5] = [
    "download",
    "--no-deps",
    "--only-binary=:all:",
    "--progress-bar=off",
    "--dest=wheels",
];
/// Only its debug output names the files, and among them those that it passes over.
const LIST: [&str; 4] = ["index", "versions", "--pre", "-vv"];
const COMMON_OPTIONS: [&str; 3] = ["--no-input", "--no-color", "--disable-pip-version-check"];

/// An empty value would leave the configured one in force.
const EMPTY_FILE: &str = if cfg!(windows) { "nul" } else { "/dev/null" };
/// These settings are meant for installing, or hide the output that is read here. A variable
/// overrides pip's configuration files.
const OVERRIDES: [(&str, &str); 7] = [
    ("PIP_REQUIRE_VIRTUALENV", "0"),
    ("PIP_REQUIRE_VENV", "0"),
    ("PIP_REQUIRE_HASHES", "0"),
    ("PIP_CONSTRAINT", EMPTY_FILE),
    ("PIP_REQUIREMENT", EMPTY_FILE),
    ("PIP_QUIET", "0"),
    ("PIP_VERBOSE", "0"),
];
const POLLING_PAUSE: Duration = Duration::from_millis(10);

/// Its files last as long as it does.
pub(super) struct PipRun {
    folder: TempDir,
    pub has_succeeded: bool,
    output: String,
}

impl PipRun {
    /// `requirements` come from [`requirement`].
    pub fn download(
        mut command: Command,
        flags: &[String],
        requirements: &[String],
        engine: &Engine,
    ) -> Result<Self> {
        command.args(DOWNLOAD).args(COMMON_OPTIONS).args(flags);
        command.arg("--").args(requirements);
        Self::of(command, engine)
    }

    /// Asks which files a project has, and downloads none.
    pub fn list(
        mut command: Command,
        flags: &[String],
        project: &PackageName,
        engine: &Engine,
    ) -> Result<Self> {
        command.args(LIST).args(COMMON_OPTIONS).args(flags);
        command.arg("--").arg(project.normalized());
        Self::of(command, engine)
    }

    /// In an empty folder, no requirement can be taken for a path, and no module for pip's own.
    fn of(mut command: Command, engine: &Engine) -> Result<Self> {
        engine.interruption.check(Path::new(""))?;
        let folder = tempfile::tempdir().at(Path::new("a temporary folder"))?;
        let log_path = folder.path().join("output.txt");
        let log = File::create(&log_path).at(&log_path)?;
        command
            .envs(OVERRIDES)
            .env_remove("PIP_UPLOADED_PRIOR_TO")
            // A pip that is killed cannot remove its temporary files, so they go with this folder.
            .env("TMPDIR", folder.path())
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

    /// The files that a listing names, each once. A file that pip passes over for its
    /// Requires-Python gets one that no Python meets.
    pub fn links(&self) -> Vec<Link> {
        let mut seen = HashSet::new();
        let mut links = Vec::new();
        for line in self.output.lines().map(str::trim) {
            if !line.starts_with("Found link ") && !line.starts_with("Skipping link: ") {
                continue;
            }
            let words = line.split(' ').filter(|word| word.contains("://"));
            let mut found = words.filter_map(|word| Link::to(word.trim_end_matches(',')));
            if let Some(link) = found.next_back()
                && seen.insert(link.file_name.clone())
            {
                let is_for_another_python = line.contains(" Requires-Python ");
                links.push(Link {
                    yanked: line.contains("link: yanked for reason").then(String::new),
                    requires_python: is_for_another_python.then(|| "<0".to_owned()),
                    ..link
                });
            }
        }
        links
    }

    /// Whether a wheel's own METADATA excludes the Python that pip was given.
    pub fn needs_another_python(&self) -> bool {
        self.output.contains("requires a different Python")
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

    /// What every request would meet, if the failure of a download is of that kind.
    pub fn general_fault(&self) -> Option<Error> {
        let has_begun = self
            .line_with(&["Collecting ", "Processing ", NO_MATCH])
            .is_some();
        self.unreachable_index()
            .or_else(|| (!has_begun).then(|| self.fault()))
    }

    fn line_with(&self, signs: &[&str]) -> Option<&str> {
        let mut lines = self.output.lines().rev();
        lines.find(|line| signs.iter().any(|sign| line.contains(sign)))
    }

    pub fn unreachable_index(&self) -> Option<Error> {
        if let Some(line) = self.line_with(&["401 Error", "401 Client Error"]) {
            return Some(quoting(
                ErrorKind::Unauthorized,
                "pip's index wants a login",
                line,
            ));
        }
        // In debug output, pip says the same of an index that only lacks the project.
        let failed = self.line_with(&["Retrying (Retry(total=0", "Could not fetch URL"]);
        if let Some(line) = failed.filter(|line| !line.contains(" Client Error")) {
            return Some(quoting(
                ErrorKind::Unavailable,
                "pip cannot reach its index",
                line,
            ));
        }
        None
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
pub(super) fn requirement(name: &PackageName, version: &Version) -> String {
    format!("{}(=={})", name.normalized(), version.normalized())
}

/// pip quotes URLs, and urllib3 their paths, and either can hold a token.
fn quoting(kind: ErrorKind, words: &str, line: &str) -> Error {
    let line = without_url_paths(line.trim());
    let without_paths = line.split(' ').filter(|word| !word.starts_with('/'));
    let line = Vec::from_iter(without_paths).join(" ");
    fault(kind, format!("{words}: {}", shorten_path(&line)))
}
