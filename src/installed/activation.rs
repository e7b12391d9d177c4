//! Comparing activation scripts with the lines that releases of venv, virtualenv and uv write.
//!
//! Lines are compared, and not whole files, since Linux distributions backport single changes.

use super::reader::Reader;
use super::site::Site;
use super::{python, venv};
use crate::digest::{Algorithm, Hash};
use crate::error::Result;
use crate::format::{Version, lines};
use crate::limits::Limit;
use crate::source::files;
use foldhash::HashSet;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::LazyLock;

/// `tools/activation_digests.py` generates this table.
static KNOWN: LazyLock<Table> =
    LazyLock::new(|| Table::parse(include_str!("activation_digests.txt")));

/// The hex digits that the table keeps of each SHA-256.
const DIGEST_LENGTH: usize = 24;

#[derive(Default)]
struct Table {
    releases: Vec<Releases>,
    lines: HashSet<&'static str>,
    templates: Vec<Template>,
}

/// The releases of a tool whose lines are all in the table.
struct Releases {
    tool: &'static str,
    versions: RangeInclusive<Version>,
}

/// A line with a placeholder (the gap) that the tool fills in, such as the path of the environment.
struct Template {
    gap: Gap,
    is_quoted: bool,
    bytes_before: usize,
    bytes_after: usize,
    /// The digest of the text around the gap.
    digest: &'static str,
}

#[derive(Clone, Copy)]
enum Gap {
    /// The environment's folder.
    Path,
    /// The environment's sites, relative to the scripts folder and separated by colons.
    Sites,
    Prompt,
}

impl Table {
    fn parse(text: &'static str) -> Self {
        let mut table = Self::default();
        for row in text.lines() {
            let added = table.add_row(&Vec::from_iter(row.split(' ')));
            debug_assert!(added.is_some(), "{row}");
        }
        table
    }

    fn add_row(&mut self, words: &[&'static str]) -> Option<()> {
        match *words {
            ["releases", tool, first, last] => self.releases.push(Releases {
                tool,
                versions: first.parse().ok()?..=last.parse().ok()?,
            }),
            ["gap", gap, quoting, before, after, digest] => self.templates.push(Template {
                gap: match gap {
                    "path" => Gap::Path,
                    "sites" => Gap::Sites,
                    "prompt" => Gap::Prompt,
                    _ => return None,
                },
                is_quoted: quoting == "quoted",
                bytes_before: before.parse().ok()?,
                bytes_after: after.parse().ok()?,
                digest,
            }),
            ["lines", ref digests @ ..] => self.lines.extend(digests),
            _ => return None,
        }
        Some(())
    }
}

impl Template {
    /// The value in the gap, if the rest of the line matches this template.
    fn value_in<'a>(&self, script: &str, line: &'a str) -> Option<&'a str> {
        let (before, rest) = line.split_at_checked(self.bytes_before)?;
        let (value, after) = rest.split_at_checked(rest.len().checked_sub(self.bytes_after)?)?;
        let fits = is_literal(value, self.is_quoted)
            && digest(script, &format!("{before}\n{after}")) == self.digest;
        fits.then_some(value)
    }
}

impl Gap {
    fn accepts(self, value: &str, site: &Site, reader: &Reader<'_>) -> bool {
        match self {
            Self::Prompt => true,
            Self::Path => {
                let path = Path::new(value);
                let is_prefix = |path: &Path| reader.real_path(path).as_ref() == Some(&site.prefix);
                path.has_root() && site.possible_paths(path).any(|path| is_prefix(&path))
            }
            Self::Sites => value.split(':').all(|relative| {
                let path = files::normalize_path(&site.scripts().join(relative));
                Site::has_layout(&path) && path.ancestors().nth(3) == Some(&site.prefix)
            }),
        }
    }
}

/// Whether the value has no character that is special to any shell or to Python.
fn is_literal(value: &str, is_quoted: bool) -> bool {
    value.chars().all(|character| {
        character.is_alphanumeric()
            || "_-./+@:,=%".contains(character)
            || (is_quoted && " ()[]~".contains(character))
    })
}

fn digest(script: &str, text: &str) -> String {
    let hash = Hash::of_bytes(Algorithm::Sha256, format!("{script}\n{text}").as_bytes());
    let mut hex = hash.to_hex();
    hex.truncate(DIGEST_LENGTH);
    hex
}

pub(crate) struct UnknownLine {
    /// Lines are counted from 1.
    pub number: usize,
    pub text: String,
}

/// The first line of an activation script that no known release would write for this environment.
pub(crate) fn first_unknown_line(
    path: &Path,
    site: &Site,
    reader: &Reader<'_>,
) -> Result<Option<UnknownLine>> {
    let script = files::name_of(path).to_ascii_lowercase();
    let content = reader.read_unparsed(path, Limit::MetadataSize)?;
    for (index, line) in lines::without_ends(&String::from_utf8_lossy(&content)).enumerate() {
        reader.check()?;
        let line = line.trim_ascii();
        if line.is_empty() || KNOWN.lines.contains(digest(&script, line).as_str()) {
            continue;
        }
        let fits = |template: &Template| {
            let value = template.value_in(&script, line);
            value.is_some_and(|value| template.gap.accepts(value, site, reader))
        };
        if !KNOWN.templates.iter().any(fits) {
            return Ok(Some(UnknownLine {
                number: index + 1,
                text: line.to_owned(),
            }));
        }
    }
    Ok(None)
}

/// Whether the table has every line that the tool wrote for this environment, so that an unknown line must be
/// a later edit. This requires a known release, and a path and prompt that need no escaping.
pub(crate) fn are_all_lines_known(site: &Site, config: &venv::Config) -> bool {
    let needs_no_escape = |value: &str| value.is_ascii() && is_literal(value, true);
    let prompt = config.get("prompt").unwrap_or_default();
    needs_no_escape(&site.prefix.to_string_lossy())
        && needs_no_escape(prompt.trim_matches(['\'', '"']))
        && is_from_known_release(config)
}

fn is_from_known_release(config: &venv::Config) -> bool {
    let (tool, version) = if let Some(version) = config.get("uv") {
        ("uv", version.parse().ok())
    } else if let Some(version) = config.get("virtualenv") {
        ("virtualenv", version.parse().ok())
    } else {
        ("venv", python::release_in_config(config))
    };
    // A local version, such as Debian's `20.17.1+ds`, is not the published release.
    let Some(version) = version.filter(|version: &Version| !version.is_local()) else {
        return false;
    };
    let mut known = KNOWN.releases.iter();
    known.any(|releases| releases.tool == tool && releases.versions.contains(&version))
}
