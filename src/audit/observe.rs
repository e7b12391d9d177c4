//! Reading installed files, each once, on all threads.

use super::{Known, bytecode};
use crate::digest::{Algorithm, Hash, Hasher};
use crate::error::Error;
use crate::source::environment::Site;
use crate::source::{Engine, Progress, files};
use foldhash::HashMap;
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

pub(super) struct Observations<'a>(HashMap<&'a Path, Observed>);

impl<'a> Observations<'a> {
    /// Hashes every known file with each algorithm that someone uses for it.
    pub fn of(known: &'a Known<'a>, sites: &[Site], engine: &Engine) -> Self {
        let listed = known.listed().chain(sites.iter().flat_map(|site| known.system_only(site)));
        let mut wanted = Vec::from_iter(listed.map(|path| {
            let expected = || known.listings(path).map(|(_, file)| file);
            let claims = || expected().flat_map(|file| &file.claims);
            let hashes = claims()
                .filter_map(|claim| claim.hash)
                .chain(expected().filter_map(|file| Some(file.original.as_ref()?.hash)));
            let mut algorithms = Vec::from_iter(
                hashes.chain(known.system.get(path).and_then(|file| file.hash)).map(|hash| hash.algorithm()),
            );
            algorithms.sort();
            algorithms.dedup();
            (path, algorithms, claims().find_map(|claim| claim.size).unwrap_or(0))
        }));
        wanted.sort_unstable_by_key(|(.., size)| std::cmp::Reverse(*size));
        (engine.progress)(Progress::Planned {
            bytes: wanted.iter().map(|(.., size)| *size).fold(0, u64::saturating_add),
        });
        let observed = engine.threads.map_with(&wanted, |buffer: &mut Vec<u8>, (path, algorithms, size)| {
            buffer.resize(128 << 10, 0);
            let observed = observe(path, algorithms, buffer);
            (engine.progress)(Progress::Hashed { bytes: *size });
            (*path, observed)
        });
        Self(observed.into_iter().collect())
    }

    pub fn get(&self, path: &Path) -> &Observed {
        self.0.get(path).unwrap_or(&Observed::Absent)
    }
}

pub(super) fn observe(path: &Path, algorithms: &[Algorithm], buffer: &mut [u8]) -> Observed {
    match read(path, algorithms, buffer) {
        Ok(seen) => Observed::File(seen),
        Err(error) if files::is_absent(error.kind()) => Observed::Absent,
        Err(_) if path.is_dir() => Observed::Folder,
        Err(error) if error.kind() != io::ErrorKind::PermissionDenied && !path.is_file() => Observed::Special,
        Err(error) => Observed::Unreadable(Error::io(path, error)),
    }
}

fn read(path: &Path, algorithms: &[Algorithm], buffer: &mut [u8]) -> io::Result<Seen> {
    let (mut file, metadata) = files::open(path)?;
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
    let hard_linked = std::os::unix::fs::MetadataExt::nlink(&metadata) > 1;
    #[cfg(not(unix))]
    let hard_linked = false;
    Ok(Seen { size, hashes: hashers.into_iter().map(Hasher::finish).collect(), head, hard_linked })
}
