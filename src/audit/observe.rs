//! Reading installed files on all threads.

use super::{Known, bytecode};
use crate::digest::{Algorithm, Hash, Hasher};
use crate::error::Error;
use crate::source::environment::Site;
use crate::source::{Engine, Progress, files};
use foldhash::{HashMap, HashSet};
use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::Path;

pub(super) enum Observed {
    File(Seen),
    Absent,
    Folder,
    /// A FIFO, a device, a socket or a loop of links. It is not opened.
    Special,
    Unreadable(Error),
}

pub(super) struct Seen {
    pub size: u64,
    hashes: Vec<Hash>,
    pub head: [u8; bytecode::HEAD],
    pub hard_linked: bool,
}

impl Seen {
    pub fn hash(&self, algorithm: Algorithm) -> Option<Hash> {
        self.hashes.iter().copied().find(|hash| hash.algorithm() == algorithm)
    }

    pub fn has(&self, hash: &Hash) -> bool {
        self.hashes.contains(hash)
    }
}

pub(super) struct Observations<'a>(HashMap<&'a OsStr, Observed>);

impl<'a> Observations<'a> {
    /// Hashes every known file with each algorithm that someone uses for it.
    pub fn of(known: &'a Known<'a>, sites: &[Site], regular: &HashSet<&OsStr>, engine: &Engine) -> Self {
        // In RECORD's order, the folders that the system has to look up are those that it just did.
        let listed = known.distributions.iter().flat_map(|distribution| &distribution.files);
        let listed = listed
            .map(|file| (file.path.as_path(), file.claims.first().and_then(|claim| claim.size).unwrap_or(0)));
        let mut wanted = Vec::from_iter(
            listed.chain(sites.iter().flat_map(|site| known.system_only(site)).map(|path| (path, 0))),
        );
        wanted.sort_by_key(|(_, size)| std::cmp::Reverse(size >> 20));
        (engine.progress)(Progress::Planned {
            bytes: wanted.iter().map(|(_, size)| *size).fold(0, u64::saturating_add),
        });
        let observed = engine.threads.map_with(&wanted, |buffer: &mut Vec<u8>, (path, size)| {
            buffer.resize(128 << 10, 0);
            let observed =
                observe(path, regular.contains(path.as_os_str()), &algorithms(path, known), buffer);
            (engine.progress)(Progress::Hashed { bytes: *size });
            (path.as_os_str(), observed)
        });
        Self(observed.into_iter().collect())
    }

    pub fn get(&self, path: &Path) -> &Observed {
        self.0.get(path.as_os_str()).unwrap_or(&Observed::Absent)
    }
}

fn algorithms(path: &Path, known: &Known<'_>) -> Vec<Algorithm> {
    let hashes = known.listings(path).flat_map(|(_, file)| {
        let original = file.original.as_ref().map(|original| original.hash);
        file.claims.iter().filter_map(|claim| claim.hash).chain(original)
    });
    let packaged = known.system.get(path).and_then(|file| file.hash);
    let mut algorithms = Vec::from_iter(hashes.chain(packaged).map(|hash| hash.algorithm()));
    algorithms.sort();
    algorithms.dedup();
    algorithms
}

/// `is_regular` saves a look-up where a listing has shown what the path is.
pub(super) fn observe(
    path: &Path,
    is_regular: bool,
    algorithms: &[Algorithm],
    buffer: &mut [u8],
) -> Observed {
    let opened = if is_regular { files::open_listed(path) } else { files::open(path) };
    match opened.and_then(|(file, metadata)| read(file, &metadata, algorithms, buffer)) {
        Ok(seen) => Observed::File(seen),
        Err(error) if files::is_absent(error.kind()) => Observed::Absent,
        Err(_) if path.is_dir() => Observed::Folder,
        Err(error) if error.kind() != io::ErrorKind::PermissionDenied && !path.is_file() => Observed::Special,
        Err(error) => Observed::Unreadable(Error::io(path, error)),
    }
}

fn read(
    mut file: File,
    metadata: &Metadata,
    algorithms: &[Algorithm],
    buffer: &mut [u8],
) -> io::Result<Seen> {
    let mut hashers = Vec::from_iter(algorithms.iter().map(|algorithm| Hasher::new(*algorithm)));
    let (size, mut head, mut done) = (metadata.len(), [0; bytecode::HEAD], 0);
    let wanted = if hashers.is_empty() { size.min(head.len() as u64) } else { size };
    while done < wanted {
        let length = (wanted - done).min(buffer.len() as u64) as usize;
        let piece = &mut buffer[..length];
        file.read_exact(piece).map_err(|error| {
            if error.kind() == io::ErrorKind::UnexpectedEof { files::changed_while_read() } else { error }
        })?;
        if done == 0 {
            head.iter_mut().zip(&*piece).for_each(|(kept, byte)| *kept = *byte);
        }
        hashers.iter_mut().for_each(|hasher| hasher.update(piece));
        done += length as u64;
    }
    #[cfg(unix)]
    let hard_linked = std::os::unix::fs::MetadataExt::nlink(metadata) > 1;
    #[cfg(not(unix))]
    let hard_linked = false;
    Ok(Seen { size, hashes: hashers.into_iter().map(Hasher::finish).collect(), head, hard_linked })
}
