//! The `explain` command.

use crate::console::Console;
use crate::failure::Failure;
use std::io::Write;
use truewheel::format::ParseError;
use truewheel::{AlertFilter, Outcome, Rule, render};

#[derive(Clone, Copy)]
pub enum Topic {
    Rule(Rule),
    Alerts(AlertFilter),
    /// A rule of `check` and an alert of `review` share an id.
    Both(Rule, AlertFilter),
}

pub fn parse_topic(text: &str) -> Result<Topic, ParseError> {
    if let Ok(filter) = text.parse() {
        return Ok(match text.parse() {
            Ok(rule) => Topic::Both(rule, filter),
            Err(_) => Topic::Alerts(filter),
        });
    }
    // Each error suggests the nearest id of its own sort.
    text.parse().map(Topic::Rule).map_err(|not_a_rule| {
        let likeness = |id: &str| strsim::jaro_winkler(text, id);
        let best = |ids: Vec<&str>| ids.into_iter().map(likeness).fold(0.0, f64::max);
        let rules = best(Rule::ALL.iter().map(|rule| rule.id()).collect());
        let alerts = best(
            AlertFilter::all()
                .into_iter()
                .map(AlertFilter::id)
                .collect(),
        );
        match text.parse::<AlertFilter>() {
            Err(not_an_alert) if alerts > rules => not_an_alert,
            _ => not_a_rule,
        }
    })
}

pub fn explain(topic: Option<Topic>, console: &mut Console) -> Result<Outcome, Failure> {
    let options = console.options();
    match topic {
        Some(Topic::Rule(rule)) => render::rule_text(console, rule, &options)?,
        Some(Topic::Alerts(filter)) => render::alerts_text(console, filter, &options)?,
        Some(Topic::Both(rule, filter)) => {
            render::rule_text(console, rule, &options)?;
            writeln!(console)?;
            render::alerts_text(console, filter, &options)?;
        }
        None => {
            render::rules_text(console, &options)?;
            writeln!(console)?;
            render::alerts_text(console, AlertFilter::Any, &options)?;
        }
    }
    Ok(Outcome::Passed)
}
