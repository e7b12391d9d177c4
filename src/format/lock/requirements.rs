//! pip's requirements files.

use super::content::{Include, LockContent};
use super::error::LockError;
use super::options::{self, LineOption, OptionName};
use super::package::{LockedFile, LockedPackage, Pin, Scope};
use super::reference::{digests_in_fragment, fragment, prefixed_digest, version_at, wheel_at};
use super::source::PackageSource;
use super::via;
use crate::digest::Hash;
use crate::error::ParseError;
use crate::format::requirements::marker::Marker;
use crate::format::requirements::name::PackageName;
use crate::format::requirements::requirement::Requirement;
use crate::format::syntax::lines::{self, before, is_exotic_break};
use crate::limits::Limits;
use crate::text::quote;

/// How Python spells the encodings that UTF-8 reads rightly, without case and punctuation.
const READABLE_ENCODINGS: [&str; 4] = ["utf8", "utf8sig", "ascii", "usascii"];

pub(super) fn parse(text: &str, limits: &Limits) -> Result<LockContent, LockError> {
    check_declared_encoding(text)?;
    let mut parser = Parser {
        limits,
        line: 0,
        content: LockContent::default(),
    };
    // pip also ends a line at a form feed and the like, and with it a comment.
    let numbered = (1..).zip(lines::without_ends(text));
    let mut physical_lines = numbered
        .flat_map(|(number, line)| line.split(is_exotic_break).map(move |part| (number, part)));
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
        parser.line = number;
        parser.add_line(logical_line.trim())?;
    }
    parser.content.graph = via::edges(text);
    Ok(parser.content)
}

/// pip decodes a file as a comment in its first two lines says.
fn check_declared_encoding(text: &str) -> Result<(), LockError> {
    for (number, line) in (1..).zip(text.lines().take(2)) {
        let Some(encoding) = declared_encoding(line) else {
            continue;
        };
        let spelling = encoding.to_ascii_lowercase().replace(['-', '_'], "");
        if !READABLE_ENCODINGS.contains(&&*spelling) {
            let encoding = quote(encoding);
            let message =
                format!("its `coding:` line has pip read it as {encoding}; save it as UTF-8");
            return Err(LockError::new(number, message));
        }
    }
    Ok(())
}

fn declared_encoding(line: &str) -> Option<&str> {
    let mut after_each_word = line.strip_prefix('#')?.split("coding").skip(1);
    let value = after_each_word.find_map(|rest| rest.strip_prefix([':', '=']))?;
    let name = value
        .trim_start()
        .split(|c| !PackageName::allows(c))
        .next()?;
    (!name.is_empty()).then_some(name)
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

struct Parser<'a> {
    limits: &'a Limits,
    /// Where the logical line starts that is being read.
    line: usize,
    content: LockContent,
}

impl Parser<'_> {
    fn add_line(&mut self, line: &str) -> Result<(), LockError> {
        let options_start = if line.starts_with('-') {
            0
        } else {
            start_of_word(line, "--")
        };
        let (text, options) = line.split_at(options_start);
        let options = options::parse(options).map_err(|reason| self.error(reason))?;
        let text = text.trim();
        if text.is_empty() {
            return self.add_options(options);
        }
        // In a URL, a variable is a login, and has no say in what is locked.
        if before(text, &['@', '/', '\\']).contains("${") && !text.starts_with("${") {
            return Err(self.variable_error(text));
        }
        let added = hashes(&options).and_then(|hashes| self.add_requirement(text, hashes));
        added.map_err(|error| {
            if error.limit().is_none() && line.contains("${") {
                return self.variable_error(line);
            }
            LockError::of_value(self.line, &error)
        })
    }

    fn error(&self, message: impl Into<String>) -> LockError {
        LockError::new(self.line, message)
    }

    fn variable_error(&self, text: &str) -> LockError {
        self.error(format!(
            "{} has an environment variable, which is not expanded; write out its value",
            quote(text)
        ))
    }

    /// Of the options that stand alone, only includes and editable installs name projects.
    fn add_options(&mut self, mut options: Vec<LineOption>) -> Result<(), LockError> {
        for option in &options {
            match option.name {
                OptionName::Index => self.content.index = Some(option.value.clone()),
                OptionName::OtherIndex => self.content.other_indexes.push(option.value.clone()),
                OptionName::NoBinary => self.content.loosening.no_binary.push(option.value.clone()),
                OptionName::TrustedHost => self
                    .content
                    .loosening
                    .trusted_hosts
                    .push(option.value.clone()),
                _ => {}
            }
        }
        use OptionName::{Constraint, Editable, Requirement};
        options.retain(|option| matches!(option.name, Requirement | Constraint | Editable));
        if options.len() > 1 {
            return Err(self.error("pip obeys only one `-r`, `-c` or `-e` on a line"));
        }
        let Some(LineOption { name, value }) = options.pop() else {
            return Ok(());
        };
        if name == OptionName::Editable {
            return self
                .add_location(&value, Vec::new())
                .map_err(|error| LockError::of_value(self.line, &error));
        }
        if value.contains("${") {
            return Err(self.variable_error(&value));
        }
        self.content.includes.push(Include {
            file: value,
            line: self.line,
            is_constraints: name == OptionName::Constraint,
        });
        Ok(())
    }

    fn add_requirement(&mut self, text: &str, hashes: Vec<Hash>) -> Result<(), ParseError> {
        // A bare wheel name also reads as the name of a project, so it is tried first.
        let (location, _) = split_marker(text);
        if !location.contains('@') && wheel_at(without_extras(location)).is_some() {
            return self.add_location(text, hashes);
        }
        let requirement = match Requirement::parse_with(text, self.limits) {
            Ok(requirement) => requirement,
            Err(error) if error.limit().is_none() && is_path_or_url(location) => {
                return self.add_location(text, hashes);
            }
            Err(error) => return Err(error),
        };
        let name = requirement.name().clone();
        let marker = requirement.marker().cloned();
        match requirement.url() {
            Some(url) => self.add_located(name, url, marker, hashes)?,
            None => {
                let pin = Pin::requirement(requirement.specifiers().clone());
                self.add(name, pin, marker, hashes, PackageSource::DefaultIndex);
            }
        }
        Ok(())
    }

    /// A path or a URL, with any extras and marker after it.
    fn add_location(&mut self, text: &str, hashes: Vec<Hash>) -> Result<(), ParseError> {
        let (location, marker) = split_marker(text);
        let marker = marker.map(|marker| Marker::parse_with(marker, self.limits));
        let marker = marker.transpose()?;
        let mut location = without_extras(location);

        let mut name = egg_name(location);
        if let Some((before_url, url)) = location.split_once('@')
            && let Ok(given) = without_extras(before_url.trim()).parse()
        {
            name = Some(given);
            location = url.trim();
        }
        match name.or_else(|| Some(wheel_at(location)?.name)) {
            Some(name) => self.add_located(name, location, marker, hashes)?,
            None => self.content.unnamed_sources.push(location.to_owned()),
        }
        Ok(())
    }

    fn add_located(
        &mut self,
        name: PackageName,
        location: &str,
        marker: Option<Marker>,
        mut hashes: Vec<Hash>,
    ) -> Result<(), ParseError> {
        hashes.extend(digests_in_fragment(location)?);
        let pin = version_at(location, &name).map_or(Pin::Source, Pin::exact);
        self.add(name, pin, marker, hashes, PackageSource::at(location));
        Ok(())
    }

    fn add(
        &mut self,
        name: PackageName,
        pin: Pin,
        marker: Option<Marker>,
        hashes: Vec<Hash>,
        source: PackageSource,
    ) {
        let mut package = LockedPackage::new(name, pin, LockedFile::unnamed(hashes));
        package.source = source;
        package.scope = match marker {
            Some(marker) => Scope::Where(Box::new(marker)),
            None => Scope::Everywhere,
        };
        self.content.packages.push(package);
    }
}

/// In a URL, only a `;` with a space after it starts a marker.
fn split_marker(text: &str) -> (&str, Option<&str>) {
    let separator = if text.contains("://") { "; " } else { ";" };
    match text.split_once(separator) {
        Some((location, marker)) => (location.trim_end(), Some(marker)),
        None => (text, None),
    }
}

fn without_extras(location: &str) -> &str {
    match location.rsplit_once('[') {
        Some((path, _)) if location.ends_with(']') => path.trim_end(),
        _ => location,
    }
}

fn is_path_or_url(location: &str) -> bool {
    let first_part = before(location, &['<', '>', '=', '!']);
    first_part.contains(['/', '\\']) || location.starts_with('.')
}

/// The digests of the `--hash` options.
fn hashes(options: &[LineOption]) -> Result<Vec<Hash>, ParseError> {
    let mut hashes = Vec::new();
    for option in options {
        if option.name == OptionName::Hash {
            hashes.extend(prefixed_digest(&option.value)?);
        }
    }
    Ok(hashes)
}

/// The project that `#egg=name` names.
fn egg_name(url: &str) -> Option<PackageName> {
    let (_, name) = fragment(url).find(|(key, _)| *key == "egg")?;
    without_extras(name).parse().ok()
}
