//! The steps of comparing code, in order.

use super::changed::ChangedModule;
use super::parser::Parser;
use super::{api, conduct};
use crate::diff::delta::Delta;
use crate::diff::files::WheelPair;
use crate::diff::paths::Tests;
use crate::error::Result;

/// Adds the API deltas and the alerts about code to a delta that has its files.
pub(in crate::diff) fn compare(delta: &mut Delta, wheels: &WheelPair<'_>) -> Result<()> {
    let parser = Parser::new(wheels);
    let tests = wheels.sides().map(Tests::of);
    let changed = ChangedModule::all(delta.files(), &tests, &parser)?;
    let mut alerts = conduct::alerts(&changed, &tests.old, &parser)?;
    let mut unexamined: Vec<_> = changed
        .iter()
        .filter_map(ChangedModule::unexamined)
        .collect();

    let outcome = api::compare(&tests, &parser)?;
    unexamined.extend(outcome.unexamined);
    alerts.extend(api::alert(&outcome.api, delta));
    wheels.check_interruption()?;

    delta.add_alerts(alerts);
    delta.api = Some(outcome.api);
    delta.unexamined = unexamined;
    Ok(())
}
