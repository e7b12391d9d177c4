//! What installers write in the scripts folder.

mod commands;
mod header;
mod interpreter;
mod script;

pub(crate) use commands::{Command, Commands};
pub(crate) use header::{PLACEHOLDER, shipped_body};
pub(crate) use script::Script;
