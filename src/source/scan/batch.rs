//! Running a task in memory: its members are read with few system calls, inflated in one piece and
//! hashed side by side.

use super::output::{MemberVisitor, ScannedMember};
use super::plan::Task;
use crate::digest::sha256_side_by_side;
use crate::error::{AtPath, Result};
use crate::report::Finding;
use crate::source::archive::{self, Entry};
use crate::source::contents::Contents;
use crate::source::inflate::{self, OUTPUT_MARGIN, ReadBuffers, Stream};
use crate::source::member::Member;
use crate::source::storage::Window;
use std::ops::Range;

/// Runs a task whose members are in an archive. `memory` grows to the task's weight, and is reused
/// for the next task.
pub(super) fn run(
    contents: &Contents<'_>,
    task: &Task,
    memory: &mut Vec<u8>,
    buffers: &mut ReadBuffers,
    visitor: &dyn MemberVisitor,
) -> Result<Vec<ScannedMember>> {
    let slots = Slot::for_task(contents, task);
    let memory = inflate::resized_buffer(memory, task.weight() + OUTPUT_MARGIN);
    let (input, output) = memory.split_at_mut(task.input as usize);
    let mut batch = Batch {
        contents,
        buffers,
        input,
        output,
    };
    batch.read_input(&slots)?;

    let mut scanned = Vec::with_capacity(slots.len());
    let mut intact = Vec::with_capacity(slots.len());
    for (position, slot) in slots.iter().enumerate() {
        let mut result = ScannedMember::unread(slot.index);
        if let Some(range) = batch.unpack(slot, &mut result.findings)? {
            intact.push(IntactMember { position, range });
        }
        scanned.push(result);
    }

    let messages: Vec<&[u8]> = intact
        .iter()
        .map(|member| batch.content(&member.range))
        .collect();
    let digests = match messages[..] {
        // A single message gains nothing from parallel SHA-256 lanes.
        [only] => vec![contents.sha256(only)?],
        _ => sha256_side_by_side(&messages),
    };
    for (member, sha256) in intact.iter().zip(digests) {
        let content = batch.content(&member.range);
        visitor.visit_whole(slots[member.position].member, content, &sha256)?;
        scanned[member.position].sha256 = Some(sha256);
    }
    Ok(scanned)
}

/// A member of a task, and its parts of the buffer.
struct Slot<'a> {
    /// The member's index in the wheel.
    index: usize,
    member: &'a Member,
    entry: &'a Entry,
    /// Where the member's stored bytes go in the input, headers included.
    input: Range<usize>,
    /// Where the member's content goes in the output.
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
            let input = input_used..input_used + entry.size_in_archive() as usize;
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

    /// Converts an offset in the archive to a position in the input.
    fn position_in_input(&self, offset: u64) -> usize {
        self.input.start + (offset - self.entry.offset) as usize
    }
}

/// A member whose length and CRC are as declared.
struct IntactMember {
    /// The member's position in the task.
    position: usize,
    range: ContentRange,
}

/// Where a member's content is in the buffer.
enum ContentRange {
    /// A member without compression is hashed where it was read.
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
    /// Reads the stored bytes, with one read for members that follow each other in the archive.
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

    /// Checks a member's headers and inflates it. For a corrupt member it adds a finding and
    /// returns `None`.
    fn unpack(
        &mut self,
        slot: &Slot<'_>,
        findings: &mut Vec<Finding>,
    ) -> Result<Option<ContentRange>> {
        let window = Window {
            start: slot.entry.offset,
            bytes: &self.input[slot.input.clone()],
        };
        let Some(data) =
            archive::locate_data(&window, slot.member, findings).at(self.contents.path())?
        else {
            return Ok(None);
        };
        let data = slot.position_in_input(data.start)..slot.position_in_input(data.end);
        if self.is_stored_intact(slot, &data) {
            return Ok(Some(ContentRange::Input(data)));
        }
        let stream = Stream::of_entry(slot.entry, slot.member.size, &self.input[data]);
        // `OUTPUT_MARGIN` may spill into the next members' output, which is safe as they are written later.
        match stream.read_into(&mut self.output[slot.output.start..], self.buffers) {
            Ok(()) => Ok(Some(ContentRange::Output(slot.output.clone()))),
            Err(error) => {
                self.contents
                    .report_stream_error(slot.member, error, findings)?;
                Ok(None)
            }
        }
    }

    fn is_stored_intact(&self, slot: &Slot<'_>, data: &Range<usize>) -> bool {
        !slot.entry.is_deflated()
            && data.len() == slot.output.len()
            && crc32fast::hash(&self.input[data.clone()]) == slot.entry.crc
    }

    fn content(&self, range: &ContentRange) -> &[u8] {
        match range {
            ContentRange::Input(range) => &self.input[range.clone()],
            ContentRange::Output(range) => &self.output[range.clone()],
        }
    }
}
