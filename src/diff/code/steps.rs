//! The steps of comparing code, in order.

use super::changed::ChangedModule;
use super::parser::Parser;
use super::{api, conduct};
use crate::diff::delta::Delta;
use crate::diff::files::{FileDelta, WheelPair};
use crate::diff::paths::Tests;
use crate::error::Result;

/// Adds the API deltas and the alerts about code to a delta that has its files.
///
/// Following names takes one thread, so `meanwhile` gets the files for other work.
pub(in crate::diff) fn compare(
    delta: &mut Delta,
    wheels: &WheelPair<'_>,
    meanwhile: impl FnOnce(&mut [FileDelta]) -> Result<()> + Send,
) -> Result<()> {
    let parser = Parser::new(wheels);
    let tests = &wheels.sides().map(Tests::of);
    let changed = ChangedModule::all(delta.files(), tests, &parser)?;
    let mut alerts = conduct::alerts(&changed, &tests.old, &parser)?;
    let mut unexamined: Vec<_> = changed
        .into_iter()
        .filter_map(|module| module.unexamined())
        .collect();

    let (outcome, done_meanwhile) = wheels.engine().threads.join(
        move || api::compare(tests, &parser),
        || meanwhile(&mut delta.files),
    );
    let outcome = outcome?;
    done_meanwhile?;
    unexamined.extend(outcome.unexamined);
    alerts.extend(api::alert(&outcome.api, delta));
    wheels.check_interruption()?;

    delta.add_alerts(alerts);
    delta.api = Some(outcome.api);
    delta.unexamined = unexamined;
    Ok(())
}
