//! A bound on the memory that all threads together spend on some work.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// A thread that has a share must not wait for another, nor use the pool, where it could take up a
/// task that does.
#[derive(Debug, Default)]
pub(crate) struct Quota {
    in_use: Mutex<usize>,
    freed: Condvar,
}

/// It is given back when it is dropped.
pub(crate) struct Share<'a> {
    quota: &'a Quota,
    amount: usize,
}

impl Quota {
    pub fn no_share(&self) -> Share<'_> {
        Share {
            quota: self,
            amount: 0,
        }
    }

    /// Waits until the amount fits in the total, or is the only one. It also goes ahead once no
    /// share has been given back for as long as its `patience`.
    pub fn wait_for(&self, amount: usize, total: usize, patience: Duration) -> Share<'_> {
        let mut in_use = self.in_use();
        while amount > 0 && *in_use > 0 && *in_use + amount > total {
            let waited = self.freed.wait_timeout(in_use, patience);
            let (guard, wait) = waited.unwrap_or_else(PoisonError::into_inner);
            in_use = guard;
            if wait.timed_out() {
                break;
            }
        }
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

impl Share<'_> {
    pub fn amount(&self) -> usize {
        self.amount
    }

    /// Whether it now has this amount, on the terms of [`Quota::wait_for`] but without waiting.
    pub fn grow_to(&mut self, amount: usize, total: usize) -> bool {
        if amount <= self.amount {
            return true;
        }
        let mut in_use = self.quota.in_use();
        let of_others = *in_use - self.amount;
        let fits = of_others == 0 || of_others + amount <= total;
        if fits {
            *in_use = of_others + amount;
            self.amount = amount;
        }
        fits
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
    use super::{Duration, Quota};
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    #[test]
    fn threads_stay_within_it_and_what_is_larger_runs_alone() {
        let quota = Quota::default();
        let in_use = AtomicUsize::new(0);
        let work = |amount: usize| {
            let mut share = quota.wait_for(amount, 10, Duration::MAX);
            share.grow_to(amount + 2, 10);
            let together = in_use.fetch_add(share.amount(), SeqCst) + share.amount();
            std::thread::yield_now();
            in_use.fetch_sub(share.amount(), SeqCst);
            assert!(together <= 10 || together == share.amount());
        };
        std::thread::scope(|scope| {
            for amount in [3, 4, 6, 7, 25] {
                scope.spawn(move || (0..200).for_each(|_| work(amount)));
            }
        });
    }
}
