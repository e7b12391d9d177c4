//! Installed files against what dpkg or conda says of them.

use super::observe::{Observations, Observed, Seen};
use super::tally::Tally;
use super::{Known, bytecode, help, hooks};
use crate::installed::site::Site;
use crate::installed::system::SystemFile;
use crate::report::{Finding, Rule};

pub(super) fn holds(packaged: &SystemFile, seen: &Seen) -> bool {
    packaged.hash.is_some_and(|hash| seen.has(&hash))
}

pub(super) fn fault(label: &str, packaged: &SystemFile, seen: &Seen) -> Option<Finding> {
    let expected = packaged.hash?;
    let actual = seen
        .hash(expected.algorithm())
        .filter(|actual| *actual != expected)?;
    let fault = format!("differs from what {} installed", packaged.manager);
    Some(
        Finding::about(Rule::HashMismatch, label, fault)
            .with_values(expected, actual)
            .with_help(help::for_changed(seen)),
    )
}

/// Checks the files in a site that no RECORD lists, but a package manager does.
pub(super) fn check_unrecorded(
    site: &Site,
    known: &Known<'_>,
    observed: &Observations<'_>,
    tally: &mut Tally,
) {
    for path in known.system_only(site) {
        let (packaged, label) = (&known.system[path], site.label(path));
        match observed.get(path) {
            Observed::File(seen) if bytecode::is_cached(path) && !holds(packaged, seen) => {
                tally.count(seen, false);
                tally.findings.extend(bytecode::check(|| label, &seen.head));
            }
            Observed::File(seen) => {
                hooks::note(site, path, known, tally);
                tally.count(seen, packaged.hash.is_some());
                tally.findings.extend(fault(&label, packaged, seen));
            }
            Observed::Unreadable(error) => tally.fail(error),
            // The lists also name folders and links, which have no digest.
            _ if packaged.hash.is_none() || bytecode::is_cached(path) => {}
            _ => {
                let fault = format!("was installed by {}, and is missing", packaged.manager);
                tally.findings.push(
                    Finding::about(Rule::FileMissing, &label, fault).with_help(help::REINSTALL),
                );
            }
        }
    }
}
