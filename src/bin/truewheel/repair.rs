//! `repair`.

use crate::args::RepairArgs;
use crate::console::Console;
use crate::failure::Failure;
use crate::shared::rule_choices::RuleChoices;
use truewheel::{CancellationToken, Outcome, Repairer, Wheel, render};

pub fn repair(args: RepairArgs, console: &mut Console) -> Result<Outcome, Failure> {
    let choices = RuleChoices {
        allow: args.allow,
        ..RuleChoices::default()
    };
    let verifier = choices
        .apply(args.engine.verifier(console))
        .cancellation(cancelled_by_signals());
    let mut repairer = Repairer::new()
        .verifier(verifier)
        .accept_all(args.accept_all)
        .dry_run(args.dry_run);
    for paths in args.accept {
        repairer = repairer.accept(paths);
    }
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

/// A cancelled repair removes its temporary file, which one that is killed cannot.
fn cancelled_by_signals() -> CancellationToken {
    let token = CancellationToken::new();
    let for_handler = token.clone();
    // Without a handler, the repair itself still works.
    let _ = ctrlc::set_handler(move || for_handler.cancel());
    token
}
