//! The command line. It parses arguments, has `truewheel_cli` run the command, prints, and sets the exit status.

mod audit;
mod cache;
mod console;
mod diff;
mod explain;
mod flags;
mod inspect;
mod limits;
mod progress;
mod repair;
mod reporter;
mod review;
mod signals;
mod verify;

use clap::{ColorChoice, CommandFactory, Parser, Subcommand};
use console::Console;
use std::io::Write;
use std::process::ExitCode;
use truewheel::Outcome;
use truewheel_cli::Error;

/// Parsing makes many small allocations, which glibc's malloc handles slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Verify Python wheels, review upgrades, and audit environments. No package code is run.
#[derive(Parser)]
#[command(
    name = "truewheel",
    version,
    max_term_width = 110,
    after_help = "\
Examples:
  truewheel check
  truewheel verify wheelhouse/
  truewheel diff requests==2.31.0 requests==2.32.3
  truewheel review --base origin/main
  truewheel audit .venv
  truewheel explain hash-mismatch

Exit status: 0 passed, 1 failed, 2 something could not be checked."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// When to use color; `auto` respects NO_COLOR
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        default_value = "auto",
        display_order = 100
    )]
    color: ColorChoice,
}

// `defer` builds the arguments of only the subcommand that runs. A doc comment on an arguments struct would
// then replace that subcommand's description in `--help`.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Check wheels against their RECORD, METADATA and WHEEL
    #[command(after_help = "\
Examples:
  truewheel verify --strict dist/
  truewheel verify wheelhouse/ --lock uv.lock
  truewheel verify idna==3.10 requests@latest
  truewheel verify demo-1.0-py3-none-any.whl --allow 'hash-mismatch:demo/_patched/*'
  find mirror -name '*.whl' | truewheel verify --files-from - --format json")]
    Verify(verify::VerifyArgs),
    /// Before uploading: verify, and check that the code matches the tags and metadata
    #[command(after_help = "\
Examples:
  truewheel check
  truewheel check dist/* --source .
  truewheel check wheelhouse/ --allow upload-refused")]
    Check(verify::CheckArgs),
    /// Show a wheel's metadata, tags, entry points and files, without verifying them
    #[command(after_help = "\
Examples:
  truewheel inspect demo-1.0-py3-none-any.whl
  truewheel inspect demo-1.0-py3-none-any.whl --format json")]
    Inspect(inspect::InspectArgs),
    /// Show what changed between two wheels
    #[command(after_help = "\
Examples:
  truewheel diff requests==2.31.0 requests==2.32.3 --summary
  truewheel diff demo@latest dist/
  truewheel diff old.whl new.whl --format html > review.html
  truewheel diff old.whl new.whl --format markdown --fail-on risk")]
    Diff(diff::DiffArgs),
    /// Show what a lock file upgrade changes, and what it will break
    #[command(after_help = "\
Examples:
  truewheel review
  truewheel review --base origin/main --format markdown --fail-on risk
  truewheel review v1.0:uv.lock uv.lock --code src --format html > review.html
  truewheel review old-wheels/ new-wheels/")]
    Review(review::ReviewArgs),
    /// Check installed environments for changed, missing and unexpected files
    #[command(after_help = "\
Examples:
  truewheel audit .venv
  truewheel audit .venv --lock uv.lock
  truewheel audit .venv --wheels wheelhouse/ --show-changes
  truewheel audit rootfs/ --format json

Without --lock, --fetch or --wheels, files are compared with the installed RECORD files. Anyone who can \
edit a file can edit RECORD too. With --lock, files are compared with the locked wheels, which are downloaded \
unless they are in the --wheels directory.")]
    Audit(audit::AuditArgs),
    /// Write a copy of a wheel with a corrected RECORD; no other file changes
    #[command(after_help = "\
Examples:
  truewheel repair demo-1.0-py3-none-any.whl --out-dir fixed --dry-run
  truewheel repair demo-1.0-py3-none-any.whl --out-dir fixed --accept 'demo/*.so'")]
    Repair(repair::RepairArgs),
    /// Show or clear the cache of downloaded wheels
    #[command(after_help = "Examples:\n  truewheel cache dir\n  truewheel cache clean")]
    Cache {
        #[command(subcommand)]
        command: cache::CacheCommand,
    },
    /// Explain a rule or an alert, or list them all
    #[command(after_help = "\
Examples:
  truewheel explain hash-mismatch
  truewheel explain code-hidden
  truewheel explain risk")]
    Explain {
        /// The id of a rule, of an alert, or of a group of alerts
        #[arg(value_name = "RULE|ALERT", value_parser = explain::parse_topic)]
        topic: Option<explain::Topic>,
    },
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(truewheel completions bash)")]
    Completions {
        /// The shell to generate completions for
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    raise_limit_on_open_files();
    let cli = Cli::parse();
    let mut console = Console::new(cli.color);
    let result = run(cli.command, &mut console);
    console.end_progress();
    let outcome = result.unwrap_or_else(|error| {
        console.error(&error);
        Outcome::Incomplete
    });
    match outcome {
        Outcome::Passed => ExitCode::SUCCESS,
        Outcome::Failed => ExitCode::from(1),
        Outcome::Incomplete => ExitCode::from(2),
    }
}

fn run(command: Command, console: &mut Console) -> Result<Outcome, Error> {
    let outcome = match command {
        Command::Verify(args) => verify::verify(args, console)?,
        Command::Check(args) => verify::check(args, console)?,
        Command::Inspect(args) => inspect::inspect(args, console)?,
        Command::Diff(args) => diff::diff(args, console)?,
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

fn completions(shell: clap_complete::Shell, console: &mut Console) -> Result<Outcome, Error> {
    // clap_complete panics if it cannot write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "truewheel", &mut script);
    console.write_all(&script)?;
    Ok(Outcome::Passed)
}

/// The library uses fewer threads and connections under a low limit, and macOS starts with a limit of 256.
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
