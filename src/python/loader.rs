//! Parsing modules under the limits, each content once.

use crate::digest::Sha256;
use crate::engine::Engine;
use crate::limits::{Limit, Limits};
use foldhash::HashMap;
use pysource::{Budget, Detail, Identity, ParseLimits, Parsed, Text, Unparsed};
use std::sync::{Mutex, PoisonError};

/// A module may have one token for this many bytes of [`Limit::SourceSize`]. That makes a million by
/// default, twice as many as the largest module of pulumi_gcp has in its 4.6 MiB.
const BYTES_PER_TOKEN: u64 = 16;
/// A lower limit on bytes leaves a module this many tokens, or one for each byte.
pub(super) const USUAL_TOKENS: u64 = (16 << 20) / BYTES_PER_TOKEN;
/// The budget for telling whether a text is Python.
const UNITS_FOR_A_CHECK: u64 = 1_000;
const UNITS_PER_CHECKED_BYTE: u64 = 4;

/// Parses modules for any number of wheels, each content once. Two versions of a package have most
/// of their modules in common.
pub(crate) struct Loader<'a> {
    pub(super) engine: &'a Engine,
    pub(super) detail: Detail,
    cache: Mutex<HashMap<(Identity, Sha256), Cached>>,
}

#[derive(Clone)]
struct Cached {
    parsed: Parsed,
    /// Each wheel pays this, so that no result depends on which of them came first.
    cost: u64,
}

impl<'a> Loader<'a> {
    pub fn new(engine: &'a Engine, detail: Detail) -> Self {
        Self {
            engine,
            detail,
            cache: Mutex::default(),
        }
    }

    pub(super) fn cached(&self, key: &(Identity, Sha256), budget: &Budget) -> Option<Parsed> {
        let cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        let Cached { parsed, cost } = cache.get(key)?.clone();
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
        let parsed = parse(bytes, &key.0, self.detail, budget, self.engine);
        if !budget.is_spent() {
            let cached = Cached {
                parsed: parsed.clone(),
                cost: budget.used() - start,
            };
            let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
            cache.insert(key, cached);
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
