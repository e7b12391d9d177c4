//! `check`.

use crate::args::CheckArgs;
use crate::console::Console;
use crate::failure::Failure;
use crate::path_list;
use crate::reporting::Reporter;
use std::path::PathBuf;
use truewheel::verify::Target;
use truewheel::{Checker, Outcome};
use truewheel_cli::Given;

const DEFAULT_PATH: &str = "dist";

pub fn check(args: CheckArgs, console: &mut Console) -> Result<Outcome, Failure> {
    let mut listed = path_list::listed(args.files_from.as_deref(), &args.paths)?;
    if listed.is_empty() && args.paths.is_empty() {
        listed.push(default_path()?);
    }
    let all_paths = [&args.paths[..], &listed].concat();
    let mut reporter = Reporter::new(&args.output, console);
    let verifier = args.settings.verifier(&all_paths, console)?;
    let given = args.paths.iter().map(|argument| Given::parse(argument));
    let mut targets = args
        .by_name
        .with(&verifier, console, |by_name| by_name.targets(given))?;
    let is_any_fetched = args.paths.iter().any(|it| Given::is_to_fetch(it));
    targets.extend(listed.into_iter().map(Target::from));
    let checker = Checker::new().verifier(verifier);
    let checker = match args.source {
        Some(folder) => checker.source(folder),
        // The current folder is not what a published wheel was built from.
        None if args.no_source || is_any_fetched => checker,
        None => checker.source_if_named("."),
    };
    let summary = checker.check_all(targets, |report| {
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
