//! A bound on searches whose cost grows faster than their input.
//!
//! A search says beforehand what it may cost, and one that cannot be afforded gives way to a coarser
//! answer. Steps are counted, not timed, so that the output is the same on every machine.

use crate::engine::Interruption;

/// Myers' search gives up on the best answer after this many edits, at the earliest.
const LEAST_SEARCH_DEPTH: usize = 256;

/// A budget of steps. One step takes a few nanoseconds.
pub(crate) struct StepBudget {
    steps_left: u64,
    ran_short: bool,
    interruption: Interruption,
}

impl StepBudget {
    /// A second or two: what one stage of a diff may spend on its hard cases.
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

    /// Takes the steps if they are left and the run goes on, and says whether it did.
    pub fn spend(&mut self, steps: u64) -> bool {
        if !self.can_afford(steps) || self.is_interrupted() {
            self.ran_short = true;
            return false;
        }
        self.steps_left -= steps;
        true
    }

    /// Whether some search was refused.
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
    // As in git, the search settles for a good path after about as many edits as the root of the length.
    let give_up_at = (old_length + new_length).isqrt().next_power_of_two();
    let shorter = old_length.min(new_length);
    give_up_at.max(LEAST_SEARCH_DEPTH).min(shorter) as u64
}
