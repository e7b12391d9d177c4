//! `verify`, `check` and `audit`.

use crate::failure::Failure;
use crate::input::{Input, Named};
use crate::options::Options;
use crate::output::Output;
use crate::run::Run;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::path::PathBuf;
use truewheel::{Auditor, Checker, Report, Summary, render};
use truewheel_cli::python_folders;

/// Each report, and the summary.
#[derive(IntoPyObject)]
pub struct Reports(Vec<Output>, Output);

impl Reports {
    fn of(reports: &[Report], summary: &Summary, run: &Run) -> Result<Self, Failure> {
        let outputs: Result<_, _> = reports.iter().map(|report| output(report, run)).collect();
        Ok(Self(
            outputs?,
            Output::of(summary, |out| render::summary_text(out, summary, &run.view))?,
        ))
    }
}

fn output(report: &Report, run: &Run) -> Result<Output, Failure> {
    Output::of(report, |out| render::report_text(out, report, &run.view))
}

fn collect_into(reports: &mut Vec<Report>) -> impl FnMut(Report) -> Result<(), Failure> {
    |report| {
        reports.push(report);
        Ok(())
    }
}

#[pyfunction]
pub fn verify(wheel: Input, options: &Bound<'_, PyDict>) -> PyResult<Output> {
    let options = Options::new("verify", options)?;
    let run = Run::new(&options)?
        .with_rules(&options)?
        .with_choice(&options)?;
    run.start(options, |run| {
        output(&run.verifier.verify(&wheel.wheel(run)?)?, run)
    })
}

#[pyfunction]
pub fn verify_all(paths: Vec<Named>, options: &Bound<'_, PyDict>) -> PyResult<Reports> {
    let options = Options::new("verify_all", options)?;
    let run = Run::new(&options)?
        .with_rules(&options)?
        .with_choice(&options)?;
    run.start(options, |run| {
        let targets =
            run.by_name(|by_name| by_name.targets(paths.into_iter().map(Named::given)))?;
        let mut reports = Vec::new();
        let summary = run
            .verifier
            .verify_all(targets, collect_into(&mut reports))?;
        Reports::of(&reports, &summary, run)
    })
}

#[derive(FromPyObject)]
pub enum Release {
    Paths(Vec<Named>),
    Data(Input),
}

#[pyfunction]
pub fn check(release: Release, options: &Bound<'_, PyDict>) -> PyResult<Reports> {
    let options = Options::new("check", options)?;
    let run = Run::new(&options)?
        .with_rules(&options)?
        .with_choice(&options)?;
    let source: Option<PathBuf> = options.take("source")?;
    // The current folder is not what an upload or a published wheel was built from.
    let may_be_built_here = !options.flag("no_source")?
        && matches!(&release, Release::Paths(paths) if !paths.iter().any(Named::is_to_fetch));
    run.start(options, move |run| {
        let checker = Checker::new().verifier(run.verifier.clone());
        let checker = match source {
            Some(folder) => checker.source(folder),
            None if may_be_built_here => checker.source_if_named("."),
            None => checker,
        };
        let mut reports = Vec::new();
        let summary = match release {
            Release::Paths(paths) => {
                let targets =
                    run.by_name(|by_name| by_name.targets(paths.into_iter().map(Named::given)))?;
                checker.check_all(targets, collect_into(&mut reports))?
            }
            Release::Data(wheel) => {
                reports.push(checker.check(&wheel.wheel(run)?)?);
                Summary::from_iter(&reports)
            }
        };
        Reports::of(&reports, &summary, run)
    })
}

#[pyfunction]
pub fn audit(environments: Vec<PathBuf>, options: &Bound<'_, PyDict>) -> PyResult<Reports> {
    let options = Options::new("audit", options)?;
    let run = Run::new(&options)?
        .with_rules(&options)?
        .with_fetching(&options)?;
    let mut auditor = Auditor::new().changes(options.flag("show_changes")?);
    if let Some(folder) = options.take::<PathBuf>("wheels")? {
        auditor = auditor.wheels(folder);
    }
    let named_python: Option<PathBuf> = options.take("bytecode")?;
    auditor = match (named_python, options.flag("no_bytecode")?) {
        (Some(_), true) => {
            let conflict = "audit() takes `bytecode` or `no_bytecode`, not both";
            return Err(PyValueError::new_err(conflict));
        }
        (Some(python), false) => auditor.bytecode(which::which(&python).unwrap_or(python)),
        (None, false) => auditor.bytecode_from(own_folder().into_iter().chain(python_folders())),
        (None, true) => auditor,
    };
    let fetches_all = options.flag("fetch")?;
    run.start(options, move |run| {
        auditor = auditor.verifier(run.verifier.clone());
        if fetches_all || auditor.lock().is_some() {
            let settings = run.fetching.clone().with_project_beside(auditor.lock());
            let fetcher = settings.fetcher(&run.verifier, &environments)?;
            auditor = auditor.provider(fetcher).only_locked(!fetches_all);
        }
        let reports = auditor.audit_all(&environments)?;
        Reports::of(&reports, &Summary::from_iter(&reports), run)
    })
}

/// The folder of the interpreter that runs this code, which the caller therefore trusts already.
fn own_folder() -> Option<PathBuf> {
    let program = std::env::current_exe().ok()?.canonicalize().ok()?;
    Some(program.parent()?.to_owned())
}
