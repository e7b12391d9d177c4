//! `check`.

use crate::args::CheckArgs;
use crate::console::Console;
use crate::failure::Failure;
use crate::path_list;
use crate::reporting::Reporter;
use std::path::PathBuf;
use truewheel::{Checker, Outcome};

const DEFAULT_PATH: &str = "dist";

pub fn check(args: CheckArgs, console: &mut Console) -> Result<Outcome, Failure> {
    let mut paths = path_list::extend(args.paths, args.files_from.as_deref())?;
    if paths.is_empty() {
        paths.push(default_path()?);
    }
    let mut reporter = Reporter::new(&args.output, console);
    let verifier = args.settings.strict_verifier(&paths, console)?;
    let checker = Checker::new().verifier(verifier);
    let checker = match args.source {
        Some(folder) => checker.source(folder),
        None if args.no_source => checker,
        None => checker.source_if_named("."),
    };
    let summary = checker.check_all(&paths, |report| {
        reporter.report_while_read(&report, console)
    })?;
    reporter.finish(&summary, console)?;
    Ok(summary.outcome())
}

fn default_path() -> Result<PathBuf, Failure> {
    let path = PathBuf::from(DEFAULT_PATH);
    if path.exists() {
        return Ok(path);
    }
    Err(Failure::Usage(format!(
        "there is no {DEFAULT_PATH} folder here; build the project, or name its wheels"
    )))
}
