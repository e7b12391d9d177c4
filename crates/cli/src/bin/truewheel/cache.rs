//! `cache dir` and `cache clean`.

use crate::args::CacheCommand;
use crate::console::Console;
use crate::failure::Failure;
use indicatif::HumanBytes;
use std::io::{self, Write};
use std::time::Duration;
use truewheel::{Cache, ErrorKind, Outcome, render};

const BETWEEN_TRIES: Duration = Duration::from_millis(100);

pub fn cache(command: CacheCommand, console: &mut Console) -> Result<Outcome, Failure> {
    match command {
        CacheCommand::Dir(args) => writeln!(console, "{}", args.cache()?.folder().display())?,
        CacheCommand::Clean(args) => {
            let cache = args.cache()?;
            let bytes = HumanBytes(clean_once_unused(&cache, console)?);
            let folder = cache.folder().to_string_lossy();
            writeln!(console, "removed {bytes} from {}", render::inert(&folder))?;
        }
    }
    Ok(Outcome::Passed)
}

fn clean_once_unused(cache: &Cache, console: &Console) -> truewheel::Result<u64> {
    let mut has_told = false;
    loop {
        match cache.clean() {
            Err(error) if error.kind() == ErrorKind::Io(io::ErrorKind::WouldBlock) => {}
            result => return result,
        }
        if !has_told {
            console.complain("note", "waiting for the runs that are using the cache");
            has_told = true;
        }
        std::thread::sleep(BETWEEN_TRIES);
    }
}
