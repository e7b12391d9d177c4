//! Hashing installed files on all threads, each at most twice however many paths lead to it.

use super::file_state::{Content, FileId, FileState, fill, is_hard_linked};
use super::reader::Reader;
use crate::digest::{Algorithm, Hash, Hasher, sha256_side_by_side};
use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::source::files;
use foldhash::HashMap;
use std::cmp::Reverse;
use std::fs::{File, Metadata};
use std::io;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

/// Files of this size are taken with others of about their size, so that lanes end together.
const LARGE_BYTES: u64 = 128 << 10;
const GROUP_FILES: usize = 64;
/// Each thread's memory, of which a chunk is for the files that do not fit in the rest.
const BUFFER_BYTES: usize = 4 << 20;
const CHUNK_BYTES: usize = 128 << 10;
const GROUP_BYTES: u64 = (BUFFER_BYTES - CHUNK_BYTES) as u64;

pub(crate) struct HashRequest<'a> {
    pub path: &'a Path,
    /// Each at most once. With none, only the file's head is read.
    pub algorithms: Vec<Algorithm>,
    /// What RECORD says, or 0. It serves to plan the work and to show progress.
    pub likely_size: u64,
    /// A listing of its folder has shown a regular file, which saves a look-up.
    pub is_known_regular: bool,
}

/// The state of each requested path, in their order.
pub(crate) fn hash_files(
    requests: &[HashRequest<'_>],
    reader: &Reader<'_>,
) -> Result<Vec<FileState>> {
    // Large files go first, so that no thread ends alone. The others keep their order, in which
    // the folders that the system has to look up are those that it just did.
    let mut order: Vec<usize> = (0..requests.len()).collect();
    order.sort_by_key(|&index| Reverse(requests[index].likely_size / LARGE_BYTES));
    let groups = groups_of(&order, requests);

    let job = Job {
        requests,
        reader,
        hashed_by: Mutex::default(),
    };
    reader.engine.report_planned(job.likely_size(&order));
    let threads = &reader.engine.threads;
    let groups = threads.try_map_with(&groups, |buffer, group| job.read_group(group, buffer))?;

    let mut states = vec![FileState::Absent; requests.len()];
    let mut loans = Vec::new();
    for group in groups {
        for reading in group.readings {
            states[reading.request] = reading.state;
        }
        loans.extend(group.loans);
    }
    for loan in loans {
        loan.settle(&mut states);
    }
    Ok(states)
}

/// Runs of requests that fit in a thread's buffer together, or else single ones.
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

struct Job<'a> {
    requests: &'a [HashRequest<'a>],
    reader: &'a Reader<'a>,
    /// The request that makes each digest.
    hashed_by: Mutex<HashMap<DigestId, usize>>,
}

#[derive(PartialEq, Eq, Hash)]
struct DigestId {
    file: FileId,
    algorithm: Algorithm,
}

struct Reading {
    request: usize,
    state: FileState,
}

/// A digest that one request takes from another, whose path leads to the same file.
struct Loan {
    borrower: usize,
    lender: usize,
    algorithm: Algorithm,
}

impl Loan {
    fn settle(&self, states: &mut [FileState]) {
        let FileState::Present(lent) = &states[self.lender] else {
            states[self.borrower] = states[self.lender].clone();
            return;
        };
        let hash = lent.hash(self.algorithm);
        if let FileState::Present(content) = &mut states[self.borrower] {
            content.hashes.extend(hash);
        }
    }
}

#[derive(Default)]
struct GroupResult {
    readings: Vec<Reading>,
    loans: Vec<Loan>,
}

/// A group while it is read. Its small files stay in memory, so that they can be hashed side by
/// side.
struct Group<'a> {
    chunk: &'a mut [u8],
    free: &'a mut [u8],
    kept: Vec<KeptFile<'a>>,
    result: GroupResult,
}

struct KeptFile<'a> {
    /// Its place among the group's readings.
    reading: usize,
    bytes: &'a [u8],
}

impl Job<'_> {
    fn likely_size(&self, indices: &[usize]) -> u64 {
        let sizes = indices
            .iter()
            .map(|&index| self.requests[index].likely_size);
        sizes.fold(0, u64::saturating_add)
    }

    fn read_group(&self, indices: &[usize], buffer: &mut Vec<u8>) -> Result<GroupResult> {
        if buffer.is_empty() {
            *buffer = vec![0; BUFFER_BYTES];
        }
        let (chunk, free) = buffer.split_at_mut(CHUNK_BYTES);
        let mut group = Group {
            chunk,
            free,
            kept: Vec::new(),
            result: GroupResult::default(),
        };
        for &request in indices {
            let path = self.requests[request].path;
            let state = match self.read_file(request, &mut group) {
                Ok(state) => state,
                Err(error) => FileState::after_failure(path, self.reader.metadata(path), error),
            };
            if let FileState::Unreadable(error) = &state {
                self.reader.notice(error);
            }
            self.reader.check()?;
            group.result.readings.push(Reading { request, state });
        }

        let engine = self.reader.engine;
        let messages: Vec<&[u8]> = group.kept.iter().map(|file| file.bytes).collect();
        for (file, digest) in group.kept.iter().zip(sha256_side_by_side(&messages)) {
            if let FileState::Present(content) = &mut group.result.readings[file.reading].state {
                content.hashes = vec![Hash::from_sha256(&digest)];
            }
        }
        engine.report_hashed(self.likely_size(indices));
        Ok(group.result)
    }

    fn read_file(&self, index: usize, group: &mut Group<'_>) -> io::Result<FileState> {
        let request = &self.requests[index];
        let (mut file, metadata) = if request.is_known_regular {
            files::open_listed(request.path)?
        } else {
            files::open(&self.reader.to_open(request.path)?)?
        };
        // A sparse file takes no room, and could take days to hash.
        if !request.algorithms.is_empty()
            && let Err(excess) = self.reader.limits().check(Limit::TotalSize, metadata.len())
        {
            return Ok(FileState::Unreadable(Error::excess(request.path, excess)));
        }

        let algorithms = self.claim_digests(index, &metadata, &mut group.result.loans);
        if algorithms.is_empty() {
            return Ok(FileState::Present(Content::unhashed(file, &metadata)?));
        }
        let length = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
        if algorithms == [Algorithm::Sha256]
            && let Some(bytes) = group.free.split_off_mut(..length)
        {
            fill(&mut file, bytes)?;
            let content = Content::new(&metadata, bytes);
            let reading = group.result.readings.len();
            group.kept.push(KeptFile { reading, bytes });
            return Ok(FileState::Present(content));
        }
        let content = self.stream(file, &metadata, &algorithms, group.chunk)?;
        Ok(FileState::Present(content))
    }

    /// The algorithms that a request is the first to want for its file. The rest become loans.
    fn claim_digests(
        &self,
        index: usize,
        metadata: &Metadata,
        loans: &mut Vec<Loan>,
    ) -> Vec<Algorithm> {
        let request = &self.requests[index];
        let wanted = &request.algorithms;
        // Nearly every file is such a one, and threads would spend much time on sharing the map.
        if request.is_known_regular && !is_hard_linked(metadata) {
            return wanted.clone();
        }
        let Some(file) = FileId::of(metadata) else {
            return wanted.clone();
        };
        let mut claimed = Vec::new();
        for &algorithm in wanted {
            let mut hashed_by = self
                .hashed_by
                .lock()
                .unwrap_or_else(PoisonError::into_inner);
            let first = *hashed_by
                .entry(DigestId { file, algorithm })
                .or_insert(index);
            if first == index {
                claimed.push(algorithm);
            } else {
                loans.push(Loan {
                    borrower: index,
                    lender: first,
                    algorithm,
                });
            }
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
            fill(&mut file, piece)?;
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
