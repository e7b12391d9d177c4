//! Running a task in memory: its members are read with few system calls, inflated in one piece and
//! hashed side by side.

use super::plan::Task;
use super::scanned::ScannedMember;
use super::visitor::MemberVisitor;
use crate::digest::sha256_side_by_side;
use crate::error::{AtPath, Result};
use crate::report::Finding;
use crate::source::archive::{self, Entry};
use crate::source::contents::Contents;
use crate::source::member::Member;
use crate::source::storage::Window;
use crate::source::stream::{self, OUTPUT_MARGIN, ReadBuffers, Stream};
use std::ops::Range;

/// Runs a task of an archive. `memory` grows to the task's weight, and is reused for the next task.
pub(super) fn run(
    contents: &Contents<'_>,
    task: &Task,
    memory: &mut Vec<u8>,
    buffers: &mut ReadBuffers,
    visitor: &dyn MemberVisitor,
) -> Result<Vec<ScannedMember>> {
    let slots = Slot::for_task(contents, task);
    let memory = stream::sized(memory, task.weight() + OUTPUT_MARGIN);
    let (input, output) = memory.split_at_mut(task.input as usize);
    let mut batch = Batch {
        contents,
        buffers,
        input,
        output,
    };
    batch.read_input(&slots)?;

    let mut scanned = Vec::with_capacity(slots.len());
    let mut sound = Vec::with_capacity(slots.len());
    for (position, slot) in slots.iter().enumerate() {
        let mut result = ScannedMember::unread(slot.index);
        if let Some(location) = batch.unpack(slot, &mut result.findings)? {
            sound.push(SoundMember { position, location });
        }
        scanned.push(result);
    }

    let messages: Vec<&[u8]> = sound
        .iter()
        .map(|member| batch.content(&member.location))
        .collect();
    let digests = match messages[..] {
        // One message would leave the other lanes empty.
        [only] => vec![contents.sha256(only)?],
        _ => sha256_side_by_side(&messages),
    };
    for (member, sha256) in sound.iter().zip(digests) {
        let content = batch.content(&member.location);
        visitor.visit_whole(slots[member.position].member, content, &sha256)?;
        scanned[member.position].sha256 = Some(sha256);
    }
    Ok(scanned)
}

/// A member of a task, and its parts of the buffer.
struct Slot<'a> {
    /// Its index in the wheel.
    index: usize,
    member: &'a Member,
    entry: &'a Entry,
    /// For its bytes in the archive, headers included.
    input: Range<usize>,
    /// For its content.
    output: Range<usize>,
}

impl<'a> Slot<'a> {
    fn for_task(contents: &'a Contents<'_>, task: &Task) -> Vec<Self> {
        let mut slots = Vec::with_capacity(task.members.len());
        let mut input_used = 0;
        let mut output_used = 0;
        for &index in &task.members {
            let member = &contents.members[index];
            let Some(entry) = member.entry() else {
                continue;
            };
            let input = input_used..input_used + entry.space() as usize;
            let output = output_used..output_used + member.size as usize;
            input_used = input.end;
            output_used = output.end;
            slots.push(Self {
                index,
                member,
                entry,
                input,
                output,
            });
        }
        slots
    }

    /// Where an offset in the archive is in the input.
    fn place_in_input(&self, offset: u64) -> usize {
        self.input.start + (offset - self.entry.offset) as usize
    }
}

/// A member whose length and CRC are as declared.
struct SoundMember {
    /// Its place in the task.
    position: usize,
    location: Location,
}

/// Where a member's content is in the buffer.
enum Location {
    /// It is stored, and is hashed where it was read.
    Input(Range<usize>),
    Output(Range<usize>),
}

struct Batch<'a> {
    contents: &'a Contents<'a>,
    buffers: &'a mut ReadBuffers,
    input: &'a mut [u8],
    output: &'a mut [u8],
}

impl Batch<'_> {
    /// Members that follow each other in the archive take one read.
    fn read_input(&mut self, slots: &[Slot<'_>]) -> Result<()> {
        let storage = self.contents.wheel.archive()?;
        for neighbours in slots.chunk_by(|earlier, later| earlier.entry.end == later.entry.offset) {
            let first = &neighbours[0];
            let last = &neighbours[neighbours.len() - 1];
            let place = &mut self.input[first.input.start..last.input.end];
            storage
                .fill(first.entry.offset, place)
                .at(self.contents.path())?;
        }
        Ok(())
    }

    /// Checks a member's headers and inflates it. `None` if it is faulty, which is then a finding.
    fn unpack(&mut self, slot: &Slot<'_>, findings: &mut Vec<Finding>) -> Result<Option<Location>> {
        let window = Window {
            start: slot.entry.offset,
            bytes: &self.input[slot.input.clone()],
        };
        let Some(data) =
            archive::locate_data(&window, slot.member, findings).at(self.contents.path())?
        else {
            return Ok(None);
        };
        let data = slot.place_in_input(data.start)..slot.place_in_input(data.end);
        if self.is_stored_soundly(slot, &data) {
            return Ok(Some(Location::Input(data)));
        }
        let stream = Stream::of_entry(slot.entry, slot.member.size, &self.input[data]);
        // The margin overlaps the next members' places, which are filled later.
        match stream.read_into(&mut self.output[slot.output.start..], self.buffers) {
            Ok(()) => Ok(Some(Location::Output(slot.output.clone()))),
            Err(error) => {
                self.contents.judge(slot.member, error, findings)?;
                Ok(None)
            }
        }
    }

    fn is_stored_soundly(&self, slot: &Slot<'_>, data: &Range<usize>) -> bool {
        !slot.entry.is_deflated()
            && data.len() == slot.output.len()
            && crc32fast::hash(&self.input[data.clone()]) == slot.entry.crc
    }

    fn content(&self, location: &Location) -> &[u8] {
        match location {
            Location::Input(range) => &self.input[range.clone()],
            Location::Output(range) => &self.output[range.clone()],
        }
    }
}
