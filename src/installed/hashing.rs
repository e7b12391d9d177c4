//! Hashing installed files on all threads, each at most twice however many paths lead to it.

use super::file_state::{Content, FileId, FileState, is_hard_linked, read_fully};
use super::reader::Reader;
use crate::digest::{Algorithm, Hash, Hasher, sha256_side_by_side};
use crate::error::{Error, Result};
use crate::limits::Limit;
use foldhash::HashMap;
use std::cmp::Reverse;
use std::fs::{File, Metadata};
use std::io;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Files above this size are grouped by size, so that the parallel SHA-256 lanes finish together.
const LARGE_BYTES: u64 = 128 << 10;
const GROUP_FILES: usize = 64;
/// Each thread's buffer. One chunk of it is for streaming the files that do not fit in the rest.
const BUFFER_BYTES: usize = 4 << 20;
const CHUNK_BYTES: usize = 128 << 10;
const GROUP_BYTES: u64 = (BUFFER_BYTES - CHUNK_BYTES) as u64;

pub(crate) struct HashRequest<'a> {
    pub path: &'a Path,
    /// The algorithms, without duplicates. If there are none, only the head of the file is read.
    pub algorithms: Vec<Algorithm>,
    /// The size in RECORD, or 0. It is used only to plan the work and to show progress.
    pub likely_size: u64,
    /// Whether a folder listing has already shown this to be a regular file, which saves a `stat`.
    pub is_known_regular: bool,
}

/// The state of each requested path, in the order of the requests.
pub(crate) fn hash_files(
    requests: &[HashRequest<'_>],
    reader: &Reader<'_>,
) -> Result<Vec<FileState>> {
    // Large files go first, so that no thread is left working alone at the end. The others keep
    // their order, since the system finds a file faster in a folder that it has just looked up.
    let mut order: Vec<usize> = (0..requests.len()).collect();
    order.sort_by_key(|&index| Reverse(requests[index].likely_size / LARGE_BYTES));
    let groups = groups_of(&order, requests);

    let job = HashJob {
        requests,
        reader,
        sharers: Mutex::default(),
    };
    reader.engine.report_planned(job.likely_size(&order));
    let threads = &reader.engine.threads;
    let results = threads.try_map_with(&groups, |buffer, group| job.read_group(group, buffer))?;

    let mut states = vec![FileState::Absent; requests.len()];
    for (&request, state) in order.iter().zip(results.into_iter().flatten()) {
        states[request] = state;
    }
    for (&(_, algorithm), sharers) in job.sharers().iter() {
        for &other in &sharers[1..] {
            copy_digest(&mut states, sharers[0], other, algorithm);
        }
    }
    Ok(states)
}

/// Gives one request the digest that another computed, since their paths lead to the same file.
fn copy_digest(states: &mut [FileState], from: usize, to: usize, algorithm: Algorithm) {
    let FileState::Present(source) = &states[from] else {
        states[to] = states[from].clone();
        return;
    };
    let hash = source.hash(algorithm);
    if let FileState::Present(content) = &mut states[to] {
        content.hashes.extend(hash);
    }
}

/// Splits the requests into groups that fit in a thread's buffer. A larger file is a group alone.
fn groups_of<'a>(order: &'a [usize], requests: &[HashRequest<'_>]) -> Vec<&'a [usize]> {
    let mut groups = Vec::new();
    let mut start = 0;
    let mut bytes: u64 = 0;
    for (position, &index) in order.iter().enumerate() {
        let size = requests[index].likely_size;
        let is_full = position - start == GROUP_FILES || bytes.saturating_add(size) > GROUP_BYTES;
        if is_full && position > start {
            groups.push(&order[start..position]);
            start = position;
            bytes = 0;
        }
        bytes = bytes.saturating_add(size);
    }
    groups.push(&order[start..]);
    groups
}

struct HashJob<'a> {
    requests: &'a [HashRequest<'a>],
    reader: &'a Reader<'a>,
    sharers: Mutex<Sharers>,
}

/// For each linked file and algorithm, the indices of the requests that need that hash. The first
/// computes it, and the others get a copy at the end.
type Sharers = HashMap<(FileId, Algorithm), Vec<usize>>;

/// The buffers of a group that is being read. Small files stay in memory to be hashed together.
struct Group<'a> {
    chunk: &'a mut [u8],
    free: &'a mut [u8],
    /// The files that are in memory, each with its index in `states`.
    buffered: Vec<(usize, &'a [u8])>,
    /// The state of each of the group's files so far, in their order.
    states: Vec<FileState>,
}

impl HashJob<'_> {
    fn sharers(&self) -> MutexGuard<'_, Sharers> {
        self.sharers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn likely_size(&self, indices: &[usize]) -> u64 {
        let sizes = indices
            .iter()
            .map(|&index| self.requests[index].likely_size);
        sizes.fold(0, u64::saturating_add)
    }

    fn read_group(&self, indices: &[usize], buffer: &mut Vec<u8>) -> Result<Vec<FileState>> {
        if buffer.is_empty() {
            *buffer = vec![0; BUFFER_BYTES];
        }
        let (chunk, free) = buffer.split_at_mut(CHUNK_BYTES);
        let mut group = Group {
            chunk,
            free,
            buffered: Vec::new(),
            states: Vec::new(),
        };
        for &request in indices {
            let path = self.requests[request].path;
            let state = match self.read_file(request, &mut group) {
                Ok(state) => state,
                Err(error) => self.reader.state_after_failure(path, error),
            };
            self.reader.check()?;
            group.states.push(state);
        }

        let messages: Vec<&[u8]> = group.buffered.iter().map(|&(_, bytes)| bytes).collect();
        for (&(index, _), digest) in group.buffered.iter().zip(sha256_side_by_side(&messages)) {
            if let FileState::Present(content) = &mut group.states[index] {
                content.hashes = vec![Hash::from_sha256(&digest)];
            }
        }
        self.reader.engine.report_hashed(self.likely_size(indices));
        Ok(group.states)
    }

    fn read_file(&self, index: usize, group: &mut Group<'_>) -> io::Result<FileState> {
        let request = &self.requests[index];
        let (mut file, metadata) = self.reader.open(request.path, request.is_known_regular)?;
        // A huge sparse file uses no disk space, but could take days to hash.
        if !request.algorithms.is_empty()
            && let Err(excess) = self.reader.limits().check(Limit::TotalSize, metadata.len())
        {
            return Ok(FileState::Unreadable(Error::excess(request.path, excess)));
        }

        let algorithms = self.claim_digests(index, &metadata);
        if algorithms.is_empty() {
            return Ok(FileState::Present(Content::unhashed(file, &metadata)?));
        }
        let length = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
        if algorithms == [Algorithm::Sha256]
            && let Some(bytes) = group.free.split_off_mut(..length)
        {
            read_fully(&mut file, bytes)?;
            let content = Content::new(&metadata, bytes);
            group.buffered.push((group.states.len(), bytes));
            return Ok(FileState::Present(content));
        }
        let content = self.stream(file, &metadata, &algorithms, group.chunk)?;
        Ok(FileState::Present(content))
    }

    /// The algorithms that this request must compute itself, since no other has claimed them for
    /// the same file.
    fn claim_digests(&self, index: usize, metadata: &Metadata) -> Vec<Algorithm> {
        let request = &self.requests[index];
        let wanted = &request.algorithms;
        // Nearly every file has only one path, and locking the map for each would slow all threads.
        if request.is_known_regular && !is_hard_linked(metadata) {
            return wanted.clone();
        }
        let Some(file) = FileId::of(metadata) else {
            return wanted.clone();
        };
        let mut claimed = Vec::new();
        let mut all_sharers = self.sharers();
        for &algorithm in wanted {
            let sharers = all_sharers.entry((file, algorithm)).or_default();
            if sharers.is_empty() {
                claimed.push(algorithm);
            }
            sharers.push(index);
        }
        claimed
    }

    fn stream(
        &self,
        file: File,
        metadata: &Metadata,
        algorithms: &[Algorithm],
        chunk: &mut [u8],
    ) -> io::Result<Content> {
        let mut file = self.reader.engine.interruption.reader(file);
        let mut hashers: Vec<Hasher> = algorithms.iter().copied().map(Hasher::new).collect();
        let mut content = Content::new(metadata, &[]);
        let mut offset = 0;
        while offset < metadata.len() {
            let length = (metadata.len() - offset).min(chunk.len() as u64);
            let piece = &mut chunk[..length as usize];
            read_fully(&mut file, piece)?;
            if offset == 0 {
                content = Content::new(metadata, piece);
            }
            for hasher in &mut hashers {
                hasher.update(piece);
            }
            offset += length;
        }
        content.hashes = hashers.into_iter().map(Hasher::finish).collect();
        Ok(content)
    }
}
