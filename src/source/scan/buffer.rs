//! A thread's memory for inflating members in one piece.

use crate::source::engine::Engine;
use crate::threads::Share;
use memmap2::MmapMut;
use std::time::Duration;

/// The size of a huge page. Every thread may hold one without a share of the quota.
pub(super) const FREE_LENGTH: usize = 2 << 20;

/// A caller's visitor runs while its thread has a share, and may block or verify another wheel.
const PATIENCE: Duration = Duration::from_secs(1);

pub(super) struct Buffer<'a> {
    engine: &'a Engine,
    /// Anonymous memory, which goes back to the system before its share does, as an allocator's
    /// might not.
    memory: Option<MmapMut>,
    share: Share<'a>,
}

impl<'a> Buffer<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self {
            engine,
            memory: None,
            share: engine.threads.buffers().no_share(),
        }
    }

    /// Whether [`get`](Self::get) will have this length without waiting.
    pub fn reserve(&mut self, length: usize) -> bool {
        self.share
            .grow_to(share_for(length), self.engine.buffer_bytes())
    }

    /// `None` if the system refuses. Large tasks come first, so it seldom grows.
    pub fn get(&mut self, length: usize) -> Option<&mut [u8]> {
        if !self.reserve(length) {
            self.give_back();
            let quota = self.engine.threads.buffers();
            self.share = quota.wait_for(share_for(length), self.engine.buffer_bytes(), PATIENCE);
        }
        if self
            .memory
            .as_ref()
            .is_none_or(|memory| memory.len() < length)
        {
            self.memory = None;
            self.memory = map(length);
        }
        Some(&mut self.memory.as_mut()?[..length])
    }

    /// Before anything that may wait for the quota, as any work on the pool may.
    pub fn give_back(&mut self) {
        if self.share.amount() > 0 {
            self.memory = None;
            self.share = self.engine.threads.buffers().no_share();
        }
    }
}

fn share_for(length: usize) -> usize {
    length
        .next_multiple_of(FREE_LENGTH)
        .saturating_sub(FREE_LENGTH)
}

/// Memory with room for this length, which is about to be used.
fn map(length: usize) -> Option<MmapMut> {
    let memory = MmapMut::map_anon(FREE_LENGTH + share_for(length)).ok()?;
    // Faulting in small pages one by one costs as much as libdeflate gains.
    #[cfg(target_os = "linux")]
    {
        if length > FREE_LENGTH {
            let _ = memory.advise(memmap2::Advice::HugePage);
        }
        let _ = memory.advise_range(memmap2::Advice::PopulateWrite, 0, length);
    }
    Some(memory)
}
