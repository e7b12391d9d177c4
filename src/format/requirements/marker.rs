use crate::error::ParseError;
use crate::format::PackageName;
use crate::format::requirements::specifier::OPERATORS;
use crate::format::syntax::logic::{Logic, Term};
use crate::format::syntax::scanner::Scanner;
use crate::limits::Limits;
use std::collections::BTreeSet;
use std::str::FromStr;

/// A PEP 508 environment marker, such as `os_name == "nt" and extra == "cli"`.
///
/// Markers are equal whatever their quotes, spacing, needless parentheses and order of operands.
#[derive(Clone, Debug)]
pub struct Marker {
    text: String,
    logic: Logic<Comparison>,
}

crate::format::compared_by_meaning!(Marker, |marker| &marker.logic);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Comparison {
    left: Operand,
    operator: &'static str,
    right: Operand,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Operand {
    Variable(&'static str),
    Text(String),
}

impl Marker {
    pub(crate) fn parse_with(text: &str, limits: &Limits) -> Result<Self, ParseError> {
        Self::parse(text, "marker", text, limits)
    }

    /// Parses `text`, which ends `whole`.
    pub(crate) fn parse(
        text: &str,
        what: &str,
        whole: &str,
        limits: &Limits,
    ) -> Result<Self, ParseError> {
        Ok(Self {
            logic: Logic::parse(text, what, whole, limits)?,
            text: text.trim().to_owned(),
        })
    }

    /// The normalized names that `extra` is compared with, in order.
    pub fn extras(&self) -> Vec<&str> {
        Vec::from_iter(
            self.logic
                .terms()
                .into_iter()
                .filter_map(Comparison::extra)
                .collect::<BTreeSet<_>>(),
        )
    }

    /// Whether it is false everywhere unless an extra is asked for.
    pub fn needs_extra(&self) -> bool {
        !self
            .logic
            .holds(&|term| term.operator != "==" || term.extra().is_none())
    }
}

impl Comparison {
    fn extra(&self) -> Option<&str> {
        match (&self.left, self.operator, &self.right) {
            (Operand::Variable("extra"), "==" | "!=", Operand::Text(name)) if !name.is_empty() => {
                Some(name)
            }
            _ => None,
        }
    }
}

impl Term for Comparison {
    fn parse(scanner: &mut Scanner<'_>) -> Result<Self, String> {
        let mut left = Operand::parse(scanner)?;
        scanner.skip_blanks();
        let operator = operator(scanner).ok_or_else(|| scanner.expected("a comparison"))?;
        scanner.skip_blanks();
        let mut right = Operand::parse(scanner)?;
        if let (Operand::Variable("extra"), Operand::Text(name))
        | (Operand::Text(name), Operand::Variable("extra" | "extras" | "dependency_groups")) =
            (&mut left, &mut right)
        {
            *name = PackageName::unchecked(name).normalized().to_owned();
        }
        if matches!((&left, operator), (Operand::Text(_), "==" | "!=")) {
            (left, right) = (right, left);
        }
        Ok(Self {
            left,
            operator,
            right,
        })
    }

    fn skip_space(scanner: &mut Scanner<'_>) {
        scanner.skip_blanks();
    }

    fn eat_keyword(scanner: &mut Scanner<'_>, keyword: &str) -> bool {
        scanner
            .attempt(|scanner| (word(scanner) == keyword).then_some(()))
            .is_some()
    }
}

fn word<'a>(scanner: &mut Scanner<'a>) -> &'a str {
    scanner.take_while(|c| c.is_alphanumeric() || matches!(c, '_' | '.'))
}

fn operator(scanner: &mut Scanner<'_>) -> Option<&'static str> {
    scanner.attempt(|scanner| match word(scanner) {
        "" => scanner.eat_any(OPERATORS),
        "in" => Some("in"),
        "not" => (scanner.skip_blanks() && word(scanner) == "in").then_some("not in"),
        _ => None,
    })
}

impl Operand {
    fn parse(scanner: &mut Scanner<'_>) -> Result<Self, String> {
        let operand = scanner.attempt(|scanner| match scanner.eat_any(&["'", "\""]) {
            None => variable(word(scanner)).map(Self::Variable),
            Some(quote) => {
                let text = scanner.take_while(|c| !quote.starts_with(c));
                (scanner.eat(quote) && is_python_literal(text)).then(|| Self::Text(text.to_owned()))
            }
        });
        operand.ok_or_else(|| scanner.expected("a marker variable or a quoted string"))
    }
}

/// A variable's current name, from that or from the one it had in PEP 345.
fn variable(name: &str) -> Option<&'static str> {
    const VARIABLES: &[&[&str]] = &[
        &["python_version"],
        &["python_full_version"],
        &["os_name", "os.name"],
        &["sys_platform", "sys.platform"],
        &["platform_release"],
        &["platform_system"],
        &["platform_version", "platform.version"],
        &["platform_machine", "platform.machine"],
        &[
            "platform_python_implementation",
            "platform.python_implementation",
            "python_implementation",
        ],
        &["implementation_name"],
        &["implementation_version"],
        &["extra"],
        &["extras"],
        &["dependency_groups"],
    ];
    VARIABLES
        .iter()
        .find(|spellings| spellings.contains(&name))
        .map(|spellings| spellings[0])
}

/// `packaging` reads a quoted string as a Python literal, and so refuses a line break or a broken escape.
fn is_python_literal(text: &str) -> bool {
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        let digits = match character {
            '\n' | '\r' | '\0' => return false,
            '\\' => match characters.next() {
                None | Some('N' | '\0') => return false,
                Some('x') => 2,
                Some('u') => 4,
                Some('U') => 8,
                Some(_) => 0,
            },
            _ => 0,
        };
        if characters
            .by_ref()
            .take(digits)
            .filter(char::is_ascii_hexdigit)
            .count()
            < digits
        {
            return false;
        }
    }
    true
}

impl FromStr for Marker {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::parse_with(text, &Limits::new())
    }
}
