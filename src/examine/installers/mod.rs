//! What breaks no other rule, and yet pip or uv refuses, or the two install differently.
//!
//! The checks of this kind for requirements are in `format/requirements/divergence.rs`, and those
//! for ZIP records in `source/archive`. `tests/differential/installers.py` tries them all on pip and
//! uv themselves.

mod commands;
mod members;
mod names;

pub(super) use commands::check_commands;
pub(super) use members::check_members;
pub(super) use names::{check_file_name, check_wheel_file};
