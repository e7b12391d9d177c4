//! The signs of an install that was cut short or damaged.

use super::model::Distribution;
use crate::format::{Record, layout};
use crate::installed::Reader;
use crate::limits::Limit;
use crate::report::{Finding, Rule};

/// Others, such as Debian and Fedora, remove RECORD so that pip leaves their packages alone.
const ALWAYS_WRITE_RECORD: [&str; 2] = ["pip", "uv"];

/// Whether RECORD has no row, but perhaps its own.
pub(super) fn lists_nothing(record: &Record) -> bool {
    let mut rows = record.entries().iter();
    record.defects().is_empty() && rows.all(|row| layout::file_name(row.path()) == "RECORD")
}

/// One finding, with all the signs. `record` is the distribution's own, if it has one.
pub(super) fn check(
    distribution: &mut Distribution<'_>,
    record: Option<&Record>,
    reader: &Reader<'_>,
) -> Option<Finding> {
    if !distribution.is_dist_info() || distribution.manager.is_some() {
        return None;
    }
    // What cannot be read may well be there, and has made the report incomplete.
    if distribution.tally.has_failed() {
        return None;
    }
    let mut signs = Vec::new();
    if distribution.metadata.is_none() {
        signs.push("no METADATA".to_owned());
    }
    match record {
        Some(record) if lists_nothing(record) => signs.push("an empty RECORD".to_owned()),
        Some(_) => {}
        None => {
            let installer = distribution.read_own("INSTALLER", Limit::MetadataSize, reader);
            let installer = String::from_utf8_lossy(installer.as_deref().unwrap_or_default());
            let installer = installer.trim();
            if ALWAYS_WRITE_RECORD.contains(&installer) {
                signs.push(format!("no RECORD, although {installer} installed it"));
            }
        }
    }
    if signs.is_empty() {
        return None;
    }
    let fault = format!("has {}", signs.join(", and "));
    let folder = &distribution.folder;
    Some(Finding::about(Rule::DistributionIncomplete, folder, fault))
}
