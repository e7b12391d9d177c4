//! `verify`.

use crate::args::VerifyArgs;
use crate::console::Console;
use crate::failure::Failure;
use crate::path_list;
use crate::reporting::Reporter;
use truewheel::{Outcome, Target};

pub fn verify(args: VerifyArgs, console: &mut Console) -> Result<Outcome, Failure> {
    let listed = path_list::listed(args.files_from.as_deref(), &args.paths)?;
    let all_paths = [&args.paths[..], &listed].concat();
    let mut reporter = Reporter::new(&args.output, console);
    let verifier = args.settings.verifier(&all_paths, console)?;
    let mut targets = args.by_name.targets(&args.paths, &verifier, console)?;
    targets.extend(listed.into_iter().map(Target::new).map(Ok));
    let summary = verifier.verify_targets(targets, |report| {
        reporter.report_while_read(&report, console)
    })?;
    reporter.finish(&summary, console)?;
    Ok(summary.outcome())
}
