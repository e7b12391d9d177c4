//! Dividing a wheel's members into tasks.

use crate::source::{Contents, Place};
use std::ops::Range;

/// The most that a task of several members reads, and the most that it inflates.
pub(super) const BATCH: u64 = 1 << 20;
const SMALLEST_BATCH: u64 = 64 << 10;

/// One large member, or a run of neighbours that one read brings in.
pub(super) struct Task {
    pub members: Vec<usize>,
    /// Their bytes in the archive. Empty for files in a folder.
    pub span: Range<u64>,
    /// Their uncompressed size.
    pub size: u64,
    /// It is most of the wheel, so another thread will be free to hash it while it is streamed.
    pub dominates: bool,
}

/// Large members come first and batches shrink toward the end, so that the threads finish together.
pub(super) fn tasks(contents: &Contents<'_>, wanted: impl Fn(usize) -> bool) -> Vec<Task> {
    let members = &contents.members;
    let span = |index: usize| members[index].entry().map_or(0..0, |entry| entry.offset..entry.limit);
    let readable = |index: &usize| wanted(*index) && !matches!(members[*index].place, Place::Nowhere);
    let mut order: Vec<usize> = (0..members.len()).filter(readable).collect();
    order.sort_by_key(|&index| span(index).start);

    let threads = contents.engine.threads.count() as u64;
    let total: u64 = order.iter().map(|&index| members[index].size).sum();
    let mut small_left: u64 =
        order.iter().map(|&index| members[index].size).filter(|size| *size <= BATCH).sum();
    let mut tasks: Vec<Task> = Vec::new();
    for index in order {
        let (span, size) = (span(index), members[index].size);
        let target = (small_left / (4 * threads)).clamp(SMALLEST_BATCH, BATCH);
        match tasks.last_mut() {
            Some(task)
                if task.span.end == span.start
                    && task.size + size <= target
                    && span.end - task.span.start <= target
                    && task.members.len() < 1024 =>
            {
                task.members.push(index);
                (task.span.end, task.size) = (span.end, task.size + size);
            }
            _ => tasks.push(Task {
                members: vec![index],
                span,
                size,
                dominates: threads > 1 && size > total / threads / 8 * 9,
            }),
        }
        small_left -= if size <= BATCH { size } else { 0 };
    }
    tasks.sort_by_key(|task| std::cmp::Reverse(task.size.max(task.span.end - task.span.start)));
    tasks
}
