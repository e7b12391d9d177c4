//! Python's cache of compiled modules, and its comparison with the sources.

mod cache;
mod comparisons;
mod header;
mod python;
mod worker;

pub(super) use cache::{CACHE_FOLDER, is_bytecode, is_cached, possible_sources};
pub(super) use comparisons::Comparisons;
pub(super) use python::Python;
