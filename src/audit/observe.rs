//! Reading installed files on all threads.

use super::{Known, bytecode};
use crate::digest::{Algorithm, Hash, Hasher};
use crate::error::Error;
use crate::installed::site::Site;
use crate::source::{Engine, Progress, files};
use foldhash::{HashMap, HashMapExt, HashSet};
use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::Path;

/// The files that a thread takes at a time, and its memory for them, of which a chunk is for streaming.
const GROUP: usize = 64;
const GROUP_BYTES: usize = 2 << 20;
const CHUNK: usize = 128 << 10;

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
    /// A file that starts with these bytes, and is not hashed yet.
    fn new(metadata: &Metadata, start: &[u8]) -> Self {
        #[cfg(unix)]
        let hard_linked = std::os::unix::fs::MetadataExt::nlink(metadata) > 1;
        #[cfg(not(unix))]
        let hard_linked = false;
        let head = start.first_chunk().copied().unwrap_or_default();
        Self {
            size: metadata.len(),
            hashes: Vec::new(),
            head,
            hard_linked,
        }
    }

    pub fn hash(&self, algorithm: Algorithm) -> Option<Hash> {
        self.hashes
            .iter()
            .copied()
            .find(|hash| hash.algorithm() == algorithm)
    }

    pub fn has(&self, hash: &Hash) -> bool {
        self.hashes.contains(hash)
    }
}

pub(super) struct Observations<'a>(HashMap<&'a OsStr, Observed>);

impl<'a> Observations<'a> {
    /// Hashes every known file with each algorithm that someone uses for it.
    pub fn of(
        known: &'a Known<'a>,
        sites: &[Site],
        regular: &HashSet<&OsStr>,
        engine: &Engine,
    ) -> Self {
        // In RECORD's order, the folders that the system has to look up are those that it just did.
        let listed = known
            .distributions
            .iter()
            .flat_map(|distribution| &distribution.files);
        let listed = listed.map(|file| {
            (
                file.path.as_path(),
                file.claims
                    .first()
                    .and_then(|claim| claim.size)
                    .unwrap_or(0),
            )
        });
        let mut wanted = Vec::from_iter(
            listed.chain(
                sites
                    .iter()
                    .flat_map(|site| known.system_only(site))
                    .map(|path| (path, 0)),
            ),
        );
        wanted.sort_by_key(|(_, size)| std::cmp::Reverse(size >> 20));
        (engine.on_progress)(Progress::Planned {
            bytes: wanted
                .iter()
                .map(|(_, size)| *size)
                .fold(0, u64::saturating_add),
        });
        let large = wanted.partition_point(|(_, size)| size >> 20 > 0);
        let groups = Vec::from_iter(
            wanted[..large]
                .chunks(1)
                .chain(wanted[large..].chunks(GROUP)),
        );
        let observed = engine
            .threads
            .map_with(&groups, |buffer: &mut Vec<u8>, group| {
                buffer.resize(GROUP_BYTES, 0);
                let files = group.iter().map(|(path, _)| {
                    (
                        *path,
                        regular.contains(path.as_os_str()),
                        algorithms(path, known),
                    )
                });
                let observed = observe_together(files, buffer, engine);
                (engine.on_progress)(Progress::Hashed {
                    bytes: group.iter().map(|(_, size)| size).sum(),
                });
                Vec::from_iter(group.iter().map(|(path, _)| path.as_os_str()).zip(observed))
            });
        let mut all = HashMap::with_capacity(wanted.len());
        all.extend(observed.into_iter().flatten());
        Self(all)
    }

    pub fn get(&self, path: &Path) -> &Observed {
        self.0.get(path.as_os_str()).unwrap_or(&Observed::Absent)
    }
}

fn algorithms(path: &Path, known: &Known<'_>) -> Vec<Algorithm> {
    let hashes = known.listings(path).flat_map(|(_, file)| {
        let original = file.original.as_ref().map(|original| original.hash);
        file.claims
            .iter()
            .filter_map(|claim| claim.hash)
            .chain(original)
    });
    let packaged = known.system.get(path).and_then(|file| file.hash);
    let mut algorithms = Vec::from_iter(hashes.chain(packaged).map(|hash| hash.algorithm()));
    algorithms.sort();
    algorithms.dedup();
    algorithms
}

/// Small files stay in the buffer until all are read, so that they can be hashed two at a time.
fn observe_together<'a>(
    files: impl Iterator<Item = (&'a Path, bool, Vec<Algorithm>)>,
    buffer: &mut [u8],
    engine: &Engine,
) -> Vec<Observed> {
    let (chunk, mut free) = buffer.split_at_mut(CHUNK);
    let (mut observed, mut kept) = (Vec::new(), Vec::new());
    for (path, is_regular, algorithms) in files {
        observed.push(open(path, is_regular, |mut file, metadata| {
            let length = usize::try_from(metadata.len())
                .ok()
                .filter(|length| *length <= free.len() && algorithms == [Algorithm::Sha256]);
            let Some(content) = length.and_then(|length| free.split_off_mut(..length)) else {
                return read(file, metadata, &algorithms, chunk);
            };
            fill(&mut file, content)?;
            let seen = Seen::new(metadata, content);
            kept.push((observed.len(), &*content));
            Ok(seen)
        }));
    }
    let digests = engine.sha256_each(&Vec::from_iter(kept.iter().map(|(_, content)| *content)));
    for ((index, _), digest) in kept.iter().zip(digests) {
        if let Observed::File(seen) = &mut observed[*index] {
            seen.hashes = vec![Hash::from_sha256(&digest)];
        }
    }
    observed
}

/// Reads no more of a file than its first bytes.
pub(super) fn peek(path: &Path, is_regular: bool) -> Observed {
    open(path, is_regular, |file, metadata| {
        read(file, metadata, &[], &mut [0; bytecode::HEAD])
    })
}

/// `is_regular` saves a look-up where a listing has shown what the path is.
fn open(
    path: &Path,
    is_regular: bool,
    read: impl FnOnce(File, &Metadata) -> io::Result<Seen>,
) -> Observed {
    let opened = if is_regular {
        files::open_listed(path)
    } else {
        files::open(path)
    };
    match opened.and_then(|(file, metadata)| read(file, &metadata)) {
        Ok(seen) => Observed::File(seen),
        Err(error) if files::is_absent(error.kind()) => Observed::Absent,
        Err(_) if path.is_dir() => Observed::Folder,
        Err(error) if error.kind() != io::ErrorKind::PermissionDenied && !path.is_file() => {
            Observed::Special
        }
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
    let mut left = if hashers.is_empty() {
        metadata.len().min(bytecode::HEAD as u64)
    } else {
        metadata.len()
    };
    let mut seen = None;
    loop {
        let length = left.min(buffer.len() as u64) as usize;
        let piece = &mut buffer[..length];
        fill(&mut file, piece)?;
        hashers.iter_mut().for_each(|hasher| hasher.update(piece));
        let so_far = seen.unwrap_or_else(|| Seen::new(metadata, piece));
        left -= length as u64;
        if left == 0 {
            return Ok(Seen {
                hashes: hashers.into_iter().map(Hasher::finish).collect(),
                ..so_far
            });
        }
        seen = Some(so_far);
    }
}

fn fill(file: &mut File, buffer: &mut [u8]) -> io::Result<()> {
    let shrank = |error: &io::Error| error.kind() == io::ErrorKind::UnexpectedEof;
    file.read_exact(buffer).map_err(|error| {
        if shrank(&error) {
            files::changed_while_read()
        } else {
            error
        }
    })
}
