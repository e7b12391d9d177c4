//! The options of each command. A field is both a flag of the command line, whose help is the field's doc
//! comment, and a keyword argument in Python. A doc comment on a struct would replace its command's description.

use crate::rules::{Allowance, RuleOptions};
use clap::{ArgGroup, Args};
use std::path::PathBuf;
use std::str::FromStr;
use truewheel::diff::AlertKind;
use truewheel::format::{PackageName, ParseError};
use truewheel::report::Glob;
use truewheel::{Gate, render};

#[derive(Args)]
pub struct CheckOptions {
    /// Compare the wheels with this source directory [default: `.`, if its pyproject.toml is for the same project]
    #[arg(long, value_name = "DIR")]
    pub source: Option<PathBuf>,
    /// Do not compare the wheels with the sources in the current directory
    #[arg(long, conflicts_with = "source")]
    pub no_source: bool,
    /// An environment with the dependencies installed, used to find undeclared imports [default: $VIRTUAL_ENV, then
    /// .venv]
    #[arg(long, value_name = "DIR")]
    pub env: Option<PathBuf>,
    #[command(flatten)]
    pub rules: RuleOptions,
}

#[derive(Args)]
#[command(group(ArgGroup::new("originals").args(["wheels", "fetch", "lock"]).multiple(true)))]
pub struct AuditOptions {
    /// Compare installed files with the original wheels in this directory, instead of trusting the installed RECORD
    /// files
    #[arg(long, value_name = "DIR")]
    pub wheels: Option<PathBuf>,
    /// Download and compare with every original wheel that is not in `--wheels`, even for packages that are not in
    /// the lock file
    #[arg(long)]
    pub fetch: bool,
    /// A trusted Python interpreter to check cached `.pyc` files with [default: one with the environment's Python
    /// version, found on PATH or installed by uv or pyenv]
    #[arg(long, value_name = "PYTHON")]
    pub bytecode: Option<PathBuf>,
    /// Do not run a Python interpreter; cached `.pyc` files count as unverified
    #[arg(long, conflicts_with = "bytecode")]
    pub no_bytecode: bool,
    /// Show a diff between each changed file and its copy in the original wheel
    #[arg(long, requires = "originals")]
    pub show_changes: bool,
    #[command(flatten)]
    pub rules: RuleOptions,
    /// A folder to search for an interpreter before those of the machine.
    #[arg(skip)]
    pub first_python_folder: Option<PathBuf>,
    /// Whether an environment that cannot be audited gives an incomplete report, and not an error.
    #[arg(skip)]
    pub error_as_report: bool,
}

#[derive(Args)]
pub struct RepairOptions {
    /// The directory to write the repaired wheel to, with the same file name
    #[arg(long, value_name = "DIR")]
    pub out_dir: PathBuf,
    /// Update RECORD for changed, added and missing files whose paths match this glob
    #[arg(long, value_name = "GLOB")]
    pub accept: Vec<Glob>,
    /// Update RECORD for every changed, added and missing file
    #[arg(long)]
    pub accept_all: bool,
    /// Show what would be fixed, without writing anything
    #[arg(long)]
    pub dry_run: bool,
    /// Repair RECORD even if this rule reports a metadata error; that error is not fixed
    #[arg(long, value_name = "RULE[:GLOB]")]
    pub allow: Vec<Allowance>,
}

#[derive(Args)]
pub struct ReviewOptions {
    /// The state before the upgrade: a lock file, REV:PATH for a lock file in git, or a directory of wheels. Without
    /// NEW, this lock file is compared with its version at `--base` [default: the lock file in the current directory]
    pub old: Option<PathBuf>,
    /// The state after the upgrade: a lock file, REV:PATH, or a directory of wheels
    pub new: Option<PathBuf>,
    /// The git revision to compare the lock file with [default: HEAD]
    #[arg(long, value_name = "REV", conflicts_with = "new")]
    pub base: Option<String>,
    /// Search your code in this directory for lines that the upgrade breaks [default: the directory of the new lock
    /// file]
    #[arg(long, value_name = "DIR")]
    pub code: Vec<PathBuf>,
    /// Do not search your own code, and count every removal as breaking
    #[arg(long, conflicts_with = "code")]
    pub no_code: bool,
    /// Mark a package's alerts, or only those of one kind, as reviewed, so that they no longer trigger `--fail-on`.
    /// Use the name `.` for your own project
    #[arg(long, value_name = "NAME[:ALERT]", requires = "reason")]
    pub accept: Vec<AcceptChoice>,
    /// The reason to record with the alerts that `--accept` marks
    #[arg(long, value_name = "TEXT", requires = "accept")]
    pub reason: Option<String>,
    /// The file that stores accepted alerts [default: truewheel-accepted.toml next to the new lock file]
    #[arg(long, value_name = "FILE")]
    pub accepted: Option<PathBuf>,
}

/// The value of `--accept`.
#[derive(Clone)]
pub struct AcceptChoice {
    /// `None` is the project itself.
    pub(crate) package: Option<PackageName>,
    pub(crate) kind: Option<AlertKind>,
}

impl FromStr for AcceptChoice {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let (name, kind) = match text.split_once(':') {
            Some((name, kind)) => (name.trim(), Some(kind.trim().parse()?)),
            None => (text.trim(), None),
        };
        let package = (name != ".").then(|| name.parse()).transpose()?;
        Ok(Self { package, kind })
    }
}

/// The options that `diff` and `review` share.
pub struct CompareOptions {
    pub format: Format,
    /// Whether the output leaves the hunks out.
    pub summary: bool,
    pub gate: Gate,
    pub view: render::Options,
    /// Whether the caller reads the whole result. Otherwise only what the output and the gate need is computed.
    pub full_result: bool,
}

/// The output format of `diff` or `review`.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Text,
    Listing,
    Patch,
    Markdown,
    Html,
    Json,
    Github,
    Sarif,
}

impl Format {
    pub const OF_DIFF: &[&str] = &["text", "listing", "patch", "markdown", "html", "json"];
    pub const OF_REVIEW: &[&str] = &["text", "markdown", "html", "json", "github", "sarif"];

    /// Parses one of the `known` names, which are `OF_DIFF` or `OF_REVIEW`.
    pub fn parse(name: &str, known: &[&str]) -> Result<Self, String> {
        match known.iter().copied().find(|it| *it == name) {
            Some("text") => Ok(Self::Text),
            Some("listing") => Ok(Self::Listing),
            Some("patch") => Ok(Self::Patch),
            Some("markdown") => Ok(Self::Markdown),
            Some("html") => Ok(Self::Html),
            Some("json") => Ok(Self::Json),
            Some("github") => Ok(Self::Github),
            Some("sarif") => Ok(Self::Sarif),
            _ => Err(format!("the format must be one of {}", known.join(", "))),
        }
    }
}
