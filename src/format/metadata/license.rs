use crate::error::ParseError;
use crate::format::syntax::lines::is_space;
use crate::format::syntax::logic::{Logic, Term};
use crate::format::syntax::scanner::Scanner;
use crate::limits::Limits;
use crate::text::quote;
use spdx::identifiers::{EXCEPTIONS, LICENSES};
use std::str::FromStr;

/// An SPDX expression as PEP 639 allows it, such as `MIT OR Apache-2.0`.
///
/// Expressions are equal whatever their letter case, needless parentheses and order of operands.
#[derive(Clone, Debug)]
pub struct LicenseExpression {
    text: String,
    logic: Logic<License>,
}

crate::format::compared_by_meaning!(LicenseExpression, |expression| &expression.logic);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct License {
    id: String,
    exception: Option<&'static str>,
}

impl LicenseExpression {
    /// Parses under other limits than the defaults that [`str::parse`] uses.
    pub fn parse_with(text: &str, limits: &Limits) -> Result<Self, ParseError> {
        let logic = Logic::parse(text, "SPDX licence expression", text, limits)?;
        Ok(Self {
            text: text.trim().to_owned(),
            logic,
        })
    }

    /// The licences that it names, as SPDX spells them; a `LicenseRef-` suffix is in lower case.
    pub fn licenses(&self) -> Vec<&str> {
        self.logic
            .terms()
            .into_iter()
            .map(|license| license.id.as_str())
            .collect()
    }
}

impl Term for License {
    fn parse(scanner: &mut Scanner<'_>) -> Result<Self, String> {
        let id = match word(scanner) {
            "" => return Err(scanner.expected("a licence")),
            name => {
                license_id(name).ok_or_else(|| format!("{} is not an SPDX licence", quote(name)))?
            }
        };
        Self::skip_space(scanner);
        if !Self::eat_keyword(scanner, "with") {
            return Ok(Self {
                id,
                exception: None,
            });
        }
        Self::skip_space(scanner);
        let name = word(scanner);
        match EXCEPTIONS
            .iter()
            .find(|known| known.name.eq_ignore_ascii_case(name))
        {
            Some(known) => Ok(Self {
                id,
                exception: Some(known.name),
            }),
            None => Err(format!("{} is not an SPDX licence exception", quote(name))),
        }
    }

    fn skip_space(scanner: &mut Scanner<'_>) {
        scanner.take_while(is_space);
    }

    fn eat_keyword(scanner: &mut Scanner<'_>, keyword: &str) -> bool {
        scanner
            .attempt(|scanner| word(scanner).eq_ignore_ascii_case(keyword).then_some(()))
            .is_some()
    }
}

fn word<'a>(scanner: &mut Scanner<'a>) -> &'a str {
    scanner.take_while(|c| !is_space(c) && !matches!(c, '(' | ')'))
}

fn license_id(name: &str) -> Option<String> {
    if let Some(custom) = name.to_ascii_lowercase().strip_prefix("licenseref-") {
        let valid = custom
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '-'));
        return (valid && !custom.is_empty()).then(|| format!("LicenseRef-{custom}"));
    }
    let base = name.strip_suffix('+').unwrap_or(name);
    let known = LICENSES
        .iter()
        .find(|known| known.name.eq_ignore_ascii_case(base))?
        .name;
    // The spdx crate's list has a few entries of its own.
    let added =
        known == "NOASSERTION" || (known.starts_with("GFDL-") && known.ends_with("invariants"));
    (!added).then(|| format!("{known}{}", &name[base.len()..]))
}

impl FromStr for LicenseExpression {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::parse_with(text, &Limits::new())
    }
}
