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
    /// Compare the wheels with the project's tree [default: `.`, if its pyproject.toml names them]
    #[arg(long, value_name = "DIR")]
    pub source: Option<PathBuf>,
    /// Do not compare with the current folder
    #[arg(long, conflicts_with = "source")]
    pub no_source: bool,
    /// Learn what the requirements provide from this environment, which has them installed [default:
    /// $VIRTUAL_ENV, then .venv]
    #[arg(long, value_name = "DIR")]
    pub env: Option<PathBuf>,
    #[command(flatten)]
    pub rules: RuleOptions,
}

#[derive(Args)]
#[command(group(ArgGroup::new("originals").args(["wheels", "fetch", "lock"]).multiple(true)))]
pub struct AuditOptions {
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
}

#[derive(Args)]
pub struct ReviewOptions {
    /// A lock, REV:PATH for one in git, or a folder of wheels. Alone, it is a lock to compare with itself at
    /// `--base` [default: the lock in the current folder]
    pub old: Option<PathBuf>,
    /// The new side, likewise
    pub new: Option<PathBuf>,
    /// The revision of git to compare with [default: HEAD]
    #[arg(long, value_name = "REV", conflicts_with = "new")]
    pub base: Option<String>,
    /// Search this folder of your own code for lines that the upgrade breaks [default: the new lock's folder]
    #[arg(long, value_name = "DIR")]
    pub code: Vec<PathBuf>,
    /// Do not search your own code, and count every removal as breaking
    #[arg(long, conflicts_with = "code")]
    pub no_code: bool,
    /// Record that you have read a package's alerts, or only those of one kind. The name `.` is the project itself
    #[arg(long, value_name = "NAME[:ALERT]", requires = "reason")]
    pub accept: Vec<AcceptChoice>,
    /// Why the alerts of `--accept` are fine
    #[arg(long, value_name = "TEXT", requires = "accept")]
    pub reason: Option<String>,
    /// The file of accepted alerts [default: truewheel-accepted.toml beside the new lock]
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
