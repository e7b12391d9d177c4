//! Running the tasks of a scan, each in one piece or as streams.

use super::batch::{self, Inflaters};
use super::buffer::Buffer;
use super::plan::{self, Plan, Task};
use super::scanned::ScannedMember;
use super::visitor::MemberVisitor;
use crate::error::Result;
use crate::source::contents::{Contents, Integrity};
use crate::source::stream::ReadBuffers;
use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

/// What a thread keeps from one task to the next.
struct Worker<'a> {
    buffer: Buffer<'a>,
    inflaters: Inflaters,
}

/// The tasks that no thread has taken, the largest first.
struct Queue<'a>(Mutex<VecDeque<&'a Task>>);

impl<'a> Queue<'a> {
    /// The largest that the worker need not wait for, if there is one.
    fn next(&self, contents: &Contents<'_>, buffer: &mut Buffer<'_>) -> Option<&'a Task> {
        let mut tasks = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let can_start = |task: &&Task| {
            batch::buffer_length(contents, task).is_none_or(|length| buffer.reserve(length))
        };
        let position = tasks.iter().position(can_start);
        tasks.remove(position.unwrap_or(0))
    }
}

/// Hashes the members at whose indexes `is_wanted` holds. The results come in no particular order.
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
    let queue = Queue(Mutex::new(tasks.iter().collect()));
    // There is one turn for each task, but the queue says which.
    let results =
        engine
            .threads
            .try_map_on(threads, &tasks, |worker: &mut Option<Worker<'_>>, _| {
                let worker = worker.get_or_insert_with(|| Worker {
                    buffer: Buffer::new(engine),
                    inflaters: Inflaters::default(),
                });
                match queue.next(contents, &mut worker.buffer) {
                    Some(task) => run(contents, task, worker, visitor),
                    None => Ok(Vec::new()),
                }
            })?;
    Ok(results.into_iter().flatten())
}

fn run(
    contents: &Contents<'_>,
    task: &Task,
    worker: &mut Worker<'_>,
    visitor: &dyn MemberVisitor,
) -> Result<Vec<ScannedMember>> {
    contents.check_interruption()?;
    if let Some(length) = batch::buffer_length(contents, task)
        && let Some(buffer) = worker.buffer.get(length)
    {
        let scanned = batch::run(contents, task, buffer, &mut worker.inflaters, visitor)?;
        contents.engine.report_hashed(task.output);
        return Ok(scanned);
    }
    worker.buffer.give_back();
    let mut scanned = Vec::with_capacity(task.members.len());
    for &index in &task.members {
        scanned.push(stream(
            contents,
            index,
            &mut worker.inflaters.plain,
            visitor,
        )?);
    }
    Ok(scanned)
}

fn stream(
    contents: &Contents<'_>,
    index: usize,
    buffers: &mut ReadBuffers,
    visitor: &dyn MemberVisitor,
) -> Result<ScannedMember> {
    let member = &contents.members[index];
    let mut scanned = ScannedMember::unread(index);
    let mut hasher = contents.engine.sha256_stream();
    let mut sink = visitor.open(member)?;
    let mut consume = |piece: &[u8]| {
        hasher.update(piece);
        contents.engine.report_hashed(piece.len() as u64);
        match &mut sink {
            Some(sink) => sink.write(piece),
            None => Ok(()),
        }
    };
    if contents.drain(member, buffers, &mut scanned.findings, &mut consume)? == Integrity::Sound {
        let sha256 = hasher.finish();
        if let Some(sink) = sink {
            sink.finish(&sha256)?;
        }
        scanned.sha256 = Some(sha256);
    }
    Ok(scanned)
}
