//! Which rules fail a run, as the options and `[tool.truewheel]` in pyproject.toml choose them.

use crate::frontend::{Error, Frontend, Notice};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};
use truewheel::format::ParseError;
use truewheel::report::Glob;
use truewheel::{Rule, Verifier};

pub const PYPROJECT: &str = "pyproject.toml";
const KEYS: [&str; 3] = ["strict", "allow", "deny"];

/// The options that decide the verdict of `verify`, `check` and `audit`.
pub struct RuleOptions {
    /// These choices win over those of pyproject.toml.
    pub choices: RuleChoices,
    /// Whether pyproject.toml is ignored.
    pub no_config: bool,
    pub lock: Option<PathBuf>,
}

/// `RULE` or `RULE:GLOB`.
#[derive(Clone)]
pub struct Allowance {
    rule: Rule,
    /// Without a glob, the rule is allowed everywhere.
    paths: Option<Glob>,
}

impl FromStr for Allowance {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let (rule, paths) = match text.split_once(':') {
            Some((rule, glob)) => (rule.parse()?, Some(glob.parse()?)),
            None => (text.parse()?, None),
        };
        Ok(Self { rule, paths })
    }
}

/// The choices of one source: the options, or pyproject.toml.
#[derive(Default)]
pub struct RuleChoices {
    pub strict: Option<bool>,
    pub allow: Vec<Allowance>,
    pub deny: Vec<Rule>,
}

impl RuleChoices {
    /// A denial beats a blanket allowance, and an allowance for certain paths beats both.
    pub fn apply(self, mut verifier: Verifier) -> Verifier {
        if let Some(strict) = self.strict {
            verifier = verifier.strict(strict);
        }
        for allowance in &self.allow {
            if allowance.paths.is_none() {
                verifier = verifier.allow(allowance.rule);
            }
        }
        for rule in self.deny {
            verifier = verifier.deny(rule);
        }
        for allowance in self.allow {
            if let Some(paths) = allowance.paths {
                verifier = verifier.allow_at(allowance.rule, paths);
            }
        }
        verifier
    }
}

/// Reads the current folder's pyproject.toml, unless it lies in one of the `checked` folders. What is being
/// checked could otherwise allow its own faults.
pub fn read_config(checked: &[&Path], frontend: &dyn Frontend) -> Result<RuleChoices, Error> {
    let Some(choices) = load().transpose() else {
        return Ok(RuleChoices::default());
    };
    if is_config_inside(checked) {
        let note =
            format!("{PYPROJECT} is part of what is being checked, so its settings are not used");
        frontend.notify(Notice::Note, &note);
        return Ok(RuleChoices::default());
    }
    choices
}

/// Returns `None` if there is no pyproject.toml, or if the file has no `[tool.truewheel]`.
fn load() -> Result<Option<RuleChoices>, Error> {
    if !Path::new(PYPROJECT).is_file() {
        return Ok(None);
    }
    let text = std::fs::read_to_string(PYPROJECT)
        .map_err(|error| Error::Usage(format!("{PYPROJECT}: {error}")))?;
    parse(&text).map_err(|mistake| {
        let before = text.bytes().take(mistake.offset);
        let line = 1 + before.filter(|byte| *byte == b'\n').count();
        Error::Usage(format!("{PYPROJECT}, line {line}: {}", mistake.message))
    })
}

/// Whether the current folder, or the file that pyproject.toml links to, is in a folder among `checked`.
fn is_config_inside(checked: &[&Path]) -> bool {
    let mut places = Vec::new();
    places.extend(Path::new(".").canonicalize());
    places.extend(Path::new(PYPROJECT).canonicalize());
    for target in checked {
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
