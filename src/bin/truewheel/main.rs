//! The command line: arguments, progress and exit status, through the public API alone.

mod args;
mod check;
mod compare;
mod config;
mod console;
mod repair;
mod settings;

use args::{Cli, Command, InspectFormat};
use clap::{CommandFactory, Parser};
use console::Console;
use std::io::{self, Write};
use std::process::ExitCode;
use truewheel::{Outcome, Verifier, Wheel, render};

/// Why a command stopped early. The exit status is 2.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Input(#[from] truewheel::Error),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
    #[error("{}", render::inert(.0))]
    Usage(String),
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let mut console = Console::new(cli.color);
    let outcome = run(cli.command, &mut console).and_then(|outcome| {
        console.flush()?;
        Ok(outcome)
    });
    console.end_progress();
    match outcome {
        Ok(Outcome::Passed) => ExitCode::SUCCESS,
        Ok(Outcome::Failed) => ExitCode::from(1),
        Ok(Outcome::Incomplete) => ExitCode::from(2),
        Err(failure) => {
            if !matches!(&failure, Failure::Output(error) if error.kind() == io::ErrorKind::BrokenPipe)
            {
                console.complain("error", &failure.to_string());
            }
            ExitCode::from(2)
        }
    }
}

fn run(command: Command, console: &mut Console) -> Result<Outcome, Failure> {
    let options = console.options();
    match command {
        Command::Verify(args) => return check::verify(args, console),
        Command::Diff(args) => return compare::diff(args, console),
        Command::Audit(args) => return check::audit(args, console),
        Command::Repair(args) => return repair::repair(args, console),
        Command::Inspect(args) => {
            let inspection = Verifier::new()
                .limits(args.limits.to_limits())
                .inspect(&Wheel::open(args.wheel)?)?;
            match args.format {
                InspectFormat::Text => {
                    render::inspection_text(console, &inspection, &options.verbose(args.verbose))?
                }
                InspectFormat::Json => render::inspection_json(console, &inspection)?,
            }
        }
        Command::Explain { rule: Some(rule) } => render::rule_text(console, rule, &options)?,
        Command::Explain { rule: None } => render::rules_text(console, &options)?,
        Command::Completions { shell } => {
            // clap_complete panics if it cannot write, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "truewheel", &mut script);
            console.write_all(&script)?;
        }
    }
    Ok(Outcome::Passed)
}
