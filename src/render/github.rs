//! Annotations for GitHub Actions.

use super::finding::{groups, help, labelled_values};
use super::options::Options;
use crate::report::{Level, Report};
use crate::text::{grouped, inert};
use std::io::{self, Write};

/// Writes a report's findings as workflow commands, cut short as [`report_text`](super::report_text)
/// does.
pub fn report_github(out: &mut dyn Write, report: &Report, options: &Options) -> io::Result<()> {
    if report.passed() && options.quiet {
        return Ok(());
    }
    let target = report.target().to_string_lossy();
    if let Some(error) = report.error() {
        annotate(
            out,
            &target,
            Level::Error,
            "incomplete",
            &[error.to_string()],
        )?;
    }
    for group in groups(report, options) {
        let level = group.first().level();
        let rule = group.first().rule().id();
        for finding in group.shown {
            // The log shows the message alone, so it names the target too.
            let mut lines = vec![format!("{target}: {}", finding.message())];
            for value in labelled_values(finding) {
                lines.push(format!("{} {}", value.label, value.text));
            }
            lines.push(format!("help: {}", help(finding, options)));
            annotate(out, &target, level, rule, &lines)?;
        }
        if group.left_out > 0 {
            let more = format!(
                "{target}: and {} more {rule}",
                grouped(group.left_out as u64)
            );
            annotate(out, &target, level, rule, &[more])?;
        }
    }
    Ok(())
}

fn annotate(
    out: &mut dyn Write,
    file: &str,
    level: Level,
    title: &str,
    lines: &[String],
) -> io::Result<()> {
    let command = match level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "notice",
    };
    let lines: Vec<String> = lines.iter().map(|line| escape_message(line)).collect();
    writeln!(
        out,
        "::{command} file={},title={title}::{}",
        escape_property(file),
        lines.join("%0A")
    )
}

fn escape_message(text: &str) -> String {
    inert(text).replace('%', "%25")
}

fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}
