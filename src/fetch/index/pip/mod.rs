//! Letting pip download what no index is known for. It brings the user's own settings and logins.

mod batches;
mod flags;
mod process;

pub(super) use batches::{Downloader, PLACE};
pub(super) use process::PipCommand;
