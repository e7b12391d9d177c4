//! Words for the files that run whenever Python starts.

use crate::error::Result;
use crate::format::startup::{self, Hook};
use crate::text::quote;

const RUNS: &str = "runs whenever Python starts";

/// A member that runs at start-up.
pub(crate) struct StartupHook {
    /// Its index in the wheel.
    pub member: usize,
    /// How it runs, as said of the member.
    pub description: String,
}

/// How a file runs at start-up, or `None` if it does not. `read` is called if the content decides.
pub(crate) fn describe_hook(
    kind: Hook,
    read: impl FnOnce() -> Result<Option<Vec<u8>>>,
) -> Result<Option<String>> {
    match kind {
        Hook::Module => Ok(Some(RUNS.to_owned())),
        Hook::PathFile => {
            let content = read()?.unwrap_or_default();
            let import_line = startup::import_line(&content);
            Ok(import_line.map(|line| format!("{RUNS}: {}", quote(line.trim()))))
        }
    }
}
