//! The combined effect of a lock's options: where the installer searches, and what it builds from source.

use super::pip_syntax::{LineOption, OptionName};
use crate::format::PackageName;
use std::collections::{BTreeSet, HashSet};
use std::path::Path;

/// These stand for every project and for none in `--no-binary` and `--only-binary`.
const ALL: &str = ":all:";
const NONE: &str = ":none:";

/// Where pip searches for a package once it has read all of a lock's options.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct SearchLocations {
    /// The index that replaces the index and the extra indexes that the user has configured.
    pub index: Option<String>,
    pub extra_indexes: Vec<String>,
    /// URLs and paths. A relative path starts from the folder of the top lock.
    pub find_links: Vec<String>,
    /// Whether no index is asked, not even one that the user has configured.
    pub no_index: bool,
}

impl SearchLocations {
    /// The extra indexes and the `--find-links`.
    pub fn others(&self) -> impl Iterator<Item = &String> {
        self.extra_indexes.iter().chain(&self.find_links)
    }
}

/// The options of one line that hold for the whole install.
pub(crate) struct OptionLine {
    pub(super) options: Vec<LineOption>,
    pub(super) is_skipped_by_uv: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct InstallOptions {
    pub places: SearchLocations,
    /// Where uv searches. It keeps extra indexes after an `--index-url`, and ignores some lines
    /// that pip obeys.
    pub places_of_uv: SearchLocations,
    /// Every extra index and `--find-links`, and any index that only uv would ask.
    pub other_indexes: Vec<String>,
    pub trusted_hosts: Vec<String>,
    pub builds: Builds,
}

impl InstallOptions {
    /// The options of a lock whose installer asks only this index, unless a package names its own.
    pub(super) fn of_index(index: &str) -> Self {
        let places = SearchLocations {
            index: Some(index.to_owned()),
            ..SearchLocations::default()
        };
        Self {
            places_of_uv: places.clone(),
            places,
            ..Self::default()
        }
    }

    /// Applies a line as pip's `handle_option_line` does. Lines must come in the order in which pip
    /// reads them.
    ///
    /// `folder` is the directory of the line's file, relative to the top-level lock. `is_under_constraints`
    /// means that the file was included through a `-c`, so uv ignores its options.
    pub fn apply(&mut self, line: &OptionLine, folder: &Path, is_under_constraints: bool) {
        let is_read_by_uv = !line.is_skipped_by_uv && !is_under_constraints;
        // On one line, pip takes the index before the extra indexes, whatever their order.
        let mut options = Vec::from_iter(&line.options);
        options.sort_by_key(|option| option.name != OptionName::Index);
        for LineOption { name, value } in options {
            let value = match name {
                OptionName::FindLinks => from_top_folder(value, folder),
                _ => value.clone(),
            };
            match name {
                OptionName::ExtraIndex | OptionName::FindLinks => {
                    self.other_indexes.push(value.clone());
                }
                OptionName::TrustedHost => self.trusted_hosts.push(value.clone()),
                OptionName::NoBinary | OptionName::OnlyBinary => self.builds.apply(*name, &value),
                _ => {}
            }
            if *name == OptionName::Index && !value.is_empty() {
                self.places.extra_indexes.clear();
            }
            if is_read_by_uv {
                add_place(&mut self.places_of_uv, *name, value.clone());
            }
            add_place(&mut self.places, *name, value);
        }
    }

    /// Removes repeats, and notes an index that only uv asks. Call this after the last line.
    pub fn finish(&mut self) {
        for places in [&mut self.places, &mut self.places_of_uv] {
            remove_repeats(&mut places.extra_indexes);
            remove_repeats(&mut places.find_links);
        }
        if self.places_of_uv.index != self.places.index {
            self.other_indexes.extend(self.places_of_uv.index.clone());
        }
        remove_repeats(&mut self.other_indexes);
        remove_repeats(&mut self.trusted_hosts);
    }

    /// Whether uv would search in other places than pip.
    pub fn is_read_otherwise_by_uv(&self) -> bool {
        let (pip, uv) = (&self.places, &self.places_of_uv);
        pip.no_index != uv.no_index
            || pip.index != uv.index
            || BTreeSet::from_iter(pip.others()) != BTreeSet::from_iter(uv.others())
    }
}

fn add_place(places: &mut SearchLocations, name: OptionName, value: String) {
    match name {
        OptionName::NoIndex => {
            places.no_index = true;
            places.index = None;
            places.extra_indexes.clear();
        }
        OptionName::FindLinks => places.find_links.push(value),
        _ if places.no_index || value.is_empty() => {}
        OptionName::Index => places.index = Some(value),
        OptionName::ExtraIndex => places.extra_indexes.push(value),
        _ => {}
    }
}

fn from_top_folder(location: &str, folder: &Path) -> String {
    let is_relative_path = !location.contains("://")
        && !location.starts_with("file:")
        && !location.starts_with(['~', '$']);
    if is_relative_path {
        folder.join(location).to_string_lossy().into_owned()
    } else {
        location.to_owned()
    }
}

fn remove_repeats(values: &mut Vec<String>) {
    let mut seen = HashSet::new();
    values.retain(|value| seen.insert(value.clone()));
}

/// The projects that are built from their sdists although they have wheels.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Builds {
    /// Normalized names, or `:all:`. Unlike in pip, a later `--only-binary :all:` does not empty
    /// the set, because uv still builds these projects.
    no_binary: BTreeSet<String>,
    /// The exceptions to `--no-binary :all:`.
    only_binary: BTreeSet<String>,
}

impl Builds {
    fn apply(&mut self, option: OptionName, list: &str) {
        let is_no_binary = option == OptionName::NoBinary;
        for item in list.split(',').filter(|item| !item.is_empty()) {
            let name = match item.parse::<PackageName>() {
                Ok(name) => name.normalized().to_owned(),
                Err(_) => item.to_owned(),
            };
            match (is_no_binary, item) {
                (true, NONE) => self.no_binary.clear(),
                (true, ALL) => {
                    self.only_binary.clear();
                    self.no_binary.insert(name);
                }
                (true, _) => self.add(name),
                (false, NONE | ALL) => self.only_binary.clear(),
                (false, _) => {
                    self.no_binary.remove(&name);
                    self.only_binary.insert(name);
                }
            }
        }
    }

    pub(super) fn add(&mut self, normalized_name: String) {
        self.only_binary.remove(&normalized_name);
        self.no_binary.insert(normalized_name);
    }

    pub fn includes(&self, normalized_name: &str) -> bool {
        self.no_binary.contains(normalized_name)
            || (self.no_binary.contains(ALL) && !self.only_binary.contains(normalized_name))
    }

    /// The names, or `:all:`, that are built now and were not under `old`.
    pub fn beyond<'a>(&'a self, old: &'a Self) -> BTreeSet<&'a str> {
        let names = self.no_binary.iter().chain(&old.only_binary);
        let is_new = |name: &&str| self.includes(name) && !old.includes(name);
        names.map(String::as_str).filter(is_new).collect()
    }
}
