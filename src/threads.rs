//! The threads and the buffer memory that all work of one [`Verifier`](crate::Verifier) shares.

use rayon_core::{ThreadPool, ThreadPoolBuilder};
use std::collections::VecDeque;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, OnceLock, mpsc};

/// What all threads together may spend on inflating large members in one piece. It leaves room under 64 MiB.
const BUFFER_BUDGET: usize = 42 << 20;

#[derive(Debug)]
pub(crate) struct Threads {
    count: usize,
    /// Started on first use. `None` if the system gives no threads, in which case the caller does all the work.
    pool: OnceLock<Option<ThreadPool>>,
    spare_bytes: AtomicUsize,
}

impl Threads {
    /// `count` threads, or for 0 the process-wide set with one for each core.
    pub fn new(count: usize) -> Arc<Self> {
        static ALL_CORES: LazyLock<Arc<Threads>> = LazyLock::new(|| {
            Threads::new(std::thread::available_parallelism().map_or(1, NonZero::get))
        });
        match count.min(256) {
            0 => ALL_CORES.clone(),
            count => Arc::new(Self {
                count,
                pool: OnceLock::new(),
                spare_bytes: BUFFER_BUDGET.into(),
            }),
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    fn pool(&self) -> Option<&ThreadPool> {
        let start = || {
            ThreadPoolBuilder::new()
                .num_threads(self.count)
                .stack_size(4 << 20)
                .build()
                .ok()
        };
        self.pool
            .get_or_init(|| (self.count > 1).then(start).flatten())
            .as_ref()
    }

    /// Runs `first`, and `second` beside it if a thread is idle, or else after it.
    pub fn join<A: Send, B: Send>(
        &self,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        match self.pool() {
            Some(pool) => pool.join(first, second),
            None => (first(), second()),
        }
    }

    /// Maps items, starting them in order.
    pub fn map<'a, T: Sync, R: Send>(
        &self,
        items: &'a [T],
        work: impl Fn(&'a T) -> R + Sync,
    ) -> Vec<R> {
        self.map_with(items, |(): &mut (), item| work(item))
    }

    /// Like `map`, where each thread that takes part gets a state of its own to reuse.
    pub fn map_with<'a, T: Sync, S: Default, R: Send>(
        &self,
        items: &'a [T],
        work: impl Fn(&mut S, &'a T) -> R + Sync,
    ) -> Vec<R> {
        let next = AtomicUsize::new(0);
        let mut results = self.in_lanes(self.count.min(items.len()), &|| {
            let mut state = S::default();
            let indexes = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            indexes
                .map_while(|index| Some((index, work(&mut state, items.get(index)?))))
                .collect()
        });
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    fn in_lanes<R: Send>(&self, lanes: usize, lane: &(dyn Fn() -> Vec<R> + Sync)) -> Vec<R> {
        if lanes <= 1 {
            return lane();
        }
        let (mut all, rest) = self.join(
            || self.in_lanes(lanes / 2, lane),
            || self.in_lanes(lanes - lanes / 2, lane),
        );
        all.extend(rest);
        all
    }

    /// Works on a few items at a time, and hands their results to `emit` in order, on the calling thread.
    pub fn pipeline<T: Send, R: Send, E>(
        &self,
        mut items: impl Iterator<Item = T>,
        work: impl Fn(T) -> R + Sync,
        mut emit: impl FnMut(R) -> Result<(), E>,
    ) -> Result<(), E> {
        let first = Vec::from_iter(items.by_ref().take(2));
        // A lone item starts at once on this thread, while the others are still waking up.
        let pool = self.pool().filter(|_| first.len() > 1);
        let mut items = first.into_iter().chain(items);
        let Some(pool) = pool else {
            return items.try_for_each(|item| emit(work(item)));
        };
        let work = &work;
        pool.in_place_scope(|scope| {
            let mut pending = VecDeque::new();
            loop {
                for item in items.by_ref().take(2 * self.count + 4 - pending.len()) {
                    let (sender, receiver) = mpsc::sync_channel(1);
                    // The receiver is gone only if `emit` has failed.
                    scope.spawn(move |_| drop(sender.send(work(item))));
                    pending.push_back(receiver);
                }
                // No result means that `work` panicked, which the scope passes on.
                match pending
                    .pop_front()
                    .and_then(|receiver| receiver.recv().ok())
                {
                    Some(result) => emit(result)?,
                    None => return Ok(()),
                }
            }
        })
    }

    /// Takes bytes from the buffer budget until the result is dropped, if that many are left.
    pub fn reserve(&self, bytes: usize) -> Option<Reservation<'_>> {
        self.spare_bytes
            .fetch_update(Relaxed, Relaxed, |spare| spare.checked_sub(bytes))
            .ok()?;
        Some(Reservation {
            threads: self,
            bytes,
        })
    }
}

pub(crate) struct Reservation<'a> {
    threads: &'a Threads,
    bytes: usize,
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.threads.spare_bytes.fetch_add(self.bytes, Relaxed);
    }
}
