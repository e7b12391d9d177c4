//! `[tool.truewheel]` in the current folder's pyproject.toml.

use crate::Failure;
use crate::console::Console;
use crate::settings::RuleChoices;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use toml::de::{DeTable, DeValue};
use truewheel::ParseError;

const FILE: &str = "pyproject.toml";
const KEYS: [&str; 3] = ["strict", "allow", "deny"];

/// A byte offset in the file, and what is wrong there.
type Fault = (usize, String);

pub fn read(targets: &[PathBuf], console: &Console) -> Result<RuleChoices, Failure> {
    if !Path::new(FILE).is_file() {
        return Ok(RuleChoices::default());
    }
    let text = std::fs::read_to_string(FILE).map_err(|error| format!("{FILE}: {error}"));
    let choices = text.and_then(|text| {
        parse(&text).map_err(|(offset, fault)| {
            format!(
                "{FILE}, line {}: {fault}",
                1 + text
                    .bytes()
                    .take(offset)
                    .filter(|byte| *byte == b'\n')
                    .count()
            )
        })
    });
    // What is being checked could otherwise allow its own faults.
    if !matches!(choices, Ok(None)) && is_inside(targets) {
        console.complain(
            "note",
            &format!("{FILE} is part of what is being checked, so its settings are not used"),
        );
        return Ok(RuleChoices::default());
    }
    choices
        .map(Option::unwrap_or_default)
        .map_err(Failure::Usage)
}

fn is_inside(targets: &[PathBuf]) -> bool {
    let places = Vec::from_iter(
        [".", FILE]
            .into_iter()
            .filter_map(|path| Path::new(path).canonicalize().ok()),
    );
    let mut folders = targets
        .iter()
        .filter(|target| target.is_dir())
        .filter_map(|target| target.canonicalize().ok());
    folders.any(|folder| places.iter().any(|place| place.starts_with(&folder)))
}

/// `None` if the file has no such table.
fn parse(text: &str) -> Result<Option<RuleChoices>, Fault> {
    let document = DeTable::parse(text).map_err(|error| {
        (
            error.span().map_or(0, |span| span.start),
            error.message().to_owned(),
        )
    })?;
    let Some(section) = document
        .get_ref()
        .get("tool")
        .and_then(|tool| tool.get_ref().get("truewheel"))
    else {
        return Ok(None);
    };
    let table = section.get_ref().as_table().ok_or((
        section.span().start,
        "tool.truewheel must be a table".to_owned(),
    ))?;
    let mut choices = RuleChoices::default();
    for (key, value) in table {
        let (offset, key) = (key.span().start, key.get_ref().as_ref());
        match key {
            "strict" => {
                choices.strict = Some(
                    value
                        .get_ref()
                        .as_bool()
                        .ok_or((offset, "`strict` must be true or false".to_owned()))?,
                )
            }
            "allow" => choices.allow = list(key, offset, value.get_ref())?,
            "deny" => choices.deny = list(key, offset, value.get_ref())?,
            _ => {
                let nearest = KEYS
                    .iter()
                    .min_by_key(|known| strsim::damerau_levenshtein(&key.to_lowercase(), known))
                    .unwrap_or(&KEYS[0]);
                return Err((
                    offset,
                    format!("unknown key `{key}` in [tool.truewheel]; did you mean `{nearest}`?"),
                ));
            }
        }
    }
    Ok(Some(choices))
}

fn list<T: FromStr<Err = ParseError>>(
    key: &str,
    offset: usize,
    value: &DeValue<'_>,
) -> Result<Vec<T>, Fault> {
    let not_a_list = || {
        (
            offset,
            format!("`{key}` must be a list of strings, such as [\"tag-mismatch\"]"),
        )
    };
    let items = value.as_array().ok_or_else(not_a_list)?.iter().map(|item| {
        let text = item.get_ref().as_str().ok_or_else(not_a_list)?;
        text.parse()
            .map_err(|error: ParseError| (item.span().start, error.to_string()))
    });
    items.collect()
}
