//! Reads Mach-O files, and fat files that hold one slice for each processor.

use super::image::{
    Detail, Image, Links, Processor, PythonSymbols, ReadError, Role, System, SystemVersion,
    string_at,
};
use super::kept_ranges::KeptRanges;
use object::macho::{self, MachHeader32, MachHeader64};
use object::read::macho::{
    FatArch, LoadCommandVariant, MachHeader, MachOFatFile32, MachOFatFile64, Nlist,
};
use object::{LittleEndian, ReadRef};
use std::collections::BTreeSet;
use std::ops::Range;

/// The bytes kept from the start of each slice. A header with its load commands is rarely longer.
const KEPT_OF_EACH_SLICE: u64 = 64 << 10;
/// Real files have a few dozen load commands, and a few thousand bytes of them.
const MOST_COMMANDS: u32 = 1000;
const MOST_COMMAND_BYTES: u32 = 256 << 10;
const MOST_SYMBOLS: u32 = 1 << 20;
const LONGEST_PATH: usize = 4096;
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

pub(super) fn read_fat(kept: &KeptRanges, detail: Detail) -> Result<Vec<Image>, ReadError> {
    let mut images = Vec::new();
    for offset in BTreeSet::from_iter(slice_offsets(kept.head())?) {
        images.extend(read(kept, offset, detail)?);
    }
    Ok(images)
}

pub(super) fn read(
    kept: &KeptRanges,
    offset: u64,
    detail: Detail,
) -> Result<Option<Image>, ReadError> {
    match kept.get(offset, MAGIC_64.len() as u64)? {
        magic if magic == MAGIC_64 => image::<MachHeader64<LittleEndian>>(kept, offset, detail),
        magic if magic == MAGIC_32 => image::<MachHeader32<LittleEndian>>(kept, offset, detail),
        // This slice is a static library, or code for PowerPC.
        _ => Ok(None),
    }
}

fn image<Header: MachHeader<Endian = LittleEndian>>(
    kept: &KeptRanges,
    offset: u64,
    detail: Detail,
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

    if header.ncmds(LittleEndian) > MOST_COMMANDS
        || header.sizeofcmds(LittleEndian) > MOST_COMMAND_BYTES
    {
        return Err(ReadError::Malformed);
    }
    let length = header_length + u64::from(header.sizeofcmds(LittleEndian));
    let mut commands = header.load_commands(LittleEndian, kept.get(offset, length)?, 0)?;
    let mut oldest = None;
    let mut links = Links::default();
    let mut python_symbols = (detail == Detail::Symbols).then(PythonSymbols::default);
    let mut has_symbols = false;
    let mut is_for_another_system = false;
    while let Some(command) = commands.next()? {
        let path_at = |text: macho::LcStr<LittleEndian>| {
            string_at(
                command.raw_data(),
                text.offset.get(LittleEndian).into(),
                LONGEST_PATH,
            )
        };
        match command.variant()? {
            // A weak library may be absent.
            LoadCommandVariant::Dylib(it) if command.cmd() != macho::LC_LOAD_WEAK_DYLIB => {
                links.libraries.push(path_at(it.dylib.name)?);
            }
            LoadCommandVariant::Rpath(it) => links.search_paths.push(path_at(it.path)?),
            LoadCommandVariant::Symtab(table) if python_symbols.is_some() => {
                python_symbols = Some(symbols_in::<Header>(table, kept.rest(offset)?)?);
                // The loader refuses a second table, and reading many would be slow.
                if std::mem::replace(&mut has_symbols, true) {
                    return Err(ReadError::Malformed);
                }
            }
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
        links,
        python_symbols,
    }))
}

/// `slice` is the file from the start of the image.
fn symbols_in<Header: MachHeader<Endian = LittleEndian>>(
    table: &macho::SymtabCommand<LittleEndian>,
    slice: &[u8],
) -> Result<PythonSymbols, ReadError> {
    let [start, count, strings] =
        [table.symoff, table.nsyms, table.stroff].map(|it| it.get(LittleEndian));
    let entries = slice.read_slice_at::<Header::Nlist>(start.into(), count as usize);
    let entries = entries
        .ok()
        .filter(|_| count <= MOST_SYMBOLS)
        .ok_or(ReadError::Malformed)?;
    let mut symbols = PythonSymbols::default();
    for entry in entries.iter().filter(|it| !it.is_stab()) {
        let is_weak = entry.n_desc(LittleEndian).contains(macho::N_WEAK_REF);
        let name = slice.get(strings as usize + entry.n_strx(LittleEndian) as usize..);
        // Mach-O puts an underscore before each name of C.
        if let Some(name) = name
            .and_then(|it| it.strip_prefix(b"_"))
            .filter(|_| !is_weak)
        {
            symbols.add(name, entry.is_undefined())?;
        }
    }
    Ok(symbols)
}
