//! Dividing a wheel's members into tasks.

use crate::digest::sha256_lanes;
use crate::source::archive::Entry;
use crate::source::contents::Contents;
use crate::source::member::{Member, Place};
use std::cmp::Reverse;

/// Members up to this weight are read along with their neighbours.
const SMALL_MEMBER: u64 = 96 << 10;
/// A run of neighbours, whose input and output stay in a core's L2 cache.
const RUN: Capacity = Capacity {
    members: 256,
    weight: 384 << 10,
};
/// Of the few larger members that are hashed side by side.
const MOST_WEIGHT_SIDE_BY_SIDE: u64 = 16 << 20;

/// The most that one task may hold.
#[derive(Clone, Copy)]
struct Capacity {
    members: usize,
    weight: u64,
}

/// A run of small neighbours, a few members of about one size, or one large member.
#[derive(Default)]
pub(super) struct Task {
    /// Their indexes in the wheel.
    pub members: Vec<usize>,
    /// Their bytes in the archive, headers included.
    pub input: u64,
    /// Their uncompressed size.
    pub output: u64,
}

impl Task {
    /// The memory that it takes in one piece, which also stands for its time.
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

/// The largest tasks come first, so that the threads finish together.
pub(super) fn tasks(contents: &Contents<'_>, is_wanted: impl Fn(usize) -> bool) -> Vec<Task> {
    let members = &contents.members;
    let mut small = Vec::new();
    let mut large = Vec::new();
    let mut total_weight: u64 = 0;
    for (index, member) in members.iter().enumerate() {
        if !is_wanted(index) || matches!(member.place, Place::Nowhere) {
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

    let share_of_one_thread = total_weight / contents.engine.threads.count() as u64;
    let side_by_side = Capacity {
        members: sha256_lanes(),
        weight: MOST_WEIGHT_SIDE_BY_SIDE
            .min(share_of_one_thread / 2)
            .min(contents.engine.largest_in_one_piece()),
    };
    let mut tasks = group(members, &large, side_by_side);
    tasks.extend(group(members, &small, RUN));
    tasks.sort_by_key(|task| Reverse(task.weight()));
    tasks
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
    member.entry().map_or(0, Entry::space)
}

fn weight(member: &Member) -> u64 {
    member.size.saturating_add(input_size(member))
}
