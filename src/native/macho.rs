//! Reads Mach-O files, and fat files that hold one slice for each processor.

use super::image::{Image, Processor, ReadError, Role, System, SystemVersion};
use super::kept_ranges::KeptRanges;
use object::LittleEndian;
use object::macho::{self, MachHeader32, MachHeader64};
use object::read::macho::{
    FatArch, LoadCommandVariant, MachHeader, MachOFatFile32, MachOFatFile64,
};
use std::ops::Range;

/// The bytes kept from the start of each slice. A header with its load commands is rarely longer.
const KEPT_OF_EACH_SLICE: u64 = 64 << 10;
const MAGIC_64: [u8; 4] = macho::MH_MAGIC_64.to_le_bytes();
const MAGIC_32: [u8; 4] = macho::MH_MAGIC.to_le_bytes();

/// The ranges that [`read_fat`] is likely to need.
pub(super) fn wanted(head: &[u8]) -> Vec<Range<u64>> {
    let offsets = slice_offsets(head).unwrap_or_default().into_iter();
    offsets
        .map(|offset| offset..offset.saturating_add(KEPT_OF_EACH_SLICE))
        .collect()
}

fn slice_offsets(head: &[u8]) -> Result<Vec<u64>, ReadError> {
    fn offsets(slices: &[impl FatArch]) -> Vec<u64> {
        slices.iter().map(|slice| slice.file_range().0).collect()
    }
    Ok(if head.starts_with(&macho::FAT_MAGIC_64.to_be_bytes()) {
        offsets(MachOFatFile64::parse(head)?.arches())
    } else {
        offsets(MachOFatFile32::parse(head)?.arches())
    })
}

pub(super) fn read_fat(kept: &KeptRanges) -> Result<Vec<Image>, ReadError> {
    let mut images = Vec::new();
    for offset in slice_offsets(kept.head())? {
        images.extend(read(kept, offset)?);
    }
    Ok(images)
}

pub(super) fn read(kept: &KeptRanges, offset: u64) -> Result<Option<Image>, ReadError> {
    match kept.get(offset, MAGIC_64.len() as u64)? {
        magic if magic == MAGIC_64 => image::<MachHeader64<LittleEndian>>(kept, offset),
        magic if magic == MAGIC_32 => image::<MachHeader32<LittleEndian>>(kept, offset),
        // This slice is a static library, or code for PowerPC.
        _ => Ok(None),
    }
}

fn image<Header: MachHeader<Endian = LittleEndian>>(
    kept: &KeptRanges,
    offset: u64,
) -> Result<Option<Image>, ReadError> {
    let header_length = size_of::<Header>() as u64;
    let header = Header::parse(kept.get(offset, header_length)?, 0)?;
    let processor = match header.cputype(LittleEndian) {
        macho::CPU_TYPE_X86 => Processor::X86,
        macho::CPU_TYPE_X86_64 => Processor::X86_64,
        macho::CPU_TYPE_ARM64 => Processor::Arm64,
        _ => return Ok(None),
    };
    let role = match header.filetype(LittleEndian) {
        macho::MH_EXECUTE => Role::Program,
        macho::MH_DYLIB | macho::MH_BUNDLE => Role::Library,
        _ => return Ok(None),
    };

    let length = header_length + u64::from(header.sizeofcmds(LittleEndian));
    let mut commands = header.load_commands(LittleEndian, kept.get(offset, length)?, 0)?;
    let mut oldest = None;
    let mut is_for_another_system = false;
    while let Some(command) = commands.next()? {
        match command.variant()? {
            LoadCommandVariant::BuildVersion(build, _)
                if build.platform.get(LittleEndian) == macho::PLATFORM_MACOS =>
            {
                oldest = Some(build.minos.get(LittleEndian));
            }
            LoadCommandVariant::VersionMin(minimum)
                if command.cmd() == macho::LC_VERSION_MIN_MACOSX =>
            {
                oldest = Some(minimum.version.get(LittleEndian));
            }
            LoadCommandVariant::BuildVersion(..) | LoadCommandVariant::VersionMin(_) => {
                is_for_another_system = true;
            }
            _ => {}
        }
    }
    if is_for_another_system && oldest.is_none() {
        return Ok(None);
    }
    Ok(Some(Image {
        system: System::MacOs,
        processor,
        role,
        needs: oldest.map(|version| SystemVersion {
            major: version.major().into(),
            minor: version.minor().into(),
        }),
    }))
}
