//! `verify`.

use crate::args::VerifyArgs;
use crate::console::Console;
use crate::failure::Failure;
use crate::path_list;
use crate::reporting::Reporter;
use truewheel::Outcome;
use truewheel::verify::Target;
use truewheel_cli::Given;

pub fn verify(args: VerifyArgs, console: &mut Console) -> Result<Outcome, Failure> {
    let listed = path_list::listed(args.files_from.as_deref(), &args.paths)?;
    let all_paths = [&args.paths[..], &listed].concat();
    let mut reporter = Reporter::new(&args.output, console);
    let verifier = args.settings.verifier(&all_paths, console)?;
    let given = args.paths.iter().map(|argument| Given::parse(argument));
    let mut targets = args
        .by_name
        .with(&verifier, console, |by_name| by_name.targets(given))?;
    targets.extend(listed.into_iter().map(Target::from));
    let summary = verifier.verify_all(targets, |report| {
        reporter.report_while_read(&report, console)
    })?;
    reporter.finish(&summary, console)?;
    Ok(summary.outcome())
}
