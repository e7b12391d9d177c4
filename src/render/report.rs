//! The reports of `verify` and `audit`.

use super::json::{self, SCHEMA};
use super::options::{BOLD, DIM, GREEN, Options, RED, YELLOW, level_style};
use crate::report::{Finding, Level, Outcome, Report, Rule, Summary};
use crate::text::{counted, grouped, inert, size};
use anstyle::Style;
use serde::Serialize;
use std::borrow::Cow;
use std::io::{self, Write};

fn outcome_style(outcome: Outcome) -> Style {
    match outcome {
        Outcome::Passed => GREEN,
        Outcome::Failed => RED.bold(),
        Outcome::Incomplete => YELLOW.bold(),
    }
}

/// The findings to show, in runs of one rule, each with the number left out of it.
pub(super) fn runs<'a>(report: &'a Report, options: &Options) -> Vec<(&'a [Finding], usize)> {
    let kind = |finding: &Finding| (finding.level(), finding.rule(), finding.help());
    let wanted = |run: &&[Finding]| {
        options.verbose || run[0].level() != Level::Note || run[0].rule() == Rule::LimitExceeded
    };
    let runs = report
        .findings()
        .chunk_by(|a, b| kind(a) == kind(b))
        .filter(wanted);
    runs.map(|run| {
        options.abridge(
            run,
            if run[0].level() == Level::Error {
                10
            } else {
                4
            },
            3,
        )
    })
    .collect()
}

/// The two values of a finding, each with a word for it.
pub(super) fn values(finding: &Finding) -> Option<[(&'static str, &str); 2]> {
    let [claimed, found] = match finding.rule() {
        Rule::HashMismatch => ["recorded", "actual"],
        Rule::LockMismatch => ["locked", "actual"],
        Rule::TagMismatch | Rule::WheelNonconforming => ["file name", "WHEEL"],
        Rule::SidecarMismatch => ["METADATA", "sidecar"],
        Rule::OriginMismatch => ["wheel", "installed"],
        Rule::ReleaseInconsistent => ["only there", "only here"],
        // The other messages give the values themselves.
        _ => return None,
    };
    Some([(claimed, finding.expected()?), (found, finding.actual()?)])
}

/// Writes a report for people. A long run of one rule is cut short and notes are left out, unless verbose.
pub fn report_text(out: &mut dyn Write, report: &Report, options: &Options) -> io::Result<()> {
    let (runs, outcome) = (runs(report, options), report.outcome());
    // An environment has too many distributions to list the sound ones.
    let unremarkable = runs.is_empty() && report.unverified().is_some() && !options.verbose;
    if report.passed() && (options.quiet || unremarkable) {
        return Ok(());
    }
    let target = options.paint(BOLD, report.target().to_string_lossy());
    writeln!(
        out,
        "{target}: {}",
        options.paint(outcome_style(outcome), outcome.to_string())
    )?;
    if let Some(error) = report.error() {
        let cause = if error.path() == report.target() {
            inert(error.message())
        } else {
            error.to_string().into()
        };
        writeln!(
            out,
            "  {} {cause}",
            options.paint(RED.bold(), "cannot check:")
        )?;
    }
    for (run, more) in runs {
        let (level, rule) = (run[0].level(), run[0].rule());
        for finding in run {
            let allowed = if finding.is_allowed() {
                " (allowed)"
            } else {
                ""
            };
            writeln!(
                out,
                "  {} {}{allowed}",
                options.paint(level_style(level), format!("{level}[{rule}]")),
                inert(finding.message())
            )?;
            if let Some(values) = values(finding) {
                let width = values[0].0.len().max(values[1].0.len());
                values.iter().try_for_each(|(label, value)| {
                    writeln!(out, "    {label:width$} {}", inert(value))
                })?;
            }
        }
        if more > 0 {
            writeln!(
                out,
                "  {}",
                options.paint(
                    DIM,
                    format!("… and {} more {rule} (-v lists all)", grouped(more as u64))
                )
            )?;
        }
        writeln!(
            out,
            "    {} {}",
            options.paint(BOLD, "help:"),
            run[0].help()
        )?;
    }
    Ok(())
}

/// Writes the one line that ends a run.
pub fn summary_text(out: &mut dyn Write, summary: &Summary, options: &Options) -> io::Result<()> {
    let outcomes = [Outcome::Passed, Outcome::Failed, Outcome::Incomplete]
        .map(|outcome| (outcome, summary.reports(outcome)));
    let mut parts = Vec::new();
    if summary.unverified.is_some() {
        parts.push(counted(summary.distributions, "distribution"));
    } else {
        let total = counted(
            outcomes.iter().map(|(_, count)| count).sum::<u64>(),
            "wheel",
        );
        let each = outcomes
            .iter()
            .filter(|(_, count)| *count > 0)
            .map(|(outcome, count)| format!("{} {outcome}", grouped(*count)));
        let each = Vec::from_iter(each);
        parts.push(if each.len() > 1 {
            format!("{total} ({})", each.join(", "))
        } else {
            total
        });
    }
    parts.push(format!(
        "{} hashed ({})",
        counted(summary.files, "file"),
        size(summary.bytes)
    ));
    if let Some(unverified) = summary.unverified.filter(|count| *count > 0) {
        parts.push(format!(
            "{} unverified (bytecode, or no digest on record)",
            grouped(unverified)
        ));
    }
    for level in [Level::Error, Level::Warning, Level::Note]
        .into_iter()
        .filter(|level| summary.findings(*level) > 0)
    {
        let hint = if level == Level::Note && !options.verbose {
            " (see -v)"
        } else {
            ""
        };
        parts.push(counted(summary.findings(level), level.id()) + hint);
    }
    if summary.sdists() > 0 {
        parts.push(format!(
            "{} passed over",
            counted(summary.sdists(), "sdist")
        ));
    }
    let outcome = summary.outcome();
    writeln!(
        out,
        "{}: {}",
        options.paint(outcome_style(outcome).bold(), outcome.to_string()),
        parts.join(", ")
    )
}

#[derive(Serialize)]
struct ReportJson<'a> {
    schema: u32,
    target: Cow<'a, str>,
    name: Option<&'a str>,
    version: Option<&'a str>,
    outcome: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    files: u64,
    bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    unverified: Option<u64>,
    findings: Vec<FindingJson<'a>>,
}

#[derive(Serialize)]
struct FindingJson<'a> {
    rule: &'a str,
    level: &'a str,
    allowed: bool,
    path: Option<&'a str>,
    line: Option<usize>,
    expected: Option<&'a str>,
    actual: Option<&'a str>,
    message: &'a str,
    help: &'a str,
}

/// Writes a report as one line of JSON, with every finding.
pub fn report_json(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let findings = report.findings().iter().map(|finding| FindingJson {
        rule: finding.rule().id(),
        level: finding.level().id(),
        allowed: finding.is_allowed(),
        path: finding.path(),
        line: finding.line(),
        expected: finding.expected(),
        actual: finding.actual(),
        message: finding.message(),
        help: finding.help(),
    });
    let object = ReportJson {
        schema: SCHEMA,
        target: report.target().to_string_lossy(),
        name: report.name().map(|name| name.as_str()),
        version: report.version().map(|version| version.as_str()),
        outcome: report.outcome().to_string(),
        error: report.error().map(ToString::to_string),
        files: report.files(),
        bytes: report.bytes(),
        unverified: report.unverified(),
        findings: findings.collect(),
    };
    json::write_line(out, &object)
}
