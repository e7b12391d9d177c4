//! The bound on the time and memory that a set of modules may cost.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Docstrings and comments are only scanned, so this many bytes cost as much as one token.
const SCANNED_BYTES_PER_UNIT: u64 = 32;
const KEPT_BYTES_PER_UNIT: u64 = 8;
/// A kept item takes about 100 bytes beside its text.
const UNITS_PER_ITEM: u64 = 12;

/// An amount of work. One unit is the time of parsing one token, or about 8 bytes that are kept.
///
/// Each method that spends returns whether the work may go on. A budget that is spent stays so.
#[derive(Debug)]
pub struct Budget {
    total: u64,
    used: AtomicU64,
}

impl Budget {
    pub fn new(total: u64) -> Self {
        Self {
            total,
            used: AtomicU64::new(0),
        }
    }

    pub fn spend(&self, units: u64) -> bool {
        self.used.fetch_add(units, Relaxed) + units <= self.total
    }

    /// Spends the cost of reading, hashing or comparing a text of this size.
    pub fn scan(&self, bytes: usize) -> bool {
        self.spend(1 + bytes as u64 / SCANNED_BYTES_PER_UNIT)
    }

    /// Spends the cost of one item that stays in memory with a text of this size.
    pub fn keep(&self, bytes: usize) -> bool {
        self.spend(UNITS_PER_ITEM + bytes as u64 / KEPT_BYTES_PER_UNIT)
    }

    /// Spends the cost of keeping this many bytes in a list that exists already.
    pub(crate) fn spend_on_bytes(&self, bytes: usize) -> bool {
        self.spend(bytes as u64 / KEPT_BYTES_PER_UNIT)
    }

    pub fn used(&self) -> u64 {
        self.used.load(Relaxed)
    }

    pub fn left(&self) -> u64 {
        self.total.saturating_sub(self.used())
    }

    /// Whether some work was refused.
    pub fn is_spent(&self) -> bool {
        self.used() > self.total
    }
}
