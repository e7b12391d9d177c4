//! Finding and walking the central directory.

use super::central::{self, CentralRecord};
use super::end::{self, End};
use super::refusals::UvRefusals;
use super::{local, sniff, space};
use crate::error::{AtPath, Result};
use crate::report::{Finding, Rule};
use crate::source::engine::Engine;
use crate::source::listing::{ListFailure, Listing};
use crate::source::member::Member;
use crate::source::storage::{ReadAt, Storage};
use crate::text::{counted, grouped, size};
use std::io::{BufReader, Read};
use std::path::Path;

const READ_BUFFER: u64 = 64 << 10;
/// A declared count is only a claim, so no more room than this is set aside on its word.
const TRUSTED_COUNT: u64 = 1 << 16;

/// PyPI refuses an archive that unpacks to more than this, and to that many times its size.
const LARGE_UPLOAD: u64 = 64 << 20;
const HIGHEST_UPLOAD_RATIO: u64 = 50;

pub(in crate::source) fn list(
    storage: &Storage,
    path: &Path,
    engine: &Engine,
) -> Result<Listing, ListFailure> {
    let mut listing = Listing::new(&engine.limits);
    let Some(end) = end::find(storage, &mut listing.findings).at(path)? else {
        return Err(ListFailure::Refused(
            sniff::not_an_archive(storage).at(path)?,
        ));
    };
    let archive = Archive {
        storage,
        path,
        engine,
        end,
    };
    let Some(start) = archive.directory_start()? else {
        return Err(ListFailure::Refused(
            sniff::not_an_archive(storage).at(path)?,
        ));
    };
    let walked = archive.walk(start, &mut listing)?;
    archive.check_declared(&walked, &mut listing)?;
    let prefix = archive.check_prefix(start, &mut listing)?;
    check_upload(storage, &walked, &mut listing);
    listing.findings.extend(walked.refusals.findings());
    space::assign(prefix, start, &mut listing);
    Ok(listing)
}

struct Archive<'a> {
    storage: &'a Storage,
    path: &'a Path,
    engine: &'a Engine,
    end: End,
}

/// What the walk of the directory met, apart from members.
#[derive(Default)]
struct Walked {
    bytes: u64,
    /// Between the last record and the end records.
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

    /// Python counts back from the end record, which allows for a prefix. Other readers go by the
    /// declared offset.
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
    fn walk(&self, start: u64, listing: &mut Listing) -> Result<Walked, ListFailure> {
        const FIXED_LENGTH: u64 = central::FIXED_LENGTH as u64;
        let mut left = self.end.position - start;
        let expected = self.end.count.min(left / FIXED_LENGTH).min(TRUSTED_COUNT);
        listing.members.reserve(expected as usize);

        let interruption = &self.engine.interruption;
        let section = interruption.reader(self.storage.section(start..self.end.position));
        let mut reader = BufReader::with_capacity(left.min(READ_BUFFER) as usize, section);
        let mut fixed = [0; central::FIXED_LENGTH];
        let mut variable = Vec::new();
        let mut walked = Walked::default();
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
            walked.bytes += length;
            if record.has_comment() {
                walked.comments += 1;
            }
            let member = record.into_member(&variable, &mut walked.refusals, &mut listing.findings);
            listing.add(member)?;
        }
        walked.stray_bytes = left;
        Ok(walked)
    }

    /// Compares the directory with the size and the count in the end record.
    fn check_declared(&self, walked: &Walked, listing: &mut Listing) -> Result<(), ListFailure> {
        let count = listing.members.len() as u64;
        if walked.stray_bytes > 0 && count < self.end.count {
            let message = format!(
                "the central directory is damaged after {}",
                counted(count, "record")
            );
            return Err(ListFailure::Refused(Finding::new(
                Rule::ArchiveInvalid,
                message,
            )));
        }
        if walked.stray_bytes > 0 {
            let stray_bytes = counted(walked.stray_bytes, "stray byte");
            let message = format!("the central directory is followed by {stray_bytes}");
            listing
                .findings
                .push(Finding::new(Rule::ArchiveExtraData, message));
        } else if walked.bytes != self.end.directory_size {
            listing
                .findings
                .push(misdeclared("bytes", self.end.directory_size, walked.bytes));
        }
        if count != self.end.count {
            listing
                .findings
                .push(misdeclared("members", self.end.count, count));
        }
        Ok(())
    }

    /// Reports bytes before the first member, and gives the length of a prefix that every declared
    /// offset leaves out.
    fn check_prefix(&self, directory_start: u64, listing: &mut Listing) -> Result<u64> {
        let entries = listing.members.iter().filter_map(Member::entry);
        let first_offset = entries.map(|entry| entry.offset).min();
        let starts_member = |prefix: u64| {
            self.has_signature(
                first_offset.unwrap_or(0).saturating_add(prefix),
                local::SIGNATURE,
            )
        };
        let prefix = match directory_start.checked_sub(self.end.directory_offset) {
            Some(0) => 0,
            Some(prefix) if starts_member(prefix)? => prefix,
            _ => {
                let message = "the central directory is not at its declared offset";
                let finding = Finding::new(Rule::ArchiveInconsistent, message);
                listing
                    .findings
                    .push(finding.with_values(self.end.directory_offset, directory_start));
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
            listing
                .findings
                .push(Finding::new(Rule::ArchiveExtraData, message));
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

fn check_upload(storage: &Storage, walked: &Walked, listing: &mut Listing) {
    let mut refused = Vec::new();
    if walked.comments > 0 {
        refused.push(format!(
            "has comments on {}",
            counted(walked.comments, "member")
        ));
    }
    let entries = listing.members.iter().filter_map(Member::entry);
    let descriptors = entries.filter(|entry| entry.has_descriptor()).count();
    if descriptors > 0 {
        refused.push(format!(
            "has data descriptors on {}",
            counted(descriptors, "member")
        ));
    }
    let total = listing.total_size();
    if total > LARGE_UPLOAD && total > storage.len().saturating_mul(HIGHEST_UPLOAD_RATIO) {
        refused.push(format!(
            "unpacks to {}, more than {HIGHEST_UPLOAD_RATIO} times its size",
            size(total)
        ));
    }
    for fault in refused {
        let message = format!("the archive {fault}, which PyPI refuses");
        listing
            .findings
            .push(Finding::new(Rule::ArchiveNotUploadable, message));
    }
}
