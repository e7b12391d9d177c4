//! The threads that all work of one [`Verifier`](crate::Verifier) shares, and ways to use them.

use super::per_process::PerProcess;
use super::pool::Pool;
#[cfg(feature = "code")]
use super::quota::Quota;
use std::collections::VecDeque;
use std::convert::Infallible;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak, mpsc};

const MOST_THREADS: usize = 256;
/// At most this many sets from `Threads::separate` have a pool at once. More would not find idle cores.
const MOST_SEPARATE_POOLS: usize = 4;
/// File descriptors for each thread, which may be in three wheels at once, each with a few files open.
const FILES_FOR_A_THREAD: usize = 12;
/// File descriptors reserved for the standard streams, the cache lock, pipes, and the caller's own files.
const RESERVED_FILES: usize = 12;
/// The most tokens being parsed at once, across threads. A syntax tree takes about 100 bytes a token.
#[cfg(feature = "code")]
const TOKENS_AT_A_TIME: usize = 1 << 20;

#[derive(Debug)]
pub(crate) struct Threads {
    count: usize,
    /// There is no pool if the system refuses to start threads, or if too many separate ones exist.
    pool: PerProcess<Option<Arc<Pool>>>,
    is_separate: bool,
    /// The pools of all the sets that `separate` has derived from one original set.
    separate_pools: Arc<PerProcess<Mutex<Vec<Weak<Pool>>>>>,
    #[cfg(feature = "code")]
    parsing: Arc<PerProcess<Quota>>,
}

/// The result for the item at an index.
struct Numbered<R> {
    index: usize,
    result: R,
}

/// How many of `wanted` workers fit in the process's limit on open files. The answer is at least 1.
pub(crate) fn within_open_file_limit(wanted: usize, files_for_each: usize) -> usize {
    #[cfg(unix)]
    let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile).current;
    #[cfg(not(unix))]
    let limit: Option<u64> = None;
    let limit = limit.and_then(|limit| usize::try_from(limit).ok());
    let spare = limit.unwrap_or(usize::MAX).saturating_sub(RESERVED_FILES);
    (spare / files_for_each).clamp(1, wanted)
}

impl Threads {
    /// `count` threads, or for 0 the process-wide set with one for each core.
    pub fn new(count: usize) -> Arc<Self> {
        static ALL_CORES: LazyLock<Arc<Threads>> = LazyLock::new(|| {
            Threads::new(std::thread::available_parallelism().map_or(1, NonZero::get))
        });
        if count == 0 {
            return Arc::clone(&ALL_CORES);
        }
        Arc::new(Self {
            count: count.min(within_open_file_limit(MOST_THREADS, FILES_FOR_A_THREAD)),
            pool: PerProcess::default(),
            is_separate: false,
            separate_pools: Arc::default(),
            #[cfg(feature = "code")]
            parsing: Arc::default(),
        })
    }

    /// A new set with as many threads and its own pool. The two share only the memory quota for parsing.
    pub fn separate(&self) -> Arc<Self> {
        Arc::new(Self {
            count: self.count,
            pool: PerProcess::default(),
            is_separate: true,
            separate_pools: Arc::clone(&self.separate_pools),
            #[cfg(feature = "code")]
            parsing: Arc::clone(&self.parsing),
        })
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Runs `parse` once the memory quota has room for `tokens`. Using the pool in `parse` can deadlock.
    #[cfg(feature = "code")]
    pub fn parse<T>(&self, tokens: usize, parse: impl FnOnce() -> T) -> T {
        let quota = self.parsing.get(Quota::default);
        let _share = quota.wait_for(tokens, TOKENS_AT_A_TIME);
        parse()
    }

    /// Without a pool, the calling thread does all the work.
    fn pool(&self) -> Option<&Pool> {
        if self.count == 1 {
            return None;
        }
        self.pool.get(|| self.start_pool()).as_deref()
    }

    fn start_pool(&self) -> Option<Arc<Pool>> {
        if !self.is_separate {
            return Pool::new(self.count).map(Arc::new);
        }
        let pools = self.separate_pools.get(Mutex::default);
        let mut pools = pools.lock().unwrap_or_else(PoisonError::into_inner);
        pools.retain(|pool| pool.strong_count() > 0);
        if pools.len() == MOST_SEPARATE_POOLS {
            return None;
        }
        let pool = Arc::new(Pool::new(self.count)?);
        pools.push(Arc::downgrade(&pool));
        Some(pool)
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
        let Ok(results) =
            self.try_map_with(items, |state, item| Ok::<R, Infallible>(work(state, item)));
        results
    }

    /// Like `map_with`, but starts no more items after an error. Returns the error of the earliest item.
    pub fn try_map_with<'a, T: Sync, S: Default, R: Send, E: Send>(
        &self,
        items: &'a [T],
        work: impl Fn(&mut S, &'a T) -> Result<R, E> + Sync,
    ) -> Result<Vec<R>, E> {
        self.try_map_on(self.count, items, work)
    }

    /// Like `try_map_with`, but uses at most `most_threads`, for work that gains nothing from more.
    pub fn try_map_on<'a, T: Sync, S: Default, R: Send, E: Send>(
        &self,
        most_threads: usize,
        items: &'a [T],
        work: impl Fn(&mut S, &'a T) -> Result<R, E> + Sync,
    ) -> Result<Vec<R>, E> {
        let next_index = AtomicUsize::new(0);
        let take_items = || {
            let mut state = S::default();
            let mut done = Vec::new();
            loop {
                let index = next_index.fetch_add(1, Relaxed);
                let Some(item) = items.get(index) else {
                    return done;
                };
                let result = work(&mut state, item);
                if result.is_err() {
                    next_index.store(items.len(), Relaxed);
                }
                done.push(Numbered { index, result });
            }
        };
        let mut done = self.on_several(most_threads.min(items.len()), &take_items);
        done.sort_by_key(|numbered| numbered.index);
        done.into_iter().map(|numbered| numbered.result).collect()
    }

    /// Calls `work` on up to `count` threads at once, and at least once.
    fn on_several<R: Send>(&self, count: usize, work: &(dyn Fn() -> Vec<R> + Sync)) -> Vec<R> {
        if count <= 1 {
            return work();
        }
        let half = count / 2;
        let (mut results, others) = self.join(
            || self.on_several(half, work),
            || self.on_several(count - half, work),
        );
        results.extend(others);
        results
    }

    /// Works on a few items at a time, and hands their results to `emit` in order, on the calling
    /// thread.
    pub fn pipeline<T: Send, R: Send, E>(
        &self,
        mut items: impl Iterator<Item = T>,
        work: impl Fn(T) -> R + Sync,
        mut emit: impl FnMut(R) -> Result<(), E>,
    ) -> Result<(), E> {
        let first_two: Vec<T> = items.by_ref().take(2).collect();
        // A single item runs on this thread, without waiting for a pool thread to wake up.
        let pool = if first_two.len() == 2 {
            self.pool()
        } else {
            None
        };
        let mut items = first_two.into_iter().chain(items);
        let Some(pool) = pool else {
            return items.try_for_each(|item| emit(work(item)));
        };

        let most_pending = 2 * self.count + 4;
        let work = &work;
        pool.in_place_scope(|scope| {
            let mut pending = VecDeque::new();
            loop {
                for item in items.by_ref().take(most_pending - pending.len()) {
                    let (sender, receiver) = mpsc::sync_channel(1);
                    // The receiver is gone only if `emit` has failed.
                    scope.spawn(move |_| drop(sender.send(work(item))));
                    pending.push_back(receiver);
                }
                let Some(oldest) = pending.pop_front() else {
                    return Ok(());
                };
                // No result means that `work` panicked, which the scope passes on.
                let Ok(result) = oldest.recv() else {
                    return Ok(());
                };
                emit(result)?;
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{MOST_SEPARATE_POOLS, Threads};
    use std::thread;

    fn uses_a_pool(threads: &Threads) -> bool {
        let (worker, ()) = threads.join(|| thread::current().id(), || ());
        worker != thread::current().id()
    }

    #[test]
    fn separate_sets_past_the_bound_work_on_the_calling_thread() {
        let shared = Threads::new(2);
        let mut requests = Vec::from_iter((0..MOST_SEPARATE_POOLS).map(|_| shared.separate()));
        assert!(requests.iter().all(|threads| uses_a_pool(threads)));
        assert!(!uses_a_pool(&shared.separate()));
        assert!(uses_a_pool(&shared));
        requests.pop();
        assert!(uses_a_pool(&shared.separate()));
    }
}
