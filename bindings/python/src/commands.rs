//! One function for each command. It converts the arguments, runs the command, and converts the result.

use crate::errors::value_error;
use crate::options::Options;
use crate::values::{Named, Output, PyRelease, PyWheel, Reports};
use crate::worker::run;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::json;
use std::io;
use std::path::PathBuf;
use truewheel::diff::Sides;
use truewheel::{Outcome, Report, Summary, render};
use truewheel_cli::{
    AuditOptions, CheckOptions, FetchSettings, Format, Notice, RepairOptions, ReviewOptions,
    Written,
};

#[pyfunction]
pub fn verify(wheel: PyWheel, options: &Bound<'_, PyDict>) -> PyResult<Output> {
    let options = Options::new("verify", options)?;
    let (rules, view) = (options.rules()?, options.view()?);
    let (fetching, wheel) = (options.fetching_wheels()?, wheel.into_input()?);
    run(options, fetching, move |runner, _| {
        Output::rendered(&runner.verify(wheel, rules)?, render::report_text, &view)
    })
}

#[pyfunction]
pub fn verify_all(paths: Vec<Named>, options: &Bound<'_, PyDict>) -> PyResult<Reports> {
    let options = Options::new("verify_all", options)?;
    let (rules, view) = (options.rules()?, options.view()?);
    let fetching = options.fetching_wheels()?;
    run(options, fetching, move |runner, _| {
        let arguments = paths.into_iter().map(Named::into_argument).collect();
        let mut reports = Vec::new();
        let summary = runner.verify_all(arguments, rules, collect_into(&mut reports))?;
        Reports::new(&reports, &summary, &view)
    })
}

#[pyfunction]
pub fn check(release: PyRelease, options: &Bound<'_, PyDict>) -> PyResult<Reports> {
    let options = Options::new("check", options)?;
    let check = CheckOptions {
        rules: options.rules()?,
        source: options.take("source")?,
        no_source: options.flag("no_source")?,
        env: options.take("env")?,
    };
    let (fetching, view) = (options.fetching_wheels()?, options.view()?);
    let release = release.into_release()?;
    run(options, fetching, move |runner, _| {
        let mut reports = Vec::new();
        let summary = runner.check(release, check, collect_into(&mut reports))?;
        Reports::new(&reports, &summary, &view)
    })
}

fn collect_into(reports: &mut Vec<Report>) -> impl FnMut(Report) -> io::Result<()> {
    |report| {
        reports.push(report);
        Ok(())
    }
}

#[pyfunction]
pub fn audit(environments: Vec<PathBuf>, options: &Bound<'_, PyDict>) -> PyResult<Reports> {
    let options = Options::new("audit", options)?;
    let audit = AuditOptions {
        rules: options.rules()?,
        wheels: options.take("wheels")?,
        fetch: options.flag("fetch")?,
        bytecode: options.take("bytecode")?,
        no_bytecode: options.flag("no_bytecode")?,
        show_changes: options.flag("show_changes")?,
        first_python_folder: own_folder(),
        error_as_report: false,
    };
    if audit.bytecode.is_some() && audit.no_bytecode {
        let conflict = "audit() takes `bytecode` or `no_bytecode`, not both";
        return Err(value_error(conflict));
    }
    let (fetching, view) = (options.fetching()?, options.view()?);
    run(options, fetching, move |runner, _| {
        let reports = runner.audit(&environments, audit)?;
        Reports::new(&reports, &Summary::from_iter(&reports), &view)
    })
}

/// The directory of the running interpreter, which the caller already trusts.
fn own_folder() -> Option<PathBuf> {
    let program = std::env::current_exe().ok()?.canonicalize().ok()?;
    Some(program.parent()?.to_owned())
}

#[pyfunction]
pub fn inspect(wheel: PyWheel, options: &Bound<'_, PyDict>) -> PyResult<Output> {
    let options = Options::new("inspect", options)?;
    let (fetching, view) = (options.fetching_wheels()?, options.view()?);
    let wheel = wheel.into_input()?;
    run(options, fetching, move |runner, _| {
        Output::rendered(&runner.inspect(wheel)?, render::inspection_text, &view)
    })
}

#[pyfunction]
pub fn repair(wheel: PyWheel, out_dir: PathBuf, options: &Bound<'_, PyDict>) -> PyResult<Output> {
    let options = Options::new("repair", options)?;
    let repair = RepairOptions {
        out_dir,
        accept: options.parsed("accept")?,
        accept_all: options.flag("accept_all")?,
        dry_run: options.flag("dry_run")?,
        allow: options.parsed("allow")?,
    };
    let (wheel, view) = (wheel.into_input()?, options.view()?);
    run(options, FetchSettings::default(), move |runner, _| {
        Output::rendered(&runner.repair(wheel, repair)?, render::repair_text, &view)
    })
}

/// Also returns whether the delta passes the gate.
#[pyfunction]
pub fn diff(old: PyWheel, new: PyWheel, options: &Bound<'_, PyDict>) -> PyResult<(Output, bool)> {
    let options = Options::new("diff", options)?;
    let comparison = options.comparison(Format::OF_DIFF)?;
    let (fetching, no_fold) = (options.fetching_wheels()?, options.flag("no_fold")?);
    let wheels = Sides { old, new }.map(PyWheel::into_input).transpose()?;
    run(options, fetching, move |runner, _| {
        let mut text = Vec::new();
        let diff = runner.diff(wheels, !no_fold)?;
        let delta = match diff.write(&comparison, &mut text)? {
            Written::Whole(delta) => *delta,
            Written::Streamed(_) => diff.delta(false)?,
        };
        let passed = comparison.gate.check_delta(&delta).outcome() == Outcome::Passed;
        Ok((Output::new(&delta, text)?, passed))
    })
}

#[pyfunction]
pub fn review(
    old: Option<PathBuf>,
    new: Option<PathBuf>,
    options: &Bound<'_, PyDict>,
) -> PyResult<Output> {
    let options = Options::new("review", options)?;
    let comparison = options.comparison(Format::OF_REVIEW)?;
    let upgrade = ReviewOptions {
        old,
        new,
        base: options.take("base")?,
        code: options.several("code")?,
        no_code: options.flag("no_code")?,
        accept: options.parsed("accept")?,
        reason: options.take("reason")?,
        accepted: options.take("accepted")?,
    };
    if upgrade.accept.is_empty() != upgrade.reason.is_none() {
        return Err(value_error("`accept` and `reason` must be given together"));
    }
    if upgrade.no_code && !upgrade.code.is_empty() {
        return Err(value_error("`code` and `no_code` cannot be used together"));
    }
    if upgrade.base.is_some() && upgrade.old.is_some() && upgrade.new.is_some() {
        return Err(value_error(
            "`base` cannot be used when both `old` and `new` are given",
        ));
    }
    let mut fetching = options.fetching_wheels()?;
    fetching.allowed_hosts = options.several("allow_host")?;
    run(options, fetching, move |runner, call| {
        let mut text = Vec::new();
        let review = runner.review(&upgrade, &comparison, &mut text)?;
        let notices = call.notices();
        let own_notes = notices.iter().filter(|(kind, _)| *kind == Notice::Note);
        let mut result = json!(review);
        result["notes"] = json!(Vec::from_iter(
            own_notes.map(|(_, note)| note).chain(review.notes())
        ));
        result["passed"] =
            json!(comparison.gate.check_review(&review).outcome() == Outcome::Passed);
        Ok(Output::new(&result, text)?)
    })
}
