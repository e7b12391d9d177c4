//! Annotations for GitHub Actions.

use super::finding::{groups, help, labelled_values};
use super::options::Options;
use crate::report::{Level, Report};
use crate::text::{counted, grouped, inert};
use std::io::{self, Write};

/// How many annotations of each level GitHub shows for a step. The others appear only in the step's log.
const SHOWN_BY_GITHUB: usize = 10;

/// The workflow commands for several reports. GitHub shows only ten annotations of each level, so the most useful ones
/// are written first.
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
    all: Vec<Annotation>,
}

impl Annotations {
    /// Makes an empty set of annotations.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a report's findings, cut short as [`report_text`](super::report_text) does.
    pub fn add(&mut self, report: &Report, options: &Options) {
        let target = report.target().to_string_lossy();
        let mut add = |level, title, lines: &[String], place_in_group, findings| {
            self.all.push(Annotation {
                level,
                command: workflow_command(level, &target, title, lines),
                place_in_group,
                findings,
            });
        };
        if let Some(error) = report.error() {
            add(Level::Error, "incomplete", &[error.to_string()], 0, 1);
        }
        for group in groups(report, options) {
            let level = group.first().level();
            let title = group.first().rule().id();
            for (place_in_group, finding) in group.shown.iter().enumerate() {
                // The log shows the message alone, so it names the target too.
                let mut lines = vec![format!("{target}: {}", finding.message())];
                for (label, value) in labelled_values(finding) {
                    lines.push(format!("{label} {value}"));
                }
                lines.push(format!("help: {}", help(finding, options)));
                add(level, title, &lines, place_in_group, 1);
            }
            if group.left_out > 0 {
                let count = grouped(group.left_out as u64);
                let line = format!("{target}: and {count} more {title}");
                add(level, title, &[line], group.shown.len(), group.left_out);
            }
        }
    }

    /// Writes all annotations that were added.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        for level in [Level::Error, Level::Warning, Level::Note] {
            let of_level = self.all.iter().filter(|each| each.level == level);
            let mut ordered: Vec<&Annotation> = of_level.collect();
            ordered.sort_by_key(|annotation| annotation.place_in_group);
            for (place, annotation) in ordered.iter().enumerate() {
                if place + 1 == SHOWN_BY_GITHUB && ordered.len() > SHOWN_BY_GITHUB {
                    write_count(out, level, &ordered[place..])?;
                }
                writeln!(out, "{}", annotation.command)?;
            }
        }
        Ok(())
    }
}

#[derive(Clone, Debug)]
struct Annotation {
    level: Level,
    command: String,
    /// The position among the annotations with the same rule and target.
    place_in_group: usize,
    /// How many findings the annotation stands for.
    findings: usize,
}

fn workflow_command(level: Level, file: &str, title: &str, lines: &[String]) -> String {
    let (name, file) = (command_name(level), escape_property(file));
    let lines: Vec<String> = lines.iter().map(|line| escape_message(line)).collect();
    format!("::{name} file={file},title={title}::{}", lines.join("%0A"))
}

fn write_count(out: &mut dyn Write, level: Level, rest: &[&Annotation]) -> io::Result<()> {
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
