//! Runs truewheel's commands for its two front ends, the command line and the Python package.
//!
//! Everything that a command takes from the machine is read here: environment variables,
//! `[tool.truewheel]`, the settings of pip and uv, and git. A front end turns its arguments into options,
//! calls a [`Runner`], and shows the results. This crate prints nothing itself.

mod accepting;
mod commands;
mod environment;
mod fetch;
mod frontend;
mod git;
mod options;
mod review_side;
mod rules;
mod runner;

pub use commands::{Diff, Release, Written};
pub use environment::{default_environment, repository_root};
pub use fetch::{FetchSettings, cache, wheel_choice};
pub use frontend::{Error, Frontend, Notice};
pub use options::{
    AcceptChoice, AuditOptions, CheckOptions, CompareOptions, Format, RepairOptions, ReviewOptions,
};
pub use rules::RuleOptions;
pub use runner::{Argument, Runner, WheelInput};
