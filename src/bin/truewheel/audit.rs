//! `audit`.

use crate::args::{AuditArgs, ReportFormat};
use crate::console::Console;
use crate::failure::Failure;
use crate::reporting::Reporter;
use std::path::PathBuf;
use truewheel::{Auditor, Outcome, Report, Summary};

pub fn audit(args: AuditArgs, console: &mut Console) -> Result<Outcome, Failure> {
    let environment = match args.environment {
        Some(environment) => environment,
        None => default_environment()?,
    };
    let mut targets = vec![environment.clone()];
    targets.extend(args.wheels.clone());
    let verifier = args.settings.verifier(&targets, console)?;
    let mut auditor = Auditor::new().verifier(verifier);
    if let Some(wheels) = args.wheels {
        auditor = auditor.wheels(wheels);
    }

    let reports = match auditor.audit(&environment) {
        Ok(reports) => reports,
        Err(error) if args.output.format == ReportFormat::Text => return Err(error.into()),
        // A program that reads the output learns of the error there.
        Err(error) => vec![Report::from(error)],
    };
    let reporter = Reporter::new(&args.output, console);
    for report in &reports {
        reporter.report(report, console)?;
    }
    let summary = Summary::from_iter(&reports);
    reporter.finish(&summary, console)?;
    Ok(summary.outcome())
}

fn default_environment() -> Result<PathBuf, Failure> {
    if let Some(active) = std::env::var_os("VIRTUAL_ENV")
        && !active.is_empty()
    {
        return Ok(active.into());
    }
    let local = PathBuf::from(".venv");
    if local.exists() {
        return Ok(local);
    }
    Err(Failure::Usage(
        "name an environment: none is active, and there is no .venv here".into(),
    ))
}
