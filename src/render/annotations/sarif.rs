//! A log in SARIF 2.1.0, which code scanning services and editors read.

use super::{Annotation, INCOMPLETE, Root, Topic};
use crate::render::finding::groups;
use crate::render::json::write_line;
use crate::render::options::Options;
use crate::report::{Level, Report};
use crate::text::inert;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

/// The characters of a path that a URI has to escape.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// A SARIF 2.1.0 log of several reports, or of a review.
///
/// ```
/// use truewheel::render::{Options, Sarif};
///
/// let report = truewheel::verify("fixtures/tampered/demo-1.0-py3-none-any.whl")?;
/// let mut sarif = Sarif::new();
/// sarif.add(&report, &Options::new());
/// let mut log = Vec::new();
/// sarif.write(&mut log)?;
/// assert!(String::from_utf8(log)?.contains(r#""ruleId":"hash-mismatch""#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Sarif {
    root: Root,
    results: Vec<Annotation>,
}

impl Sarif {
    /// Makes an empty log.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the paths that are added from now on relative to a directory, which is the top of the repository.
    #[must_use]
    pub fn relative_to(mut self, root: impl AsRef<Path>) -> Self {
        self.root = Root::new(root.as_ref());
        self
    }

    /// Adds a report's findings. Notes are left out unless the options are verbose.
    pub fn add(&mut self, report: &Report, options: &Options) {
        let root = &self.root;
        self.results.extend(Annotation::of_error(report, root));
        for group in groups(report, options) {
            let findings = group.shown.iter().chain(group.left_out);
            self.results
                .extend(findings.map(|it| Annotation::of_finding(it, report, root, options)));
        }
    }

    /// Adds a review's alerts, and what it could not examine. Those that fail the gate are errors.
    #[cfg(feature = "code")]
    pub fn add_review(
        &mut self,
        review: &crate::review::Review,
        gate: &crate::gate::Gate,
        options: &Options,
    ) {
        self.results.extend(super::review::annotations(
            review, gate, &self.root, options,
        ));
    }

    /// Writes the log as one line of JSON.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let topics = BTreeMap::from_iter(self.results.iter().map(|it| (it.topic.id, it.topic)));
        let is_a_failure =
            |it: &Annotation| it.topic.id == INCOMPLETE.id && it.level == Level::Error;
        let driver = json!({
            "name": "truewheel",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": Vec::from_iter(topics.values().map(rule)),
        });
        let run = json!({
            "tool": { "driver": driver },
            "invocations": [{ "executionSuccessful": !self.results.iter().any(is_a_failure) }],
            "results": Vec::from_iter(self.results.iter().map(result)),
        });
        write_line(out, &json!({ "version": "2.1.0", "runs": [run] }))
    }
}

fn rule(topic: &Topic) -> Value {
    json!({
        "id": topic.id,
        "shortDescription": { "text": topic.id },
        "fullDescription": { "text": plain_text(topic.meaning) },
        "help": { "text": plain_text(topic.help) },
    })
}

fn result(annotation: &Annotation) -> Value {
    let lines = Vec::from_iter(annotation.message.iter().map(|line| plain_text(line)));
    let mut result = json!({
        "ruleId": annotation.topic.id,
        "level": annotation.level.id(),
        "message": { "text": lines.join("\n") },
    });
    if let Some(file) = &annotation.file {
        let mut location = json!({ "artifactLocation": { "uri": uri(file) } });
        if let Some(line) = annotation.line.filter(|line| *line > 0) {
            location["region"] = json!({ "startLine": line });
        }
        result["locations"] = json!([{ "physicalLocation": location }]);
    }
    if let Some(reason) = &annotation.acceptance {
        result["suppressions"] = json!([{ "kind": "external", "justification": inert(reason) }]);
    }
    result
}

/// In SARIF, braces start a placeholder and `[text](target)` is a link, even in plain text.
fn plain_text(text: &str) -> String {
    let text = inert(text).replace('{', "{{").replace('}', "}}");
    if !text.contains("](") {
        return text;
    }
    text.replace('\\', "\\\\")
        .replace('[', "\\[")
        .replace(']', "\\]")
}

fn uri(file: &str) -> String {
    let with_slashes = file.replace(std::path::MAIN_SEPARATOR, "/");
    let encoded = utf8_percent_encode(&with_slashes, ESCAPED).to_string();
    if Path::new(file).is_absolute() {
        format!("file:///{}", encoded.trim_start_matches('/'))
    } else {
        encoded
    }
}
