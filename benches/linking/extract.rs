//! Extracting a wheel on all cores, as an installer does that checks only CRCs.

use sha2::{Digest, Sha256};
use std::cmp::Reverse;
use std::fs::{self, File};
use std::hint::black_box;
use std::io::{self, BufWriter, Cursor, Write};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use truewheel::{ListedFile, Visitor};
use zip::ZipArchive;

/// With `Sha256`, the extractor also does the one part of verifying that nothing can spare.
#[derive(Clone, Copy, PartialEq)]
pub enum Hashing {
    Off,
    Sha256,
}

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

pub fn alone(path: &Path, folder: &Folder<'_>, hashing: Hashing) {
    let bytes = fs::read(path).unwrap();
    let mut archive = ZipArchive::new(Cursor::new(&bytes[..])).unwrap();
    let mut order: Vec<usize> = (0..archive.len()).collect();
    // Large members start first, and small ones keep the archive's order.
    order.sort_by_cached_key(|index| Reverse(archive.by_index_raw(*index).unwrap().size() >> 17));
    let next = AtomicUsize::new(0);
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                let mut archive = archive.clone();
                while let Some(index) = order.get(next.fetch_add(1, Ordering::Relaxed)) {
                    extract(&mut archive, *index, folder, hashing).unwrap();
                }
            });
        }
    });
}

fn extract(
    archive: &mut Archive<'_>,
    index: usize,
    folder: &Folder<'_>,
    hashing: Hashing,
) -> io::Result<()> {
    let mut member = archive.by_index(index)?;
    if member.is_dir() {
        return Ok(());
    }
    let file = Output {
        file: folder.create(str::from_utf8(member.name_raw()).unwrap())?,
        hasher: (hashing == Hashing::Sha256).then(Sha256::new),
    };
    let mut writer = BufWriter::with_capacity(WRITE_BUFFER, file);
    io::copy(&mut member, &mut writer)?;
    writer.flush()
}
