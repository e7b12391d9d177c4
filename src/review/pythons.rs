//! Whether a new Requires-Python matters to a lock.

use crate::diff::Delta;
use crate::format::{Specifiers, Version};
use crate::python::NEWEST_MINOR;
use crate::report::Report;

/// Stands for the last patch release of a Python.
const LATE_MICRO: u8 = 99;
const TRIED_CLAUSES: usize = 100;

/// Whether the new wheel refuses a Python 3 that the lock is for and the old wheel admitted.
pub(super) fn is_felt(delta: &Delta, locked: &Specifiers) -> bool {
    let required = |report: &Report| report.metadata()?.requires_python();
    let (old, new) = match (required(delta.old_report()), required(delta.new_report())) {
        (_, None) => return false,
        (_, Some(Err(_))) => return true,
        (old, Some(Ok(new))) => (old.and_then(Result::ok), new),
    };
    let series = (0..=NEWEST_MINOR)
        .flat_map(|minor| [0, LATE_MICRO].map(|micro| format!("3.{minor}.{micro}")));
    let mut pythons: Vec<Version> = series.filter_map(|text| text.parse().ok()).collect();
    for specifiers in [locked, &new] {
        let named = specifiers
            .iter()
            .take(TRIED_CLAUSES)
            .filter_map(|clause| clause.version().cloned());
        pythons.extend(named.filter(|version| version.major() == 3));
    }
    let was_admitted = |python| old.as_ref().is_none_or(|old| old.contains(python));
    pythons
        .iter()
        .any(|python| locked.contains(python) && was_admitted(python) && !new.contains(python))
}
