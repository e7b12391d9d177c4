//! Tying an alert about a hook or a module to the text of that file. Two wheels of one release can raise
//! the same message for other code, and a reviewer has to read both.

use super::alert::{Alert, AlertKind};
use crate::digest::Hash;
use crate::error::Result;
use crate::examine::ExaminedWheel;
use std::collections::{HashMap, HashSet};

/// Sets the digest of each alert about code that `wheel` has raised.
pub(super) fn add_text_digests(alerts: &mut [Alert], wheel: &ExaminedWheel<'_>) -> Result<()> {
    let digests = digests_in(wheel, alerts.iter())?;
    for alert in alerts {
        alert.text_digest = path_of_code(alert).and_then(|path| *digests.get(path)?);
    }
    Ok(())
}

/// Whether `wheel` has a file with other text where one of the alerts points.
#[cfg(feature = "code")]
pub(super) fn has_other_text(wheel: &ExaminedWheel<'_>, alerts: &[&Alert]) -> Result<bool> {
    let digests = digests_in(wheel, alerts.iter().copied())?;
    let known = HashSet::<_>::from_iter(alerts.iter().map(|it| (it.path(), it.text_digest)));
    Ok(digests
        .into_iter()
        .any(|(path, digest)| !known.contains(&(Some(path), digest))))
}

fn digests_in<'a, 'w>(
    wheel: &'w ExaminedWheel<'_>,
    alerts: impl Iterator<Item = &'a Alert>,
) -> Result<HashMap<&'w str, Option<Hash>>> {
    let paths = HashSet::<_>::from_iter(alerts.filter_map(path_of_code));
    let mut digests = HashMap::new();
    for file in wheel.files().filter(|it| paths.contains(&*it.member.name)) {
        digests.insert(&*file.member.name, wheel.text_digest(file)?);
    }
    Ok(digests)
}

fn path_of_code(alert: &Alert) -> Option<&str> {
    use AlertKind::{
        CapabilityAdded, CodeHidden, RunsOnImport, StartupHookAdded, StartupHookChanged,
    };
    let is_about_code = matches!(
        alert.kind(),
        CapabilityAdded | CodeHidden | RunsOnImport | StartupHookAdded | StartupHookChanged
    );
    alert.path().filter(|_| is_about_code)
}
