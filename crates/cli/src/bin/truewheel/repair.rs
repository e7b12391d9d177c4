//! `repair`.

use crate::args::RepairArgs;
use crate::console::Console;
use crate::failure::Failure;
use crate::signals::{self, CleanUp};
use truewheel::{Outcome, Repairer, Wheel, render};
use truewheel_cli::rule_choices::RuleChoices;

pub fn repair(args: RepairArgs, console: &mut Console) -> Result<Outcome, Failure> {
    let choices = RuleChoices {
        allow: args.allow,
        ..RuleChoices::default()
    };
    let verifier = choices
        .apply(args.engine.verifier(console))
        .cancellation(signals::token());
    let mut repairer = Repairer::new()
        .verifier(verifier)
        .accept_all(args.accept_all)
        .dry_run(args.dry_run);
    for paths in args.accept {
        repairer = repairer.accept(paths);
    }
    // A cancelled repair removes its temporary file, and one that has written its wheel must say so.
    std::mem::forget(CleanUp::begin());
    let repair = repairer.repair(&Wheel::open(args.wheel)?, args.out_dir)?;
    console.end_progress();

    let options = console.options().verbose(args.verbose);
    render::repair_text(console, &repair, &options)?;
    Ok(if repair.is_refused() {
        Outcome::Failed
    } else {
        Outcome::Passed
    })
}
