//! The line that ends a run of `verify` or `audit`.

use super::options::{Options, outcome_style};
use crate::report::{Level, Outcome, Summary};
use crate::text::{counted, grouped, size};
use std::io::{self, Write};

/// Writes the one line that ends a run.
pub fn summary_text(out: &mut dyn Write, summary: &Summary, options: &Options) -> io::Result<()> {
    let mut parts = vec![
        targets(summary),
        format!(
            "{} hashed ({})",
            counted(summary.files, "file"),
            size(summary.bytes)
        ),
    ];
    if let Some(installed) = summary.installed
        && installed.unverified > 0
    {
        let unverified = grouped(installed.unverified);
        parts.push(format!(
            "{unverified} unverified (bytecode, or no digest on record)"
        ));
    }
    for level in [Level::Error, Level::Warning, Level::Note] {
        if summary.findings(level) > 0 {
            parts.push(findings(summary, level, options));
        }
    }
    if summary.sdists() > 0 {
        parts.push(format!(
            "{} passed over",
            counted(summary.sdists(), "sdist")
        ));
    }
    let outcome = summary.outcome();
    let verdict = options.paint(outcome_style(outcome).bold(), outcome.to_string());
    writeln!(out, "{verdict}: {}", parts.join(", "))
}

fn targets(summary: &Summary) -> String {
    if let Some(installed) = summary.installed {
        let distributions = counted(installed.distributions, "distribution");
        return match installed.without_wheel {
            0 => distributions,
            count if count == installed.distributions => {
                format!("{distributions} (none has a wheel to be compared with)")
            }
            count => format!("{distributions} ({} without a wheel)", grouped(count)),
        };
    }
    let mut total = 0;
    let mut by_outcome = Vec::new();
    for outcome in [Outcome::Passed, Outcome::Failed, Outcome::Incomplete] {
        let count = summary.reports(outcome);
        if count > 0 {
            total += count;
            by_outcome.push(format!("{} {outcome}", grouped(count)));
        }
    }
    let noun = match summary.metadata_files {
        0 => "wheel",
        count if count == total => "METADATA file",
        _ => "target",
    };
    let targets = match summary.checked_sdists {
        0 => counted(total, noun),
        sdists if sdists == total => counted(sdists, "sdist"),
        sdists => format!(
            "{} and {}",
            counted(total - sdists, noun),
            counted(sdists, "sdist")
        ),
    };
    if by_outcome.len() > 1 {
        format!("{targets} ({})", by_outcome.join(", "))
    } else {
        targets
    }
}

fn findings(summary: &Summary, level: Level, options: &Options) -> String {
    let count = counted(summary.findings(level), level.id());
    let are_hidden = level == Level::Note && !options.verbose;
    if are_hidden && options.command_line {
        format!("{count} (see -v)")
    } else {
        count
    }
}
