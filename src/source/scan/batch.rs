//! The fast way: one read for a run of members, inflated in one piece and hashed together.

use super::Scanned;
use super::plan::{BATCH, Task};
use crate::digest;
use crate::error::{AtPath, Result};
use crate::source::decode::{StreamBuffers, sized};
use crate::source::storage::Window;
use crate::source::{Contents, archive};
use crate::threads::Reservation;

/// Room after the last member for the trailer that libdeflate is given.
const SLACK: usize = 8;
/// Every thread may hold this much without asking the budget.
const FREE_BUFFER: usize = 2 * BATCH as usize + SLACK;

#[derive(Default)]
pub(super) struct BatchBuffers<'a> {
    /// Input, then output. Large tasks come first, so it seldom grows.
    bytes: Vec<u8>,
    reservation: Option<Reservation<'a>>,
    #[cfg(feature = "libdeflate")]
    libdeflate: super::libdeflate::Inflater,
}

/// Runs a task, or gives `None` if it is better streamed.
pub(super) fn run<'a>(
    contents: &Contents<'a>,
    task: &Task,
    buffers: &mut BatchBuffers<'a>,
    stream_buffers: &mut StreamBuffers,
) -> Result<Option<Vec<Scanned>>> {
    let (path, threads) = (contents.wheel.path(), &contents.engine.threads);
    let Some(storage) = contents.wheel.storage().filter(|_| !contents.engine.plain) else { return Ok(None) };
    let length = task.span.end - task.span.start;
    let Ok(needed) = usize::try_from(length.saturating_add(task.size).saturating_add(SLACK as u64)) else {
        return Ok(None);
    };
    if needed > FREE_BUFFER {
        // Only libdeflate gains from having a large member in one piece.
        let deflated = contents.members[task.members[0]].entry().is_some_and(|entry| entry.is_deflated());
        if !cfg!(feature = "libdeflate") || !deflated || task.dominates {
            return Ok(None);
        }
        if needed > buffers.bytes.len() {
            (buffers.bytes, buffers.reservation) = (Vec::new(), None);
            buffers.reservation = threads.reserve(needed - FREE_BUFFER);
            if buffers.reservation.is_none() {
                return Ok(None);
            }
        }
    }
    let (input, output) =
        sized(&mut buffers.bytes, needed.max(FREE_BUFFER)).split_at_mut(length as usize + SLACK);
    storage.fill(task.span.start, &mut input[..length as usize]).at(path)?;

    let mut results = Vec::with_capacity(task.members.len());
    // For each sound member: its result, and where its content is.
    let mut sound = Vec::with_capacity(task.members.len());
    let mut free = 0;
    for &index in &task.members {
        let (member, mut findings) = (&contents.members[index], Vec::new());
        let window = Window { start: task.span.start, bytes: input };
        if let Some(entry) = member.entry()
            && let Some(data) = archive::locate_data(&window, member, entry, &mut findings).at(path)?
        {
            let data = (data.start - task.span.start) as usize..(data.end - task.span.start) as usize;
            let place = free..free + member.size as usize;
            if !entry.is_deflated()
                && data.len() == place.len()
                && crc32fast::hash(&input[data.clone()]) == entry.crc
            {
                sound.push((results.len(), Content::Input(data)));
            } else {
                let content = &mut output[place.clone()];
                #[cfg(feature = "libdeflate")]
                let done = entry.is_deflated()
                    && buffers.libdeflate.inflate(input, data.clone(), entry.crc, content);
                #[cfg(not(feature = "libdeflate"))]
                let done = false;
                // Whatever the fast way does not accept, the plain way judges, so that both give one verdict.
                let mut rest = content;
                let mut copy = |piece: &[u8]| {
                    rest.split_off_mut(..piece.len())
                        .into_iter()
                        .for_each(|part| part.copy_from_slice(piece));
                };
                if done
                    || contents.judge(
                        member,
                        entry.stream(member, &input[data]).drain(stream_buffers, threads, &mut copy),
                        &mut findings,
                    )?
                {
                    free = place.end;
                    sound.push((results.len(), Content::Output(place)));
                }
            }
        }
        results.push(Scanned { member: index, sha256: None, findings });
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

enum Content {
    /// Stored, and hashed where it was read.
    Input(std::ops::Range<usize>),
    Output(std::ops::Range<usize>),
}
