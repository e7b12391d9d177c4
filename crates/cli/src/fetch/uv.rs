//! The settings of the user's uv: its indexes, and the credentials that its variables have for them.
//!
//! Indexes are never chosen from a project's uv.toml or pyproject.toml, which a pull request controls.

use super::indexes::Indexes;
use crate::environment::{path_variable, variable};
use serde::Deserialize;
use std::fs;
use std::path::PathBuf;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct UvSettings {
    /// Earlier indexes have priority.
    index: Vec<Index>,
    index_url: Option<String>,
    extra_index_url: Vec<String>,
    find_links: Vec<String>,
    no_index: Option<bool>,
    index_strategy: Option<String>,
    /// The settings for `uv pip`, which override the others.
    pip: Option<Box<UvSettings>>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Index {
    name: Option<String>,
    pub url: String,
    default: bool,
    /// Whether the index serves only the packages that name it.
    explicit: bool,
    format: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Project {
    tool: Tools,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tools {
    uv: UvSettings,
}

impl UvSettings {
    /// Reads the variables, the user's uv.toml and the system's. An earlier source has priority.
    pub fn read() -> Result<Self, String> {
        let mut settings = Self::of_variables();
        for path in config_files().into_iter().filter(|path| path.is_file()) {
            // The parser's message is dropped, since it could quote a password.
            let unreadable = || format!("{} cannot be read as uv's settings", path.display());
            let text = fs::read_to_string(&path).map_err(|_| unreadable())?;
            let mut of_file: Self = toml::from_str(&text).map_err(|_| unreadable())?;
            if let Some(for_pip) = of_file.pip.take() {
                settings.add_fallback(*for_pip);
            }
            settings.add_fallback(of_file);
        }
        Ok(settings)
    }

    /// Whether a variable says which index uv asks.
    pub fn is_chosen_by_variables() -> bool {
        Self::of_variables().index.iter().any(|index| index.default)
    }

    pub fn extra_indexes_in_variables() -> Vec<String> {
        let indexes = Self::of_variables().index.into_iter();
        indexes.filter(|it| !it.default).map(|it| it.url).collect()
    }

    fn of_variables() -> Self {
        let words = |name, separator: &[char]| {
            let value = variable(name).unwrap_or_default();
            let words = value.split(separator).filter(|word| !word.is_empty());
            Vec::from_iter(words.map(str::to_owned))
        };
        let spaces = [' ', '\n', '\t'];
        let extra = [
            words("UV_INDEX", &spaces),
            words("UV_EXTRA_INDEX_URL", &spaces),
        ]
        .concat();
        let mut index = Vec::from_iter(extra.iter().map(|value| Index::parse(value)));
        let main = variable("UV_DEFAULT_INDEX").or_else(|| variable("UV_INDEX_URL"));
        index.extend(main.map(|value| Index {
            default: true,
            ..Index::parse(&value)
        }));
        Self {
            index,
            find_links: words("UV_FIND_LINKS", &[',']),
            index_strategy: variable("UV_INDEX_STRATEGY"),
            ..Self::default()
        }
    }

    fn add_fallback(&mut self, other: Self) {
        self.index.extend(other.index);
        self.extra_index_url.extend(other.extra_index_url);
        self.find_links.extend(other.find_links);
        self.index_url = self.index_url.take().or(other.index_url);
        self.no_index = self.no_index.or(other.no_index);
        self.index_strategy = self.index_strategy.take().or(other.index_strategy);
    }

    pub fn indexes(&self) -> Vec<Index> {
        let unnamed = self.index_url.iter().chain(&self.extra_index_url);
        let mut indexes = self.index.clone();
        indexes.extend(unnamed.map(|url| Index::parse(url)));
        indexes
    }

    /// `built_in` gives uv's own default index. It has to run uv, so it is called only if needed.
    pub fn indexes_to_ask(&self, built_in: impl FnOnce() -> Option<String>) -> Indexes {
        let mut indexes = Indexes {
            find_links: self.find_links.clone(),
            first_index_wins: self.index_strategy.as_deref() != Some("unsafe-best-match"),
            ..Indexes::default()
        };
        if self.no_index == Some(true) {
            return indexes;
        }
        for index in self.index.iter().filter(|index| !index.explicit) {
            let url = index.url.clone();
            if index.format.as_deref() == Some("flat") {
                indexes.find_links.push(url);
            } else if index.default {
                indexes.index.get_or_insert(url);
            } else {
                indexes.extra_indexes.push(url);
            }
        }
        indexes.extra_indexes.extend(self.extra_index_url.clone());
        indexes.extra_indexes.reverse();
        indexes.index = indexes.index.or(self.index_url.clone());
        if indexes.index.is_none() && !self.index.iter().any(|index| index.default) {
            indexes.default_index = built_in();
        }
        indexes
    }
}

impl Index {
    /// Takes a URL, or `name=URL`.
    pub(super) fn parse(value: &str) -> Self {
        let (name, url) = match value.split_once('=') {
            Some((name, url)) if !name.contains([':', '/']) => (Some(name.to_owned()), url),
            _ => (None, value),
        };
        Self {
            name,
            url: url.to_owned(),
            ..Self::default()
        }
    }

    /// The indexes that a pyproject.toml gives names to. A file that cannot be parsed has none.
    pub fn all_in_project(pyproject: &str) -> Vec<Self> {
        let project: Project = toml::from_str(pyproject).unwrap_or_default();
        project.tool.uv.index
    }

    /// The user and the password of `UV_INDEX_NAME_USERNAME` and `UV_INDEX_NAME_PASSWORD`.
    pub(super) fn credentials(&self) -> Option<(String, String)> {
        let name = self.name.as_ref()?.to_ascii_uppercase();
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let [user, password] =
            ["USERNAME", "PASSWORD"].map(|part| variable(&format!("UV_INDEX_{name}_{part}")));
        if user.is_none() && password.is_none() {
            return None;
        }
        Some((user.unwrap_or_default(), password.unwrap_or_default()))
    }
}

fn config_files() -> Vec<PathBuf> {
    if let Some(path) = path_variable("UV_CONFIG_FILE") {
        return vec![path];
    }
    if variable("UV_NO_CONFIG").is_some_and(|value| !matches!(&*value, "0" | "false")) {
        return Vec::new();
    }
    let folders = if cfg!(windows) {
        [path_variable("APPDATA"), path_variable("PROGRAMDATA")]
    } else {
        let in_home = || Some(dirs::home_dir()?.join(".config"));
        [
            path_variable("XDG_CONFIG_HOME").or_else(in_home),
            Some("/etc".into()),
        ]
    };
    let folders = folders.into_iter().flatten();
    folders.map(|folder| folder.join("uv/uv.toml")).collect()
}
