//! `verify` and `audit`.

use crate::Failure;
use crate::args::{AuditArgs, CheckArgs, ReportFormat, VerifyArgs};
use crate::console::Console;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use truewheel::render::{self, Options};
use truewheel::{Auditor, Lock, Outcome, Report, Summary, Verifier};

pub fn verify(mut args: VerifyArgs, console: &mut Console) -> Result<Outcome, Failure> {
    if let Some(list) = &args.files_from {
        let failure = |cause: &str| Failure::Usage(format!("{}: {cause}", list.display()));
        args.paths
            .extend(read_paths(list).map_err(|error| failure(&error.to_string()))?);
        if args.paths.is_empty() {
            return Err(failure("the list names no path"));
        }
    }
    let (verifier, output) = prepare(args.check, &args.paths, console)?;
    let summary = verifier.verify_all(&args.paths, |report| {
        // With nobody reading, the remaining wheels are not worth checking.
        if console.is_closed() {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        output.report(&report, console)
    })?;
    output.finish(&summary, console)
}

pub fn audit(args: AuditArgs, console: &mut Console) -> Result<Outcome, Failure> {
    let active = || {
        std::env::var_os("VIRTUAL_ENV")
            .filter(|path| !path.is_empty())
            .map(PathBuf::from)
    };
    let local = || Some(PathBuf::from(".venv")).filter(|path| path.exists());
    let environment = args.environment.or_else(active).or_else(local);
    let environment = environment.ok_or_else(|| {
        Failure::Usage("name an environment: none is active, and there is no .venv here".into())
    })?;
    let targets = Vec::from_iter(args.wheels.iter().chain([&environment]).cloned());
    let (verifier, output) = prepare(args.check, &targets, console)?;
    let auditor = args
        .wheels
        .into_iter()
        .fold(Auditor::new().verifier(verifier), Auditor::wheels);
    let reports = match auditor.audit(&environment) {
        Ok(reports) => reports,
        Err(error) if output.format == ReportFormat::Text => return Err(error.into()),
        Err(error) => vec![Report::from(error)],
    };
    reports
        .iter()
        .try_for_each(|report| output.report(report, console))?;
    output.finish(&Summary::from_iter(&reports), console)
}

fn prepare(
    args: CheckArgs,
    targets: &[PathBuf],
    console: &mut Console,
) -> Result<(Verifier, Output), Failure> {
    let mut verifier = args
        .rules
        .apply(args.engine.verifier(console), targets, console)?;
    if let Some(lock) = args.lock {
        verifier = verifier.lock(Lock::open_with(lock, &args.engine.limits.to_limits())?);
    }
    Ok((
        verifier,
        Output {
            format: args.format,
            options: console.options().quiet(args.quiet).verbose(args.verbose),
        },
    ))
}

struct Output {
    format: ReportFormat,
    options: Options,
}

impl Output {
    fn report(&self, report: &Report, console: &mut Console) -> io::Result<()> {
        console.print(|out| match self.format {
            ReportFormat::Text => render::report_text(out, report, &self.options),
            ReportFormat::Json => render::report_json(out, report),
            ReportFormat::Github => render::report_github(out, report, &self.options),
        })
    }

    fn finish(&self, summary: &Summary, console: &mut Console) -> Result<Outcome, Failure> {
        console.end_progress();
        if self.format != ReportFormat::Json {
            render::summary_text(console, summary, &self.options)?;
        }
        Ok(summary.outcome())
    }
}

/// One path on each line, or between NULs as `find -print0` writes them.
fn read_paths(list: &Path) -> io::Result<Vec<PathBuf>> {
    let mut bytes = Vec::new();
    match list.to_str() {
        Some("-") => io::stdin().read_to_end(&mut bytes)?,
        _ => std::fs::File::open(list)?.read_to_end(&mut bytes)?,
    };
    if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        return Err(io::Error::other("the list is UTF-16; save it as UTF-8"));
    }
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes);
    let separators: &[u8] = if bytes.contains(&0) { b"\0" } else { b"\r\n" };
    bytes
        .split(|byte| separators.contains(byte))
        .filter(|line| !line.trim_ascii().is_empty())
        .map(to_path)
        .collect()
}

#[cfg(unix)]
fn to_path(bytes: &[u8]) -> io::Result<PathBuf> {
    Ok(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into())
}

#[cfg(not(unix))]
fn to_path(bytes: &[u8]) -> io::Result<PathBuf> {
    str::from_utf8(bytes)
        .map(PathBuf::from)
        .map_err(io::Error::other)
}
