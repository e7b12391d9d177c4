//! `audit`.

use crate::args::{AuditArgs, ReportFormat};
use crate::console::Console;
use crate::failure::Failure;
use crate::reporting::Reporter;
use crate::telling::TellingFetcher;
use std::path::{Path, PathBuf};
use truewheel::{Auditor, Outcome, Report, Summary};
use truewheel_cli::python_folders;

pub fn audit(args: AuditArgs, console: &mut Console) -> Result<Outcome, Failure> {
    let mut environments = args.environments;
    if environments.is_empty() {
        environments.push(default_environment()?);
    }
    let mut targets = environments.clone();
    targets.extend(args.wheels.clone());
    let verifier = args.settings.verifier(&targets, console)?;
    let mut auditor = Auditor::new()
        .verifier(verifier.clone())
        .changes(args.show_changes);
    let mut fetcher = None;
    if args.fetch || auditor.lock().is_some() {
        let settings = args.fetching.settings().with_project_beside(auditor.lock());
        let fetcher = fetcher.insert(TellingFetcher::new(&settings, &verifier, &environments)?);
        auditor = auditor.provider(fetcher.clone()).only_locked(!args.fetch);
    }
    if let Some(wheels) = args.wheels {
        auditor = auditor.wheels(wheels);
    }
    if let Some(python) = args.bytecode {
        auditor = auditor.bytecode(find_program(&python)?);
    } else if !args.no_bytecode {
        auditor = auditor.bytecode_from(python_folders());
    }

    let audited = auditor.audit_all(&environments);
    if let Some(fetcher) = fetcher {
        fetcher.tell(console);
    }
    let reports = match audited {
        Ok(reports) => reports,
        Err(error) if args.output.format == ReportFormat::Text => return Err(error.into()),
        // A program that reads the output learns of the error there.
        Err(error) => vec![Report::from(error)],
    };
    let mut reporter = Reporter::new(&args.output, console);
    for report in &reports {
        reporter.report(report, console)?;
    }
    let summary = Summary::from_iter(&reports);
    reporter.finish(&summary, console)?;
    Ok(summary.outcome())
}

/// As a shell finds it.
fn find_program(name: &Path) -> Result<PathBuf, Failure> {
    which::which(name).map_err(|_| {
        let name = name.display();
        Failure::Usage(format!(
            "{name}: there is no such program; `--bytecode` takes a Python interpreter"
        ))
    })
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
