//! Reads ELF files by their segments as the loader does, since sections may be stripped or stale.

use super::image::{
    Detail, Image, Links, Processor, PythonSymbols, ReadError, Role, System, SystemVersion,
    string_at,
};
use super::kept_ranges::KeptRanges;
use object::elf::{self, FileHeader32, FileHeader64, Vernaux, Verneed};
use object::read::elf::{Dyn, FileHeader, ProgramHeader, Sym};
use object::{Endianness, Pod, U32, pod};
use std::collections::HashSet;
use std::ops::Range;

/// Linkers put the version needs and their names near the start, and patchelf moves them into a
/// last segment of its own.
const KEPT_OF_START: u64 = 1 << 20;
const KEPT_OF_LAST_SEGMENT: u64 = 16 << 20;
const LARGEST_DYNAMIC_SEGMENT: u64 = 64 << 10;
/// A limit on the symbol versions that are read. Real files require a few dozen.
const MAX_VERSION_NEEDS: usize = 1000;
const MOST_LIBRARIES: usize = 500;
const LONGEST_NAME: usize = 1024;
/// Bazel writes search paths of many kilobytes.
const LONGEST_SEARCH_PATH: usize = 256 << 10;
/// Packed relocations need this symbol version, which came with glibc 2.36.
const PACKED_RELOCATIONS: &str = "GLIBC_ABI_DT_RELR";
const CLASS_OFFSET: usize = 4;

/// The ranges that [`read`] is likely to need.
pub(super) fn wanted(head: &[u8]) -> Vec<Range<u64>> {
    let ranges = if is_64_bit(head) {
        File::<FileHeader64<Endianness>>::parse(head).map(|file| file.wanted())
    } else {
        File::<FileHeader32<Endianness>>::parse(head).map(|file| file.wanted())
    };
    ranges.unwrap_or_default()
}

pub(super) fn read(kept: &KeptRanges, detail: Detail) -> Result<Option<Image>, ReadError> {
    if is_64_bit(kept.head()) {
        File::<FileHeader64<Endianness>>::parse(kept.head())?.image(kept, detail)
    } else {
        File::<FileHeader32<Endianness>>::parse(kept.head())?.image(kept, detail)
    }
}

fn is_64_bit(head: &[u8]) -> bool {
    head.get(CLASS_OFFSET) == Some(&elf::ELFCLASS64.0)
}

struct File<'a, Elf: FileHeader> {
    header: &'a Elf,
    endian: Endianness,
    segments: &'a [Elf::ProgramHeader],
}

/// What the dynamic segment says. The tables are given by their addresses in memory.
#[derive(Default)]
struct Dynamic {
    strings: Option<u64>,
    size_of_strings: u64,
    symbols: Option<u64>,
    gnu_hash: Option<u64>,
    old_hash: Option<u64>,
    /// These are offsets in the string table.
    libraries: Vec<u64>,
    rpath: Option<u64>,
    runpath: Option<u64>,
    version_needs: Option<u64>,
    has_library_name: bool,
    is_marked_as_program: bool,
}

/// A symbol version, such as `GLIBC_2.2.5`, that a library must have.
struct NeededVersion {
    library: String,
    name: String,
}

impl<'a, Elf: FileHeader<Endian = Endianness>> File<'a, Elf> {
    fn parse(head: &'a [u8]) -> Result<Self, ReadError> {
        let header = Elf::parse(head)?;
        let endian = header.endian()?;
        Ok(Self {
            header,
            endian,
            segments: header.program_headers(endian, head)?,
        })
    }

    fn segments_of(&self, kind: elf::ProgramType) -> impl Iterator<Item = &Elf::ProgramHeader> {
        let segments = self.segments.iter();
        segments.filter(move |segment| segment.p_type(self.endian) == kind)
    }

    fn wanted(&self) -> Vec<Range<u64>> {
        let start_of = |segment: &Elf::ProgramHeader, most: u64| {
            let (offset, size) = segment.file_range(self.endian);
            offset..offset.saturating_add(size.min(most))
        };
        let dynamic = self.segments_of(elf::PT_DYNAMIC).next();
        let last = self.segments_of(elf::PT_LOAD).last();
        let mut ranges = Vec::from_iter(dynamic.map(|one| start_of(one, LARGEST_DYNAMIC_SEGMENT)));
        ranges.extend(last.map(|one| start_of(one, KEPT_OF_LAST_SEGMENT)));
        ranges.push(0..KEPT_OF_START);
        ranges
    }

    fn image(&self, kept: &KeptRanges, detail: Detail) -> Result<Option<Image>, ReadError> {
        let is_for_linux =
            [elf::ELFOSABI_SYSV, elf::ELFOSABI_GNU].contains(&self.header.e_ident().os_abi);
        let kind = self.header.e_type(self.endian);
        let is_loadable = kind == elf::ET_EXEC || kind == elf::ET_DYN;
        let Some(processor) = self.processor().filter(|_| is_for_linux && is_loadable) else {
            return Ok(None);
        };
        // A file of debugging symbols has the headers of its program, and none of its code.
        let has_no_content = |segment: &Elf::ProgramHeader| segment.file_range(self.endian).1 == 0;
        if self.segments_of(elf::PT_DYNAMIC).any(has_no_content) {
            return Ok(None);
        }

        let dynamic = self.dynamic(kept)?;
        let has_interpreter = self.segments_of(elf::PT_INTERP).next().is_some();
        let is_program = kind == elf::ET_EXEC
            || dynamic.is_marked_as_program
            || (has_interpreter && !dynamic.has_library_name);
        let strings = match dynamic.strings {
            Some(address) => kept.get(self.offset_of(address)?, dynamic.size_of_strings)?,
            None => &[],
        };
        let versions = self.needed_versions(&dynamic, strings, kept)?;
        let python_symbols =
            (detail == Detail::Symbols).then(|| self.python_symbols(&dynamic, strings, kept));
        Ok(Some(Image {
            system: System::Linux,
            processor,
            role: if is_program {
                Role::Program
            } else {
                Role::Library
            },
            needs: versions
                .iter()
                .filter_map(|it| glibc_version(&it.name))
                .max(),
            links: links(&dynamic, strings, versions)?,
            python_symbols: python_symbols.transpose()?,
        }))
    }

    fn processor(&self) -> Option<Processor> {
        let is_64_bit = self.header.is_class_64();
        match self.header.e_machine(self.endian) {
            elf::EM_386 => Some(Processor::X86),
            elf::EM_ARM => Some(Processor::Arm),
            _ if !is_64_bit => None,
            elf::EM_X86_64 => Some(Processor::X86_64),
            elf::EM_AARCH64 => Some(Processor::Arm64),
            elf::EM_PPC64 if self.endian == Endianness::Little => Some(Processor::Ppc64Le),
            elf::EM_PPC64 => Some(Processor::Ppc64),
            elf::EM_S390 => Some(Processor::S390x),
            elf::EM_RISCV => Some(Processor::Riscv64),
            elf::EM_LOONGARCH => Some(Processor::Loongarch64),
            _ => None,
        }
    }

    fn dynamic(&self, kept: &KeptRanges) -> Result<Dynamic, ReadError> {
        let mut dynamic = Dynamic::default();
        let Some(segment) = self.segments_of(elf::PT_DYNAMIC).next() else {
            return Ok(dynamic);
        };
        let (offset, size) = segment.file_range(self.endian);
        let mut rest = kept.get(offset, size.min(LARGEST_DYNAMIC_SEGMENT))?;
        while let Ok((entry, after)) = pod::from_bytes::<Elf::Dyn>(rest) {
            rest = after;
            let value = entry.val(self.endian);
            match entry.tag(self.endian) {
                elf::DT_NULL => break,
                elf::DT_STRTAB => dynamic.strings = Some(value),
                elf::DT_STRSZ => dynamic.size_of_strings = value,
                elf::DT_SYMTAB => dynamic.symbols = Some(value),
                elf::DT_GNU_HASH => dynamic.gnu_hash = Some(value),
                elf::DT_HASH => dynamic.old_hash = Some(value),
                elf::DT_NEEDED => dynamic.libraries.push(value),
                elf::DT_RPATH => dynamic.rpath = Some(value),
                elf::DT_RUNPATH => dynamic.runpath = Some(value),
                elf::DT_VERNEED => dynamic.version_needs = Some(value),
                elf::DT_SONAME => dynamic.has_library_name = true,
                elf::DT_FLAGS_1 => dynamic.is_marked_as_program = value & elf::DF_1_PIE.0 != 0,
                _ => {}
            }
        }
        Ok(dynamic)
    }

    fn offset_of(&self, address: u64) -> Result<u64, ReadError> {
        for segment in self.segments_of(elf::PT_LOAD) {
            let (offset, size) = segment.file_range(self.endian);
            let inside = address.checked_sub(segment.p_vaddr(self.endian).into());
            if let Some(inside) = inside.filter(|inside| *inside < size) {
                return offset.checked_add(inside).ok_or(ReadError::Malformed);
            }
        }
        Err(ReadError::Malformed)
    }

    fn python_symbols(
        &self,
        dynamic: &Dynamic,
        strings: &[u8],
        kept: &KeptRanges,
    ) -> Result<PythonSymbols, ReadError> {
        let mut symbols = PythonSymbols::default();
        let Some((table, hash)) = dynamic.symbols.zip(dynamic.gnu_hash.or(dynamic.old_hash)) else {
            return Ok(symbols);
        };
        // The second word of the old hash table counts all symbols. That of GNU's counts the unhashed
        // ones, which come first and include the imports.
        let [_, count]: &[U32<Endianness>; 2] = record_at(self.offset_of(hash)?, kept)?;
        let size = u64::from(count.get(self.endian)) * size_of::<Elf::Sym>() as u64;
        let entries =
            pod::slice_from_all_bytes::<Elf::Sym>(kept.get(self.offset_of(table)?, size)?);
        let mut undefined = HashSet::new();
        for entry in entries.map_err(|()| ReadError::Malformed)? {
            let offset = entry.st_name(self.endian) as usize;
            if entry.is_undefined(self.endian) && undefined.insert(offset) && !entry.is_weak() {
                symbols.add(strings.get(offset..).unwrap_or_default(), true)?;
            }
        }
        // Every other name in the string table is an export.
        for end in memchr::memchr_iter(0, strings).filter(|end| !undefined.contains(&(end + 1))) {
            symbols.add(&strings[end + 1..], false)?;
        }
        Ok(symbols)
    }

    fn needed_versions(
        &self,
        dynamic: &Dynamic,
        strings: &[u8],
        kept: &KeptRanges,
    ) -> Result<Vec<NeededVersion>, ReadError> {
        let mut names = Vec::new();
        let Some(address) = dynamic.version_needs else {
            return Ok(names);
        };
        let mut offset = self.offset_of(address)?;
        let name_at = |offset: U32<Endianness>| {
            string_at(strings, offset.get(self.endian).into(), LONGEST_NAME)
        };
        let mut steps = 0..MAX_VERSION_NEEDS;
        loop {
            let library: &Verneed<Endianness> = record_at(offset, kept)?;
            let mut version_offset = offset + u64::from(library.vn_aux.get(self.endian));
            for _ in 0..library.vn_cnt.get(self.endian) {
                steps.next().ok_or(ReadError::Malformed)?;
                let version: &Vernaux<Endianness> = record_at(version_offset, kept)?;
                if !version
                    .vna_flags
                    .get(self.endian)
                    .contains(elf::VER_FLG_WEAK)
                {
                    names.push(NeededVersion {
                        library: name_at(library.vn_file)?,
                        name: name_at(version.vna_name)?,
                    });
                }
                version_offset += u64::from(version.vna_next.get(self.endian));
            }
            match library.vn_next.get(self.endian) {
                0 => return Ok(names),
                next => offset += u64::from(next),
            }
            steps.next().ok_or(ReadError::Malformed)?;
        }
    }
}

fn record_at<T: Pod>(offset: u64, kept: &KeptRanges) -> Result<&T, ReadError> {
    let bytes = kept.get(offset, size_of::<T>() as u64)?;
    let (record, _) = pod::from_bytes(bytes).map_err(|()| ReadError::Malformed)?;
    Ok(record)
}

fn links(
    dynamic: &Dynamic,
    strings: &[u8],
    mut versions: Vec<NeededVersion>,
) -> Result<Links, ReadError> {
    if dynamic.libraries.len() > MOST_LIBRARIES {
        return Err(ReadError::Malformed);
    }
    let mut links = Links::default();
    for offset in &dynamic.libraries {
        links
            .libraries
            .push(string_at(strings, *offset, LONGEST_NAME)?);
    }
    // The loader ignores RPATH in a file that has a RUNPATH.
    if let Some(offset) = dynamic.runpath.or(dynamic.rpath) {
        let paths = string_at(strings, offset, LONGEST_SEARCH_PATH)?;
        links.search_paths = paths.split(':').map(str::to_owned).collect();
    }
    versions.retain(|it| it.library == "libstdc++.so.6");
    links.libstdcxx_versions = versions.into_iter().map(|it| it.name).collect();
    Ok(links)
}

fn glibc_version(name: &str) -> Option<SystemVersion> {
    if name == PACKED_RELOCATIONS {
        return Some(SystemVersion {
            major: 2,
            minor: 36,
        });
    }
    let mut numbers = name.strip_prefix("GLIBC_")?.split('.');
    Some(SystemVersion {
        major: numbers.next()?.parse().ok()?,
        minor: numbers.next()?.parse().ok()?,
    })
}
