//! A thread's memory for inflating members in one piece.

use crate::threads::{Reservation, Threads};
use memmap2::MmapMut;

/// The size of a huge page. Every thread may hold one without asking the budget.
pub(super) const STEP: usize = 2 << 20;

/// Anonymous memory, which goes back to the system with its reservation, as an allocator's might not.
#[derive(Default)]
pub(super) struct Buffer<'a>(Option<(MmapMut, Reservation<'a>)>);

impl<'a> Buffer<'a> {
    /// That many bytes, unless the budget or the system refuses. Large tasks come first, so it seldom grows.
    pub fn get(&mut self, length: usize, threads: &'a Threads) -> Option<&mut [u8]> {
        if self
            .0
            .as_ref()
            .is_none_or(|(memory, _)| memory.len() < length)
        {
            self.0 = None;
            let size = length.checked_next_multiple_of(STEP)?;
            let reservation = threads.reserve(size - STEP)?;
            let memory = MmapMut::map_anon(size).ok()?;
            // Faulting in small pages costs as much as libdeflate gains. A small buffer is only partly used.
            #[cfg(target_os = "linux")]
            if size > STEP {
                let _ = memory.advise(memmap2::Advice::HugePage);
            }
            self.0 = Some((memory, reservation));
        }
        self.0.as_mut().map(|(memory, _)| &mut memory[..length])
    }
}
