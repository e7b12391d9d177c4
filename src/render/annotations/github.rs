//! Annotations for GitHub Actions.

use super::{Annotation, Root};
use crate::render::finding::groups;
use crate::render::options::Options;
use crate::report::{Level, Report};
use crate::text::{counted, grouped, inert};
use std::io::{self, Write};
use std::path::Path;

/// How many annotations of each level GitHub shows for a step. The others appear only in the step's log.
const SHOWN_BY_GITHUB: usize = 10;

/// The workflow commands for several reports, or for a review. GitHub shows only ten annotations of each level, so the
/// most useful ones are written first.
///
/// Errors come first. The first finding of each rule and target comes before any second one. If a level has more than
/// ten annotations, the tenth says how many more are in the log.
///
/// ```
/// use truewheel::render::{Annotations, Options};
///
/// let report = truewheel::verify("fixtures/tampered/demo-1.0-py3-none-any.whl")?;
/// let mut annotations = Annotations::new();
/// annotations.add(&report, &Options::new());
/// let mut log = Vec::new();
/// annotations.write(&mut log)?;
/// assert!(log.starts_with(b"::error "));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Annotations {
    root: Root,
    all: Vec<Command>,
}

impl Annotations {
    /// Makes an empty set of annotations.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the paths that are added from now on relative to a directory, which is the top of the repository.
    #[must_use]
    pub fn relative_to(mut self, root: impl AsRef<Path>) -> Self {
        self.root = Root::new(root.as_ref());
        self
    }

    /// Adds a report's findings, cut short as [`report_text`](crate::render::report_text) does.
    pub fn add(&mut self, report: &Report, options: &Options) {
        let root = &self.root;
        self.all
            .extend(Annotation::of_error(report, root).map(|it| Command::new(&it, 0)));
        for group in groups(report, options) {
            let annotation = |finding| Annotation::of_finding(finding, report, root, options);
            for (place_in_group, finding) in group.shown.iter().enumerate() {
                self.all
                    .push(Command::new(&annotation(finding), place_in_group));
            }
            if let Some(next) = group.left_out.first() {
                let (count, target) = (group.left_out.len(), report.target().display());
                let message = vec![format!(
                    "{target}: and {} more {}",
                    grouped(count as u64),
                    next.rule()
                )];
                let others = Annotation {
                    message,
                    ..annotation(next)
                };
                self.all.push(Command {
                    findings: count,
                    ..Command::new(&others, group.shown.len())
                });
            }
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
        let all = super::review::annotations(review, gate, &self.root, options);
        let is_alike = |a: &Annotation, b: &Annotation| {
            (a.topic.id, &a.file, a.line) == (b.topic.id, &b.file, b.line)
        };
        for group in all.chunk_by(is_alike) {
            let commands = group
                .iter()
                .enumerate()
                .map(|(place, it)| Command::new(it, place));
            self.all.extend(commands);
        }
    }

    /// Writes all annotations that were added.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        for level in [Level::Error, Level::Warning, Level::Note] {
            let of_level = self.all.iter().filter(|each| each.level == level);
            let mut ordered: Vec<&Command> = of_level.collect();
            ordered.sort_by_key(|annotation| annotation.place_in_group);
            for (place, annotation) in ordered.iter().enumerate() {
                if place + 1 == SHOWN_BY_GITHUB && ordered.len() > SHOWN_BY_GITHUB {
                    write_count(out, level, &ordered[place..])?;
                }
                writeln!(out, "{}", annotation.text)?;
            }
        }
        Ok(())
    }
}

#[derive(Clone, Debug)]
struct Command {
    level: Level,
    text: String,
    /// The position among the annotations with the same rule and target.
    place_in_group: usize,
    /// How many findings the annotation stands for.
    findings: usize,
}

impl Command {
    fn new(annotation: &Annotation, place_in_group: usize) -> Self {
        let mut properties = Vec::new();
        properties.extend(
            annotation
                .file
                .as_ref()
                .map(|it| format!("file={}", escape_property(it))),
        );
        properties.extend(annotation.line.map(|line| format!("line={line}")));
        properties.push(format!("title={}", annotation.topic.id));
        let lines = Vec::from_iter(annotation.message.iter().map(|line| escape_message(line)));
        let name = command_name(annotation.level);
        Self {
            level: annotation.level,
            text: format!("::{name} {}::{}", properties.join(","), lines.join("%0A")),
            place_in_group,
            findings: 1,
        }
    }
}

fn write_count(out: &mut dyn Write, level: Level, rest: &[&Command]) -> io::Result<()> {
    let findings: usize = rest.iter().map(|annotation| annotation.findings).sum();
    let more = counted(findings, &format!("more {}", level.id()));
    let name = command_name(level);
    writeln!(out, "::{name} title=truewheel::and {more}; see the log")
}

fn command_name(level: Level) -> &'static str {
    match level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "notice",
    }
}

fn escape_message(text: &str) -> String {
    inert(text).replace('%', "%25")
}

fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}
