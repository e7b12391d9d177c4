//! The settings of the user's pip: indexes, credentials, certificates and proxy.

use super::indexes::Indexes;
use super::program::{Program, Running};
use crate::environment::variable;
use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

/// A later section overrides an earlier one. `install` is last, to match the indexes that pip installs from.
const SECTIONS: [&str; 3] = ["global", "download", "install"];

pub(super) struct PipSettings {
    /// The values of pip's files, by keys such as `global.index-url`.
    configured: HashMap<String, String>,
    default_index: Option<String>,
}

impl PipSettings {
    /// Only pip knows which files it reads, so it is asked. Without a pip, its variables still count.
    pub fn read(pip: Option<&Program>, needs_an_index: bool) -> Self {
        let ask = |arguments: &[&str]| pip?.start(arguments);
        // Each run of pip takes a third of a second, so both run at once.
        let list = ask(&["config", "list"]);
        let needs_default = needs_an_index && !Self::is_chosen_by_variables();
        let help = needs_default.then(|| ask(&["download", "--help"]));
        Self {
            configured: parse_list(&list.and_then(Running::output).unwrap_or_default()),
            default_index: help.flatten().and_then(Running::default_index),
        }
    }

    /// Whether a variable says which index pip asks, or that it asks none.
    pub fn is_chosen_by_variables() -> bool {
        variable("PIP_INDEX_URL").is_some()
            || variable("PIP_NO_INDEX").is_some_and(|it| is_true(&it))
    }

    pub fn extra_indexes_in_variables() -> Vec<String> {
        let value = variable("PIP_EXTRA_INDEX_URL").unwrap_or_default();
        value.split_whitespace().map(str::to_owned).collect()
    }

    pub fn get(&self, option: &str) -> Option<String> {
        let name = variable_for(option);
        let in_section = |section| self.configured.get(&format!("{section}.{option}"));
        let configured = || SECTIONS.iter().rev().find_map(in_section).cloned();
        variable(&name)
            .or_else(configured)
            .filter(|it| !it.is_empty())
    }

    fn list(&self, option: &str) -> Vec<String> {
        let value = self.get(option).unwrap_or_default();
        value.split_whitespace().map(str::to_owned).collect()
    }

    fn has_no_index(&self) -> bool {
        self.get("no-index").is_some_and(|value| is_true(&value))
    }

    /// All the index URLs, which may hold credentials, whether or not pip is told to ask them.
    pub fn index_urls(&self) -> Vec<String> {
        [self.list("index-url"), self.list("extra-index-url")].concat()
    }

    pub fn indexes_to_ask(&self) -> Indexes {
        let mut indexes = Indexes {
            find_links: self.list("find-links"),
            ..Indexes::default()
        };
        if !self.has_no_index() {
            indexes.index = self.get("index-url");
            indexes.default_index = self.default_index.clone();
            indexes.extra_indexes = self.list("extra-index-url");
        }
        indexes
    }

    /// Whether there is a setting that only pip itself can use.
    pub fn needs_pip(&self) -> bool {
        let to_ask = self.indexes_to_ask();
        let indexes = Vec::from_iter(to_ask.urls());
        let is_unverified = |host: &String| {
            let start = format!("https://{host}");
            let mut bare_urls = indexes.iter().map(|url| without_credentials(url));
            bare_urls.any(|url| url.starts_with(&start))
        };
        let keyring = self.get("keyring-provider");
        indexes.is_empty()
            || !to_ask.find_links.is_empty()
            || indexes
                .iter()
                .any(|url| !url.to_ascii_lowercase().starts_with("http"))
            || matches!(keyring.as_deref(), Some("import" | "subprocess"))
            || self.get("client-cert").is_some()
            || self.list("trusted-host").iter().any(is_unverified)
            || self.uses_a_socks_proxy()
    }

    fn uses_a_socks_proxy(&self) -> bool {
        let names = ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"];
        let proxy = self
            .get("proxy")
            .or_else(|| names.into_iter().find_map(variable));
        proxy.is_some_and(|url| url.starts_with("socks"))
    }

    /// Passes the indexes and links to pip as environment variables. `pip download` ignores the `[install]`
    /// section, and runs in another directory, where relative paths would break.
    pub fn pass_to(&self, command: &mut Command) {
        for option in ["index-url", "extra-index-url", "find-links"] {
            let places = Vec::from_iter(self.list(option).iter().map(|it| absolute_location(it)));
            if !places.is_empty() {
                let name = variable_for(option);
                command.env(name, places.join(" "));
            }
        }
        if self.has_no_index() {
            command.env("PIP_NO_INDEX", "1");
        }
    }
}

fn variable_for(option: &str) -> String {
    format!("PIP_{}", option.replace('-', "_").to_uppercase())
}

fn is_true(value: &str) -> bool {
    ["y", "yes", "t", "true", "on", "1"].contains(&&*value.to_ascii_lowercase())
}

fn without_credentials(url: &str) -> String {
    match url.split_once("://").zip(url.rsplit_once('@')) {
        Some(((scheme, _), (_, rest))) => format!("{scheme}://{rest}"),
        None => url.to_owned(),
    }
}

/// Makes a relative path an absolute `file:` URL. That has no spaces, which would split pip's list.
fn absolute_location(place: &str) -> String {
    let is_relative_path =
        !place.contains(':') && !place.starts_with('~') && Path::new(place).is_relative();
    match std::path::absolute(place) {
        Ok(path) if is_relative_path => {
            let text = path.to_string_lossy();
            format!("file:{}", text.replace('%', "%25").replace(' ', "%20"))
        }
        _ => place.to_owned(),
    }
}

/// Each line of `pip config list` has a key, `=`, and the value as Python's `repr` spells it.
fn parse_list(output: &str) -> HashMap<String, String> {
    let mut values = HashMap::new();
    for (key, quoted) in output.lines().filter_map(|line| line.split_once('=')) {
        let mut characters = quoted.trim().chars();
        characters.next();
        characters.next_back();
        let mut value = String::new();
        while let Some(character) = characters.next() {
            value.extend(match character {
                '\\' => characters.next().map(unescaped),
                _ => Some(character),
            });
        }
        values.insert(key.to_owned(), value.trim().to_owned());
    }
    values
}

fn unescaped(character: char) -> char {
    match character {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        _ => character,
    }
}
