//! The commands `verify` and `check`, which take any number of paths.

use crate::console::Console;
use crate::flags::{EngineArgs, FetchWheelArgs};
use crate::reporter::{OutputArgs, Reporter};
use clap::Args;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use truewheel::Outcome;
use truewheel_cli::{Argument, CheckOptions, Error, Release, RuleOptions};

const DEFAULT_RELEASE: &str = "dist";
const UTF8_BOM: &[u8] = b"\xef\xbb\xbf";
const UTF16_BOMS: [&[u8]; 2] = [b"\xff\xfe", b"\xfe\xff"];

#[derive(Args)]
pub struct VerifyArgs {
    /// Wheels, unpacked wheels, or directories to search for wheels; or NAME==VERSION, NAME@latest or a URL to
    /// download
    #[arg(value_name = "PATH", required_unless_present = "files_from")]
    paths: Vec<PathBuf>,
    /// Read more paths from a file, one on each line; `-` is standard input
    #[arg(long, value_name = "FILE")]
    files_from: Option<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    rules: RuleOptions,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    fetching: FetchWheelArgs,
}

#[derive(Args)]
pub struct CheckArgs {
    /// Wheels, sdists, or directories to search for both; or NAME==VERSION, NAME@latest or a URL to download
    /// [default: dist]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Read more paths from a file, one on each line; `-` is standard input
    #[arg(long, value_name = "FILE")]
    files_from: Option<PathBuf>,
    #[command(flatten)]
    options: CheckOptions,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    fetching: FetchWheelArgs,
}

pub fn verify(args: VerifyArgs, console: &mut Console) -> Result<Outcome, Error> {
    let arguments = arguments(args.paths, args.files_from)?;
    let runner = args
        .engine
        .runner(console)
        .fetch_settings(args.fetching.into_settings()?);
    let mut reporter = Reporter::new(&args.output, console);
    let on_report = |report| reporter.report_while_read(&report);
    let summary = runner.verify_all(arguments, args.rules, on_report)?;
    reporter.finish(&summary)
}

pub fn check(args: CheckArgs, console: &mut Console) -> Result<Outcome, Error> {
    let mut arguments = arguments(args.paths, args.files_from)?;
    if arguments.is_empty() {
        if !Path::new(DEFAULT_RELEASE).exists() {
            return Err(Error::Usage(format!(
                "there is no {DEFAULT_RELEASE} directory here; build the \
                 project, or pass the paths of its wheels"
            )));
        }
        arguments.push(Argument::Path(DEFAULT_RELEASE.into()));
    }
    let runner = args
        .engine
        .runner(console)
        .fetch_settings(args.fetching.into_settings()?);
    let mut reporter = Reporter::new(&args.output, console);
    let on_report = |report| reporter.report_while_read(&report);
    let summary = runner.check(Release::Arguments(arguments), args.options, on_report)?;
    reporter.finish(&summary)
}

/// The named arguments, and then the paths in the `list` of `--files-from`, of which none is ever fetched.
fn arguments(named: Vec<PathBuf>, list: Option<PathBuf>) -> Result<Vec<Argument>, Error> {
    let mut arguments = Vec::from_iter(named.into_iter().map(Argument::parse));
    if let Some(list) = list {
        let usage = |cause: &str| Error::Usage(format!("{}: {cause}", list.display()));
        let paths = read_list(&list).map_err(|error| usage(&error.to_string()))?;
        arguments.extend(paths.into_iter().map(Argument::Path));
        if arguments.is_empty() {
            return Err(usage("the `--files-from` list contains no paths"));
        }
    }
    Ok(arguments)
}

/// Reads one path on each line, or between NULs as `find -print0` writes them. `-` is standard input.
fn read_list(list: &Path) -> io::Result<Vec<PathBuf>> {
    let mut bytes = Vec::new();
    if list.as_os_str() == "-" {
        io::stdin().read_to_end(&mut bytes)?;
    } else {
        bytes = std::fs::read(list)?;
    }
    if UTF16_BOMS.iter().any(|mark| bytes.starts_with(mark)) {
        return Err(io::Error::other("the list is UTF-16; save it as UTF-8"));
    }
    let bytes = bytes.strip_prefix(UTF8_BOM).unwrap_or(&bytes);
    let separators: &[u8] = if bytes.contains(&0) { b"\0" } else { b"\r\n" };
    let mut paths = Vec::new();
    for line in bytes.split(|byte| separators.contains(byte)) {
        if !line.trim_ascii().is_empty() {
            paths.push(to_path(line)?);
        }
    }
    Ok(paths)
}

#[cfg(unix)]
fn to_path(bytes: &[u8]) -> io::Result<PathBuf> {
    use std::os::unix::ffi::OsStrExt;
    Ok(std::ffi::OsStr::from_bytes(bytes).into())
}

#[cfg(not(unix))]
fn to_path(bytes: &[u8]) -> io::Result<PathBuf> {
    str::from_utf8(bytes)
        .map(PathBuf::from)
        .map_err(io::Error::other)
}
