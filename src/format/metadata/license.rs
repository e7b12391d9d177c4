//! SPDX licence expressions.

use crate::error::ParseError;
use crate::format::syntax::bool_expr::{BoolExpr, Grammar};
use crate::format::syntax::lines::is_space;
use crate::format::syntax::value::{Scanner, check_size, compared_by_meaning, parsed_under_limits};
use crate::limits::Limits;
use crate::text::quote;
use spdx::identifiers::{EXCEPTIONS, LICENSES};
use std::borrow::Cow;

/// The id of a licence that SPDX does not list starts with this.
const CUSTOM_PREFIX: &str = "LicenseRef-";

/// A licence's id as SPDX spells it. Most are borrowed from the SPDX list.
type LicenseId = Cow<'static, str>;

/// An SPDX expression as PEP 639 allows it, such as `MIT OR Apache-2.0`. It displays and is
/// serialized as it was written.
///
/// Expressions are equal whatever their letter case, needless parentheses and order of operands.
#[derive(Clone, Debug)]
pub struct LicenseExpression {
    text: Box<str>,
    /// The canonical form, used for equality and hashing.
    canonical: String,
    ids: Vec<LicenseId>,
}

compared_by_meaning!(LicenseExpression, canonical);
parsed_under_limits!(LicenseExpression);

impl LicenseExpression {
    /// Parses under other limits than the defaults that [`str::parse`] uses.
    pub fn parse_with(text: &str, limits: &Limits) -> Result<Self, ParseError> {
        check_size(text, limits)?;
        let expression = BoolExpr::parse(text, LicenseGrammar, limits)
            .map_err(|error| error.about("SPDX license expression", text))?;
        let mut canonical = String::with_capacity(text.len());
        expression.write_canonical(&mut canonical, License::write_canonical);
        let mut ids = Vec::new();
        expression.for_each_term(&mut |license| ids.push(license.id.clone()));
        Ok(Self {
            text: text.trim().into(),
            canonical,
            ids,
        })
    }

    /// The text that was parsed.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The licences in the expression, as SPDX spells them. A `LicenseRef-` suffix is in lower
    /// case.
    pub fn licenses(&self) -> Vec<&str> {
        self.ids.iter().map(Cow::as_ref).collect()
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct License {
    id: LicenseId,
    exception: Option<&'static str>,
}

impl License {
    fn write_canonical(&self, out: &mut String) {
        out.push_str(&self.id);
        if let Some(exception) = self.exception {
            out.push_str(" WITH ");
            out.push_str(exception);
        }
    }
}

struct LicenseGrammar;

impl<'a> Grammar<'a> for LicenseGrammar {
    type Term = License;

    fn term(&self, scanner: &mut Scanner<'a>) -> Result<License, String> {
        let id = license_id(scanner)?;
        self.skip_space(scanner);
        let mut exception = None;
        if self.eat_keyword(scanner, "with") {
            self.skip_space(scanner);
            exception = Some(exception_id(scanner)?);
        }
        Ok(License { id, exception })
    }

    fn skip_space(&self, scanner: &mut Scanner<'a>) {
        scanner.take_while(is_space);
    }

    fn eat_keyword(&self, scanner: &mut Scanner<'a>, keyword: &str) -> bool {
        let mut ahead = *scanner;
        word(&mut ahead).eq_ignore_ascii_case(keyword) && scanner.eat(keyword)
    }
}

fn word<'a>(scanner: &mut Scanner<'a>) -> &'a str {
    scanner.take_while(|c| !is_space(c) && !matches!(c, '(' | ')'))
}

fn license_id(scanner: &mut Scanner<'_>) -> Result<LicenseId, String> {
    let name = word(scanner);
    if name.is_empty() {
        return Err(scanner.expected("a license"));
    }
    custom_id(name)
        .map(Cow::Owned)
        .or_else(|| listed_id(name))
        .ok_or_else(|| format!("{} is not an SPDX license", quote(name)))
}

fn custom_id(name: &str) -> Option<String> {
    let mut scanner = Scanner::new(name);
    if !scanner.eat(CUSTOM_PREFIX) {
        return None;
    }
    let suffix = scanner.take_while(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '-'));
    if suffix.is_empty() || !scanner.rest().is_empty() {
        return None;
    }
    Some(format!("{CUSTOM_PREFIX}{}", suffix.to_ascii_lowercase()))
}

/// Finds an id in the SPDX list, and keeps a `+` for "or later".
fn listed_id(name: &str) -> Option<LicenseId> {
    let base = name.strip_suffix('+').unwrap_or(name);
    let id = look_up(base)?;
    // The spdx crate lists a few ids that are not SPDX licences.
    if id == "NOASSERTION" || (id.starts_with("GFDL-") && id.ends_with("invariants")) {
        return None;
    }
    if name.ends_with('+') {
        return Some(Cow::Owned(format!("{id}+")));
    }
    Some(Cow::Borrowed(id))
}

/// Finds an id in any letter case. The list is sorted, so only ids with its initial are tried.
fn look_up(name: &str) -> Option<&'static str> {
    let first = name.chars().next()?;
    for initial in [first.to_ascii_uppercase(), first.to_ascii_lowercase()] {
        let start = LICENSES.partition_point(|known| known.name.chars().next() < Some(initial));
        let found = LICENSES[start..]
            .iter()
            .take_while(|known| known.name.starts_with(initial))
            .find(|known| known.name.eq_ignore_ascii_case(name));
        if let Some(known) = found {
            return Some(known.name);
        }
    }
    None
}

fn exception_id(scanner: &mut Scanner<'_>) -> Result<&'static str, String> {
    let name = word(scanner);
    let mut ids = EXCEPTIONS.iter().map(|known| known.name);
    ids.find(|id| id.eq_ignore_ascii_case(name))
        .ok_or_else(|| format!("{} is not an SPDX license exception", quote(name)))
}
