//! The rules about a wheel's Python code. Only the modules that are sure to run are parsed.

mod entry_points;
mod imports;
mod steps;
mod syntax;
mod wheel_model;

pub(super) use steps::check;
