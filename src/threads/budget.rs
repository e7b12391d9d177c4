//! The memory that all threads together may spend on inflating large members in one piece.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// It leaves room under 64 MiB for the rest of a run.
const TOTAL_BYTES: usize = 42 << 20;

#[derive(Debug)]
pub(crate) struct Budget {
    spare_bytes: AtomicUsize,
}

impl Budget {
    pub(super) fn new() -> Self {
        Self {
            spare_bytes: AtomicUsize::new(TOTAL_BYTES),
        }
    }

    /// Takes bytes until the result is dropped, if that many are left.
    pub fn reserve(&self, bytes: usize) -> Option<Reservation<'_>> {
        let taken = self
            .spare_bytes
            .fetch_update(Relaxed, Relaxed, |spare| spare.checked_sub(bytes));
        match taken {
            Ok(_) => Some(Reservation {
                budget: self,
                bytes,
            }),
            Err(_) => None,
        }
    }
}

pub(crate) struct Reservation<'a> {
    budget: &'a Budget,
    bytes: usize,
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.budget.spare_bytes.fetch_add(self.bytes, Relaxed);
    }
}
