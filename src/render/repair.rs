//! The output of `repair`.

use super::options::{BOLD, DIM, GREEN, Options, RED, YELLOW};
use crate::repair::Repair;
use crate::report::Finding;
use crate::text::{counted, inert};
use std::io::{self, Write};

/// When one rule has more than `MOST_FINDINGS` findings, only `SAMPLE` of them are shown.
const MOST_FINDINGS: usize = 4;
const SAMPLE: usize = 3;

/// Writes what a repair changed, or what prevents the repair.
pub fn repair_text(out: &mut dyn Write, repair: &Repair, options: &Options) -> io::Result<()> {
    let target = repair.target().to_string_lossy();
    writeln!(out, "{}", options.paint(BOLD, target))?;
    if !repair.obstacles().is_empty() {
        let label = options.paint(RED.bold(), "cannot fix");
        write_findings(out, &label, repair.obstacles(), options)?;
        let refused = options.paint(RED.bold(), "refused");
        return writeln!(
            out,
            "{refused}: rewriting RECORD cannot fix this wheel, so nothing was written"
        );
    }

    let tense = if repair.output().is_some() {
        "fixed"
    } else {
        "to fix"
    };
    write_findings(out, &options.paint(GREEN, tense), repair.mended(), options)?;
    // Every change is listed, so that the user accepts none without seeing it.
    for change in repair.changes() {
        let verdict = if change.is_accepted() {
            options.paint(YELLOW, "accepted")
        } else {
            options.paint(RED.bold(), "not accepted")
        };
        let path = inert(change.path());
        writeln!(out, "  {verdict}: {} {path}", change.kind())?;
    }

    let (Some(output), Some(new_hash)) = (repair.output(), repair.new_hash()) else {
        return writeln!(out, "{}", why_unwritten(repair, options));
    };
    writeln!(out, "  old sha256 {}", repair.old_hash().to_hex())?;
    writeln!(out, "  new sha256 {}", new_hash.to_hex())?;
    let done = if repair.is_needless() {
        "RECORD is already correct; copied to"
    } else {
        "repaired and verified:"
    };
    let done = options.paint(GREEN.bold(), done);
    writeln!(out, "{done} {}", inert(&output.to_string_lossy()))
}

fn why_unwritten(repair: &Repair, options: &Options) -> String {
    if repair.is_needless() {
        return "dry run: RECORD is already correct".to_owned();
    }
    if !repair.is_refused() {
        return "dry run: RECORD can be repaired, and nothing was written".to_owned();
    }
    let unaccepted = repair.changes().iter().filter(|it| !it.is_accepted());
    let changes = counted(unaccepted.count(), "change");
    let refused = options.paint(RED.bold(), "refused");
    let next_step = if options.command_line {
        "pass --accept GLOB or --accept-all"
    } else {
        "accept those that are intended"
    };
    format!("{refused}: nothing was written; look at the {changes}, then {next_step}")
}

fn write_findings(
    out: &mut dyn Write,
    label: &str,
    findings: &[Finding],
    options: &Options,
) -> io::Result<()> {
    for of_one_rule in findings.chunk_by(|a, b| a.rule() == b.rule()) {
        let rule = of_one_rule[0].rule();
        let (shown, left_out) = options.abridge(of_one_rule, MOST_FINDINGS, SAMPLE);
        for finding in shown {
            writeln!(out, "  {label} [{rule}] {}", inert(finding.message()))?;
        }
        if left_out > 0 {
            let more = options.more(left_out, rule.id());
            writeln!(out, "  {}", options.paint(DIM, more))?;
        }
    }
    Ok(())
}
