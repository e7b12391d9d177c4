//! The line that ends a run of `verify`, `check` or `audit`.

use super::options::{Options, outcome_style};
use crate::report::{Basis, BytecodeStatus, InstalledCounts, Level, Outcome, SiteBasis, Summary};
use crate::text::{counted, grouped, inert, size};
use std::io::{self, Write};

/// Writes the line that ends a run. After an audit, the line also says what the files were compared with.
pub fn summary_text(out: &mut dyn Write, summary: &Summary, options: &Options) -> io::Result<()> {
    let files = counted(summary.files, "file");
    let mut parts = vec![
        targets(summary),
        format!("{files} hashed ({})", size(summary.bytes)),
    ];
    if let Some(installed) = &summary.installed {
        if installed.unverified > 0 {
            parts.push(format!("{} unverified", grouped(installed.unverified)));
        }
        if installed.startup_hooks > 0 {
            parts.push(counted(installed.startup_hooks, "startup hook"));
        }
    }
    for level in [Level::Error, Level::Warning, Level::Note] {
        if summary.findings(level) > 0 {
            parts.push(findings(summary, level, options));
        }
    }
    if summary.sdists() > 0 {
        let sdists = counted(summary.sdists(), "sdist");
        parts.push(format!("{sdists} skipped"));
    }
    let outcome = summary.outcome();
    let verdict = options.paint(outcome_style(outcome).bold(), outcome.to_string());
    let mut clauses = vec![parts.join(", ")];
    if let Some(installed) = &summary.installed {
        clauses.extend(compared_with(installed, options));
        clauses.extend(bytecode(&installed.sites));
    }
    writeln!(out, "{verdict}: {}", clauses.join("; "))
}

/// Says what the distributions were compared with. Returns `None` if there are no distributions.
fn compared_with(installed: &InstalledCounts, options: &Options) -> Option<String> {
    let mut sources = Vec::new();
    for (basis, count) in &installed.compared_with {
        let source = match basis {
            Basis::LockedWheel => "the locked wheels",
            Basis::Wheel => "the original wheels",
            Basis::Record => "the installed RECORD files",
            Basis::PackageManager => "the file lists of dpkg or conda",
            Basis::Nothing => "no hashes",
        };
        if installed.compared_with.len() == 1 {
            sources.push(source.to_owned());
        } else {
            sources.push(format!("{source} for {}", grouped(*count)));
        }
    }
    if sources.is_empty() {
        return None;
    }
    let advice = if installed.sites.sought_wheels {
        ""
    } else if options.command_line {
        " (use --lock or --fetch to compare with the original wheels)"
    } else {
        " (not with the original wheels)"
    };
    Some(format!("compared with {}{advice}", sources.join(", ")))
}

/// Says which interpreters checked the bytecode, and whether any was left out.
fn bytecode(sites: &SiteBasis) -> Vec<String> {
    let mut interpreters = Vec::new();
    for interpreter in &sites.interpreters {
        let whose = if interpreter.own {
            "the environment's own "
        } else {
            ""
        };
        let path = inert(&interpreter.path);
        interpreters.push(format!("{whose}Python {} ({path})", interpreter.version));
    }
    let mut clauses = Vec::new();
    if !interpreters.is_empty() {
        clauses.push(format!("bytecode checked by {}", interpreters.join(", ")));
    }
    match sites.bytecode {
        BytecodeStatus::Checked => {}
        BytecodeStatus::Skipped => clauses.push("bytecode not checked".to_owned()),
        BytecodeStatus::Incomplete => {
            clauses.push("some bytecode could not be checked".to_owned());
        }
    }
    clauses
}

fn distributions(installed: &InstalledCounts) -> String {
    let mut remarks = Vec::new();
    match installed.without_wheel {
        0 => {}
        count if count == installed.distributions => {
            remarks.push("none has an original wheel to compare with".to_owned());
        }
        count => remarks.push(format!("{} without a wheel", grouped(count))),
    }
    if installed.incomplete > 0 {
        let count = grouped(installed.incomplete);
        remarks.push(format!("{count} could not be checked in full"));
    }
    let distributions = counted(installed.distributions, "distribution");
    if remarks.is_empty() {
        distributions
    } else {
        format!("{distributions} ({})", remarks.join(", "))
    }
}

fn targets(summary: &Summary) -> String {
    if let Some(installed) = &summary.installed {
        return distributions(installed);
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
        0 if summary.unknown_targets == 0 => "wheel",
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
    let always_shown = summary.installed.as_ref().map_or(0, |it| it.startup_hooks);
    let are_hidden =
        level == Level::Note && !options.verbose && summary.findings(level) != always_shown;
    if are_hidden && options.command_line {
        format!("{count} (see -v)")
    } else {
        count
    }
}
