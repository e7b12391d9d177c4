//! Python's cache of compiled modules, and its comparison with the sources.

mod batch;
mod cache;
mod comparisons;
mod header;
mod python;
mod worker;

pub(super) use cache::{CACHE_FOLDER, is_bytecode, is_cached, is_from_pytest, possible_sources};
pub(super) use comparisons::Comparisons;
pub(super) use python::{PythonSource, Pythons};
