//! A bound on the memory that all threads together spend on some work.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// While holding a `Share`, do not request another or use the thread pool. Either can deadlock.
#[derive(Debug, Default)]
pub(super) struct Quota {
    in_use: Mutex<usize>,
    freed: Condvar,
}

/// A part of a quota, which is given back when it is dropped.
pub(super) struct Share<'a> {
    quota: &'a Quota,
    amount: usize,
}

impl Quota {
    /// Blocks until `amount` fits within `total`, or until no other share is held.
    pub fn wait_for(&self, amount: usize, total: usize) -> Share<'_> {
        let must_wait = |in_use: &mut usize| amount > 0 && *in_use > 0 && *in_use + amount > total;
        let waited = self.freed.wait_while(self.in_use(), must_wait);
        let mut in_use = waited.unwrap_or_else(PoisonError::into_inner);
        *in_use += amount;
        Share {
            quota: self,
            amount,
        }
    }

    fn in_use(&self) -> MutexGuard<'_, usize> {
        self.in_use.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        if self.amount > 0 {
            *self.quota.in_use() -= self.amount;
            self.quota.freed.notify_all();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Quota;
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    #[test]
    fn threads_stay_within_it_and_what_is_larger_runs_alone() {
        let quota = Quota::default();
        let in_use = AtomicUsize::new(0);
        let work = |amount: usize| {
            let _share = quota.wait_for(amount, 10);
            let together = in_use.fetch_add(amount, SeqCst) + amount;
            std::thread::yield_now();
            in_use.fetch_sub(amount, SeqCst);
            assert!(together <= 10 || together == amount);
        };
        std::thread::scope(|scope| {
            for amount in [3, 4, 6, 7, 25] {
                scope.spawn(move || (0..200).for_each(|_| work(amount)));
            }
        });
    }
}
