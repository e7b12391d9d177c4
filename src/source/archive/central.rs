//! One record of the central directory, and the member that it declares.

use super::header::{DEFLATED, Entry, ExtraFields, FieldReader, Header, STORED, UTF8_FLAG};
use super::uv_refusals::UvRefusals;
use crate::report::{Finding, Findings, Rule};
use crate::source::member::{Location, Member};
use crate::text::{counted, shorten_path};
use std::sync::LazyLock;

pub(super) const SIGNATURE: &[u8] = b"PK\x01\x02";
/// The length of a record up to its name.
pub(super) const FIXED_LENGTH: usize = 46;
/// Where the time and date are in the record.
pub(super) const MODIFIED_OFFSET: u64 = 12;

/// The flags for ordinary encryption, strong encryption and an encrypted directory.
const ENCRYPTED_FLAGS: u16 = 1 | 1 << 6 | 1 << 13;
const PATCH_FLAG: u16 = 1 << 5;
/// Python reads up to version 6.3 of the format.
const NEWEST_VERSION: u8 = 63;

pub(super) struct CentralRecord {
    header: Header,
    pub comment_length: usize,
    mode: u16,
    offset: u64,
}

impl CentralRecord {
    /// Returns `None` if the bytes do not start with the signature.
    pub fn parse(fixed: &[u8; FIXED_LENGTH]) -> Option<Self> {
        let mut fields = FieldReader::new(fixed.strip_prefix(SIGNATURE)?);
        let _version_made_by = fields.u16();
        let header = Header::read(&mut fields);
        let comment_length = fields.u16().into();
        let _disk = fields.u16();
        let _internal_attributes = fields.u16();
        let _dos_attributes = fields.u16();
        Some(Self {
            header,
            comment_length,
            mode: fields.u16(),
            offset: fields.u32().into(),
        })
    }

    /// The combined length of the name, the extra fields and the comment.
    pub fn variable_length(&self) -> usize {
        self.header.name_length + self.header.extra_length + self.comment_length
    }

    /// Checks the record and builds its member. Where the member's bytes end depends on the other
    /// members, and is set later.
    pub fn into_member(
        self,
        variable: &[u8],
        refusals: &mut UvRefusals,
        findings: &mut Findings,
    ) -> Member {
        let mut header = self.header;
        let mut offset = self.offset;
        let (name_bytes, rest) = variable.split_at(header.name_length);
        let name = decode_name(name_bytes, &header, findings);
        let mut report = |rule: Rule, fault: &str| {
            refusals.add_or_report(Finding::about(rule, &name, fault), findings);
        };

        let mut extra = ExtraFields::parse(&rest[..header.extra_length], &name);
        extra.apply_zip64([&mut header.size, &mut header.compressed_size, &mut offset]);
        if let Some(fault) = extra.fault {
            report(Rule::ArchiveInconsistent, fault);
        } else if extra.has_needless_value {
            let fault =
                "has a ZIP64 value that its central record does not call for, which uv refuses";
            report(Rule::InstallersDiffer, fault);
        } else if let Some(fault) = extra.uv_fault {
            report(Rule::InstallersDiffer, fault);
        }
        let unsupported = unsupported_because(&header);
        if let Some(fault) = &unsupported {
            report(Rule::MemberUnsupported, fault);
        }
        let is_folder = name.ends_with('/');
        if is_folder && header.size > 0 {
            let fault = format!(
                "is a directory entry, but contains {}",
                counted(header.size, "byte")
            );
            report(Rule::ArchiveExtraData, &fault);
        }
        if header.method == DEFLATED && header.compressed_size == 0 && header.size == 0 {
            if is_folder {
                let fault = "is marked as deflated and has no compressed data, which uv refuses where it checks hashes";
                report(Rule::InstallersDiffer, fault);
            } else {
                let fault = "is marked as deflated, and has no compressed data";
                report(Rule::MemberCorrupt, fault);
            }
        }

        let entry = Entry {
            offset,
            end: offset,
            compressed_size: header.compressed_size,
            crc: header.crc,
            modified: header.modified,
            method: header.method,
            flags: header.flags,
            is_supported: unsupported.is_none(),
            raw_name: (name.as_bytes() != name_bytes).then(|| name_bytes.into()),
        };
        Member {
            name,
            size: header.size,
            mode: self.mode.into(),
            location: Location::Archive(entry),
        }
    }
}

fn decode_name(bytes: &[u8], header: &Header, findings: &mut Findings) -> Box<str> {
    let Ok(name) = str::from_utf8(bytes) else {
        let name = decode_cp437(bytes);
        let fault = "has a name that is not UTF-8";
        findings.push(Finding::about(Rule::PathUnsafe, &name, fault));
        return name.into();
    };
    if header.flags & UTF8_FLAG == 0 && !name.is_ascii() {
        let misread = decode_cp437(bytes);
        let fault = format!(
            "lacks the UTF-8 flag, so pip installs it as {}",
            shorten_path(&misread)
        );
        findings.push(Finding::about(Rule::PathUnportable, name, fault));
    }
    name.into()
}

/// Decodes a name as Python does when the UTF-8 flag is not set.
fn decode_cp437(bytes: &[u8]) -> String {
    const UPPER_HALF: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐\
                              └┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{a0}";
    static CHARACTERS: LazyLock<Vec<char>> =
        LazyLock::new(|| ('\0'..='\x7f').chain(UPPER_HALF.chars()).collect());
    bytes
        .iter()
        .map(|byte| CHARACTERS[usize::from(*byte)])
        .collect()
}

fn unsupported_because(header: &Header) -> Option<String> {
    if header.flags & ENCRYPTED_FLAGS != 0 {
        return Some("is encrypted".to_owned());
    }
    if header.flags & PATCH_FLAG != 0 || header.version_needed > NEWEST_VERSION {
        return Some("needs a ZIP feature that Python lacks".to_owned());
    }
    let method = match header.method {
        STORED | DEFLATED => return None,
        12 => "bzip2".to_owned(),
        14 => "LZMA".to_owned(),
        93 => "Zstandard".to_owned(),
        other => format!("method {other}"),
    };
    Some(format!("is compressed with {method}, which PyPI refuses"))
}
