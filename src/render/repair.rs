//! The output of `repair`.

use super::options::{BOLD, DIM, GREEN, Options, RED, YELLOW};
use crate::repair::{Discrepancy, Repair};
use crate::report::Finding;
use crate::text::{counted, grouped, inert};
use std::io::{self, Write};

/// Writes what a repair changed, or what stands in its way.
pub fn repair_text(out: &mut dyn Write, repair: &Repair, options: &Options) -> io::Result<()> {
    writeln!(
        out,
        "{}",
        options.paint(BOLD, repair.target().to_string_lossy())
    )?;
    if !repair.obstacles().is_empty() {
        write_findings(
            out,
            &options.paint(RED.bold(), "cannot mend"),
            repair.obstacles(),
            options,
        )?;
        return writeln!(
            out,
            "{}: a new RECORD cannot mend this wheel, so nothing was written",
            options.paint(RED.bold(), "refused")
        );
    }
    let done = repair.output().is_some();
    write_findings(
        out,
        &options.paint(GREEN, if done { "mended" } else { "to mend" }),
        repair.mended(),
        options,
    )?;
    // Every change is listed, since the point is that none is blessed unseen.
    for change in repair.changes() {
        let verdict = if change.is_accepted() {
            options.paint(YELLOW, "accepted")
        } else {
            options.paint(RED.bold(), "not accepted")
        };
        writeln!(
            out,
            "  {verdict}: {} {}",
            change.kind(),
            inert(change.path())
        )?;
    }
    let (Some(output), Some(new_hash)) = (repair.output(), repair.new_hash()) else {
        return match repair
            .changes()
            .iter()
            .filter(|change| !Discrepancy::is_accepted(change))
            .count()
        {
            0 if repair.is_needless() => writeln!(out, "dry run: RECORD is right already"),
            0 => writeln!(
                out,
                "dry run: RECORD can be repaired, and nothing was written"
            ),
            count => {
                let (refused, changes) = (
                    options.paint(RED.bold(), "refused"),
                    counted(count, "change"),
                );
                writeln!(
                    out,
                    "{refused}: nothing was written; look at the {changes}, then pass --accept GLOB or --accept-all"
                )
            }
        };
    };
    writeln!(
        out,
        "  old sha256 {}\n  new sha256 {}",
        repair.old_hash().to_hex(),
        new_hash.to_hex()
    )?;
    let verb = if repair.is_needless() {
        "RECORD is right already; copied to"
    } else {
        "repaired and verified:"
    };
    writeln!(
        out,
        "{} {}",
        options.paint(GREEN.bold(), verb),
        inert(&output.to_string_lossy())
    )
}

fn write_findings(
    out: &mut dyn Write,
    label: &str,
    findings: &[Finding],
    options: &Options,
) -> io::Result<()> {
    for run in findings.chunk_by(|a, b| a.rule() == b.rule()) {
        let (shown, more) = options.abridge(run, 4, 3);
        shown.iter().try_for_each(|finding| {
            writeln!(
                out,
                "  {label} [{}] {}",
                finding.rule(),
                inert(finding.message())
            )
        })?;
        if more > 0 {
            writeln!(
                out,
                "  {}",
                options.paint(
                    DIM,
                    format!(
                        "… and {} more {} (-v lists all)",
                        grouped(more as u64),
                        run[0].rule()
                    )
                )
            )?;
        }
    }
    Ok(())
}
