//! A bound on how much of some costly work all threads together do at a time.

use std::sync::{Condvar, Mutex, PoisonError};

/// Unlike with a [`Budget`](super::Budget), there is no other way to do the work, so a thread waits.
#[derive(Debug)]
pub(crate) struct Quota {
    total: usize,
    in_use: Mutex<usize>,
    freed: Condvar,
}

impl Quota {
    pub(super) fn new(total: usize) -> Self {
        Self {
            total,
            in_use: Mutex::new(0),
            freed: Condvar::new(),
        }
    }

    /// Runs `work` once there is room for `amount`, or else alone. `work` must not use the pool,
    /// where its thread could take up a task that waits for it.
    pub fn within<T>(&self, amount: usize, work: impl FnOnce() -> T) -> T {
        let is_too_much = |in_use: &mut usize| *in_use > 0 && *in_use + amount > self.total;
        let in_use = self.in_use.lock().unwrap_or_else(PoisonError::into_inner);
        let in_use = self.freed.wait_while(in_use, is_too_much);
        *in_use.unwrap_or_else(PoisonError::into_inner) += amount;
        let _share = Share {
            quota: self,
            amount,
        };
        work()
    }
}

struct Share<'a> {
    quota: &'a Quota,
    amount: usize,
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        let in_use = self.quota.in_use.lock();
        *in_use.unwrap_or_else(PoisonError::into_inner) -= self.amount;
        self.quota.freed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::Quota;
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    #[test]
    fn threads_stay_within_it_and_what_is_larger_runs_alone() {
        let quota = Quota::new(10);
        let in_use = AtomicUsize::new(0);
        let work = |amount: usize| {
            let together = in_use.fetch_add(amount, SeqCst) + amount;
            std::thread::yield_now();
            in_use.fetch_sub(amount, SeqCst);
            assert!(together <= 10 || together == amount);
        };
        std::thread::scope(|scope| {
            for amount in [3, 4, 6, 7, 25] {
                let quota = &quota;
                scope.spawn(move || (0..200).for_each(|_| quota.within(amount, || work(amount))));
            }
        });
    }
}
