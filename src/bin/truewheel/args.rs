//! The commands and their arguments.

use crate::explain::{Topic, parse_topic};
use crate::limits::{LimitArgs, parse_size};
use crate::rule_choices::Allowance;
use crate::settings::{EngineArgs, Settings};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum};
use std::path::PathBuf;
use truewheel::{AlertFilter, Glob};

/// Verify Python wheels, compare versions, and audit environments. No network is used and no package code is run.
#[derive(Parser)]
#[command(
    name = "truewheel",
    version,
    max_term_width = 110,
    after_help = "\
Examples:
  truewheel check
  truewheel verify wheelhouse/
  truewheel diff demo-1.0-py3-none-any.whl demo-1.1-py3-none-any.whl
  truewheel audit .venv
  truewheel explain hash-mismatch

Exit status: 0 passed, 1 failed, 2 something could not be checked."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// When to colour text; `auto` honours NO_COLOR
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        default_value = "auto",
        display_order = 100
    )]
    pub color: ColorChoice,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check wheels against their RECORD, METADATA and WHEEL
    #[command(after_help = "\
Examples:
  truewheel verify --strict dist/
  truewheel verify wheelhouse/ --lock uv.lock
  truewheel verify demo-1.0-py3-none-any.whl --allow 'hash-mismatch:demo/_patched/*'
  find mirror -name '*.whl' | truewheel verify --files-from - --format json")]
    Verify(VerifyArgs),
    /// Before an upload: verify, and check that the code is what the tags and metadata say
    #[command(after_help = "\
Examples:
  truewheel check
  truewheel check dist/* --source .
  truewheel check wheelhouse/ --allow upload-refused")]
    Check(CheckArgs),
    /// Show a wheel's metadata, tags, entry points and files, without verifying them
    #[command(after_help = "\
Examples:
  truewheel inspect demo-1.0-py3-none-any.whl
  truewheel inspect demo-1.0-py3-none-any.whl --format json")]
    Inspect(InspectArgs),
    /// Show what changed between two wheels
    #[command(after_help = "\
Examples:
  truewheel diff old.whl new.whl --summary
  truewheel diff old.whl new.whl --format html > review.html
  truewheel diff old.whl new.whl --format markdown --fail-on risk")]
    Diff(DiffArgs),
    /// Check installed environments for changed, missing and planted files
    #[command(after_help = "\
Examples:
  truewheel audit .venv
  truewheel audit .venv --wheels wheelhouse/ --lock uv.lock
  truewheel audit .venv --wheels wheelhouse/ --bytecode /usr/bin/python3 --show-changes
  truewheel audit rootfs/ --format json")]
    Audit(AuditArgs),
    /// Write a copy of a wheel in which only RECORD differs, and is right
    #[command(after_help = "\
Examples:
  truewheel repair demo-1.0-py3-none-any.whl --out-dir fixed --dry-run
  truewheel repair demo-1.0-py3-none-any.whl --out-dir fixed --accept 'demo/*.so'")]
    Repair(RepairArgs),
    /// Say what a rule or an alert means, or list them all
    #[command(after_help = "\
Examples:
  truewheel explain hash-mismatch
  truewheel explain code-hidden
  truewheel explain risk")]
    Explain {
        /// The id of a rule, of an alert, or of a group of alerts
        #[arg(value_name = "RULE|ALERT", value_parser = parse_topic)]
        topic: Option<Topic>,
    },
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(truewheel completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct VerifyArgs {
    /// Wheels, unpacked wheels, or folders to search for wheels
    #[arg(value_name = "PATH", required_unless_present = "files_from")]
    pub paths: Vec<PathBuf>,
    /// Read more paths from a file, one on each line; `-` is standard input
    #[arg(long, value_name = "FILE")]
    pub files_from: Option<PathBuf>,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Args)]
pub struct CheckArgs {
    /// Wheels, sdists, or folders to search for both [default: dist]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Read more paths from a file, one on each line; `-` is standard input
    #[arg(long, value_name = "FILE")]
    pub files_from: Option<PathBuf>,
    /// Compare the wheels with the project's tree [default: `.`, if its pyproject.toml names them]
    #[arg(long, value_name = "DIR")]
    pub source: Option<PathBuf>,
    /// Do not compare with the current folder
    #[arg(long, conflicts_with = "source")]
    pub no_source: bool,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub settings: Settings,
}

/// How `verify`, `check` and `audit` print their reports.
#[derive(Args)]
pub struct OutputArgs {
    /// The form of the output
    #[arg(long, value_enum, default_value = "text")]
    pub format: ReportFormat,
    /// Show only what does not pass, and the summary
    #[arg(short, long, conflicts_with = "verbose")]
    pub quiet: bool,
    /// List every finding, notes included
    #[arg(short, long)]
    pub verbose: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ReportFormat {
    Text,
    Json,
    Github,
}

#[derive(Args)]
pub struct InspectArgs {
    /// A wheel or an unpacked wheel
    pub wheel: PathBuf,
    /// The form of the output
    #[arg(long, value_enum, default_value = "text")]
    pub format: InspectFormat,
    /// List every file, not only the largest
    #[arg(short, long)]
    pub verbose: bool,
    #[command(flatten)]
    pub limits: LimitArgs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum InspectFormat {
    Text,
    Json,
}

#[derive(Args)]
pub struct DiffArgs {
    /// The old wheel, packed or unpacked, or a folder that holds only one
    pub old: PathBuf,
    /// The new wheel, likewise
    pub new: PathBuf,
    /// The form of the output
    #[arg(long, value_enum, default_value = "text")]
    pub format: DiffFormat,
    /// Leave the hunks out of text, Markdown and HTML
    #[arg(long)]
    pub summary: bool,
    /// Show every hunk in full, RECORD's too
    #[arg(long)]
    pub no_fold: bool,
    /// List every alert, API change, classifier and file by itself
    #[arg(short, long)]
    pub verbose: bool,
    /// Exit with 1 if the wheels differ
    #[arg(long)]
    pub exit_code: bool,
    /// Exit with 1 on this alert, on one of this group, or on any
    #[arg(long, value_name = "ALERT|GROUP", value_delimiter = ',', value_parser = alert_filters(), ignore_case = true)]
    pub fail_on: Vec<AlertFilter>,
    #[command(flatten)]
    pub engine: EngineArgs,
    /// Bytes of a file that is diffed as text, up to 1G [default: 64M]
    #[arg(long, value_name = "SIZE", value_parser = parse_text_size)]
    pub max_text_size: Option<u64>,
    /// Lines of a file that is diffed as text [default: 1000000]
    #[arg(long, value_name = "N")]
    pub max_text_lines: Option<u64>,
    /// Bytes of all the text of one diff, except in a listing or a patch [default: 64M]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub max_diff_size: Option<u64>,
}

fn parse_text_size(text: &str) -> Result<u64, &'static str> {
    let size = parse_size(text)?;
    if size > 1 << 30 {
        return Err("the most is 1G");
    }
    Ok(size)
}

fn alert_filters() -> impl TypedValueParser<Value = AlertFilter> {
    PossibleValuesParser::new(AlertFilter::all().into_iter().map(AlertFilter::id))
        .try_map(|id| id.parse::<AlertFilter>())
}

#[derive(Clone, Copy, ValueEnum)]
pub enum DiffFormat {
    Text,
    Listing,
    Patch,
    Markdown,
    Html,
    Json,
}

#[derive(Args)]
pub struct AuditArgs {
    /// Virtual environments, prefixes, site-packages folders, or folders to search for those, such as an
    /// unpacked image [default: $VIRTUAL_ENV, then .venv]
    #[arg(value_name = "ENV")]
    pub environments: Vec<PathBuf>,
    /// Trust the original wheels in this folder, not the installed RECORD files
    #[arg(long, value_name = "DIR")]
    pub wheels: Option<PathBuf>,
    /// Compile each source with this interpreter, which you trust, and compare the cached bytecode
    #[arg(long, value_name = "PYTHON")]
    pub bytecode: Option<PathBuf>,
    /// Show the lines in which a changed file differs from its original wheel's
    #[arg(long, requires = "wheels")]
    pub show_changes: bool,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Args)]
pub struct RepairArgs {
    /// The wheel, which is never changed
    pub wheel: PathBuf,
    /// Where to write the repaired wheel, under the same name
    #[arg(long, value_name = "DIR")]
    pub out_dir: PathBuf,
    /// Accept changed, added and missing files at matching paths
    #[arg(long, value_name = "GLOB")]
    pub accept: Vec<Glob>,
    /// Accept every changed, added and missing file
    #[arg(long)]
    pub accept_all: bool,
    /// Only say what would be done
    #[arg(long)]
    pub dry_run: bool,
    /// Repair despite an error in the metadata, which stays
    #[arg(long, value_name = "RULE[:GLOB]")]
    pub allow: Vec<Allowance>,
    /// List every mended row
    #[arg(short, long)]
    pub verbose: bool,
    #[command(flatten)]
    pub engine: EngineArgs,
}
