//! The fast way: a task's members are read with few system calls, inflated in one piece and hashed together.

use super::Scanned;
use super::buffer::{self, Buffer};
use super::plan::{Task, input_size};
use crate::digest;
use crate::error::{AtPath, Result};
use crate::report::Finding;
use crate::source::archive::{self, Entry};
use crate::source::decode::StreamBuffers;
use crate::source::storage::Window;
use crate::source::{Contents, Member};
use std::ops::Range;

/// Room after the last member for the trailer that libdeflate is given.
const SLACK: usize = 8;

/// What a thread keeps from one task to the next.
#[derive(Default)]
pub(super) struct Worker<'a> {
    buffer: Buffer<'a>,
    pub inflaters: Inflaters,
}

#[derive(Default)]
pub(super) struct Inflaters {
    pub stream: StreamBuffers,
    #[cfg(feature = "libdeflate")]
    libdeflate: super::libdeflate::Inflater,
}

/// Where a sound member's content is.
enum Content {
    /// It is stored, and is hashed where it was read.
    Input(Range<usize>),
    Output(Range<usize>),
}

/// Runs a task, or gives `None` if its members are better streamed.
pub(super) fn run<'a>(
    contents: &Contents<'a>,
    task: &Task,
    worker: &mut Worker<'a>,
) -> Result<Option<Vec<Scanned>>> {
    let (engine, path) = (contents.engine, contents.wheel.path());
    let members = Vec::from_iter(task.members.iter().filter_map(|index| {
        let member = &contents.members[*index];
        Some((*index, member, member.entry()?))
    }));
    let needed = usize::try_from(task.weight())
        .unwrap_or(usize::MAX)
        .saturating_add(SLACK);
    // Only libdeflate gains from having a large member in one piece.
    let gains = cfg!(feature = "libdeflate")
        && !task.dominates
        && members.iter().any(|(.., entry)| entry.is_deflated());
    let Some(storage) = contents
        .wheel
        .storage()
        .filter(|_| !engine.plain && (gains || needed <= buffer::STEP))
    else {
        return Ok(None);
    };
    let Some(buffer) = worker.buffer.get(needed, &engine.threads) else {
        return Ok(None);
    };
    let (input, output) = buffer.split_at_mut(task.input as usize + SLACK);
    let mut filled = 0;
    for run in members.chunk_by(|a, b| a.2.limit == b.2.offset) {
        let (start, end) = (run[0].2.offset, run[run.len() - 1].2.limit);
        storage
            .fill(start, &mut input[filled..][..(end - start) as usize])
            .at(path)?;
        filled += (end - start) as usize;
    }

    let (mut results, mut sound) = (
        Vec::with_capacity(members.len()),
        Vec::with_capacity(members.len()),
    );
    let (mut read, mut written) = (0, 0);
    for (index, member, entry) in members {
        let mut findings = Vec::new();
        let window = Window {
            start: entry.offset,
            bytes: &input[read..],
        };
        if let Some(data) = archive::locate_data(&window, member, entry, &mut findings).at(path)? {
            let data = read + (data.start - entry.offset) as usize
                ..read + (data.end - entry.offset) as usize;
            let place = written..written + member.size as usize;
            if !entry.is_deflated()
                && data.len() == place.len()
                && crc32fast::hash(&input[data.clone()]) == entry.crc
            {
                sound.push((results.len(), Content::Input(data)));
            } else if worker.inflaters.inflate(
                contents,
                (member, entry),
                (input, data),
                &mut output[place.clone()],
                &mut findings,
            )? {
                written = place.end;
                sound.push((results.len(), Content::Output(place)));
            }
        }
        read += input_size(member) as usize;
        results.push(Scanned {
            member: index,
            sha256: None,
            findings,
        });
    }

    let messages = Vec::from_iter(sound.iter().map(|(_, content)| match content {
        Content::Input(range) => &input[range.clone()],
        Content::Output(range) => &output[range.clone()],
    }));
    for ((result, _), sha256) in sound.iter().zip(digest::sha256_each(&messages)) {
        results[*result].sha256 = Some(sha256);
    }
    Ok(Some(results))
}

impl Inflaters {
    /// Fills `output` from `input[data]`, and tells whether the member is sound.
    fn inflate(
        &mut self,
        contents: &Contents<'_>,
        (member, entry): (&Member, &Entry),
        (input, data): (&mut [u8], Range<usize>),
        mut output: &mut [u8],
        findings: &mut Vec<Finding>,
    ) -> Result<bool> {
        #[cfg(feature = "libdeflate")]
        if entry.is_deflated()
            && self
                .libdeflate
                .inflate(input, data.clone(), entry.crc, output)
        {
            return Ok(true);
        }
        // Whatever the fast way does not accept, the plain way judges, so that both give one verdict.
        let mut copy = |piece: &[u8]| {
            if let Some(part) = output.split_off_mut(..piece.len()) {
                part.copy_from_slice(piece);
            }
        };
        let result = entry.stream(member, &input[data]).drain(
            &mut self.stream,
            &contents.engine.threads,
            &mut copy,
        );
        contents.judge(member, result, findings)
    }
}
