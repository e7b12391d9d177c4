//! A pool of threads that starts on first use, and again in a forked child.

use rayon_core::{ThreadPool, ThreadPoolBuilder};
use std::process;
use std::sync::OnceLock;

/// Markers and licence expressions are parsed by recursion, up to the limit on nesting.
const STACK_BYTES: usize = 4 << 20;

/// A fork copies a pool without its threads, so work that is given to the copy is never done. Each
/// process therefore has a pool of its own. They form a chain, and not a value behind a lock,
/// because another thread could hold that lock at the time of the fork.
#[derive(Debug)]
pub(super) struct Pool {
    process_id: u32,
    /// `None` if the system gives no threads.
    threads: OnceLock<Option<ThreadPool>>,
    of_child: OnceLock<Box<Pool>>,
}

impl Pool {
    pub fn new() -> Self {
        Self {
            process_id: process::id(),
            threads: OnceLock::new(),
            of_child: OnceLock::new(),
        }
    }

    /// This process's threads, if it can have any.
    pub fn get(&self, count: usize) -> Option<&ThreadPool> {
        let process_id = process::id();
        let mut pool = self;
        while pool.process_id != process_id {
            pool = pool.of_child.get_or_init(|| Box::new(Self::new()));
        }
        let start = || {
            ThreadPoolBuilder::new()
                .num_threads(count)
                .stack_size(STACK_BYTES)
                .build()
                .ok()
        };
        pool.threads.get_or_init(start).as_ref()
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        // Stopping the parent's threads would take locks that they may have held at the fork.
        if self.process_id != process::id() {
            std::mem::forget(self.threads.take());
        }
    }
}
