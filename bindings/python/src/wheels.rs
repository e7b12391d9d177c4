//! `inspect` and `repair`.

use crate::input::Input;
use crate::options::Options;
use crate::output::Output;
use crate::run::Run;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::path::PathBuf;
use truewheel::{Repairer, render};
use truewheel_cli::rule_choices::RuleChoices;

#[pyfunction]
pub fn inspect(wheel: Input, options: &Bound<'_, PyDict>) -> PyResult<Output> {
    let options = Options::new("inspect", options)?;
    Run::new(&options)?
        .with_choice(&options)?
        .start(options, |run| {
            let inspection = run.verifier.inspect(&wheel.wheel(run)?)?;
            Output::of(&inspection, |out| {
                render::inspection_text(out, &inspection, &run.view)
            })
        })
}

#[pyfunction]
pub fn repair(wheel: Input, out_dir: PathBuf, options: &Bound<'_, PyDict>) -> PyResult<Output> {
    let options = Options::new("repair", options)?;
    let choices = RuleChoices {
        allow: options.parsed("allow")?,
        ..RuleChoices::default()
    };
    let mut repairer = Repairer::new()
        .accept_all(options.flag("accept_all")?)
        .dry_run(options.flag("dry_run")?);
    for paths in options.parsed("accept")? {
        repairer = repairer.accept(paths);
    }
    Run::new(&options)?.start(options, |run| {
        let repairer = repairer.verifier(choices.apply(run.verifier.clone()));
        let repair = repairer.repair(&wheel.wheel(run)?, out_dir)?;
        Output::of(&repair, |out| render::repair_text(out, &repair, &run.view))
    })
}
