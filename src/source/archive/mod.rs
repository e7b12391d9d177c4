//! The ZIP container, seen as Python's `zipfile` sees it.
//!
//! The zip crate merges members of one name, trusts the declared count and hides the bytes between
//! records, and those are faults to report. So the records are walked here, and zip reads every
//! archive as well, to confirm the result; it also writes repaired wheels.

mod central;
mod confirm;
mod directory;
mod end;
mod entry;
mod extra;
mod fields;
mod header;
mod local;
mod output;
mod refusals;
mod rewrite;
mod sniff;
mod space;

pub(crate) use confirm::confirm_listing;
pub(crate) use rewrite::{Replacement, write_replacing};

pub(super) use directory::list;
pub(super) use entry::Entry;
pub(super) use local::locate_data;
