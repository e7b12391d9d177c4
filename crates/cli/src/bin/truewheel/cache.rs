//! The commands `cache dir` and `cache clean`.

use crate::console::Console;
use crate::flags::CacheArgs;
use clap::Subcommand;
use indicatif::HumanBytes;
use std::io::{self, Write};
use std::time::Duration;
use truewheel::{Cache, ErrorKind, Outcome, render};
use truewheel_cli::Error;

const RETRY_DELAY: Duration = Duration::from_millis(100);

#[derive(Subcommand)]
pub enum CacheCommand {
    /// Print the path of the cache directory
    Dir(CacheArgs),
    /// Delete everything that truewheel has cached; other files in the directory are kept
    Clean(CacheArgs),
}

pub fn cache(command: CacheCommand, console: &mut Console) -> Result<Outcome, Error> {
    match command {
        CacheCommand::Dir(args) => {
            let cache = truewheel_cli::cache(args.cache_dir)?;
            writeln!(console, "{}", cache.folder().display())?;
        }
        CacheCommand::Clean(args) => {
            let cache = truewheel_cli::cache(args.cache_dir)?;
            let bytes = HumanBytes(clean_once_unused(&cache, console)?);
            let folder = cache.folder().to_string_lossy();
            writeln!(console, "removed {bytes} from {}", render::inert(&folder))?;
        }
    }
    Ok(Outcome::Passed)
}

fn clean_once_unused(cache: &Cache, console: &Console) -> truewheel::Result<u64> {
    let mut has_notified = false;
    loop {
        match cache.clean() {
            Err(error) if error.kind() == ErrorKind::Io(io::ErrorKind::WouldBlock) => {}
            result => return result,
        }
        if !has_notified {
            console.message(
                "note",
                "waiting for other truewheel processes that are using the cache",
            );
            has_notified = true;
        }
        std::thread::sleep(RETRY_DELAY);
    }
}
