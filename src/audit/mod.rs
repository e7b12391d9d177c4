//! Is an installed environment what its RECORD files, or its original wheels, say it is?
//!
//! `steps` runs an audit, and is the place to start reading.

mod auditor;
mod bytecode;
mod changes;
mod compare;
mod distribution;
mod hooks;
mod installed_files;
mod origin;
mod owners;
mod releases;
mod search_path;
mod seeds;
mod shadows;
mod steps;
mod tallies;
mod tally;
mod unowned;

pub use auditor::{Auditor, audit};
