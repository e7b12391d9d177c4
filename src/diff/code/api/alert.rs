//! The one alert for all that surely breaks a caller.

use super::entries::brevity;
use crate::diff::alert::{Alert, AlertKind};
use crate::diff::api::{ApiChange, ApiDelta};
use crate::diff::change::Direction;
use crate::diff::delta::Delta;
use crate::text::counted;
use crate::wording::Wording;

pub(in crate::diff::code) fn alert(api: &ApiDelta, delta: &Delta) -> Option<Alert> {
    let sure: Vec<&ApiChange> = api.changes().iter().filter(|it| it.is_sure()).collect();
    let example = sure.iter().min_by_key(|change| brevity(change.name()).0)?;
    let changes = counted(sure.len(), "change");
    let release = small_release(delta).unwrap_or_default();
    let link = if sure.len() == 1 { ":" } else { ", such as" };
    let wording = Wording::new(&format!("{changes} can break a caller{release}{link} "))
        .value(&example.subject())
        .words(&format!(" ({})", example.kind()));
    Some(Alert::new(
        AlertKind::ApiRemoved,
        example.location.clone(),
        wording,
    ))
}

/// Words for a release whose number promises that nothing breaks.
fn small_release(delta: &Delta) -> Option<&'static str> {
    let old = delta.old_report().version()?;
    let new = delta.new_report().version()?;
    if delta.direction()? != Direction::Upgrade || old.is_prerelease() {
        return None;
    }
    if old.major() != new.major() {
        None
    } else if old.minor() != new.minor() {
        Some(" in a minor release")
    } else {
        Some(" in a patch release")
    }
}
