//! `repair`.

use crate::Failure;
use crate::args::RepairArgs;
use crate::console::Console;
use crate::settings::RuleChoices;
use truewheel::{Outcome, Repairer, Wheel, render};

pub fn repair(args: RepairArgs, console: &mut Console) -> Result<Outcome, Failure> {
    let verifier = RuleChoices {
        allow: args.allow,
        ..RuleChoices::default()
    }
    .apply(args.engine.verifier(console));
    let repairer = Repairer::new()
        .verifier(verifier)
        .accept_all(args.accept_all)
        .dry_run(args.dry_run);
    let repair = args
        .accept
        .into_iter()
        .fold(repairer, Repairer::accept)
        .repair(&Wheel::open(args.wheel)?, args.out_dir)?;
    console.end_progress();
    let options = console.options().verbose(args.verbose);
    render::repair_text(console, &repair, &options)?;
    Ok(if repair.is_refused() {
        Outcome::Failed
    } else {
        Outcome::Passed
    })
}
