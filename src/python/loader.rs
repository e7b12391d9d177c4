//! Parsing modules under the limits, each content once.

use crate::digest::Sha256;
use crate::engine::Engine;
use crate::limits::{Limit, Limits};
use foldhash::HashMap;
use pysource::{Budget, Detail, Identity, ParseLimits, Parsed, Text, Unparsed};
use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A module may have one token for this many bytes of [`Limit::SourceSize`]. That makes a million by
/// default, twice as many as the largest module of pulumi_gcp has in its 4.6 MiB.
const BYTES_PER_TOKEN: u64 = 16;
/// A lower limit on bytes leaves a module this many tokens, or one for each byte.
pub(super) const USUAL_TOKENS: u64 = (16 << 20) / BYTES_PER_TOKEN;
/// A full cache keeps the review of the benchmark, with its 42 upgrades, near 200 MiB.
const CAPACITY_FOR_USES: u64 = 24_000_000;
/// The budget for telling whether a text is Python.
const UNITS_FOR_A_CHECK: u64 = 1_000;
const UNITS_PER_CHECKED_BYTE: u64 = 4;

/// Parsed modules by their content. Two versions of a package have most of their modules in common.
pub(crate) struct ModuleCache {
    pub(super) detail: Detail,
    /// The total cost of the modules that are kept. A module past that is parsed again when it is needed.
    capacity: u64,
    state: Mutex<CacheState>,
}

#[derive(Default)]
struct CacheState {
    modules: HashMap<(Identity, Sha256), Cached>,
    total_cost: u64,
}

#[derive(Clone)]
struct Cached {
    parsed: Parsed,
    /// Each wheel pays this, so that no result depends on which of them came first.
    cost: u64,
}

impl ModuleCache {
    /// A cache for one wheel or one pair, whose budgets bound its size.
    pub fn for_definitions() -> Self {
        Self::new(Detail::Definitions, u64::MAX)
    }

    /// A cache through which the comparisons of a review hand their modules to the search for uses.
    pub fn for_uses() -> Self {
        Self::new(Detail::Uses, CAPACITY_FOR_USES)
    }

    fn new(detail: Detail, capacity: u64) -> Self {
        let state = Mutex::default();
        Self {
            detail,
            capacity,
            state,
        }
    }

    fn state(&self) -> MutexGuard<'_, CacheState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for ModuleCache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModuleCache").finish_non_exhaustive()
    }
}

/// Parses modules for any number of wheels.
#[derive(Clone, Copy)]
pub(crate) struct Loader<'a> {
    pub engine: &'a Engine,
    pub cache: &'a ModuleCache,
}

impl Loader<'_> {
    pub(super) fn cached(&self, key: &(Identity, Sha256), budget: &Budget) -> Option<Parsed> {
        let Cached { parsed, cost } = self.cache.state().modules.get(key)?.clone();
        // Parsing would stop at the end of the budget, so no more than that is spent.
        if budget.spend(cost.min(budget.left() + 1)) {
            Some(parsed)
        } else {
            Some(Err(Unparsed::OverBudget))
        }
    }

    pub(super) fn parse(&self, key: (Identity, Sha256), bytes: &[u8], budget: &Budget) -> Parsed {
        if let Some(parsed) = self.cached(&key, budget) {
            return parsed;
        }
        let start = budget.used();
        let parsed = parse(bytes, &key.0, self.cache.detail, budget, self.engine);
        let cost = budget.used() - start;
        let mut state = self.cache.state();
        if !budget.is_spent() && state.total_cost + cost <= self.cache.capacity {
            state.total_cost += cost;
            let parsed = parsed.clone();
            state.modules.insert(key, Cached { parsed, cost });
        }
        parsed
    }
}

/// The tokens that one module may have.
pub(super) fn most_tokens(limits: &Limits) -> u64 {
    let bytes = limits.get(Limit::SourceSize);
    (bytes / BYTES_PER_TOKEN).max(bytes.min(USUAL_TOKENS))
}

fn parse(
    bytes: &[u8],
    identity: &Identity,
    detail: Detail,
    budget: &Budget,
    engine: &Engine,
) -> Parsed {
    let limits = ParseLimits {
        tokens: most_tokens(&engine.limits),
        nesting: engine.limits.get(Limit::SourceNesting),
    };
    let text = Text::read(bytes, identity, limits, budget)?;
    engine
        .threads
        .parse(text.tokens() as usize, || text.parse(detail))
}

/// Whether Python's grammar accepts a text. One that is past a limit may be Python too.
pub(crate) fn may_be_python(text: &str, engine: &Engine) -> bool {
    let budget = Budget::new(text.len() as u64 * UNITS_PER_CHECKED_BYTE + UNITS_FOR_A_CHECK);
    let parsed = parse(
        text.as_bytes(),
        &Identity::default(),
        Detail::Definitions,
        &budget,
        engine,
    );
    !matches!(parsed, Err(Unparsed::Syntax(_) | Unparsed::BinaryScript))
}
