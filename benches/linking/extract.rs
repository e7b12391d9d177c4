//! Extracting a wheel on all cores, as an installer does that checks only CRCs.

use sha2::{Digest, Sha256};
use std::cmp::Reverse;
use std::fs::{self, File};
use std::hint::black_box;
use std::io::{self, BufWriter, Cursor, Read, Write};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use truewheel::{ListedFile, Visitor};
use zip::{CompressionMethod, ZipArchive};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Inflater {
    Libdeflate,
    ZlibRs,
}

/// With `Sha256`, the extractor also does the one part of verifying that nothing can spare.
#[derive(Clone, Copy, PartialEq)]
pub enum Hashing {
    Off,
    Sha256,
}

/// truewheel streams what does not fit its buffers, so that is the same inflater for such a member.
const LARGEST_IN_ONE_PIECE: u64 = 42 << 20;
const WRITE_BUFFER: usize = 256 << 10;

/// Where both sides of the comparison write.
pub struct Folder<'a>(pub &'a Path);

impl Folder<'_> {
    fn create(&self, name: &str) -> io::Result<File> {
        let path = self.0.join(name);
        match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                fs::create_dir_all(path.parent().unwrap())?;
                File::create_new(&path)
            }
            result => result,
        }
    }
}

impl Visitor for Folder<'_> {
    type Writer = File;

    fn open(&self, file: &ListedFile) -> io::Result<Option<File>> {
        self.create(file.path()).map(Some)
    }
}

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

struct Output {
    file: File,
    hasher: Option<Sha256>,
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Some(hasher) = &mut self.hasher {
            hasher.update(bytes);
        }
        self.file.write_all(bytes)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        black_box(self.hasher.take().map(Sha256::finalize));
        Ok(())
    }
}

pub fn alone(path: &Path, folder: &Folder<'_>, inflater: Inflater, hashing: Hashing) {
    let bytes = fs::read(path).unwrap();
    let mut archive = ZipArchive::new(Cursor::new(&bytes[..])).unwrap();
    let mut order: Vec<usize> = (0..archive.len()).collect();
    // Large members start first, and small ones keep the archive's order.
    order.sort_by_cached_key(|index| Reverse(archive.by_index_raw(*index).unwrap().size() >> 17));
    let next = AtomicUsize::new(0);
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                let mut worker = Worker::new(archive.clone(), inflater);
                while let Some(index) = order.get(next.fetch_add(1, Ordering::Relaxed)) {
                    worker.extract(*index, folder, hashing).unwrap();
                }
            });
        }
    });
}

struct Worker<'a> {
    archive: Archive<'a>,
    inflater: Inflater,
    libdeflate: libdeflater::Decompressor,
    input: Vec<u8>,
    output: Vec<u8>,
}

impl<'a> Worker<'a> {
    fn new(archive: Archive<'a>, inflater: Inflater) -> Self {
        Self {
            archive,
            inflater,
            libdeflate: libdeflater::Decompressor::new(),
            input: Vec::new(),
            output: Vec::new(),
        }
    }

    fn extract(&mut self, index: usize, folder: &Folder<'_>, hashing: Hashing) -> io::Result<()> {
        let mut member = self.archive.by_index_raw(index)?;
        if member.is_dir() {
            return Ok(());
        }
        let mut file = Output {
            file: folder.create(str::from_utf8(member.name_raw()).unwrap())?,
            hasher: (hashing == Hashing::Sha256).then(Sha256::new),
        };
        let is_for_libdeflate = self.inflater == Inflater::Libdeflate
            && member.compression() == CompressionMethod::Deflated
            && member.size() + member.compressed_size() <= LARGEST_IN_ONE_PIECE;
        if is_for_libdeflate {
            self.input.clear();
            member.read_to_end(&mut self.input)?;
            let size = member.size() as usize;
            self.output.resize(self.output.len().max(size), 0);
            let content = &mut self.output[..size];
            self.libdeflate
                .deflate_decompress(&self.input, content)
                .unwrap();
            assert_eq!(crc32fast::hash(content), member.crc32());
            file.write_all(content)?;
            return file.flush();
        }
        drop(member);
        let mut writer = BufWriter::with_capacity(WRITE_BUFFER, file);
        io::copy(&mut self.archive.by_index(index)?, &mut writer)?;
        writer.flush()
    }
}
