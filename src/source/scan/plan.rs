//! Dividing a wheel's members into tasks.

use crate::source::{Contents, Member, Place};
use std::cmp::Reverse;

/// Members up to this size are read along with their neighbours.
const SMALL: u64 = 96 << 10;
/// The input and output of a run of neighbours, which then stay in a core's L2 cache.
const RUN: u64 = 384 << 10;
/// The input and output of two larger members that are hashed side by side.
const PAIR: u64 = 16 << 20;

/// A run of small neighbours, two members of about one size, or one large member.
pub(super) struct Task {
    pub members: Vec<usize>,
    /// Their bytes in the archive, headers included.
    pub input: u64,
    /// Their uncompressed size.
    pub output: u64,
    /// It is most of the wheel, so another thread will be free to hash it while it is streamed.
    pub dominates: bool,
}

pub(super) fn input_size(member: &Member) -> u64 {
    member.entry().map_or(0, |entry| entry.limit - entry.offset)
}

/// The largest tasks come first, so that the threads finish together.
pub(super) fn tasks(contents: &Contents<'_>, wanted: impl Fn(usize) -> bool) -> Vec<Task> {
    let members = &contents.members;
    let weight = |index: usize| {
        members[index]
            .size
            .saturating_add(input_size(&members[index]))
    };
    let readable =
        |index: &usize| wanted(*index) && !matches!(members[*index].place, Place::Nowhere);
    let (mut small, mut large): (Vec<usize>, Vec<usize>) = (0..members.len())
        .filter(readable)
        .partition(|index| weight(*index) <= SMALL);
    small.sort_by_key(|index| members[*index].entry().map(|entry| entry.offset));
    large.sort_by_key(|index| Reverse(members[*index].size));

    let threads = contents.engine.threads.count() as u64;
    let share = small
        .iter()
        .chain(&large)
        .map(|index| weight(*index))
        .fold(0, u64::saturating_add)
        / threads;
    let mut tasks: Vec<Task> = Vec::new();
    for (group, most_members, most_weight) in [(large, 2, PAIR.min(share / 2)), (small, 256, RUN)] {
        let first_of_group = tasks.len();
        for index in group {
            let (input, output) = (input_size(&members[index]), members[index].size);
            match tasks[first_of_group..].last_mut() {
                Some(task)
                    if task.members.len() < most_members
                        && task.weight().saturating_add(weight(index)) <= most_weight =>
                {
                    task.members.push(index);
                    (task.input, task.output) = (task.input + input, task.output + output);
                }
                _ => tasks.push(Task {
                    members: vec![index],
                    input,
                    output,
                    dominates: weight(index) > share + share / 8,
                }),
            }
        }
    }
    tasks.sort_by_key(|task| Reverse(task.weight()));
    tasks
}

impl Task {
    pub fn weight(&self) -> u64 {
        self.input.saturating_add(self.output)
    }
}
