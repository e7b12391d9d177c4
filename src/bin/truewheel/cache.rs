//! `cache dir` and `cache clean`.

use crate::args::CacheCommand;
use crate::console::Console;
use crate::failure::Failure;
use indicatif::HumanBytes;
use std::io::Write;
use truewheel::{Outcome, render};

pub fn cache(command: CacheCommand, console: &mut Console) -> Result<Outcome, Failure> {
    match command {
        CacheCommand::Dir(args) => writeln!(console, "{}", args.cache()?.folder().display())?,
        CacheCommand::Clean(args) => {
            let cache = args.cache()?;
            let bytes = HumanBytes(cache.clean()?);
            let folder = cache.folder().to_string_lossy();
            writeln!(console, "removed {bytes} from {}", render::inert(&folder))?;
        }
    }
    Ok(Outcome::Passed)
}
