//! A value that a forked child makes anew.

use std::process;
use std::sync::OnceLock;

/// A fork copies a value without the threads that were using it. The values form a chain, and are
/// not behind a lock, because another thread could hold that lock at the time of the fork.
#[derive(Debug)]
pub(super) struct PerProcess<T> {
    process_id: u32,
    value: OnceLock<T>,
    of_child: OnceLock<Box<Self>>,
}

impl<T> Default for PerProcess<T> {
    fn default() -> Self {
        Self {
            process_id: process::id(),
            value: OnceLock::new(),
            of_child: OnceLock::new(),
        }
    }
}

impl<T> PerProcess<T> {
    /// This process's value, which is made on first use.
    pub fn get(&self, make: impl FnOnce() -> T) -> &T {
        let process_id = process::id();
        let mut link = self;
        while link.process_id != process_id {
            link = link.of_child.get_or_init(Box::default);
        }
        link.value.get_or_init(make)
    }
}

impl<T> Drop for PerProcess<T> {
    fn drop(&mut self) {
        // Stopping the parent's threads would take locks that they may have held at the fork.
        if self.process_id != process::id() {
            std::mem::forget(self.value.take());
        }
    }
}
