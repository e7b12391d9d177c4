//! Running pip once, and reading its output.

use crate::engine::Engine;
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::fetch::index::errors::fetch_error;
use crate::fetch::index::link_filter::MAX_YANK_REASON;
use crate::format::PackageName;
use crate::format::index_page::Link;
use crate::limits::Limit;
use crate::source::files;
use crate::text::{hosts_only, shorten, shorten_path, without_credentials};
use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use tempfile::TempDir;

/// With wheels only and no dependencies, pip runs no package's code.
pub(super) const DOWNLOAD: &[&str] = &[
    "download",
    "--no-deps",
    "--only-binary=:all:",
    "--progress-bar=off",
    "--dest=wheels",
];
/// Lists a project's files. Only pip's debug output (`-vv`) names them all, including the skipped ones.
pub(super) const LIST: &[&str] = &["index", "versions", "--pre", "-vv"];
const COMMON_OPTIONS: [&str; 3] = ["--no-input", "--no-color", "--disable-pip-version-check"];

/// This path resets a setting. An empty value would leave the configured one in force.
const EMPTY_FILE: &str = if cfg!(windows) { "nul" } else { "/dev/null" };
/// Overrides for user settings that would break the download or change the output that is parsed here.
/// Environment variables take precedence over pip's configuration files.
const OVERRIDES: [(&str, &str); 7] = [
    ("PIP_REQUIRE_VIRTUALENV", "0"),
    ("PIP_REQUIRE_VENV", "0"),
    ("PIP_REQUIRE_HASHES", "0"),
    ("PIP_CONSTRAINT", EMPTY_FILE),
    ("PIP_REQUIREMENT", EMPTY_FILE),
    ("PIP_QUIET", "0"),
    ("PIP_VERBOSE", "0"),
];
const POLL_INTERVAL: Duration = Duration::from_millis(10);
const NO_MATCH: &str = "No matching distribution found for ";

/// A finished run of pip. The files that it has downloaded are removed when this is dropped.
pub(super) struct PipRun {
    dir: TempDir,
    pub has_succeeded: bool,
    output: String,
}

impl PipRun {
    /// Runs [`DOWNLOAD`] for requirements, or [`LIST`] for a project.
    ///
    /// pip runs in an empty directory, so that no requirement is taken for a local path, and no
    /// local module replaces one of pip's.
    pub fn run(
        mut command: Command,
        action: &[&str],
        options: &[String],
        operands: &[String],
        engine: &Engine,
    ) -> Result<Self> {
        command.args(action).args(COMMON_OPTIONS).args(options);
        command.arg("--").args(operands);
        engine.interruption.check(Path::new(""))?;
        let dir = tempfile::tempdir().at(Path::new("a temporary directory"))?;
        let log_path = dir.path().join("output.txt");
        let log = File::create(&log_path).at(&log_path)?;
        command
            .envs(OVERRIDES)
            .env_remove("PIP_UPLOADED_PRIOR_TO")
            // A pip that is killed cannot remove its temporary files, so they go in this directory.
            .env("TMPDIR", dir.path())
            .current_dir(&dir)
            .stdin(Stdio::null())
            .stdout(log.try_clone().at(&log_path)?)
            .stderr(log);

        let program = PathBuf::from(command.get_program());
        let mut child = command.spawn().at(&program)?;
        let status = loop {
            if let Some(status) = child.try_wait().at(&program)? {
                break status;
            }
            if let Err(interruption) = engine.interruption.sleep(POLL_INTERVAL) {
                // Killing fails if pip has just ended by itself.
                let _ = child.kill().and_then(|()| child.wait());
                return Err(interruption);
            }
        };
        let output = files::read(&log_path, Limit::PageSize, &engine.limits)?;
        Ok(Self {
            dir,
            has_succeeded: status.success(),
            output: without_credentials(&String::from_utf8_lossy(&output)),
        })
    }

    pub fn files(&self) -> Result<Vec<PathBuf>> {
        files::children(&self.dir.path().join("wheels"))
    }

    /// The files that a listing names, each once. A file that pip skips because of its
    /// Requires-Python gets a Requires-Python that no version satisfies.
    pub fn links(&self) -> Result<Vec<Link>> {
        let mut seen = HashSet::new();
        let mut links = Vec::new();
        for line in self.output.lines().map(str::trim) {
            if !line.starts_with("Found link ") && !line.starts_with("Skipping link: ") {
                continue;
            }
            let words = line.split(' ').filter(|word| word.contains("://"));
            let mut found = words.filter_map(|word| Link::from_url(word.trim_end_matches(',')));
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
        match self.index_error() {
            Some(error) if links.is_empty() => Err(error),
            _ => Ok(links),
        }
    }

    /// Whether a wheel's own METADATA excludes the Python that pip was given.
    pub fn needs_another_python(&self) -> bool {
        self.output.contains("requires a different Python")
    }

    /// The reason for yanking, if pip has warned that the project's file is yanked.
    pub fn yank_reason(&self, name: &PackageName) -> Option<String> {
        let warning = format!("is a yanked version: '{}' candidate", name.normalized());
        let (_, after) = self.output.split_once(&warning)?;
        let next_line = after.lines().nth(1).unwrap_or_default().trim();
        let reason = next_line.strip_prefix("Reason for being yanked: ");
        let reason = reason.unwrap_or("").trim_start_matches("<none given>");
        Some(shorten(reason, MAX_YANK_REASON).into_owned())
    }

    /// The error of a failed download, if it does not depend on the requirements.
    pub fn error_for_all_requests(&self) -> Option<Error> {
        match self.line_with(&["Collecting ", "Processing ", NO_MATCH]) {
            Some(_) => self.index_error(),
            None => Some(self.index_error().unwrap_or_else(|| self.error())),
        }
    }

    fn line_with(&self, markers: &[&str]) -> Option<&str> {
        let mut lines = self.output.lines().rev();
        lines.find(|line| markers.iter().any(|marker| line.contains(marker)))
    }

    fn index_error(&self) -> Option<Error> {
        if let Some(line) = self.line_with(&["401 Error", "401 Client Error"]) {
            let summary = "pip's index requires credentials";
            return Some(quote_output(ErrorKind::Unauthorized, summary, line));
        }
        let line = self.line_with(&["Retrying (Retry(total=0", "Could not fetch URL"])?;
        // pip's debug output also says "Could not fetch URL" if the index only lacks the project.
        if line.contains(" Client Error") {
            return None;
        }
        let summary = "pip cannot reach its index";
        Some(quote_output(ErrorKind::Unavailable, summary, line))
    }

    /// The project that pip found no wheel for. pip stops at the first such project.
    pub fn unmatched_project(&self) -> Option<PackageName> {
        let (_, after) = self.output.split_once(NO_MATCH)?;
        let name = after.split(|c| !PackageName::allows(c)).next()?;
        name.parse().ok()
    }

    pub fn error(&self) -> Error {
        let mut lines = self.output.lines().filter(|line| !line.trim().is_empty());
        let error = lines.clone().find(|line| line.starts_with("ERROR"));
        let line = error.or(lines.next_back()).unwrap_or("no output");
        quote_output(ErrorKind::Unavailable, "pip failed", line)
    }
}

/// Makes an error from a line of output. pip prints URLs and urllib3 prints their paths. Both are
/// cut out, since they can hold a token.
fn quote_output(kind: ErrorKind, summary: &str, line: &str) -> Error {
    let line = hosts_only(line.trim());
    let without_paths = line.split(' ').filter(|word| !word.starts_with('/'));
    let line = Vec::from_iter(without_paths).join(" ");
    fetch_error(kind, format!("{summary}: {}", shorten_path(&line)))
}
