//! `[tool.truewheel]` in the current folder's pyproject.toml.

use crate::console::Console;
use crate::failure::Failure;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};
use truewheel::format::ParseError;
use truewheel_cli::rule_choices::RuleChoices;

const FILE: &str = "pyproject.toml";
const KEYS: [&str; 3] = ["strict", "allow", "deny"];

pub fn read(targets: &[PathBuf], console: &Console) -> Result<RuleChoices, Failure> {
    let Some(choices) = load().transpose() else {
        return Ok(RuleChoices::default());
    };
    // What is being checked could otherwise allow its own faults.
    if is_inside(targets) {
        let note = format!("{FILE} is part of what is being checked, so its settings are not used");
        console.complain("note", &note);
        return Ok(RuleChoices::default());
    }
    choices
}

/// `None` if there is no such file, or it has no such table.
fn load() -> Result<Option<RuleChoices>, Failure> {
    if !Path::new(FILE).is_file() {
        return Ok(None);
    }
    let text = std::fs::read_to_string(FILE)
        .map_err(|error| Failure::Usage(format!("{FILE}: {error}")))?;
    parse(&text).map_err(|mistake| mistake.in_text(&text))
}

/// Whether the current folder, or the file that pyproject.toml links to, is in a folder among `targets`.
fn is_inside(targets: &[PathBuf]) -> bool {
    let mut places = Vec::new();
    places.extend(Path::new(".").canonicalize());
    places.extend(Path::new(FILE).canonicalize());
    for target in targets {
        if target.is_dir()
            && let Ok(folder) = target.canonicalize()
            && places.iter().any(|place| place.starts_with(&folder))
        {
            return true;
        }
    }
    false
}

/// What is wrong in the file, and where.
struct Mistake {
    offset: usize,
    message: String,
}

impl Mistake {
    fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self {
            offset: span.start,
            message: message.into(),
        }
    }

    fn in_text(self, text: &str) -> Failure {
        let before = text.bytes().take(self.offset);
        let line = 1 + before.filter(|byte| *byte == b'\n').count();
        Failure::Usage(format!("{FILE}, line {line}: {}", self.message))
    }
}

type Key<'a> = Spanned<DeString<'a>>;

fn parse(text: &str) -> Result<Option<RuleChoices>, Mistake> {
    let document = DeTable::parse(text)
        .map_err(|error| Mistake::new(error.span().unwrap_or_default(), error.message()))?;
    let Some(tool) = document.get_ref().get("tool") else {
        return Ok(None);
    };
    let Some(section) = tool.get_ref().get("truewheel") else {
        return Ok(None);
    };
    let Some(table) = section.get_ref().as_table() else {
        return Err(Mistake::new(
            section.span(),
            "tool.truewheel must be a table",
        ));
    };
    let mut choices = RuleChoices::default();
    for (key, value) in table {
        let value = value.get_ref();
        match key.get_ref().as_ref() {
            "strict" => choices.strict = Some(boolean(key, value)?),
            "allow" => choices.allow = list(key, value)?,
            "deny" => choices.deny = list(key, value)?,
            _ => return Err(unknown_key(key)),
        }
    }
    Ok(Some(choices))
}

fn boolean(key: &Key<'_>, value: &DeValue<'_>) -> Result<bool, Mistake> {
    let message = || format!("`{}` must be true or false", key.get_ref());
    value
        .as_bool()
        .ok_or_else(|| Mistake::new(key.span(), message()))
}

fn list<T: FromStr<Err = ParseError>>(
    key: &Key<'_>,
    value: &DeValue<'_>,
) -> Result<Vec<T>, Mistake> {
    let not_a_list = || {
        let name = key.get_ref();
        Mistake::new(
            key.span(),
            format!("`{name}` must be a list of strings, such as [\"tag-mismatch\"]"),
        )
    };
    let mut values = Vec::new();
    for item in value.as_array().ok_or_else(not_a_list)? {
        let text = item.get_ref().as_str().ok_or_else(not_a_list)?;
        match text.parse::<T>() {
            Ok(value) => values.push(value),
            Err(error) => return Err(Mistake::new(item.span(), error.to_string())),
        }
    }
    Ok(values)
}

fn unknown_key(key: &Key<'_>) -> Mistake {
    let name = key.get_ref();
    let distance = |known: &&str| strsim::damerau_levenshtein(&name.to_lowercase(), known);
    let nearest = KEYS.into_iter().min_by_key(distance).unwrap_or_default();
    Mistake::new(
        key.span(),
        format!("unknown key `{name}` in [tool.truewheel]; did you mean `{nearest}`?"),
    )
}
