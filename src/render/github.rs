//! Annotations for GitHub Actions.

use super::options::Options;
use super::report::{runs, values};
use crate::report::{Level, Report};
use crate::text::{grouped, inert};
use std::io::{self, Write};

/// Writes a report's findings as workflow commands, cut short as [`report_text`](super::report_text) does.
pub fn report_github(out: &mut dyn Write, report: &Report, options: &Options) -> io::Result<()> {
    if report.passed() && options.quiet {
        return Ok(());
    }
    let target = report.target().to_string_lossy();
    let mut annotate = |level: Level, title: &str, lines: &[String]| {
        let command = if level == Level::Note {
            "notice"
        } else {
            level.id()
        };
        let file = data(&target).replace(':', "%3A").replace(',', "%2C");
        let message = Vec::from_iter(lines.iter().map(|line| data(line))).join("%0A");
        writeln!(out, "::{command} file={file},title={title}::{message}")
    };
    if let Some(error) = report.error() {
        annotate(Level::Error, "incomplete", &[error.to_string()])?;
    }
    for (run, more) in runs(report, options) {
        for finding in run {
            // The log shows the message alone, so it names the target too.
            let mut lines = vec![format!("{target}: {}", finding.message())];
            lines.extend(
                values(finding)
                    .into_iter()
                    .flatten()
                    .map(|(label, value)| format!("{label} {value}")),
            );
            lines.push(format!("help: {}", finding.help()));
            annotate(finding.level(), finding.rule().id(), &lines)?;
        }
        if more > 0 {
            let rule = run[0].rule().id();
            annotate(
                run[0].level(),
                rule,
                &[format!(
                    "{target}: and {} more {rule}",
                    grouped(more as u64)
                )],
            )?;
        }
    }
    Ok(())
}

fn data(text: &str) -> String {
    inert(text).replace('%', "%25")
}
