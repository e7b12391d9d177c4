//! The command line: arguments, progress and exit status, through the public API alone.

mod allocator;
mod args;
mod audit;
mod cache;
mod check;
mod compare;
mod config;
mod console;
mod explain;
mod failure;
mod fetching;
mod gate;
mod inspect;
mod limits;
mod path_list;
mod repair;
mod reporting;
mod review;
mod settings;
mod signals;
mod telling;
mod verify;

use args::{Cli, Command};
use clap::{CommandFactory, Parser};
use console::Console;
use failure::Failure;
use std::io::Write;
use std::process::ExitCode;
use truewheel::Outcome;

fn main() -> ExitCode {
    raise_limit_on_open_files();
    let cli = Cli::parse();
    let mut console = Console::new(cli.color);
    let result = run(cli.command, &mut console);
    console.end_progress();
    let outcome = match result {
        Ok(outcome) => outcome,
        Err(failure) => {
            failure.report(&console);
            Outcome::Incomplete
        }
    };
    match outcome {
        Outcome::Passed => ExitCode::SUCCESS,
        Outcome::Failed => ExitCode::from(1),
        Outcome::Incomplete => ExitCode::from(2),
    }
}

fn run(command: Command, console: &mut Console) -> Result<Outcome, Failure> {
    let outcome = match command {
        Command::Verify(args) => verify::verify(args, console)?,
        Command::Check(args) => check::check(args, console)?,
        Command::Inspect(args) => inspect::inspect(args, console)?,
        Command::Diff(args) => compare::diff(args, console)?,
        Command::Review(args) => review::review(args, console)?,
        Command::Audit(args) => audit::audit(args, console)?,
        Command::Repair(args) => repair::repair(args, console)?,
        Command::Cache { command } => cache::cache(command, console)?,
        Command::Explain { topic } => explain::explain(topic, console)?,
        Command::Completions { shell } => completions(shell, console)?,
    };
    console.flush()?;
    Ok(outcome)
}

fn completions(shell: clap_complete::Shell, console: &mut Console) -> Result<Outcome, Failure> {
    // clap_complete panics if it cannot write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "truewheel", &mut script);
    console.write_all(&script)?;
    Ok(Outcome::Passed)
}

/// The library uses fewer threads and connections under a low limit, and macOS starts with one of 256.
fn raise_limit_on_open_files() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, getrlimit, setrlimit};
        const ENOUGH: u64 = 4096;
        let mut limit = getrlimit(Resource::Nofile);
        if limit.current.is_some_and(|current| current < ENOUGH) {
            limit.current = Some(limit.maximum.map_or(ENOUGH, |most| most.min(ENOUGH)));
            let _ = setrlimit(Resource::Nofile, limit);
        }
    }
}
