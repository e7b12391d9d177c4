//! Reads the programs and libraries of Windows.

use super::image::{Image, Links, Processor, Role, System};
use object::LittleEndian;
use object::pe::{self, ImageDosHeader, ImageNtHeaders32, ImageNtHeaders64};
use object::read::pe::{ImageNtHeaders, optional_header_magic};

/// Any text can start with `MZ`, so a file that cannot be read is taken not to be native code.
pub(super) fn read(head: &[u8]) -> Option<Image> {
    if optional_header_magic(head).ok()? == pe::IMAGE_NT_OPTIONAL_HDR64_MAGIC {
        image::<ImageNtHeaders64>(head)
    } else {
        image::<ImageNtHeaders32>(head)
    }
}

fn image<Headers: ImageNtHeaders>(head: &[u8]) -> Option<Image> {
    let mut offset = ImageDosHeader::parse(head).ok()?.nt_headers_offset().into();
    let (headers, directories) = Headers::parse(head, &mut offset).ok()?;
    // Skip .NET assemblies: they run on any system, and declare x86 even if built for any CPU.
    if directories
        .get(pe::IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR)
        .is_some()
    {
        return None;
    }
    let header = headers.file_header();
    let processor = match header.machine.get(LittleEndian) {
        pe::IMAGE_FILE_MACHINE_I386 => Processor::X86,
        pe::IMAGE_FILE_MACHINE_AMD64 => Processor::X86_64,
        pe::IMAGE_FILE_MACHINE_ARM64 => Processor::Arm64,
        _ => return None,
    };
    let is_library = header
        .characteristics
        .get(LittleEndian)
        .contains(pe::IMAGE_FILE_DLL);
    Some(Image {
        system: System::Windows,
        processor,
        role: if is_library {
            Role::Library
        } else {
            Role::Program
        },
        needs: None,
        links: Links::default(),
        python_symbols: None,
    })
}
