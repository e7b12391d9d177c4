//! A member's local header and data descriptor, which streaming installers read in place of the
//! directory.

use super::entry::Entry;
use super::extra::ExtraFields;
use super::fields::Fields;
use super::header::{DEFERRED, Header, LEVEL_FLAGS};
use crate::report::{Finding, Rule};
use crate::source::member::Member;
use crate::source::storage::ReadAt;
use crate::text::{counted, quote};
use std::io;
use std::ops::Range;

pub(super) const SIGNATURE: &[u8] = b"PK\x03\x04";
/// The bytes before the name.
pub(super) const FIXED_LENGTH: usize = 30;
/// Where the time and date are in the header.
pub(super) const MODIFIED_OFFSET: u64 = 10;

const DESCRIPTOR_SIGNATURE: &[u8] = b"PK\x07\x08";
/// Enough of a gap to show the name of an entry that is hidden in it.
const GAP_PROBE: usize = 512;

/// Checks what surrounds a member's data against the central directory, and tells where the data
/// is if it can be read. It reads nothing outside the member's own space.
pub(in crate::source) fn locate_data(
    archive: &impl ReadAt,
    member: &Member,
    findings: &mut Vec<Finding>,
) -> io::Result<Option<Range<u64>>> {
    let Some(entry) = member.entry() else {
        return Ok(None);
    };
    let Some(header) = parse_header(&archive.bytes(entry.offset, FIXED_LENGTH)?) else {
        findings.push(inconsistent(
            member,
            "has no local header at its declared offset",
        ));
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
        let after_data = archive.start_of(data.end..entry.end, DescriptorForm::LONGEST)?;
        let length = match descriptor_length(&after_data, member, entry) {
            Some(length) => length,
            None => {
                findings.push(inconsistent(
                    member,
                    "has a data descriptor with another CRC or size, or none",
                ));
                after_data.len()
            }
        };
        used_up_to += length as u64;
    }
    if used_up_to < entry.end {
        let fault = format!(
            "is followed by {}",
            describe_gap(archive, used_up_to..entry.end)?
        );
        findings.push(Finding::about(Rule::ArchiveExtraData, &member.name, fault));
    }
    Ok(entry.is_supported.then_some(data))
}

/// `None` if the bytes do not start with a local header.
fn parse_header(bytes: &[u8]) -> Option<Header> {
    if bytes.len() < FIXED_LENGTH || !bytes.starts_with(SIGNATURE) {
        return None;
    }
    Some(Header::read(&mut Fields::after_signature(bytes)))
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
    let wide_sizes = WideSizes::of(&extra);
    if wide_sizes.is_none() {
        extra.widen([&mut header.size, &mut header.compressed_size]);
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
    // With a descriptor, the values may be left at zero.
    let agrees =
        |local: u64, central: u64| local == central || (header.has_descriptor() && local == 0);
    let size_agrees = |narrow: u64, wide: Option<u64>, central: u64| match wide {
        Some(wide) => agrees(wide, central) && (narrow == DEFERRED || agrees(narrow, central)),
        None => agrees(narrow, central),
    };
    if !agrees(header.crc.into(), entry.crc.into()) {
        differing.push("CRC".to_owned());
    }
    if !size_agrees(header.size, wide_sizes.map(|wide| wide.size), member.size) {
        differing.push("size".to_owned());
    }
    let wide_compressed_size = wide_sizes.map(|wide| wide.compressed_size);
    if !size_agrees(
        header.compressed_size,
        wide_compressed_size,
        entry.compressed_size,
    ) {
        differing.push("compressed size".to_owned());
    }

    if !differing.is_empty() {
        let fault = format!("has a local header with another {}", differing.join(", "));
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

/// uv takes a ZIP64 field that has just the deferred sizes, or both sizes if neither is deferred.
fn uv_refuses_because(header: &Header, extra: &ExtraFields<'_>) -> Option<&'static str> {
    let is_one_deferred = (header.size == DEFERRED) != (header.compressed_size == DEFERRED);
    let is_deferred = header.size == DEFERRED || header.compressed_size == DEFERRED;
    let fits = match extra.zip64.map_or(0, <[u8]>::len) {
        0 => true,
        8 => is_deferred,
        16 => !is_one_deferred,
        _ => false,
    };
    if fits {
        return extra.uv_fault;
    }
    Some("has a needless ZIP64 value, which uv refuses")
}

/// A local ZIP64 field has both sizes, and PyPI and uv use them even where the header does not
/// defer to it.
#[derive(Clone, Copy)]
struct WideSizes {
    size: u64,
    compressed_size: u64,
}

impl WideSizes {
    fn of(extra: &ExtraFields<'_>) -> Option<Self> {
        let mut fields = Fields::new(extra.zip64?.get(..size_of::<Self>())?);
        Some(Self {
            size: fields.u64(),
            compressed_size: fields.u64(),
        })
    }
}

/// A descriptor's signature is optional, and its sizes have either width.
struct DescriptorForm {
    signature: &'static [u8],
    is_wide: bool,
    length: usize,
}

impl DescriptorForm {
    const LONGEST: usize = 24;
    /// The longest first, since a shorter form can be the start of a longer one.
    const ALL: [Self; 4] = [
        Self {
            signature: DESCRIPTOR_SIGNATURE,
            is_wide: true,
            length: 24,
        },
        Self {
            signature: b"",
            is_wide: true,
            length: 20,
        },
        Self {
            signature: DESCRIPTOR_SIGNATURE,
            is_wide: false,
            length: 16,
        },
        Self {
            signature: b"",
            is_wide: false,
            length: 12,
        },
    ];

    fn has_right_values(&self, bytes: &[u8], member: &Member, entry: &Entry) -> bool {
        if bytes.len() < self.length || !bytes.starts_with(self.signature) {
            return false;
        }
        let mut fields = Fields::new(&bytes[self.signature.len()..]);
        let crc = fields.u32();
        let mut next_size = || {
            if self.is_wide {
                fields.u64()
            } else {
                fields.u32().into()
            }
        };
        let compressed_size = next_size();
        let size = next_size();
        crc == entry.crc && compressed_size == entry.compressed_size && size == member.size
    }
}

fn descriptor_length(bytes: &[u8], member: &Member, entry: &Entry) -> Option<usize> {
    let mut forms = DescriptorForm::ALL.iter();
    let form = forms.find(|form| form.has_right_values(bytes, member, entry))?;
    Some(form.length)
}

/// Words for bytes that belong to no member, naming the entry that they hide if they start with one.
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
