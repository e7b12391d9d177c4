//! `truewheel._native`. Each function gives the command line's JSON and text, from which the Python
//! package makes its results.

mod compare;
mod failure;
mod hasher;
mod input;
mod options;
mod output;
mod parsers;
mod reports;
mod run;
mod waiting;
mod wheels;

#[pyo3::pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use crate::{
        compare::{diff, review},
        hasher::Hasher,
        parsers::{parse_metadata, parse_record},
        reports::{audit, check, verify, verify_all},
        wheels::{inspect, repair},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
