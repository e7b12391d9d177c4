//! `verify`.

use crate::args::VerifyArgs;
use crate::console::Console;
use crate::failure::Failure;
use crate::path_list;
use crate::reporting::Reporter;
use truewheel::Outcome;

pub fn verify(args: VerifyArgs, console: &mut Console) -> Result<Outcome, Failure> {
    let paths = path_list::extend(args.paths, args.files_from.as_deref())?;
    let mut reporter = Reporter::new(&args.output, console);
    let verifier = args.settings.verifier(&paths, console)?;
    let summary = verifier.verify_all(&paths, |report| {
        reporter.report_while_read(&report, console)
    })?;
    reporter.finish(&summary, console)?;
    Ok(summary.outcome())
}
