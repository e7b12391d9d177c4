//! The commands and their arguments.

use crate::explain::{Topic, parse_topic};
use crate::fetching::{ByNameArgs, CacheArgs, ChoiceArgs, FetchArgs};
use crate::gate::GateArgs;
use crate::limits::{LimitArgs, TextLimitArgs};
use crate::settings::{EngineArgs, Settings};
use clap::{ArgGroup, Args, ColorChoice, Parser, Subcommand, ValueEnum};
use std::path::PathBuf;
use truewheel::report::Glob;
use truewheel_cli::rule_choices::Allowance;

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

// Only the command that is run builds its arguments. A doc comment on one of their structs would then
// replace its description.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Check wheels against their RECORD, METADATA and WHEEL
    #[command(after_help = "\
Examples:
  truewheel verify --strict dist/
  truewheel verify wheelhouse/ --lock uv.lock
  truewheel verify idna==3.10 requests@latest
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
  truewheel diff requests==2.31.0 requests==2.32.3 --summary
  truewheel diff demo@latest dist/
  truewheel diff old.whl new.whl --format html > review.html
  truewheel diff old.whl new.whl --format markdown --fail-on risk")]
    Diff(DiffArgs),
    /// Show what an upgrade of a lock changes, and what it will break
    #[command(after_help = "\
Examples:
  truewheel review
  truewheel review --base origin/main --format markdown --fail-on risk
  truewheel review v1.0:uv.lock uv.lock --code src --format html > review.html
  truewheel review old-wheels/ new-wheels/")]
    Review(ReviewArgs),
    /// Check installed environments for changed, missing and planted files
    #[command(after_help = "\
Examples:
  truewheel audit .venv
  truewheel audit .venv --lock uv.lock
  truewheel audit .venv --wheels wheelhouse/ --show-changes
  truewheel audit rootfs/ --format json

Without --lock, --fetch or --wheels, files are compared with the installed RECORD files, which whoever
edits a file can edit too. --lock compares them with the locked wheels, and fetches those that --wheels lacks.")]
    Audit(AuditArgs),
    /// Write a copy of a wheel in which only RECORD differs, and is right
    #[command(after_help = "\
Examples:
  truewheel repair demo-1.0-py3-none-any.whl --out-dir fixed --dry-run
  truewheel repair demo-1.0-py3-none-any.whl --out-dir fixed --accept 'demo/*.so'")]
    Repair(RepairArgs),
    /// Show or empty the folder of fetched wheels
    #[command(after_help = "Examples:\n  truewheel cache dir\n  truewheel cache clean")]
    Cache {
        #[command(subcommand)]
        command: CacheCommand,
    },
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

#[derive(Subcommand)]
pub enum CacheCommand {
    /// Print the folder
    Dir(CacheArgs),
    /// Remove all that truewheel has put in it, and nothing else
    Clean(CacheArgs),
}

#[derive(Args)]
pub struct VerifyArgs {
    /// Wheels, unpacked wheels, or folders to search for wheels; or NAME==VERSION, NAME@latest or a URL to fetch
    #[arg(value_name = "PATH", required_unless_present = "files_from")]
    pub paths: Vec<PathBuf>,
    /// Read more paths from a file, one on each line; `-` is standard input
    #[arg(long, value_name = "FILE")]
    pub files_from: Option<PathBuf>,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub settings: Settings,
    #[command(flatten)]
    pub by_name: ByNameArgs,
}

#[derive(Args)]
pub struct CheckArgs {
    /// Wheels, sdists, or folders to search for both; or NAME==VERSION, NAME@latest or a URL [default: dist]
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
    #[command(flatten)]
    pub by_name: ByNameArgs,
}

// How `verify`, `check` and `audit` print their reports.
#[derive(Args)]
pub struct OutputArgs {
    /// The form of the output
    #[arg(long, value_enum, default_value = "text")]
    pub format: ReportFormat,
    /// Show only what does not pass, the start-up hooks in an audit, and the summary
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
    /// A wheel or an unpacked wheel; or NAME==VERSION, NAME@latest or a URL to fetch
    pub wheel: PathBuf,
    /// The form of the output
    #[arg(long, value_enum, default_value = "text")]
    pub format: InspectFormat,
    /// List every file, not only the largest
    #[arg(short, long)]
    pub verbose: bool,
    #[command(flatten)]
    pub limits: LimitArgs,
    #[command(flatten)]
    pub by_name: ByNameArgs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum InspectFormat {
    Text,
    Json,
}

#[derive(Args)]
pub struct DiffArgs {
    /// The old wheel, packed or unpacked, or a folder that holds only one; or NAME==VERSION, NAME@latest or a URL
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
    #[command(flatten)]
    pub gate: GateArgs,
    #[command(flatten)]
    pub engine: EngineArgs,
    #[command(flatten)]
    pub text_limits: TextLimitArgs,
    #[command(flatten)]
    pub by_name: ByNameArgs,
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
pub struct ReviewArgs {
    /// A lock, REV:PATH for one in git, or a folder of wheels. Alone, it is a lock to compare with itself at
    /// `--base` [default: the lock in the current folder]
    pub old: Option<PathBuf>,
    /// The new side, likewise
    pub new: Option<PathBuf>,
    /// The revision of git to compare with [default: HEAD]
    #[arg(long, value_name = "REV", conflicts_with = "new")]
    pub base: Option<String>,
    /// Look for imports that the upgrade breaks in this folder too
    #[arg(long, value_name = "DIR")]
    pub code: Vec<PathBuf>,
    /// The form of the output
    #[arg(long, value_enum, default_value = "text")]
    pub format: ReviewFormat,
    /// Leave the hunks out of HTML
    #[arg(long)]
    pub summary: bool,
    /// List every alert by itself
    #[arg(short, long)]
    pub verbose: bool,
    #[command(flatten)]
    pub gate: GateArgs,
    #[command(flatten)]
    pub fetching: FetchArgs,
    #[command(flatten)]
    pub choice: ChoiceArgs,
    #[command(flatten)]
    pub engine: EngineArgs,
    #[command(flatten)]
    pub text_limits: TextLimitArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ReviewFormat {
    Text,
    Markdown,
    Html,
    Json,
}

#[derive(Args)]
#[command(group(ArgGroup::new("originals").args(["wheels", "fetch", "lock"]).multiple(true)))]
pub struct AuditArgs {
    /// Virtual environments, prefixes, site-packages folders, or folders to search for those, such as an
    /// unpacked image [default: $VIRTUAL_ENV, then .venv]
    #[arg(value_name = "ENV")]
    pub environments: Vec<PathBuf>,
    /// Trust the original wheels in this folder, not the installed RECORD files
    #[arg(long, value_name = "DIR")]
    pub wheels: Option<PathBuf>,
    /// Fetch every original wheel that the folder lacks, also if it is not locked, and trust it likewise
    #[arg(long)]
    pub fetch: bool,
    /// Check cached bytecode with this interpreter, which you trust [default: one of the environment's
    /// version, from PATH or among the installs of uv and pyenv]
    #[arg(long, value_name = "PYTHON")]
    pub bytecode: Option<PathBuf>,
    /// Start no interpreter, and count cached bytecode as unverified
    #[arg(long, conflicts_with = "bytecode")]
    pub no_bytecode: bool,
    /// Show the lines in which a changed file differs from its original wheel's
    #[arg(long, requires = "originals")]
    pub show_changes: bool,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub settings: Settings,
    #[command(flatten)]
    pub fetching: FetchArgs,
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
