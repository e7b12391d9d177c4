//! The alerts about files, commands and the two releases as such. They need no parsing.

mod commands;
mod content;
mod files;
mod hooks;
mod releases;
mod steps;

pub(super) use releases::release_alerts;
pub(super) use steps::content_alerts;
