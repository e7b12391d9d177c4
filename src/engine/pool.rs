//! A rayon pool whose threads start when there is work for them.
//!
//! Starting a thread takes as long as verifying a small wheel, and a machine may have a hundred cores.

use rayon_core::{Scope, ThreadBuilder, ThreadPool, ThreadPoolBuilder};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Markers and licence expressions are parsed by recursion, up to the limit on nesting.
const STACK_BYTES: usize = 4 << 20;

#[derive(Debug)]
pub(super) struct Pool {
    rayon: ThreadPool,
    workers: Mutex<Workers>,
}

/// The pool's threads. rayon treats a thread that has not been started as busy.
#[derive(Debug)]
struct Workers {
    unstarted: Vec<ThreadBuilder>,
    started: usize,
    /// The number of threads that all current work asks for.
    wanted: usize,
}

/// A request for threads, which ends when it is dropped. The threads stay for later work.
struct Demand<'a> {
    pool: &'a Pool,
    threads: usize,
}

impl Pool {
    /// Returns `None` if the system refuses to start a thread.
    pub fn new(most_threads: usize) -> Option<Self> {
        let mut unstarted = Vec::with_capacity(most_threads);
        let builder = ThreadPoolBuilder::new().num_threads(most_threads);
        let keep = |thread| {
            unstarted.push(thread);
            Ok(())
        };
        let rayon = builder.spawn_handler(keep).build().ok()?;
        let mut workers = Workers {
            unstarted,
            started: 0,
            wanted: 0,
        };
        if !workers.start_one() {
            return None;
        }
        Some(Self {
            rayon,
            workers: Mutex::new(workers),
        })
    }

    pub fn join<A: Send, B: Send>(
        &self,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        // A pool thread runs `first` itself and needs one more. Any other caller blocks, and needs two.
        let is_on_pool = self.rayon.current_thread_index().is_some();
        let _demand = self.demand(if is_on_pool { 1 } else { 2 });
        self.rayon.join(first, second)
    }

    /// Runs `work` on the calling thread, and starts all the pool's threads for the tasks that it spawns.
    pub fn in_place_scope<'scope, R>(&self, work: impl FnOnce(&Scope<'scope>) -> R) -> R {
        let _demand = self.demand(self.rayon.current_num_threads());
        self.rayon.in_place_scope(work)
    }

    fn demand(&self, threads: usize) -> Demand<'_> {
        let mut workers = self.workers();
        workers.wanted += threads;
        while workers.started < workers.wanted {
            if !workers.start_one() {
                break;
            }
        }
        Demand {
            pool: self,
            threads,
        }
    }

    fn workers(&self) -> MutexGuard<'_, Workers> {
        self.workers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Workers {
    /// Starts a thread, and returns whether one was left and the system allowed it.
    fn start_one(&mut self) -> bool {
        let Some(thread) = self.unstarted.pop() else {
            return false;
        };
        let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
        if builder.spawn(|| thread.run()).is_err() {
            return false;
        }
        self.started += 1;
        true
    }
}

impl Drop for Demand<'_> {
    fn drop(&mut self) {
        self.pool.workers().wanted -= self.threads;
    }
}

#[cfg(test)]
mod tests {
    use super::Pool;
    use std::sync::Barrier;

    #[test]
    fn work_in_turn_uses_the_same_two_threads() {
        let pool = Pool::new(16).unwrap();
        for _ in 0..20 {
            assert_eq!(pool.join(|| 1, || 2), (1, 2));
        }
        assert_eq!(pool.workers().started, 2);
    }

    #[test]
    fn callers_and_nested_work_all_get_threads_at_once() {
        let pool = Pool::new(16).unwrap();
        let all = Barrier::new(3 * 3);
        let meet = || all.wait().is_leader();
        std::thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| pool.join(meet, || pool.join(meet, meet)));
            }
        });
        assert_eq!(pool.workers().started, 9);
        assert_eq!(pool.workers().wanted, 0);
    }
}
