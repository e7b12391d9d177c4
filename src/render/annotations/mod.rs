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
use std::path::{Component, Path};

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
    fn of_error(report: &Report, root: Option<&Path>) -> Option<Self> {
        Some(Self {
            level: Level::Error,
            topic: INCOMPLETE,
            file: Some(file_name(report.target(), root)),
            line: None,
            message: vec![report.error()?.to_string()],
            acceptance: None,
        })
    }

    fn of_finding(
        finding: &Finding,
        report: &Report,
        root: Option<&Path>,
        options: &Options,
    ) -> Self {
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
            file: Some(file_name(finding.source().unwrap_or(report.target()), root)),
            line: finding.source().and(finding.line()),
            message,
            acceptance: None,
        }
    }
}

/// Spells a path from the top of the repository, as code hosts want it. A path outside stays as it is.
fn file_name(path: &Path, root: Option<&Path>) -> String {
    let inside = || {
        let absolute = path
            .canonicalize()
            .or_else(|_| std::path::absolute(path))
            .ok()?;
        let relative = absolute.strip_prefix(root?.canonicalize().ok()?).ok()?;
        let parts = relative.components().filter(|it| *it != Component::CurDir);
        Some(Vec::from_iter(parts.map(|it| it.as_os_str().to_string_lossy())).join("/"))
    };
    root.and_then(|_| inside())
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| path.to_string_lossy().into_owned())
}
