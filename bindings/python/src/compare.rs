//! `diff` and `review`.

use crate::input::Input;
use crate::options::Options;
use crate::output::Output;
use crate::run::Run;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::path::PathBuf;
use truewheel::diff::Sides;
use truewheel::{Differ, Gate, Outcome, Reviewer, render};
use truewheel_cli::sides;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Text,
    Markdown,
    Html,
    Json,
    Listing,
    Patch,
}

impl Format {
    const OF_REVIEW: &[(&str, Self)] = &[
        ("text", Self::Text),
        ("markdown", Self::Markdown),
        ("html", Self::Html),
        ("json", Self::Json),
    ];
    const RAW: &[(&str, Self)] = &[("listing", Self::Listing), ("patch", Self::Patch)];

    fn take(options: &Options<'_>, known: &[(&str, Self)]) -> PyResult<Self> {
        let name = options.take::<String>("format")?.unwrap_or("text".into());
        let Some((_, format)) = known.iter().find(|(id, _)| *id == name) else {
            let ids = Vec::from_iter(known.iter().map(|(id, _)| *id)).join(", ");
            return Err(PyValueError::new_err(format!(
                "the format must be one of {ids}"
            )));
        };
        Ok(*format)
    }
}

/// With whether it passes the gate.
#[pyfunction]
pub fn diff(old: Input, new: Input, options: &Bound<'_, PyDict>) -> PyResult<(Output, bool)> {
    let options = Options::new("diff", options)?;
    let format = Format::take(&options, &[Format::OF_REVIEW, Format::RAW].concat())?;
    let gate = Gate::new(options.parsed("fail_on")?);
    let is_summary = options.flag("summary")?;
    let shows_hunks =
        !is_summary && matches!(format, Format::Text | Format::Markdown | Format::Html);
    let differ = Differ::new()
        .fold(!options.flag("no_fold")?)
        .hunks(shows_hunks);
    Run::new(&options)?
        .with_choice(&options)?
        .start(options, move |run| {
            let (old, new) = (old.given()?, new.given()?);
            let Sides { old, new } = run.by_name(|by_name| by_name.pair(old, new))?;
            let differ = differ.verifier(run.verifier.clone());
            let delta = differ.diff(&old, &new)?;
            // No limit on the text of a diff may cut these short.
            let stream = || differ.stream(&old, &new).map_err(std::io::Error::other);
            let view = &run.view.summary(is_summary);
            let output = Output::of(&delta, |out| match format {
                Format::Text => render::delta_text(out, &delta, view),
                Format::Markdown => render::delta_markdown(out, &delta, view),
                Format::Html => render::delta_html(out, &delta, view),
                Format::Json => render::delta_json(out, &delta),
                Format::Listing => render::stream_listing(out, &stream()?, view),
                Format::Patch => render::stream_patch(out, &stream()?, view).map(drop),
            })?;
            Ok((
                output,
                gate.check_delta(&delta).outcome() == Outcome::Passed,
            ))
        })
}

#[pyfunction]
pub fn review(
    old: Option<PathBuf>,
    new: Option<PathBuf>,
    options: &Bound<'_, PyDict>,
) -> PyResult<Output> {
    let options = Options::new("review", options)?;
    let format = Format::take(&options, Format::OF_REVIEW)?;
    let gate = Gate::new(options.parsed("fail_on")?);
    let is_summary = options.flag("summary")?;
    let base: Option<String> = options.take("base")?;
    if base.is_some() && old.is_some() && new.is_some() {
        return Err(PyValueError::new_err("with two sides there is no base"));
    }
    let allowed_hosts = options.several::<String>("allow_host")?;
    let mut reviewer = Reviewer::new();
    for folder in options.several::<PathBuf>("code")? {
        reviewer = reviewer.code(folder);
    }
    Run::new(&options)?
        .with_choice(&options)?
        .start(options, move |run| {
            let sides = sides::read(old.as_deref(), new.as_deref(), base.as_deref(), &run.limits)?;
            let [old, new] = sides.each_ref().map(|side| &side.packages);
            if old.lock().is_some() || new.lock().is_some() {
                let mut settings = sides[0].add_logins_to(run.fetching.clone());
                settings.allowed_hosts = allowed_hosts;
                reviewer = reviewer.provider(settings.fetcher(&run.verifier, &[])?);
            }
            let differ = Differ::new()
                .verifier(run.verifier.clone())
                .hunks(format == Format::Html && !is_summary);
            let reviewer = reviewer.differ(differ).choice(run.choice.clone());
            let review = reviewer.review(old, new)?;

            let json = serde_json::json!({
                "packages": review.packages(),
                "unchanged": review.unchanged(),
                "notes": Vec::from_iter(sides[0].note.iter().chain(review.notes())),
                "passed": gate.check_review(&review).outcome() == Outcome::Passed,
            });
            let view = &run.view.summary(is_summary);
            Output::of(&json, |out| match format {
                Format::Markdown => render::review_markdown(out, &review, view),
                Format::Html => render::review_html(out, &review, view),
                Format::Json => render::review_json(out, &review),
                _ => render::review_text(out, &review, view),
            })
        })
}
