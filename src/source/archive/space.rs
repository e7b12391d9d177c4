//! Giving each member the bytes up to the next one. No byte is in two members, so none is inflated
//! twice.

use super::local;
use crate::report::{Finding, Rule};
use crate::source::listing::Listing;
use crate::source::member::Place;

/// Where a member says that it starts. It sorts by the offset.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Start {
    offset: u64,
    member: usize,
}

/// `prefix` is added to every declared offset.
pub(super) fn assign(prefix: u64, directory_start: u64, listing: &mut Listing) {
    let mut starts = Vec::with_capacity(listing.members.len());
    for (index, member) in listing.members.iter().enumerate() {
        if let Some(entry) = member.entry() {
            starts.push(Start {
                offset: entry.offset.saturating_add(prefix),
                member: index,
            });
        }
    }
    starts.sort_unstable();

    let mut next_record = directory_start;
    for at_one_offset in starts.chunk_by(|a, b| a.offset == b.offset).rev() {
        // Once the first of them has the space, none is left for the others.
        for start in at_one_offset {
            let member = &mut listing.members[start.member];
            if let Some(fault) = has_no_space_because(start.offset, next_record, directory_start) {
                listing.findings.push(Finding::about(
                    Rule::ArchiveInconsistent,
                    &member.name,
                    fault,
                ));
                member.place = Place::Nowhere;
            } else if let Place::Archive(entry) = &mut member.place {
                entry.offset = start.offset;
                entry.end = next_record;
            }
            next_record = next_record.min(start.offset);
        }
    }
}

fn has_no_space_because(
    offset: u64,
    next_record: u64,
    directory_start: u64,
) -> Option<&'static str> {
    if offset >= directory_start {
        Some("is declared to start after the members end")
    } else if next_record - offset < local::FIXED_LENGTH as u64 {
        Some("overlaps another member")
    } else {
        None
    }
}
