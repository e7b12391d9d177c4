//! Inflating and hashing a wheel's members on all threads. The members are divided into tasks, and
//! each task is either held in memory or streamed.

mod batch;
mod output;
mod plan;

pub(crate) use output::{MemberSink, MemberVisitor, NoVisitor, ScannedMember};

use crate::digest::Sha256Stream;
use crate::error::Result;
use crate::source::contents::Contents;
use crate::source::inflate::ReadBuffers;
use plan::{LARGEST_BATCH, Plan, Task};

/// The memory that a thread reuses from one task to the next.
#[derive(Default)]
struct Worker {
    batch_memory: Vec<u8>,
    buffers: ReadBuffers,
}

/// Hashes each member whose index `is_wanted` accepts. The results come in no particular order.
///
/// Every member gets SHA-256, so that the scan need not wait for RECORD to name an algorithm.
pub(crate) fn scan(
    contents: &Contents<'_>,
    is_wanted: impl Fn(usize) -> bool,
    visitor: &dyn MemberVisitor,
) -> Result<impl Iterator<Item = ScannedMember> + 'static> {
    let engine = contents.engine;
    let Plan { tasks, threads } = plan::make(contents, is_wanted, visitor);
    engine.report_planned(tasks.iter().map(|task| task.output).sum());
    let results = engine.threads.try_map_on(threads, &tasks, |worker, task| {
        run_task(contents, task, worker, visitor)
    })?;
    Ok(results.into_iter().flatten())
}

fn run_task(
    contents: &Contents<'_>,
    task: &Task,
    worker: &mut Worker,
    visitor: &dyn MemberVisitor,
) -> Result<Vec<ScannedMember>> {
    contents.check_interruption()?;
    let buffers = &mut worker.buffers;
    if task.weight() <= LARGEST_BATCH && !contents.wheel.is_folder() {
        let scanned = batch::run(contents, task, &mut worker.batch_memory, buffers, visitor)?;
        contents.engine.report_hashed(task.output);
        return Ok(scanned);
    }
    let mut scanned = Vec::with_capacity(task.members.len());
    for &index in &task.members {
        scanned.push(stream_member(contents, index, buffers, visitor)?);
    }
    Ok(scanned)
}

fn stream_member(
    contents: &Contents<'_>,
    index: usize,
    buffers: &mut ReadBuffers,
    visitor: &dyn MemberVisitor,
) -> Result<ScannedMember> {
    let member = &contents.members[index];
    let mut scanned = ScannedMember::unread(index);
    let mut hasher = Sha256Stream::new();
    let mut sink = visitor.open(member)?;
    let mut consume = |piece: &[u8]| {
        hasher.update(piece);
        contents.engine.report_hashed(piece.len() as u64);
        match &mut sink {
            Some(sink) => sink.write(piece),
            None => Ok(()),
        }
    };
    let is_intact = contents.read_chunks(member, buffers, &mut scanned.findings, &mut consume)?;
    if is_intact {
        let sha256 = hasher.finish();
        if let Some(sink) = sink {
            sink.finish(&sha256)?;
        }
        scanned.sha256 = Some(sha256);
    }
    Ok(scanned)
}
