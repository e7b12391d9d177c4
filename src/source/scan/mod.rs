//! Inflating and hashing a wheel's members on all threads.

mod batch;
mod buffer;
#[cfg(feature = "libdeflate")]
mod libdeflate;
mod plan;

use super::decode::StreamBuffers;
use super::{Contents, Progress};
use crate::digest::Sha256;
use crate::error::Result;
use crate::report::Finding;
use batch::Worker;
use sha2::Digest;

/// What reading one member gave.
pub(crate) struct Scanned {
    pub member: usize,
    /// `None` if it could not be read, which is then a finding.
    pub sha256: Option<Sha256>,
    pub findings: Vec<Finding>,
}

/// Hashes the members for which `wanted` holds. The results come in no particular order.
///
/// Every member gets SHA-256, so that the scan need not wait for RECORD to name an algorithm.
pub(crate) fn scan(
    contents: &Contents<'_>,
    wanted: impl Fn(usize) -> bool,
) -> Result<Vec<Scanned>> {
    let engine = contents.engine;
    let tasks = plan::tasks(contents, wanted);
    (engine.progress)(Progress::Planned {
        bytes: tasks.iter().map(|task| task.output).sum(),
    });
    let results = engine
        .threads
        .map_with(&tasks, |worker: &mut Worker<'_>, task| {
            if let Some(scanned) = batch::run(contents, task, worker)? {
                (engine.progress)(Progress::Hashed { bytes: task.output });
                return Ok(scanned);
            }
            task.members
                .iter()
                .map(|&member| streamed(contents, member, &mut worker.inflaters.stream))
                .collect::<Result<Vec<_>>>()
        });
    let mut all = Vec::with_capacity(contents.members.len());
    for scanned in results {
        all.extend(scanned?);
    }
    Ok(all)
}

fn streamed(
    contents: &Contents<'_>,
    member: usize,
    buffers: &mut StreamBuffers,
) -> Result<Scanned> {
    let (mut hasher, mut findings) = (sha2::Sha256::new(), Vec::new());
    let whole = contents.drain(
        &contents.members[member],
        buffers,
        &mut findings,
        &mut |piece| {
            hasher.update(piece);
            (contents.engine.progress)(Progress::Hashed {
                bytes: piece.len() as u64,
            });
        },
    )?;
    Ok(Scanned {
        member,
        sha256: whole.then(|| hasher.finalize().into()),
        findings,
    })
}
