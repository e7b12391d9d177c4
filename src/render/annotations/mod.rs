//! Findings and alerts as annotations on the user's own files. `github` and `sarif` write them.

mod github;
#[cfg(feature = "code")]
mod review;
mod sarif;

pub use github::Annotations;
pub use sarif::Sarif;

use super::finding::{help, labelled_values};
use super::options::Options;
use crate::report::{Finding, Level, Report};
use crate::source::files;
use std::path::{Path, PathBuf};

/// One finding or alert, or something that could not be checked. Nothing in it is escaped yet.
#[derive(Clone, Debug)]
struct Annotation {
    level: Level,
    topic: Topic,
    /// The file to point at, if there is one.
    file: Option<String>,
    line: Option<usize>,
    /// The lines of the message.
    message: Vec<String>,
    /// Why an alert was accepted.
    acceptance: Option<String>,
}

/// A rule or a kind of alert.
#[derive(Clone, Copy, Debug)]
struct Topic {
    id: &'static str,
    meaning: &'static str,
    help: &'static str,
}

const INCOMPLETE: Topic = Topic {
    id: "incomplete",
    meaning: "Something could not be checked, so the result does not cover it.",
    help: "fix the cause that the message names, and run the command again",
};

impl Annotation {
    fn of_error(report: &Report, root: &Root) -> Option<Self> {
        Some(Self {
            level: Level::Error,
            topic: INCOMPLETE,
            file: Some(root.file_name(report.target())),
            line: None,
            message: vec![report.error()?.to_string()],
            acceptance: None,
        })
    }

    fn of_finding(finding: &Finding, report: &Report, root: &Root, options: &Options) -> Self {
        // A log shows the message alone, so it names the target too.
        let mut message = vec![format!(
            "{}: {}",
            report.target().display(),
            finding.message()
        )];
        for (label, value) in labelled_values(finding) {
            message.push(format!("{label} {value}"));
        }
        message.push(format!("help: {}", help(finding, options)));
        let rule = finding.rule();
        Self {
            level: finding.level(),
            topic: Topic {
                id: rule.id(),
                meaning: rule.meaning(),
                help: rule.help(),
            },
            file: Some(root.file_name(finding.source().unwrap_or(report.target()))),
            line: finding.source().and(finding.line()),
            message,
            acceptance: None,
        }
    }
}

/// The top of the repository, if it is known. Code hosts want each path to start there.
#[derive(Clone, Debug, Default)]
struct Root(Option<PathBuf>);

impl Root {
    fn new(directory: &Path) -> Self {
        Self(directory.canonicalize().ok())
    }

    /// A path outside the repository stays as it is.
    fn file_name(&self, path: &Path) -> String {
        self.relative_name(path)
            .unwrap_or_else(|| path.to_string_lossy().into_owned())
    }

    fn relative_name(&self, path: &Path) -> Option<String> {
        let root = self.0.as_ref()?;
        // A lock that is only in git has no canonical path.
        let absolute = path
            .canonicalize()
            .or_else(|_| std::path::absolute(path))
            .ok()?;
        let normalized = files::normalize_within(root, &absolute)?;
        let relative = normalized.strip_prefix(root).ok()?;
        let parts = Vec::from_iter(relative.iter().map(|part| part.to_string_lossy()));
        (!parts.is_empty()).then(|| parts.join("/"))
    }
}
