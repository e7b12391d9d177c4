use crate::error::ParseError;
use crate::format::syntax::lines::{is_space, strip};
use crate::format::syntax::scanner::Scanner;
use crate::format::{Marker, PackageName, Specifiers};
use crate::limits::Limits;
use std::str::FromStr;

/// A PEP 508 requirement, accepted when Python's `packaging` accepts it. Equality is by meaning.
///
/// ```
/// use truewheel::Requirement;
///
/// let old: Requirement = "Zope.X (>=1,<2) ; extra == 'a_b'".parse()?;
/// assert_eq!(old, r#"zope-x<2,>=1.0; extra == "a-b""#.parse()?);
/// assert_eq!(old.marker().unwrap().extras(), ["a-b"]);
/// # Ok::<(), truewheel::ParseError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Requirement {
    text: String,
    name: PackageName,
    extras: Vec<PackageName>,
    specifiers: Specifiers,
    url: Option<String>,
    marker: Option<Marker>,
}

crate::format::compared_by_meaning!(Requirement, |r| (
    &r.name,
    &r.extras,
    &r.specifiers,
    &r.url,
    &r.marker
));

impl Requirement {
    /// Parses under other limits than the defaults that [`str::parse`] uses.
    pub fn parse_with(text: &str, limits: &Limits) -> Result<Self, ParseError> {
        let scanner = &mut Scanner::new(text);
        let mut requirement = Self::up_to_marker(scanner)
            .map_err(|reason| ParseError::new("requirement", text, reason))?;
        if scanner.eat(";") {
            requirement.marker = Some(Marker::parse(scanner.rest, "requirement", text, limits)?);
        }
        crate::format::syntax::scanner::check_size(text, limits)?;
        Ok(requirement)
    }

    fn up_to_marker(scanner: &mut Scanner<'_>) -> Result<Self, String> {
        let text = scanner.rest.trim().to_owned();
        let name = identifier(scanner).ok_or_else(|| scanner.expected("a project name"))?;
        let extras = if scanner.eat("[") {
            extras(scanner)?
        } else {
            Vec::new()
        };
        scanner.skip_blanks();
        let (specifiers, url) = if scanner.eat("@") {
            scanner.skip_blanks();
            match scanner.take_while(|c| !is_space(c)) {
                "" => return Err(scanner.expected("a URL")),
                url => (Specifiers::default(), Some(url.to_owned())),
            }
        } else {
            (specifiers(scanner)?, None)
        };
        scanner.skip_blanks();
        if !scanner.rest.is_empty() && !scanner.rest.starts_with(';') {
            return Err(scanner.expected("`;` or the end"));
        }
        Ok(Self {
            text,
            name,
            extras,
            specifiers,
            url,
            marker: None,
        })
    }

    /// The project that is required.
    pub fn name(&self) -> &PackageName {
        &self.name
    }

    /// The extras asked of that project, sorted and without repeats.
    pub fn extras(&self) -> &[PackageName] {
        &self.extras
    }

    /// The versions that are admitted.
    pub fn specifiers(&self) -> &Specifiers {
        &self.specifiers
    }

    /// The URL after `@`, as written: variables in it are not expanded.
    pub fn url(&self) -> Option<&str> {
        self.url.as_deref()
    }

    /// The condition after `;`.
    pub fn marker(&self) -> Option<&Marker> {
        self.marker.as_ref()
    }
}

/// A name and the blanks around it. Unlike a project's own name, `packaging` lets it end in `_`.
fn identifier(scanner: &mut Scanner<'_>) -> Option<PackageName> {
    scanner.skip_blanks();
    scanner.attempt(|scanner| {
        let name = scanner.take_while(PackageName::allows);
        scanner.skip_blanks();
        let valid =
            name.starts_with(|c: char| c.is_ascii_alphanumeric()) && !name.ends_with(['-', '.']);
        valid.then(|| PackageName::unchecked(name))
    })
}

fn extras(scanner: &mut Scanner<'_>) -> Result<Vec<PackageName>, String> {
    let mut extras = Vec::from_iter(identifier(scanner));
    while !extras.is_empty() && scanner.eat(",") {
        extras.push(identifier(scanner).ok_or_else(|| scanner.expected("the name of an extra"))?);
    }
    if !scanner.eat("]") {
        return Err(scanner.expected("`]`"));
    }
    extras.sort();
    extras.dedup();
    Ok(extras)
}

fn specifiers(scanner: &mut Scanner<'_>) -> Result<Specifiers, String> {
    let parenthesized = scanner.eat("(");
    let text = scanner.take_while(|c| !matches!(c, ';' | ')'));
    if parenthesized && !scanner.eat(")") {
        return Err(scanner.expected("`)`"));
    }
    // Stricter here than in Requires-Python: only the last clause may be empty, and none may be folded.
    let mut clauses = text
        .split(',')
        .map(|clause| clause.trim_matches([' ', '\t']))
        .peekable();
    while let Some(clause) = clauses.next() {
        if clause.is_empty() && clauses.peek().is_some() {
            return Err("a comma has no version clause before it".into());
        }
        if clause != strip(clause) {
            return Err("only spaces and tabs may surround a version clause".into());
        }
    }
    // On such text `packaging` reads an arbitrary version up to the next space, commas and all.
    if text.contains(|c| !matches!(c, '\t' | ' '..='~'))
        && let Some((_, arbitrary)) = text.split_once("===")
        && let Some((version, rest)) = strip(arbitrary).split_once(is_space)
        && version.contains(',')
        && !strip(rest).starts_with(',')
    {
        return Err("clauses beside `===` must be printable ASCII".into());
    }
    Specifiers::parse(text)
}

impl FromStr for Requirement {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::parse_with(text, &Limits::new())
    }
}
