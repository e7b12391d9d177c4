//! PEP 508 requirements. The modules have their parts: names, versions, specifiers and markers.

mod comparison;
pub(crate) mod divergence;
pub(super) mod marker;
pub(super) mod marker_environment;
pub(super) mod name;
pub(crate) mod pinned;
pub(super) mod specifier;
pub(super) mod version;
pub(super) mod version_parts;

use crate::error::ParseError;
use crate::format::syntax::lines::{is_space, strip};
use crate::format::syntax::value::{
    Scanner, SourceText, check_size, compared_by_meaning, parsed_under_limits,
};
use crate::limits::Limits;
use divergence::Divergence;
use marker::{Marker, MarkerError};
use marker_environment::MarkerEnvironment;
use name::PackageName;
use specifier::Specifiers;
use std::sync::Arc;

/// A PEP 508 requirement, accepted when Python's `packaging` accepts it. It displays and is
/// serialized as it was written, and equality is by meaning. A clone shares its parts.
#[derive(Clone, Debug)]
pub struct Requirement {
    text: SourceText,
    parts: Arc<RequirementParts>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct RequirementParts {
    name: PackageName,
    extras: Box<[PackageName]>,
    specifiers: Specifiers,
    url: Option<Box<str>>,
    marker: Option<Marker>,
}

compared_by_meaning!(Requirement, parts);
parsed_under_limits!(Requirement);

impl Requirement {
    /// Parses under other limits than the defaults that [`str::parse`] uses.
    pub fn parse_with(text: &str, limits: &Limits) -> Result<Self, ParseError> {
        check_size(text, limits)?;
        let source = SourceText::new(text);
        let scanner = &mut Scanner::new(&source);
        let mut parts = up_to_marker(&source, scanner)
            .map_err(|reason| ParseError::new("requirement", text, reason))?;
        if scanner.eat(";") {
            let marker = Marker::parse(&source.part(scanner.rest()), limits);
            parts.marker = Some(marker.map_err(|error| error.about("requirement", text))?);
        }
        Ok(Self {
            text: source.part(source.trim()),
            parts: Arc::new(parts),
        })
    }

    /// The text that was parsed.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The project that is required.
    pub fn name(&self) -> &PackageName {
        &self.parts.name
    }

    /// The extras that are asked of the project, sorted and without repeats.
    pub fn extras(&self) -> &[PackageName] {
        &self.parts.extras
    }

    /// The versions that are admitted.
    pub fn specifiers(&self) -> &Specifiers {
        &self.parts.specifiers
    }

    /// The URL after `@`, as written: variables in it are not expanded.
    pub fn url(&self) -> Option<&str> {
        self.parts.url.as_deref()
    }

    /// The condition after `;`.
    pub fn marker(&self) -> Option<&Marker> {
        self.parts.marker.as_ref()
    }

    /// Whether the requirement has no marker, or one that [holds](Marker::evaluate) in an
    /// environment.
    pub fn applies_in(&self, environment: &MarkerEnvironment) -> Result<bool, MarkerError> {
        match self.marker() {
            Some(marker) => marker.evaluate(environment),
            None => Ok(true),
        }
    }

    /// The first part of the requirement that pip and uv read differently.
    pub(crate) fn divergence(&self) -> Option<Divergence> {
        let mut names = self.extras().iter().chain([self.name()]);
        let in_names = names.find_map(|name| divergence::of_name(name.as_str()));
        let in_version = match self.url() {
            Some(url) => divergence::of_url(url),
            None if self.specifiers().is_empty() => {
                divergence::of_bare_requirement(self.as_str(), self.name().as_str())
            }
            None => divergence::of_specifiers(self.specifiers()),
        };
        let in_marker = self.marker().and_then(|marker| marker.divergence);
        in_names.or(in_version).or(in_marker)
    }
}

/// Parses all that comes before `;`. The error says what is wrong.
fn up_to_marker(
    source: &SourceText,
    scanner: &mut Scanner<'_>,
) -> Result<RequirementParts, String> {
    let Some(name) = identifier(scanner) else {
        return Err(scanner.expected("a project name"));
    };
    let extras = extras(scanner)?;
    scanner.skip_blanks();
    let url = url(scanner)?;
    let specifiers = match url {
        Some(_) => Specifiers::default(),
        None => Specifiers::parse(source.part(version_clauses(scanner)?))?,
    };
    scanner.skip_blanks();
    if !scanner.rest().is_empty() && !scanner.rest().starts_with(';') {
        return Err(scanner.expected("`;` or the end"));
    }
    Ok(RequirementParts {
        name,
        extras: extras.into(),
        specifiers,
        url: url.map(Box::from),
        marker: None,
    })
}

/// Takes a name and the blanks around it. `packaging` lets this name end in `_`, unlike a project's
/// own.
fn identifier(scanner: &mut Scanner<'_>) -> Option<PackageName> {
    scanner.skip_blanks();
    scanner.attempt(|scanner| {
        let name = scanner.take_while(PackageName::allows);
        if !name.starts_with(|c: char| c.is_ascii_alphanumeric()) || name.ends_with(['-', '.']) {
            return None;
        }
        scanner.skip_blanks();
        Some(PackageName::unchecked(name))
    })
}

/// Takes the extras in brackets, if those come next.
fn extras(scanner: &mut Scanner<'_>) -> Result<Vec<PackageName>, String> {
    let mut extras = Vec::new();
    if !scanner.eat("[") {
        return Ok(extras);
    }
    if let Some(first) = identifier(scanner) {
        extras.push(first);
        while scanner.eat(",") {
            let Some(next) = identifier(scanner) else {
                return Err(scanner.expected("the name of an extra"));
            };
            extras.push(next);
        }
    }
    if !scanner.eat("]") {
        return Err(scanner.expected("`]`"));
    }
    extras.sort();
    extras.dedup();
    Ok(extras)
}

/// Takes the URL after `@`, if that comes next.
fn url<'a>(scanner: &mut Scanner<'a>) -> Result<Option<&'a str>, String> {
    if !scanner.eat("@") {
        return Ok(None);
    }
    scanner.skip_blanks();
    match scanner.take_while(|c| !is_space(c)) {
        "" => Err(scanner.expected("a URL")),
        url => Ok(Some(url)),
    }
}

/// Takes the version clauses, and gives their text without any parentheses around it.
fn version_clauses<'a>(scanner: &mut Scanner<'a>) -> Result<&'a str, String> {
    let is_parenthesized = scanner.eat("(");
    let text = scanner.take_while(|c| !matches!(c, ';' | ')'));
    if is_parenthesized && !scanner.eat(")") {
        return Err(scanner.expected("`)`"));
    }
    // `packaging` is stricter here than in Requires-Python: only the last clause may be empty, and
    // none may span lines.
    let mut follows_empty_clause = false;
    for piece in text.split([',']) {
        if follows_empty_clause {
            return Err("a comma has no version clause before it".into());
        }
        let clause = piece.trim_matches([' ', '\t']);
        if clause.starts_with(is_space) || clause.ends_with(is_space) {
            return Err("only spaces and tabs may surround a version clause".into());
        }
        follows_empty_clause = clause.is_empty();
    }
    if is_misread_by_packaging(text) {
        return Err("clauses beside `===` must be printable ASCII".into());
    }
    Ok(strip(text))
}

/// In text that is not printable ASCII, `packaging` reads the version after `===` up to the next
/// space, commas and all.
fn is_misread_by_packaging(clauses: &str) -> bool {
    if clauses.chars().all(|c| matches!(c, '\t' | ' '..='~')) {
        return false;
    }
    let Some((_, arbitrary)) = clauses.split_once("===") else {
        return false;
    };
    let Some((version, rest)) = strip(arbitrary).split_once(is_space) else {
        return false;
    };
    version.contains(',') && !strip(rest).starts_with(',')
}
