//! `verify`.

use crate::args::VerifyArgs;
use crate::console::Console;
use crate::failure::Failure;
use crate::path_list;
use crate::reporting::Reporter;
use std::io;
use truewheel::Outcome;

pub fn verify(args: VerifyArgs, console: &mut Console) -> Result<Outcome, Failure> {
    let mut paths = args.paths;
    if let Some(list) = &args.files_from {
        let failure = |cause: &str| Failure::Usage(format!("{}: {cause}", list.display()));
        match path_list::read(list) {
            Ok(listed) => paths.extend(listed),
            Err(error) => return Err(failure(&error.to_string())),
        }
        if paths.is_empty() {
            return Err(failure("the list names no path"));
        }
    }
    let mut reporter = Reporter::new(&args.output, console);
    let verifier = args.settings.verifier(&paths, console)?;
    let summary = verifier.verify_all(&paths, |report| {
        // With nobody reading, the remaining wheels are not worth checking.
        if console.is_closed() {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        reporter.report(&report, console)
    })?;
    reporter.finish(&summary, console)?;
    Ok(summary.outcome())
}
