//! Listing a ZIP archive as Python's `zipfile` does, and finding the faults of its structure.
//!
//! The zip crate merges members with the same name, trusts the declared count and ignores bytes
//! between records. All of those can hide faults, so this module parses the records itself. The zip
//! crate also reads every archive, as a cross-check, and writes repaired wheels.

mod central;
mod confirm;
mod end;
mod header;
mod local;
mod rewrite;
mod uv_refusals;

pub(crate) use confirm::confirm_listing;
pub(crate) use rewrite::{Replacement, write_replacing};
pub(crate) use uv_refusals::UvRefusals;

pub(super) use header::Entry;
pub(super) use local::locate_data;

use crate::engine::Engine;
use crate::error::{AtPath, Result};
use crate::format::lock::source::{is_lfs_pointer, is_web_page};
use crate::report::{Finding, Help, Rule};
use crate::source::member::{ListFailure, Listing, Location, Member};
use crate::source::storage::{ReadAt, Storage};
use crate::text::{counted, grouped, size};
use central::CentralRecord;
use end::EndRecord;
use std::io::{self, BufReader, Read};
use std::ops::Range;
use std::path::Path;

const READ_BUFFER: u64 = 64 << 10;
/// A declared count may be false, so room for no more members than this is allocated in advance.
const MAX_PREALLOCATED_MEMBERS: u64 = 1 << 16;

/// PyPI rejects an archive that exceeds both this unpacked size and the compression ratio below.
const LARGE_UPLOAD: u64 = 64 << 20;
const HIGHEST_UPLOAD_RATIO: u64 = 50;

/// Reads the end records and the central directory. No member's data is read.
pub(super) fn list(
    storage: &Storage,
    path: &Path,
    engine: &Engine,
) -> Result<Listing, ListFailure> {
    let mut listing = Listing::new(&engine.limits);
    let Some(end) = end::find(storage, &mut listing.findings).at(path)? else {
        return Err(not_an_archive(storage).at(path)?.into());
    };
    let archive = Archive {
        storage,
        path,
        engine,
        end,
    };
    let Some(start) = archive.directory_start()? else {
        return Err(not_an_archive(storage).at(path)?.into());
    };
    let stats = archive.read_directory(start, &mut listing)?;
    archive.check_declared(&stats, &mut listing)?;
    let prefix = archive.check_prefix(start, &mut listing)?;
    check_upload(storage, &stats, &mut listing);
    stats.refusals.report(&mut listing.findings);
    assign_byte_ranges(prefix, start, &mut listing);
    Ok(listing)
}

/// Where the end records say that the central directory starts. Only the end of the archive is read.
#[cfg(feature = "index")]
pub(crate) fn declared_directory_start(wheel: &super::Wheel, engine: &Engine) -> Option<u64> {
    let end = end::find(wheel.storage()?, &mut Listing::new(&engine.limits).findings).ok()??;
    end.position.checked_sub(end.directory_size)
}

struct Archive<'a> {
    storage: &'a Storage,
    path: &'a Path,
    engine: &'a Engine,
    end: EndRecord,
}

/// What reading the central directory found, apart from the members.
#[derive(Default)]
struct DirectoryStats {
    bytes: u64,
    /// The bytes between the last central record and the end records.
    stray_bytes: u64,
    comments: u64,
    refusals: UvRefusals,
}

impl Archive<'_> {
    fn has_signature(&self, offset: u64, signature: &[u8]) -> Result<bool> {
        if offset.saturating_add(signature.len() as u64) > self.end.position {
            return Ok(false);
        }
        let bytes = self.storage.bytes(offset, signature.len()).at(self.path)?;
        Ok(*bytes == *signature)
    }

    /// Finds the central directory. Python counts back from the end record, which allows for a
    /// prefix before the archive. Other readers use the declared offset.
    fn directory_start(&self) -> Result<Option<u64>> {
        let end = &self.end;
        if let Some(counted_back) = end.position.checked_sub(end.directory_size)
            && self.has_signature(counted_back, central::SIGNATURE)?
        {
            return Ok(Some(counted_back));
        }
        if self.has_signature(end.directory_offset, central::SIGNATURE)? {
            return Ok(Some(end.directory_offset));
        }
        let is_empty = end.directory_size == 0 && end.count == 0;
        Ok(is_empty.then_some(end.position))
    }

    /// Reads records for as long as there are any, whatever count was declared.
    fn read_directory(
        &self,
        start: u64,
        listing: &mut Listing,
    ) -> Result<DirectoryStats, ListFailure> {
        const FIXED_LENGTH: u64 = central::FIXED_LENGTH as u64;
        let mut left = self.end.position - start;
        let expected = self
            .end
            .count
            .min(left / FIXED_LENGTH)
            .min(MAX_PREALLOCATED_MEMBERS);
        listing.members.reserve(expected as usize);

        let interruption = &self.engine.interruption;
        let section = interruption.reader(self.storage.section(start..self.end.position));
        let mut reader = BufReader::with_capacity(left.min(READ_BUFFER) as usize, section);
        let mut fixed = [0; central::FIXED_LENGTH];
        let mut variable = Vec::new();
        let mut stats = DirectoryStats::default();
        while left >= FIXED_LENGTH {
            interruption.explain(reader.read_exact(&mut fixed), self.path)?;
            let Some(record) = CentralRecord::parse(&fixed) else {
                break;
            };
            let length = FIXED_LENGTH + record.variable_length() as u64;
            if length > left {
                break;
            }
            variable.resize(record.variable_length(), 0);
            interruption.explain(reader.read_exact(&mut variable), self.path)?;
            left -= length;
            stats.bytes += length;
            if record.comment_length > 0 {
                stats.comments += 1;
            }
            let member = record.into_member(&variable, &mut stats.refusals, &mut listing.findings);
            listing.add(member)?;
        }
        stats.stray_bytes = left;
        Ok(stats)
    }

    /// Compares the directory with the size and the count in the end record.
    fn check_declared(
        &self,
        stats: &DirectoryStats,
        listing: &mut Listing,
    ) -> Result<(), ListFailure> {
        let count = listing.members.len() as u64;
        let findings = &mut listing.findings;
        if stats.stray_bytes > 0 && count < self.end.count {
            let records = counted(count, "record");
            let message = format!("the central directory is damaged after {records}");
            return Err(Finding::new(Rule::ArchiveInvalid, message).into());
        }
        if stats.stray_bytes > 0 {
            let stray_bytes = counted(stats.stray_bytes, "stray byte");
            let message = format!("the central directory is followed by {stray_bytes}");
            findings.push(Finding::new(Rule::ArchiveExtraData, message));
        } else if stats.bytes != self.end.directory_size {
            findings.push(misdeclared("bytes", self.end.directory_size, stats.bytes));
        }
        if count != self.end.count {
            findings.push(misdeclared("members", self.end.count, count));
        }
        Ok(())
    }

    /// Reports bytes before the first member. Returns the length of the prefix that the declared
    /// offsets do not count.
    fn check_prefix(&self, directory_start: u64, listing: &mut Listing) -> Result<u64> {
        let entries = listing.members.iter().filter_map(Member::entry);
        let first_offset = entries.map(|entry| entry.offset).min();
        let findings = &mut listing.findings;
        let starts_member = |prefix: u64| {
            let offset = first_offset.unwrap_or(0).saturating_add(prefix);
            self.has_signature(offset, local::SIGNATURE)
        };
        let prefix = match directory_start.checked_sub(self.end.directory_offset) {
            Some(0) => 0,
            Some(prefix) if starts_member(prefix)? => prefix,
            _ => {
                let message = "the central directory is not at its declared offset";
                let finding = Finding::new(Rule::ArchiveInconsistent, message);
                findings.push(finding.with_values(self.end.directory_offset, directory_start));
                0
            }
        };

        let first_record = match first_offset {
            Some(offset) => offset.saturating_add(prefix).min(directory_start),
            None => directory_start,
        };
        if first_record > 0 {
            let gap = local::describe_gap(self.storage, 0..first_record).at(self.path)?;
            let message = format!("the file starts with {gap}");
            findings.push(Finding::new(Rule::ArchiveExtraData, message));
        }
        Ok(prefix)
    }
}

fn misdeclared(what: &str, declared: u64, actual: u64) -> Finding {
    let message = format!(
        "the end record declares {} {what}, but the central directory has {}",
        grouped(declared),
        grouped(actual)
    );
    Finding::new(Rule::ArchiveInconsistent, message).with_values(declared, actual)
}

/// Reports what PyPI refuses in an archive that is otherwise valid.
fn check_upload(storage: &Storage, stats: &DirectoryStats, listing: &mut Listing) {
    let entries = listing.members.iter().filter_map(Member::entry);
    let descriptors = entries.filter(|entry| entry.has_descriptor()).count();
    let total = listing.total_size();
    let mut report = |fault: String| {
        let message = format!("the archive {fault}, which PyPI refuses");
        let finding = Finding::new(Rule::ArchiveNotUploadable, message);
        listing.findings.push(finding);
    };
    if stats.comments > 0 {
        let members = counted(stats.comments, "member");
        report(format!("has comments on {members}"));
    }
    if descriptors > 0 {
        let members = counted(descriptors, "member");
        report(format!("has data descriptors on {members}"));
    }
    if total > LARGE_UPLOAD && total > storage.len().saturating_mul(HIGHEST_UPLOAD_RATIO) {
        report(format!(
            "unpacks to {}, more than {HIGHEST_UPLOAD_RATIO} times its size",
            size(total)
        ));
    }
}

/// Gives each member the bytes up to the next one, after adding `prefix` to every declared offset.
/// No byte belongs to two members, so none is inflated twice.
fn assign_byte_ranges(prefix: u64, directory_start: u64, listing: &mut Listing) {
    let mut starts = Vec::with_capacity(listing.members.len());
    for (index, member) in listing.members.iter().enumerate() {
        if let Some(entry) = member.entry() {
            starts.push((entry.offset.saturating_add(prefix), index));
        }
    }
    starts.sort_unstable();

    let mut next_record = directory_start;
    for at_one_offset in starts.chunk_by(|(a, _), (b, _)| a == b).rev() {
        // The first member at an offset takes the bytes, and the others overlap it.
        for &(offset, index) in at_one_offset {
            let member = &mut listing.members[index];
            if let Some(fault) = offset_fault(offset, next_record, directory_start) {
                let finding = Finding::about(Rule::ArchiveInconsistent, &member.name, fault);
                listing.findings.push(finding);
                member.location = Location::Unreadable;
            } else if let Location::Archive(entry) = &mut member.location {
                entry.offset = offset;
                entry.end = next_record;
            }
            next_record = next_record.min(offset);
        }
    }
}

fn offset_fault(offset: u64, next_record: u64, directory_start: u64) -> Option<&'static str> {
    if offset >= directory_start {
        Some("is declared to start after the members end")
    } else if next_record - offset < local::FIXED_LENGTH as u64 {
        Some("overlaps another member")
    } else {
        None
    }
}

/// The finding for a file that is no ZIP archive, which says what it seems to be instead.
fn not_an_archive(storage: &Storage) -> io::Result<Finding> {
    const PROBE: usize = 512;
    const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
    const TAR_MAGIC_PLACE: Range<usize> = 257..262;

    let start = storage.start_of(0..storage.len(), PROBE)?;
    let text = start.trim_ascii_start();
    let invalid = |message: &str| Finding::new(Rule::ArchiveInvalid, message);
    let finding = if start.is_empty() {
        invalid("the file is empty")
    } else if text.starts_with(b"PK") {
        invalid("the archive is truncated or damaged: it has no readable central directory")
    } else if text.starts_with(GZIP_MAGIC) {
        invalid("this is gzip data, probably an sdist (.tar.gz), not a ZIP archive")
            .with_help(Help::BuildFromSdist)
    } else if start.get(TAR_MAGIC_PLACE) == Some(b"ustar") {
        invalid("this is a tar archive, probably an sdist, not a ZIP archive")
            .with_help(Help::BuildFromSdist)
    } else if is_web_page(text) {
        invalid("this is an HTML or XML page, not a ZIP archive").with_help(Help::CheckUrl)
    } else if is_lfs_pointer(text) {
        invalid("this is a Git LFS pointer, not a ZIP archive").with_help(Help::PullFromLfs)
    } else {
        invalid("this is not a ZIP archive")
    };
    Ok(finding)
}
