//! All the alerts that need the wheels' content.

use super::{commands, content, files, hooks};
use crate::diff::alert::Alert;
use crate::diff::delta::Delta;
use crate::diff::files::WheelPair;
use crate::error::Result;

/// The result is unfinished if the run is interrupted.
pub(in crate::diff) fn content_alerts(delta: &Delta, wheels: &WheelPair<'_>) -> Result<Vec<Alert>> {
    let mut alerts = hooks::alerts(delta.files(), wheels)?;
    for file in wheels.engine().interruption.until_due(delta.files()) {
        alerts.extend(files::alerts(file));
    }
    alerts.extend(commands::alerts(delta, wheels));
    alerts.extend(content::alerts(delta.files(), wheels));
    Ok(alerts)
}
