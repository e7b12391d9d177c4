//! Dividing a wheel's members into tasks. The weight of a member or a task is its stored size plus
//! its inflated size: the memory that it needs, and a measure of its time.

use super::output::MemberVisitor;
use crate::digest::sha256_lanes;
use crate::source::archive::Entry;
use crate::source::contents::Contents;
use crate::source::member::{Location, Member};
use std::cmp::Reverse;

/// Members up to this weight are read along with their neighbours.
const SMALL_MEMBER: u64 = 96 << 10;
/// The capacity of a task of small members, whose input and output fit in a core's L2 cache.
const SMALL_MEMBERS_TASK: Capacity = Capacity {
    members: 256,
    weight: 384 << 10,
};
/// The most weight that a thread holds in memory. A heavier member is streamed.
pub(super) const LARGEST_BATCH: u64 = 2 << 20;

/// The minimum weight per thread. Starting a thread and its buffers costs a tenth of that work.
const MIN_WEIGHT_PER_THREAD: u64 = 10 << 20;
/// The fixed cost of a member, expressed as a weight.
const WEIGHT_PER_MEMBER: u64 = 8 << 10;

pub(super) struct Plan {
    /// The heaviest tasks come first, so that the threads finish together.
    pub tasks: Vec<Task>,
    /// The number of threads that will run the tasks.
    pub threads: usize,
}

/// The most that one task may hold.
#[derive(Clone, Copy)]
struct Capacity {
    members: usize,
    weight: u64,
}

/// A run of small neighbours, a few members of about one size, or one large member.
#[derive(Default)]
pub(super) struct Task {
    /// The indexes of the members in the wheel.
    pub members: Vec<usize>,
    /// The size of the members in the archive, headers included.
    pub input: u64,
    /// The uncompressed size of the members.
    pub output: u64,
}

impl Task {
    pub fn weight(&self) -> u64 {
        self.input.saturating_add(self.output)
    }

    fn has_room_for(&self, member: &Member, capacity: Capacity) -> bool {
        self.members.len() < capacity.members
            && self.weight().saturating_add(weight(member)) <= capacity.weight
    }

    fn add(&mut self, index: usize, member: &Member) {
        self.members.push(index);
        self.input += input_size(member);
        self.output += member.size;
    }
}

pub(super) fn make(
    contents: &Contents<'_>,
    is_wanted: impl Fn(usize) -> bool,
    visitor: &dyn MemberVisitor,
) -> Plan {
    let members = &contents.members;
    let mut small = Vec::new();
    let mut large = Vec::new();
    let mut total_weight: u64 = 0;
    for (index, member) in members.iter().enumerate() {
        if !is_wanted(index)
            || matches!(member.location, Location::LeftOut(_) | Location::Unreadable)
        {
            continue;
        }
        total_weight = total_weight.saturating_add(weight(member));
        if weight(member) <= SMALL_MEMBER {
            small.push(index);
        } else {
            large.push(index);
        }
    }
    small.sort_by_key(|index| members[*index].entry().map(|entry| entry.offset));
    large.sort_by_key(|index| Reverse(members[*index].size));

    let mut threads = contents.engine.threads.count();
    if visitor.is_quick() {
        let heaviest = large.first().map_or(0, |index| weight(&members[*index]));
        let count = small.len() + large.len();
        threads = threads.min(useful_threads(total_weight, count, heaviest));
    }
    let share_of_one_thread = total_weight / threads as u64;
    let side_by_side = Capacity {
        members: sha256_lanes(),
        weight: LARGEST_BATCH.min(share_of_one_thread / 2),
    };
    let mut tasks = group(members, &large, side_by_side);
    tasks.extend(group(members, &small, SMALL_MEMBERS_TASK));
    tasks.sort_by_key(|task| Reverse(task.weight()));
    Plan { tasks, threads }
}

fn useful_threads(total_weight: u64, members: usize, heaviest: u64) -> usize {
    let work = total_weight.saturating_add(members as u64 * WEIGHT_PER_MEMBER);
    // A scan takes at least as long as its largest member, so more threads would only use more memory.
    let threads = work.div_ceil(heaviest.max(MIN_WEIGHT_PER_THREAD));
    usize::try_from(threads).unwrap_or(usize::MAX).max(2)
}

/// Fills one task after another. A member that is too large for any gets its own.
fn group(members: &[Member], indexes: &[usize], capacity: Capacity) -> Vec<Task> {
    let mut tasks: Vec<Task> = Vec::new();
    for &index in indexes {
        let member = &members[index];
        match tasks.last_mut() {
            Some(task) if task.has_room_for(member, capacity) => task.add(index, member),
            _ => {
                let mut task = Task::default();
                task.add(index, member);
                tasks.push(task);
            }
        }
    }
    tasks
}

fn input_size(member: &Member) -> u64 {
    member.entry().map_or(0, Entry::size_in_archive)
}

fn weight(member: &Member) -> u64 {
    member.size.saturating_add(input_size(member))
}

#[cfg(test)]
mod tests {
    use super::useful_threads;

    #[test]
    fn threads_follow_the_work_that_can_be_shared() {
        assert_eq!(useful_threads(1 << 20, 20, 1 << 10), 2);
        assert_eq!(useful_threads(999 << 20, 100, 1 << 20), 100);
        assert_eq!(useful_threads(999 << 20, 100, 250 << 20), 4);
        assert_eq!(useful_threads(0, 12_800, 0), 10);
    }
}
