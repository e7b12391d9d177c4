//! pip's requirements files.

use super::error::LockError;
use super::package::{LockedFile, LockedPackage, Pin};
use super::reference::{digest, prefixed_digest, wheel_at};
use crate::digest::Hash;
use crate::error::ParseError;
use crate::format::requirements::name::PackageName;
use crate::format::requirements::requirement::Requirement;
use crate::format::syntax::lines::{self, before};
use crate::limits::Limits;

const QUOTES: [char; 2] = ['"', '\''];

/// What one requirements file says.
#[derive(Default)]
pub(crate) struct RequirementsFile {
    pub packages: Vec<LockedPackage>,
    pub includes: Vec<Include>,
}

/// A `-r FILE` option.
pub(crate) struct Include {
    pub file: String,
    pub line: usize,
}

impl RequirementsFile {
    pub fn parse(text: &str, limits: &Limits) -> Result<Self, LockError> {
        let mut file = Self::default();
        let mut physical_lines = (1..).zip(lines::without_ends(text));
        while let Some((number, first)) = physical_lines.next() {
            let mut logical_line = String::new();
            let mut last = without_comment(first);
            // A backslash at the end joins the next line.
            while let Some(continued) = last.trim_end().strip_suffix('\\') {
                logical_line.push_str(continued);
                let (_, next) = physical_lines.next().unwrap_or_default();
                last = without_comment(next);
            }
            logical_line.push_str(last);
            file.add_line(logical_line.trim(), number, limits)?;
        }
        Ok(file)
    }

    fn add_line(&mut self, content: &str, line: usize, limits: &Limits) -> Result<(), LockError> {
        if content.starts_with('-') {
            self.add_option(content, line);
        } else if !content.is_empty() {
            let package = package(content, limits);
            self.packages
                .extend(package.map_err(|error| LockError::of_value(line, &error))?);
        }
        Ok(())
    }

    /// Of the options that stand alone, only includes and editable installs name projects.
    fn add_option(&mut self, content: &str, line: usize) {
        if let Some(file) = argument(content, "--requirement", "-r") {
            let file = file.to_owned();
            self.includes.push(Include { file, line });
        } else if let Some(location) = argument(content, "--editable", "-e")
            && let Some(name) = egg_name(location)
        {
            self.packages.push(LockedPackage {
                name,
                pin: Pin::Source,
                files: Vec::new(),
            });
        }
    }
}

fn without_comment(line: &str) -> &str {
    &line[..start_of_word(line, "#")]
}

/// Where the first word that starts with an ASCII `prefix` is, or else the end of the text.
fn start_of_word(text: &str, prefix: &str) -> usize {
    for offset in memchr::memchr_iter(prefix.as_bytes()[0], text.as_bytes()) {
        let starts_word = offset == 0 || text[..offset].ends_with(char::is_whitespace);
        if starts_word && text[offset..].starts_with(prefix) {
            return offset;
        }
    }
    text.len()
}

/// The argument of an option, if the line is that option.
fn argument<'a>(line: &'a str, long: &str, short: &str) -> Option<&'a str> {
    let rest = line
        .strip_prefix(long)
        .or_else(|| line.strip_prefix(short))?;
    Some(rest.trim_start_matches('=').trim().trim_matches(QUOTES))
}

/// The package of a line that is no option. A path that names no project gives `None`.
fn package(content: &str, limits: &Limits) -> Result<Option<LockedPackage>, ParseError> {
    let (text, options) = content.split_at(start_of_word(content, "--"));
    let text = text.trim();
    let hashes = hash_options(options)?;

    // A bare wheel name also reads as the name of a project, so it is tried first.
    let first_word = before(text, &[';', ' ']);
    if wheel_at(first_word).is_some() {
        return located_package(egg_name(first_word), first_word, hashes);
    }
    let requirement = match Requirement::parse_with(text, limits) {
        Ok(requirement) => requirement,
        Err(error) if error.limit().is_none() && is_path_or_url(first_word) => {
            return located_package(egg_name(first_word), first_word, hashes);
        }
        Err(error) => return Err(error),
    };
    let name = requirement.name().clone();
    if let Some(url) = requirement.url() {
        return located_package(Some(name), url, hashes);
    }
    Ok(Some(LockedPackage {
        name,
        pin: Pin::requirement(requirement.specifiers().clone()),
        files: unnamed_file(hashes),
    }))
}

fn is_path_or_url(word: &str) -> bool {
    word.contains(['/', '\\']) || word.starts_with('.')
}

/// The package at a path or a URL. Without a `name` it has that of the wheel, if it is one.
fn located_package(
    mut name: Option<PackageName>,
    location: &str,
    mut hashes: Vec<Hash>,
) -> Result<Option<LockedPackage>, ParseError> {
    for (algorithm, hex) in fragment(location) {
        hashes.extend(digest(algorithm, hex)?);
    }
    let mut pin = Pin::Source;
    if let Some(wheel) = wheel_at(location) {
        name = name.or(Some(wheel.name));
        pin = Pin::exact(wheel.version);
    }
    let files = unnamed_file(hashes);
    Ok(name.map(|name| LockedPackage { name, pin, files }))
}

/// The file that the digests of a line stand for, if it has any.
fn unnamed_file(hashes: Vec<Hash>) -> Vec<LockedFile> {
    if hashes.is_empty() {
        return Vec::new();
    }
    vec![LockedFile {
        name: None,
        canonical_name: None,
        hashes: hashes.into(),
    }]
}

/// The digests of the `--hash` options.
fn hash_options(options: &str) -> Result<Vec<Hash>, ParseError> {
    let mut hashes = Vec::new();
    let mut words = options
        .split(|c: char| c.is_whitespace() || c == '=')
        .filter(|word| !word.is_empty());
    while let Some(word) = words.next() {
        if word == "--hash" {
            let value = words.next().unwrap_or_default();
            hashes.extend(prefixed_digest(value.trim_matches(QUOTES))?);
        }
    }
    Ok(hashes)
}

/// The keys and values after a URL's `#`.
fn fragment(url: &str) -> impl Iterator<Item = (&str, &str)> {
    let (_, fragment) = url.split_once('#').unwrap_or_default();
    fragment.split('&').filter_map(|pair| pair.split_once('='))
}

/// The project that `#egg=name` names.
fn egg_name(url: &str) -> Option<PackageName> {
    let (_, name) = fragment(url).find(|(key, _)| *key == "egg")?;
    name.parse().ok()
}
