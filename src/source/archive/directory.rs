//! The central directory.

use super::end::{self, End};
use super::header::{Extras, Header, number};
use super::local::{LOCAL, LOCAL_LENGTH, describe_gap};
use super::{DEFLATED, DESCRIPTOR_FLAG, Entry, STORED, UTF8_FLAG, sniff};
use crate::limits::{Limit, Limits};
use crate::report::{Finding, Rule};
use crate::source::contents::Listing;
use crate::source::storage::{ReadAt, Storage};
use crate::source::{Member, Place};
use crate::text::{counted, grouped, size};
use std::io::{self, BufReader, Read};

const CENTRAL: &[u8] = b"PK\x01\x02";
const CENTRAL_LENGTH: usize = 46;

/// Lists an archive. The inner error is a fault that leaves nothing to list.
pub(crate) fn list(storage: &Storage, limits: &Limits) -> io::Result<Result<Listing, Finding>> {
    let mut listing = Listing::default();
    let Some(end) = end::find(storage, &mut listing.findings)? else {
        return sniff::not_an_archive(storage).map(Err);
    };
    let has_signature = |at: u64, signature: &[u8]| {
        io::Result::Ok(at.saturating_add(4) <= end.position && *storage.bytes(at, 4)? == *signature)
    };
    // Python counts back from the end record, which allows for a prefix. Other readers go by the offset.
    let start = match end.position.checked_sub(end.directory_size) {
        Some(start) if has_signature(start, CENTRAL)? => start,
        _ if has_signature(end.directory_offset, CENTRAL)? => end.directory_offset,
        Some(start) if start == end.position && end.count == 0 => start,
        _ => return sniff::not_an_archive(storage).map(Err),
    };
    if let Err(fatal) = walk(storage, start, &end, limits, &mut listing)? {
        return Ok(Err(fatal));
    }

    let first = listing
        .members
        .iter()
        .filter_map(Member::entry)
        .map(|entry| entry.offset)
        .min();
    let prefix = match start.checked_sub(end.directory_offset) {
        Some(0) => 0,
        Some(prefix) if has_signature(first.unwrap_or(0).saturating_add(prefix), LOCAL)? => prefix,
        _ => {
            let finding = Finding::new(
                Rule::ArchiveInconsistent,
                "the central directory is not at its declared offset",
            );
            listing
                .findings
                .push(finding.with_values(end.directory_offset, start));
            0
        }
    };
    let first = first.map_or(start, |first| first.saturating_add(prefix).min(start));
    if first > 0 {
        let gap = describe_gap(storage, 0..first)?;
        listing.findings.push(Finding::new(
            Rule::ArchiveExtraData,
            format_args!("the file starts with {gap}"),
        ));
    }
    check_upload(storage, &mut listing);
    assign_space(prefix, start, &mut listing);
    Ok(Ok(listing))
}

/// Reads records for as long as there are any, whatever count was declared.
fn walk(
    storage: &Storage,
    start: u64,
    end: &End,
    limits: &Limits,
    listing: &mut Listing,
) -> io::Result<Result<(), Finding>> {
    let mut left = end.position - start;
    let mut reader = BufReader::with_capacity(
        left.min(64 << 10) as usize,
        storage.section(start..end.position),
    );
    let (mut record, mut variable, mut comments) = ([0; CENTRAL_LENGTH], Vec::new(), 0u64);
    listing
        .members
        .reserve(end.count.min(left / CENTRAL_LENGTH as u64).min(1 << 16) as usize);
    while left >= CENTRAL_LENGTH as u64 {
        reader.read_exact(&mut record)?;
        let (header, comment_length) = (
            Header::parse(&record[6..]),
            number::<2>(&record, 32) as usize,
        );
        variable.resize(header.name_length + header.extra_length + comment_length, 0);
        let length = (CENTRAL_LENGTH + variable.len()) as u64;
        if !record.starts_with(CENTRAL) || length > left {
            break;
        }
        reader.read_exact(&mut variable)?;
        left -= length;
        comments += u64::from(comment_length > 0);
        listing
            .members
            .push(member(&record, header, &variable, &mut listing.findings));
        if let Err(excess) = limits.check(Limit::Members, listing.members.len() as u64) {
            return Ok(Err(Finding::new(
                Rule::LimitExceeded,
                format_args!("the archive {excess}"),
            )));
        }
    }
    let (count, walked) = (listing.members.len() as u64, end.position - start - left);
    let inconsistent = |what: &str, declared: u64, actual: u64| {
        let message = format!(
            "the end record declares {} {what}, but the central directory has {}",
            grouped(declared),
            grouped(actual)
        );
        Finding::new(Rule::ArchiveInconsistent, message).with_values(declared, actual)
    };
    if left > 0 && count < end.count {
        let message = format!(
            "the central directory is damaged after {}",
            counted(count, "record")
        );
        return Ok(Err(Finding::new(Rule::ArchiveInvalid, message)));
    } else if left > 0 {
        let message = format!(
            "the central directory is followed by {}",
            counted(left, "stray byte")
        );
        listing
            .findings
            .push(Finding::new(Rule::ArchiveExtraData, message));
    } else if walked != end.directory_size {
        listing
            .findings
            .push(inconsistent("bytes", end.directory_size, walked));
    }
    if count != end.count {
        listing
            .findings
            .push(inconsistent("members", end.count, count));
    }
    if comments > 0 {
        let message = format!(
            "the archive has comments on {}, which PyPI refuses",
            counted(comments, "member")
        );
        listing
            .findings
            .push(Finding::new(Rule::ArchiveNotUploadable, message));
    }
    Ok(Ok(()))
}

fn member(
    record: &[u8],
    mut header: Header,
    variable: &[u8],
    findings: &mut Vec<Finding>,
) -> Member {
    let (raw_name, rest) = variable.split_at(header.name_length);
    let utf8 = str::from_utf8(raw_name).ok();
    let name: Box<str> = utf8.map_or_else(|| cp437(raw_name).into(), Box::from);
    let mut report = |rule, fault: &str| findings.push(Finding::about(rule, &name, fault));
    if utf8.is_none() {
        report(Rule::PathUnsafe, "has a name that is not UTF-8");
    } else if header.flags & UTF8_FLAG == 0 && !name.is_ascii() {
        report(
            Rule::PathUnportable,
            &format!(
                "lacks the UTF-8 flag, so pip installs it as {}",
                cp437(raw_name)
            ),
        );
    }

    let mut offset = number::<4>(record, 42);
    let mut extras = Extras::parse(&rest[..header.extra_length], &name);
    extras.widen([&mut header.size, &mut header.compressed_size, &mut offset]);
    extras
        .fault
        .inspect(|fault| report(Rule::ArchiveInconsistent, fault));
    let unsupported = unsupported(&header).inspect(|fault| report(Rule::MemberUnsupported, fault));
    if name.ends_with('/') && header.size > 0 {
        report(
            Rule::ArchiveExtraData,
            &format!("is a folder, yet holds {}", counted(header.size, "byte")),
        );
    }
    // Some writers mark a folder as deflated and give it no data. For a file, uv refuses that.
    if header.method == DEFLATED
        && (header.compressed_size, header.size) == (0, 0)
        && !name.ends_with('/')
    {
        report(
            Rule::MemberCorrupt,
            "is marked as deflated, and has no compressed data",
        );
    }
    let entry = Entry {
        offset,
        limit: offset,
        compressed_size: header.compressed_size,
        crc: header.crc,
        modified: header.modified,
        method: header.method,
        flags: header.flags,
        supported: unsupported.is_none(),
        raw_name: utf8.is_none().then(|| raw_name.into()),
    };
    Member {
        name,
        size: header.size,
        mode: number::<2>(record, 40) as u32,
        place: Place::Archive(entry),
    }
}

fn unsupported(header: &Header) -> Option<String> {
    const ENCRYPTED: u16 = 1 | 1 << 6 | 1 << 13;
    const PATCH: u16 = 1 << 5;
    let method = match header.method {
        _ if header.flags & ENCRYPTED != 0 => return Some("is encrypted".into()),
        _ if header.flags & PATCH != 0 || header.version_needed > 63 => {
            return Some("needs a ZIP feature that Python lacks".into());
        }
        STORED | DEFLATED => return None,
        12 => "bzip2".into(),
        14 => "LZMA".into(),
        93 => "Zstandard".into(),
        other => format!("method {other}"),
    };
    Some(format!("is compressed with {method}, which PyPI refuses"))
}

/// How Python reads a name that is not flagged as UTF-8.
fn cp437(bytes: &[u8]) -> String {
    const UPPER_HALF: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐\
        └┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{a0}";
    let table = Vec::from_iter(('\0'..='\x7f').chain(UPPER_HALF.chars()));
    bytes.iter().map(|byte| table[usize::from(*byte)]).collect()
}

/// Gives each member the bytes up to the next one. No byte is in two members, so none is inflated twice.
fn assign_space(prefix: u64, directory_start: u64, listing: &mut Listing) {
    let offsets = listing.members.iter().map(|member| {
        member
            .entry()
            .map_or(0, |entry| entry.offset.saturating_add(prefix))
    });
    let mut order: Vec<(u64, usize)> = offsets.zip(0..).collect();
    order.sort_unstable();
    let mut next = directory_start;
    for sharing in order.chunk_by(|a, b| a.0 == b.0).rev() {
        let offset = sharing[0].0;
        for (rank, &(_, index)) in sharing.iter().enumerate() {
            let member = &mut listing.members[index];
            let fault = match &mut member.place {
                _ if offset >= directory_start => "is declared to start after the members end",
                _ if rank > 0 || next - offset < LOCAL_LENGTH as u64 => "overlaps another member",
                Place::Archive(entry) => {
                    (entry.offset, entry.limit) = (offset, next);
                    continue;
                }
                _ => continue,
            };
            listing.findings.push(Finding::about(
                Rule::ArchiveInconsistent,
                &member.name,
                fault,
            ));
            member.place = Place::Nowhere;
        }
        next = next.min(offset);
    }
}

fn check_upload(storage: &Storage, listing: &mut Listing) {
    let mut refuse = |what: String| {
        listing.findings.push(Finding::new(
            Rule::ArchiveNotUploadable,
            format_args!("{what}, which PyPI refuses"),
        ));
    };
    let entries = listing.members.iter().filter_map(Member::entry);
    let streamed = entries
        .filter(|entry| entry.flags & DESCRIPTOR_FLAG != 0)
        .count();
    if streamed > 0 {
        refuse(format!(
            "the archive has data descriptors on {}",
            counted(streamed, "member")
        ));
    }
    let total = listing
        .members
        .iter()
        .map(|member| member.size)
        .fold(0, u64::saturating_add);
    if total > 64 << 20 && total > storage.len().saturating_mul(50) {
        refuse(format!(
            "the archive unpacks to {}, more than 50 times its size",
            size(total)
        ));
    }
}
