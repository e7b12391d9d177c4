//! pip's requirements files: the packages, includes and options that their lines stand for.

use super::content::{Directive, Edge, Include, LockContent, PackageLine};
use super::error::LockError;
use super::file_reference::{
    Digests, digests_in_fragment, fragment, is_sdist, version_at, wheel_at,
};
use super::install_options::OptionLine;
use super::package::{LockedPackage, Pin, Scope};
use super::pip_syntax::{LineOption, LogicalLine, OptionName, logical_lines, parse_options};
use super::source::PackageSource;
use crate::error::ParseError;
use crate::format::syntax::lines::{self, before, is_space, strip};
use crate::format::{Marker, PackageName, Requirement};
use crate::limits::Limits;
use crate::text::quote;

/// Python's names for the encodings that can be read as UTF-8, in lower case and without
/// punctuation.
const READABLE_ENCODINGS: [&str; 4] = ["utf8", "utf8sig", "ascii", "usascii"];

pub(super) fn parse(text: &str, limits: &Limits) -> Result<LockContent, LockError> {
    check_declared_encoding(text)?;
    let mut parser = Parser {
        limits,
        line: 0,
        content: LockContent::default(),
    };
    for line in logical_lines(text) {
        parser.add_line(&line?)?;
    }
    parser.content.graph = via_edges(text, &mut parser.content.purposes.requested);
    Ok(parser.content)
}

/// Refuses a `coding:` comment in the first two lines that makes pip decode the file in another
/// way. When pip looks for this comment, only LF ends a line.
fn check_declared_encoding(text: &str) -> Result<(), LockError> {
    for (number, line) in (1..).zip(text.lines().take(2)) {
        let Some(encoding) = declared_encoding(line) else {
            continue;
        };
        let spelling = encoding.to_ascii_lowercase().replace(['-', '_'], "");
        if !READABLE_ENCODINGS.contains(&&*spelling) {
            let encoding = quote(encoding);
            let message =
                format!("its `coding:` line makes pip read it as {encoding}; save it as UTF-8");
            return Err(LockError::new(number, message));
        }
    }
    Ok(())
}

/// The first match of `coding[:=]\s*([-\w.]+)` in a comment.
fn declared_encoding(line: &str) -> Option<&str> {
    let comment = line.strip_prefix('#')?;
    comment.match_indices("coding").find_map(|(offset, word)| {
        let value = comment[offset + word.len()..].strip_prefix([':', '='])?;
        let value = value.trim_start_matches([' ', '\t', '\r', '\x0b', '\x0c']);
        let name = value.split(|c| !PackageName::allows(c)).next()?;
        (!name.is_empty()).then_some(name)
    })
}

/// Splits a line before its first option. pip needs a space there, and uv takes a tab before `--`.
fn split_at_options(line: &str) -> (&str, &str) {
    let starts_option = |&offset: &usize| {
        let (before, rest) = line.split_at(offset);
        before.is_empty()
            || before.ends_with(' ')
            || (before.ends_with(is_space) && rest.starts_with("--"))
    };
    let start = memchr::memchr_iter(b'-', line.as_bytes()).find(starts_option);
    let (text, options) = line.split_at(start.unwrap_or(line.len()));
    (strip(text), options)
}

/// The target of `-e`, if it has a marker or a `name @` as uv writes them. pip reads only its first word.
fn editable_of_several_words(line: &str) -> Option<&str> {
    let mut spellings = ["-e ", "--editable ", "--editable="].iter();
    let target = strip(spellings.find_map(|option| line.strip_prefix(option))?);
    let (first, rest) = target.split_once(' ')?;
    let is_continued = first.ends_with(';') || strip(rest).starts_with([';', '@']);
    let is_plain = !first.contains(['"', '\'', '\\']) && split_at_options(target).1.is_empty();
    (is_continued && is_plain).then_some(target)
}

struct Parser<'a> {
    limits: &'a Limits,
    /// The number of the logical line that is being read.
    line: usize,
    content: LockContent,
}

impl Parser<'_> {
    fn add_line(&mut self, line: &LogicalLine) -> Result<(), LockError> {
        self.line = line.number;
        if let Some(target) = editable_of_several_words(&line.text) {
            return self.add_editable(target);
        }
        let (text, options) = split_at_options(&line.text);
        let mut options = parse_options(options).map_err(|reason| self.error(reason))?;
        if !text.is_empty() {
            self.add_requirement_line(text, &options)?;
            // pip applies these two options globally, even on a requirement's line.
            options.retain(|it| matches!(it.name, OptionName::NoBinary | OptionName::OnlyBinary));
        } else if options.iter().any(names_a_file) {
            return self.add_file_line(options);
        }
        self.check_places(&options)?;
        if !options.is_empty() {
            self.content.directives.push(Directive::Options(OptionLine {
                options,
                is_skipped_by_uv: line.is_skipped_by_uv,
            }));
        }
        Ok(())
    }

    fn add_requirement_line(
        &mut self,
        text: &str,
        options: &[LineOption],
    ) -> Result<(), LockError> {
        // In a URL, a variable stands for credentials, and does not affect what is locked.
        if before(text, &['@', '/', '\\']).contains("${") && !text.starts_with("${") {
            return Err(self.variable_error(text));
        }
        // uv obeys any option after a digest, and takes one after a path as part of the path.
        let has_hash = options.iter().any(|it| it.name == OptionName::Hash);
        let is_foreign =
            |it: &LineOption| !matches!(it.name, OptionName::Hash | OptionName::BuildSetting);
        if (has_hash || is_path_or_url(text)) && options.iter().any(is_foreign) {
            return Err(self.error(
                "pip and uv disagree about an option beside this requirement; \
                 put the option on a line of its own",
            ));
        }
        let added = digests(options).and_then(|digests| self.add_requirement(text, digests));
        added.map_err(|error| {
            let values = options.iter().map(|option| option.value.as_str());
            match values.chain([text]).find(|it| it.contains("${")) {
                Some(text) if error.limit().is_none() => self.variable_error(text),
                _ => LockError::of_value(self.line, &error),
            }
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

    /// Refuses a line whose indexes and `--find-links` pip and uv would read differently.
    fn check_places(&self, options: &[LineOption]) -> Result<(), LockError> {
        let named = |name| options.iter().filter(move |option| option.name == name);
        if named(OptionName::Index).count() > 1 || named(OptionName::FindLinks).count() > 1 {
            return Err(self.error("pip obeys only one `-i` and one `-f` on a line"));
        }
        for option in named(OptionName::FindLinks) {
            self.check_path(&option.value)?;
        }
        Ok(())
    }

    fn check_path(&self, path: &str) -> Result<(), LockError> {
        if path.contains('#') && !path.contains("://") {
            return Err(self.error("uv ends this path at its `#`, and pip does not"));
        }
        Ok(())
    }

    /// Adds a line that has `-r`, `-c` or `-e`.
    fn add_file_line(&mut self, mut options: Vec<LineOption>) -> Result<(), LockError> {
        if options.iter().any(|it| it.name == OptionName::Editable) {
            options.retain(|it| !matches!(it.name, OptionName::BuildSetting | OptionName::Hash));
        }
        let Ok([LineOption { name, value }]) = <[_; 1]>::try_from(options) else {
            return Err(self.error(
                "pip obeys only one `-r`, `-c` or `-e` on a line, and no other option beside it",
            ));
        };
        if name == OptionName::Editable {
            return self.add_editable(&value);
        }
        if value.contains("${") {
            return Err(self.variable_error(&value));
        }
        self.check_path(&value)?;
        self.content.directives.push(Directive::Include(Include {
            file: value,
            line: self.line,
            is_constraints: name == OptionName::Constraint,
        }));
        Ok(())
    }

    fn add_editable(&mut self, target: &str) -> Result<(), LockError> {
        self.add_location(target, Digests::default())
            .map_err(|error| LockError::of_value(self.line, &error))
    }

    fn add_requirement(&mut self, text: &str, digests: Digests) -> Result<(), ParseError> {
        // A bare wheel or sdist file name is also a valid project name, so test for a file first.
        let (location, _) = split_marker(text);
        let file = without_extras(location);
        if !location.contains('@') && (wheel_at(file).is_some() || is_sdist(file)) {
            return self.add_location(text, digests);
        }
        let requirement = match Requirement::parse_with(text, self.limits) {
            Ok(requirement) => requirement,
            Err(error) if error.limit().is_none() && is_path_or_url(location) => {
                return self.add_location(text, digests);
            }
            Err(error) => return Err(error),
        };
        let name = requirement.name().clone();
        let marker = requirement.marker().cloned();
        match requirement.url() {
            Some(url) => self.add_named_location(name, url, marker, digests)?,
            None => {
                let pin = Pin::requirement(requirement.specifiers().clone());
                self.add(name, pin, marker, digests, PackageSource::DefaultIndex);
            }
        }
        Ok(())
    }

    /// Adds a path or a URL, with any extras and marker after it.
    fn add_location(&mut self, text: &str, digests: Digests) -> Result<(), ParseError> {
        let (location, marker) = split_marker(text);
        let marker = marker.map(|marker| Marker::parse_with(marker, self.limits));
        let marker = marker.transpose()?;
        let mut location = without_extras(location);

        // pip goes by a wheel's own name, whatever `#egg=` says.
        let mut name = wheel_at(location)
            .map(|it| it.name)
            .or_else(|| egg_name(location));
        if let Some((before_url, url)) = location.split_once('@')
            && let Ok(given) = without_extras(before_url.trim()).parse()
        {
            name = Some(given);
            location = url.trim();
        }
        match name {
            Some(name) => self.add_named_location(name, location, marker, digests)?,
            None => self.content.unnamed_sources.push(location.to_owned()),
        }
        Ok(())
    }

    fn add_named_location(
        &mut self,
        name: PackageName,
        location: &str,
        marker: Option<Marker>,
        mut digests: Digests,
    ) -> Result<(), ParseError> {
        if wheel_at(location).is_some_and(|wheel| wheel.name != name) {
            let reason = format!("it does not belong to the project {name}");
            return Err(ParseError::new("wheel", location, reason));
        }
        digests.strong.extend(digests_in_fragment(location)?);
        let pin = version_at(location, &name).map_or(Pin::Source, Pin::exact);
        self.add(name, pin, marker, digests, PackageSource::at(location));
        Ok(())
    }

    fn add(
        &mut self,
        name: PackageName,
        pin: Pin,
        marker: Option<Marker>,
        digests: Digests,
        source: PackageSource,
    ) {
        let mut package = LockedPackage::with_digests(name, pin, digests);
        if let PackageSource::Url(url) | PackageSource::Repository(url) = &source {
            let subdirectory = fragment(url).find(|(key, _)| *key == "subdirectory");
            package.subdirectory = subdirectory.map(|(_, folder)| folder.into());
        }
        package.source = source;
        package.scope = match marker {
            Some(marker) => Scope::Where(Box::new(marker)),
            None => Scope::Everywhere,
        };
        let line = PackageLine::new(package.name(), package.version(), self.line);
        self.content.lines.push(line);
        self.content.packages.push(package);
    }
}

fn names_a_file(option: &LineOption) -> bool {
    use OptionName::{Constraint, Editable, Requirement};
    matches!(option.name, Requirement | Constraint | Editable)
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
fn digests(options: &[LineOption]) -> Result<Digests, ParseError> {
    let mut digests = Digests::default();
    for option in options {
        if option.name == OptionName::Hash {
            digests.add_prefixed(&option.value)?;
        }
    }
    Ok(digests)
}

/// The project that `#egg=name` names.
fn egg_name(url: &str) -> Option<PackageName> {
    let (_, name) = fragment(url).find(|(key, _)| *key == "egg")?;
    without_extras(name).parse().ok()
}

/// The graph in the `# via` comments, where pip-compile and uv say what needs each requirement. A
/// file without such comments has none. What an input file asks for goes into `requested`.
fn via_edges(text: &str, requested: &mut Vec<PackageName>) -> Option<Vec<Edge>> {
    let mut edges = None;
    let mut dependency: Option<PackageName> = None;
    let mut is_in_list = false;
    for line in lines::without_ends(text) {
        let (code, comment) = line.split_once('#').unwrap_or((line, ""));
        if code.starts_with(PackageName::allows) {
            dependency = PackageName::at_start_of(code);
            is_in_list = false;
        }
        let dependents = match comment.strip_prefix(" via") {
            Some(rest) => rest,
            None if is_in_list && comment.starts_with("  ") => comment,
            None => continue,
        };
        let Some(dependency) = &dependency else {
            continue;
        };
        is_in_list = true;
        let edges = edges.get_or_insert_with(Vec::new);
        let dependents = dependents.split(',').map(str::trim_start);
        if dependents.clone().any(|it| it.starts_with("-r ")) {
            requested.push(dependency.clone());
        }
        for dependent in dependents.filter_map(PackageName::at_start_of) {
            edges.push(Edge {
                dependency: dependency.clone(),
                dependent,
                version: None,
                marker: None,
                is_for_development: false,
            });
        }
    }
    edges
}
