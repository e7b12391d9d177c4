//! A bound on searches whose cost grows faster than their input.
//!
//! A search states its worst-case cost in advance. If the budget cannot pay, the caller falls back to a coarser answer.
//! Steps are counted, not timed, so that the output is the same on every machine.

use crate::engine::Interruption;

/// Myers' search looks for a minimal diff for at least this many edits before it settles for a larger one.
const LEAST_SEARCH_DEPTH: usize = 256;

/// A budget of steps. One step takes a few nanoseconds.
pub(crate) struct StepBudget {
    steps_left: u64,
    ran_short: bool,
    interruption: Interruption,
}

impl StepBudget {
    /// The budget for the hard cases of one stage of a diff, which is a second or two of work.
    pub const FOR_A_STAGE: u64 = 1 << 29;

    pub fn new(steps: u64, interruption: &Interruption) -> Self {
        Self {
            steps_left: steps,
            ran_short: false,
            interruption: interruption.clone(),
        }
    }

    /// One stage's budget, for work that nothing can interrupt.
    pub fn for_a_stage() -> Self {
        Self::new(Self::FOR_A_STAGE, &Interruption::default())
    }

    pub fn can_afford(&self, steps: u64) -> bool {
        steps <= self.steps_left
    }

    /// Deducts the steps and returns `true`, unless too few are left or the run is interrupted.
    pub fn spend(&mut self, steps: u64) -> bool {
        if !self.can_afford(steps) || self.is_interrupted() {
            self.ran_short = true;
            return false;
        }
        self.steps_left -= steps;
        true
    }

    /// Whether any call to `spend` has failed.
    pub fn ran_short(&self) -> bool {
        self.ran_short
    }

    /// Whether the run is interrupted. The result will then be thrown away, and may be left unfinished.
    pub fn is_interrupted(&self) -> bool {
        self.interruption.is_due()
    }
}

/// The most steps that Myers' search takes for each item of two sequences with these lengths.
pub(super) fn search_depth(old_length: usize, new_length: usize) -> u64 {
    // As in git, the search settles for a good path after a number of edits near the square root of the length.
    let give_up_at = (old_length + new_length).isqrt().next_power_of_two();
    let shorter = old_length.min(new_length);
    give_up_at.max(LEAST_SEARCH_DEPTH).min(shorter) as u64
}
