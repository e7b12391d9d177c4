//! Checking a member's local header and data descriptor, which streaming installers read in place
//! of the central directory.

use super::header::{Entry, ExtraFields, FieldReader, Header, LEVEL_FLAGS, ZIP64_MARKER};
use crate::report::{Finding, Rule};
use crate::source::member::Member;
use crate::source::storage::ReadAt;
use crate::text::{counted, quote};
use std::io;
use std::ops::Range;

pub(super) const SIGNATURE: &[u8] = b"PK\x03\x04";
/// The length of a header up to its name.
pub(super) const FIXED_LENGTH: usize = 30;
/// Where the time and date are in the header.
pub(super) const MODIFIED_OFFSET: u64 = 10;

const DESCRIPTOR_SIGNATURE: &[u8] = b"PK\x07\x08";
/// The length of a data descriptor with a signature, a CRC and two 64-bit sizes.
const LONGEST_DESCRIPTOR: usize = 24;
/// How much of a gap between members is read, to show the name of an entry that is hidden there.
const GAP_PROBE: usize = 512;

/// Checks a member's local header and data descriptor against the central directory. Returns the
/// range of its data, unless that cannot be read. Nothing outside the member's own bytes is read.
pub(in crate::source) fn locate_data(
    archive: &impl ReadAt,
    member: &Member,
    findings: &mut Vec<Finding>,
) -> io::Result<Option<Range<u64>>> {
    let Some(entry) = member.entry() else {
        return Ok(None);
    };
    let Some(header) = parse_header(&archive.bytes(entry.offset, FIXED_LENGTH)?) else {
        let fault = "has no local header at its declared offset";
        findings.push(inconsistent(member, fault));
        return Ok(None);
    };
    let name_start = entry.offset + FIXED_LENGTH as u64;
    let variable_length = header.name_length + header.extra_length;
    let data_start = name_start + variable_length as u64;
    let data = data_start..data_start.saturating_add(entry.compressed_size);
    if data.end > entry.end {
        findings.push(inconsistent(member, "overlaps the next record"));
        return Ok(None);
    }

    let has_descriptor = header.has_descriptor() && entry.has_descriptor();
    let variable = archive.bytes(name_start, variable_length)?;
    check_header(header, &variable, member, entry, findings);

    let mut used_up_to = data.end;
    if has_descriptor {
        let after_data = archive.start_of(data.end..entry.end, LONGEST_DESCRIPTOR)?;
        let length = descriptor_length(&after_data, member, entry).unwrap_or_else(|| {
            let fault = "has a data descriptor that is missing or has a different CRC or size";
            findings.push(inconsistent(member, fault));
            after_data.len()
        });
        used_up_to += length as u64;
    }
    if used_up_to < entry.end {
        let gap = describe_gap(archive, used_up_to..entry.end)?;
        let fault = format!("is followed by {gap}");
        findings.push(Finding::about(Rule::ArchiveExtraData, &member.name, fault));
    }
    Ok(entry.is_supported.then_some(data))
}

/// Returns `None` if the bytes do not start with a local header.
fn parse_header(bytes: &[u8]) -> Option<Header> {
    if bytes.len() < FIXED_LENGTH || !bytes.starts_with(SIGNATURE) {
        return None;
    }
    Some(Header::read(&mut FieldReader::after_signature(bytes)))
}

fn check_header(
    mut header: Header,
    variable: &[u8],
    member: &Member,
    entry: &Entry,
    findings: &mut Vec<Finding>,
) {
    let (name, extra) = variable.split_at(header.name_length);
    let mut extra = ExtraFields::parse(extra, &member.name);
    let uv_fault = uv_refuses_because(&header, &extra);
    // If the ZIP64 field has both sizes, PyPI and uv use them even if the header does not refer to
    // them.
    let both_sizes = extra
        .zip64
        .and_then(|field| field.get(..2 * size_of::<u64>()));
    let mut wide_sizes = both_sizes.map(FieldReader::new);
    let wide_size = wide_sizes.as_mut().map(FieldReader::u64);
    let wide_compressed_size = wide_sizes.as_mut().map(FieldReader::u64);
    if both_sizes.is_none() {
        extra.apply_zip64([&mut header.size, &mut header.compressed_size]);
    }

    let mut differing = Vec::new();
    if name != member.name_bytes() {
        differing.push(format!("name ({})", quote(&String::from_utf8_lossy(name))));
    }
    if header.method != entry.method {
        differing.push("method".to_owned());
    }
    if (header.flags ^ entry.flags) & !LEVEL_FLAGS != 0 {
        differing.push("set of flags".to_owned());
    }
    // With a data descriptor, the header may leave these values at zero.
    let agrees =
        |local: u64, central: u64| local == central || (header.has_descriptor() && local == 0);
    let size_agrees = |narrow: u64, wide: Option<u64>, central: u64| match wide {
        Some(wide) => agrees(wide, central) && (narrow == ZIP64_MARKER || agrees(narrow, central)),
        None => agrees(narrow, central),
    };
    if !agrees(header.crc.into(), entry.crc.into()) {
        differing.push("CRC".to_owned());
    }
    if !size_agrees(header.size, wide_size, member.size) {
        differing.push("size".to_owned());
    }
    if !size_agrees(
        header.compressed_size,
        wide_compressed_size,
        entry.compressed_size,
    ) {
        differing.push("compressed size".to_owned());
    }

    if !differing.is_empty() {
        let fault = format!(
            "has a local header with a different {}",
            differing.join(", ")
        );
        findings.push(inconsistent(member, &fault));
    } else if let Some(fault) = extra.fault {
        findings.push(inconsistent(member, fault));
    } else if let Some(fault) = uv_fault {
        let fault = format_args!("{fault} in a local header");
        findings.push(Finding::about(Rule::InstallersDiffer, &member.name, fault));
    }
    if extra.is_padded {
        let message = "local headers have padding after their extra fields, which PyPI refuses";
        findings.push(Finding::new(Rule::ArchiveNotUploadable, message));
    }
}

/// Why uv rejects a header's extra fields, if it does. The ZIP64 field must hold exactly the sizes
/// that are `ZIP64_MARKER` in the header, or both sizes if neither is.
fn uv_refuses_because(header: &Header, extra: &ExtraFields<'_>) -> Option<&'static str> {
    let is_one_marked = (header.size == ZIP64_MARKER) != (header.compressed_size == ZIP64_MARKER);
    let is_any_marked = header.size == ZIP64_MARKER || header.compressed_size == ZIP64_MARKER;
    let fits = match extra.zip64.map_or(0, <[u8]>::len) {
        0 => true,
        8 => is_any_marked,
        16 => !is_one_marked,
        _ => false,
    };
    if fits {
        return extra.uv_fault;
    }
    Some("has an unnecessary ZIP64 value, which uv refuses")
}

/// The length of the data descriptor at the start of `bytes`, if it has the member's CRC and sizes.
/// A descriptor's signature is optional, and its sizes have 8 or 4 bytes.
fn descriptor_length(bytes: &[u8], member: &Member, entry: &Entry) -> Option<usize> {
    // Longer forms are tried first, since a shorter form can be the start of a longer one.
    for size_width in [8, 4] {
        for signature in [DESCRIPTOR_SIGNATURE, b""] {
            let length = signature.len() + size_of::<u32>() + 2 * size_width;
            if bytes.len() < length || !bytes.starts_with(signature) {
                continue;
            }
            let mut fields = FieldReader::new(&bytes[signature.len()..]);
            let crc = fields.u32();
            let sizes = match size_width {
                8 => [fields.u64(), fields.u64()],
                _ => [fields.u32().into(), fields.u32().into()],
            };
            if crc == entry.crc && sizes == [entry.compressed_size, member.size] {
                return Some(length);
            }
        }
    }
    None
}

/// Describes bytes that belong to no member. If they start with a local header, it names that hidden entry.
pub(super) fn describe_gap(archive: &impl ReadAt, gap: Range<u64>) -> io::Result<String> {
    let amount = counted(gap.end - gap.start, "byte");
    let start = archive.start_of(gap, GAP_PROBE)?;
    let Some(header) = parse_header(&start) else {
        return Ok(format!("{amount} outside any member"));
    };
    let name_end = start.len().min(FIXED_LENGTH + header.name_length);
    let name = quote(&String::from_utf8_lossy(&start[FIXED_LENGTH..name_end]));
    Ok(format!(
        "a hidden entry, {name}, that the central directory omits ({amount})"
    ))
}

fn inconsistent(member: &Member, fault: &str) -> Finding {
    Finding::about(Rule::ArchiveInconsistent, &member.name, fault)
}
