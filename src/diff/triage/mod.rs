//! The alerts about files, commands and the two releases as such. They need no parsing.

mod commands;
mod content;
mod files;
mod hooks;
mod releases;
mod steps;

pub(super) use releases::of_releases;
pub(super) use steps::of_content;
