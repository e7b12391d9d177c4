//! `truewheel._native`. Each function gives the command line's JSON and text, from which the Python
//! package makes its results.

mod commands;
mod errors;
mod hasher;
mod options;
mod parsers;
mod values;
mod worker;

#[pyo3::pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use crate::{
        commands::{audit, check, diff, inspect, repair, review, verify, verify_all},
        hasher::Hasher,
        parsers::{parse_metadata, parse_record},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
