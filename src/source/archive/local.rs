//! A member's local header and data descriptor, which streaming installers read in place of the directory.

use super::header::{DEFERRED, Extras, Header, number};
use super::{DESCRIPTOR_FLAG, Entry};
use crate::report::{Finding, Rule};
use crate::source::Member;
use crate::source::storage::ReadAt;
use crate::text::{counted, quote};
use std::io;
use std::ops::Range;

pub(super) const LOCAL: &[u8] = b"PK\x03\x04";
pub(super) const LOCAL_LENGTH: usize = 30;
const PADDED: &str = "local headers have padding after their extra fields, which PyPI refuses";

/// Checks what surrounds a member's data against the central directory, and tells where the data is if it can be
/// read. It reads nothing outside the member's own space.
pub(crate) fn locate_data(
    archive: &impl ReadAt,
    member: &Member,
    entry: &Entry,
    findings: &mut Vec<Finding>,
) -> io::Result<Option<Range<u64>>> {
    let inconsistent = |fault: &str| Finding::about(Rule::ArchiveInconsistent, &member.name, fault);
    let fixed = archive.bytes(entry.offset, LOCAL_LENGTH)?;
    let mut header = Header::parse(&fixed[4..]);
    let variable_length = header.name_length + header.extra_length;
    let start = entry.offset + (LOCAL_LENGTH + variable_length) as u64;
    let end = start.saturating_add(entry.compressed_size);
    if !fixed.starts_with(LOCAL) {
        findings.push(inconsistent("has no local header at its declared offset"));
        return Ok(None);
    } else if end > entry.limit {
        findings.push(inconsistent("overlaps the next record"));
        return Ok(None);
    }

    let variable = archive.bytes(entry.offset + LOCAL_LENGTH as u64, variable_length)?;
    let (name, extra) = variable.split_at(header.name_length);
    let mut extras = Extras::parse(extra, &member.name);
    let mut differing = differences(&mut header, &mut extras, member, entry);
    if name != entry.name_bytes(member) {
        differing.insert(
            0,
            format!("name ({})", quote(&String::from_utf8_lossy(name))),
        );
    }
    if !differing.is_empty() {
        findings.push(inconsistent(&format!(
            "has a local header with another {}",
            differing.join(", ")
        )));
    } else if let Some(fault) = extras.fault {
        findings.push(inconsistent(fault));
    } else if extras.padded {
        findings.push(Finding::new(Rule::ArchiveNotUploadable, PADDED));
    }

    let mut used = end;
    if header.flags & entry.flags & DESCRIPTOR_FLAG != 0 {
        let after = archive.bytes(end, (entry.limit - end).min(24) as usize)?;
        used += descriptor_length(&after, member, entry).unwrap_or_else(|| {
            findings.push(inconsistent(
                "has a data descriptor with another CRC or size, or none",
            ));
            after.len()
        }) as u64;
    }
    if used < entry.limit {
        let gap = describe_gap(archive, used..entry.limit)?;
        findings.push(Finding::about(
            Rule::ArchiveExtraData,
            &member.name,
            format_args!("is followed by {gap}"),
        ));
    }
    Ok(entry.supported.then_some(start..end))
}

/// Leaves one of the findings that each local header may repeat, and one of a fault that both headers have.
pub(crate) fn drop_repeats(findings: &mut Vec<Finding>) {
    let mut seen = std::collections::HashSet::new();
    findings.retain(|finding| {
        !matches!(
            finding.rule(),
            Rule::ArchiveNotUploadable | Rule::ArchiveInconsistent
        ) || seen.insert((
            finding.path().map(str::to_owned),
            finding.message().to_owned(),
        ))
    });
}

fn differences(
    header: &mut Header,
    extras: &mut Extras<'_>,
    member: &Member,
    entry: &Entry,
) -> Vec<String> {
    // With a descriptor, the values may be left at zero.
    let streamed = header.flags & DESCRIPTOR_FLAG != 0;
    let agrees = |local: u64, central: u64| local == central || (streamed && local == 0);
    // A local ZIP64 field has both sizes, and PyPI and uv use them even where the header does not defer to it.
    let wide = extras
        .zip64
        .filter(|field| field.len() >= 16)
        .map(|field| [0, 8].map(|at| number::<8>(field, at)));
    let size_agrees = |narrow: u64, which: usize, central: u64| match wide {
        Some(wide) => {
            agrees(wide[which], central) && (narrow == DEFERRED || agrees(narrow, central))
        }
        None => agrees(narrow, central),
    };
    if wide.is_none() {
        extras.widen([&mut header.size, &mut header.compressed_size]);
    }
    let checks = [
        ("method", header.method == entry.method),
        ("set of flags", header.flags == entry.flags),
        ("CRC", agrees(header.crc.into(), entry.crc.into())),
        ("size", size_agrees(header.size, 0, member.size)),
        (
            "compressed size",
            size_agrees(header.compressed_size, 1, entry.compressed_size),
        ),
    ];
    checks
        .into_iter()
        .filter(|(_, same)| !same)
        .map(|(field, _)| field.to_owned())
        .collect()
}

/// The length of the descriptor that has the right values. Its signature is optional, and its sizes have either width.
fn descriptor_length(bytes: &[u8], member: &Member, entry: &Entry) -> Option<usize> {
    let expected = (u64::from(entry.crc), entry.compressed_size, member.size);
    [24, 20, 16, 12].into_iter().find(|&length| {
        let Some(descriptor) = bytes.get(..length) else {
            return false;
        };
        let fields = if length % 8 == 0 {
            descriptor.strip_prefix(b"PK\x07\x08")
        } else {
            Some(descriptor)
        };
        fields.is_some_and(|fields| match fields.len() {
            12 => {
                expected
                    == (
                        number::<4>(fields, 0),
                        number::<4>(fields, 4),
                        number::<4>(fields, 8),
                    )
            }
            _ => {
                expected
                    == (
                        number::<4>(fields, 0),
                        number::<8>(fields, 4),
                        number::<8>(fields, 12),
                    )
            }
        })
    })
}

/// Words for bytes that belong to no member, naming the entry that they hide if they start with one.
pub(super) fn describe_gap(archive: &impl ReadAt, gap: Range<u64>) -> io::Result<String> {
    let amount = counted(gap.end - gap.start, "byte");
    let head = archive.bytes(gap.start, (gap.end - gap.start).min(512) as usize)?;
    if head.len() < LOCAL_LENGTH || !head.starts_with(LOCAL) {
        return Ok(format!("{amount} outside any member"));
    }
    let name = &head[LOCAL_LENGTH
        ..head
            .len()
            .min(LOCAL_LENGTH + Header::parse(&head[4..]).name_length)];
    Ok(format!(
        "a hidden entry, {}, that the central directory omits ({amount})",
        quote(&String::from_utf8_lossy(name))
    ))
}
