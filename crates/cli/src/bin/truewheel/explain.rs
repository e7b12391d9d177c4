//! The `explain` command.

use crate::console::Console;
use std::io::Write;
use truewheel::format::ParseError;
use truewheel::{AlertFilter, Outcome, Rule, render};
use truewheel_cli::Error;

#[derive(Clone, Copy)]
pub enum Topic {
    Rule(Rule),
    Alerts(AlertFilter),
    /// A rule of `check` and an alert of `review` share an id.
    Both(Rule, AlertFilter),
}

pub fn parse_topic(text: &str) -> Result<Topic, ParseError> {
    match (text.parse(), text.parse()) {
        (Ok(rule), Ok(filter)) => Ok(Topic::Both(rule, filter)),
        (Ok(rule), Err(_)) => Ok(Topic::Rule(rule)),
        (Err(_), Ok(filter)) => Ok(Topic::Alerts(filter)),
        // Each error suggests the nearest id of its own sort, so the error with the nearer id is shown.
        (Err(not_a_rule), Err(not_an_alert)) => {
            let rules = Rule::ALL.iter().map(|rule| rule.id());
            let alerts = AlertFilter::all().into_iter().map(AlertFilter::id);
            if best_similarity(text, alerts) > best_similarity(text, rules) {
                return Err(not_an_alert);
            }
            Err(not_a_rule)
        }
    }
}

fn best_similarity<'a>(text: &str, ids: impl Iterator<Item = &'a str>) -> f64 {
    ids.map(|id| strsim::jaro_winkler(text, id))
        .fold(0.0, f64::max)
}

pub fn explain(topic: Option<Topic>, console: &mut Console) -> Result<Outcome, Error> {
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
