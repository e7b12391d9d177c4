//! A lazily created value that is created again in a forked child.

use std::process;
use std::sync::OnceLock;

/// One value for each process, since a fork copies a value but not the threads that use it. The values form a
/// linked list without a mutex, which another thread could be holding at the fork.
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
        // Leak a parent's value: dropping it could deadlock on locks that were held at the fork.
        if self.process_id != process::id() {
            std::mem::forget(self.value.take());
        }
    }
}
