//! A thread's memory for inflating members in one piece.

use crate::threads::{Budget, Reservation};
use memmap2::MmapMut;

/// The size of a huge page. Every thread may hold one without asking the budget.
pub(super) const FREE_LENGTH: usize = 2 << 20;

#[derive(Default)]
pub(super) struct Buffer<'a> {
    mapping: Option<Mapping<'a>>,
}

/// Anonymous memory, which goes back to the system with its reservation, as an allocator's might
/// not.
struct Mapping<'a> {
    memory: MmapMut,
    _reservation: Reservation<'a>,
}

impl<'a> Buffer<'a> {
    /// That many bytes, unless the budget or the system refuses. Large tasks come first, so it
    /// seldom grows.
    pub fn get(&mut self, length: usize, budget: &'a Budget) -> Option<&mut [u8]> {
        let is_large_enough = self
            .mapping
            .as_ref()
            .is_some_and(|mapping| mapping.memory.len() >= length);
        if !is_large_enough {
            // The old reservation must not count against the new one.
            self.mapping = None;
            self.mapping = Mapping::new(length, budget);
        }
        Some(&mut self.mapping.as_mut()?.memory[..length])
    }
}

impl<'a> Mapping<'a> {
    fn new(length: usize, budget: &'a Budget) -> Option<Self> {
        let length = length.checked_next_multiple_of(FREE_LENGTH)?;
        let reservation = budget.reserve(length - FREE_LENGTH)?;
        let memory = MmapMut::map_anon(length).ok()?;
        // Faulting in small pages costs as much as libdeflate gains. A small buffer is only partly used.
        #[cfg(target_os = "linux")]
        if length > FREE_LENGTH {
            let _ = memory.advise(memmap2::Advice::HugePage);
        }
        Some(Self {
            memory,
            _reservation: reservation,
        })
    }
}
