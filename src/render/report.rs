//! The reports of `verify`, `check` and `audit` as text.

use super::finding::{Group, groups, help, labelled_values};
use super::options::{BOLD, CYAN, DIM, GREEN, Options, RED, level_style, outcome_style};
use crate::error::{Error, ErrorKind};
use crate::report::{ChangedFile, Finding, Report};
use crate::text::inert;
use anstyle::Style;
use std::borrow::Cow;
use std::io::{self, Write};

/// Writes a report as human-readable text. Unless the output is verbose, notes are left out and many findings of one
/// rule are cut short. The start-up hooks of an environment are always listed.
pub fn report_text(out: &mut dyn Write, report: &Report, options: &Options) -> io::Result<()> {
    let groups = groups(report, options);
    // An environment has too many distributions to list the ones that passed.
    let is_unremarkable =
        report.changes().is_empty() && report.kind().is_installed() && !options.verbose;
    if report.passed() && groups.is_empty() && (options.quiet || is_unremarkable) {
        return Ok(());
    }
    let outcome = report.outcome();
    let target = options.paint(BOLD, report.target().to_string_lossy());
    let verdict = options.paint(outcome_style(outcome), outcome.to_string());
    writeln!(out, "{target}: {verdict}")?;
    if let Some(error) = report.error() {
        write_error(out, error, report, options)?;
    }
    for group in groups {
        write_group(out, &group, options)?;
    }
    for change in report.changes() {
        write_change(out, change, options)?;
    }
    if options.verbose {
        let label = options.paint(DIM, "unverified");
        for path in report.unverified_paths() {
            writeln!(out, "  {label} {}", inert(path))?;
        }
    }
    Ok(())
}

fn write_change(out: &mut dyn Write, change: &ChangedFile, options: &Options) -> io::Result<()> {
    let title = format!(
        "{}, changes from the wheel to the installed file",
        change.path()
    );
    let title = options.paint(BOLD, title);
    let Some(hunks) = change.hunks() else {
        return writeln!(out, "  {title}: binary, or too large to show");
    };
    writeln!(out, "  {title}:")?;
    for line in hunks.split_terminator('\n') {
        let style = match line.as_bytes().first() {
            Some(b'@') => CYAN,
            Some(b'-') => RED,
            Some(b'+') => GREEN,
            _ => Style::new(),
        };
        writeln!(out, "    {}", options.paint(style, line))?;
    }
    Ok(())
}

fn write_error(
    out: &mut dyn Write,
    error: &Error,
    report: &Report,
    options: &Options,
) -> io::Result<()> {
    let cause = if error.path() == report.target() {
        inert(error.message())
    } else {
        Cow::Owned(error.to_string())
    };
    let label = options.paint(RED.bold(), "cannot check:");
    writeln!(out, "  {label} {cause}")?;
    let help = match error.limit() {
        Some(limit) => options.limit_help(limit),
        None if error.kind() == ErrorKind::Interpreter && options.command_line => {
            "pass an interpreter of the environment's exact Python version with `--bytecode \
             PYTHON`, or leave bytecode unverified with `--no-bytecode`"
                .to_owned()
        }
        None => return Ok(()),
    };
    writeln!(out, "    {}", options.help_line(&help))
}

fn write_group(out: &mut dyn Write, group: &Group<'_>, options: &Options) -> io::Result<()> {
    for finding in group.shown {
        write_finding(out, finding, options)?;
    }
    let first = group.first();
    if !group.left_out.is_empty() {
        let more = options.more(group.left_out.len(), first.rule().id());
        writeln!(out, "  {}", options.paint(DIM, more))?;
    }
    writeln!(out, "    {}", options.help_line(&help(first, options)))
}

fn write_finding(out: &mut dyn Write, finding: &Finding, options: &Options) -> io::Result<()> {
    let level = finding.level();
    let label = options.paint(level_style(level), format!("{level}[{}]", finding.rule()));
    let allowed = if finding.is_allowed() {
        " (allowed)"
    } else {
        ""
    };
    writeln!(out, "  {label} {}{allowed}", inert(finding.message()))?;

    let values = labelled_values(finding);
    let widths = values.iter().map(|(label, _)| label.len());
    let width = widths.max().unwrap_or(0);
    for (label, value) in values {
        writeln!(out, "    {label:width$} {}", inert(value))?;
    }
    Ok(())
}
