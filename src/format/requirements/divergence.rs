//! Requirements that `packaging` accepts, and that pip and uv do not treat alike.

use super::comparison::{Comparison, Operand, Relation};
use super::marker_environment::MarkerVariable;
use super::specifier::{Clause, Operator, Specifiers};
use super::version_parts::parse_version;
use crate::format::syntax::bool_expr::{BoolExpr, Connective};
use crate::format::syntax::lines::{before, is_space, strip};

/// uv takes a bare name with one of these endings for a file.
const FILE_SUFFIXES: [&str; 5] = [".whl", ".zip", ".tgz", ".tar", ".tar.gz"];
/// The further endings that uv accepts in an HTTP URL.
const OTHER_URL_SUFFIXES: [&str; 9] = [
    ".tar.bz2",
    ".tbz",
    ".tar.xz",
    ".txz",
    ".tar.lz",
    ".tlz",
    ".tar.lzma",
    ".tar.zst",
    ".git",
];

/// One way in which pip and uv read a value differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Divergence {
    LockVariable,
    TwoStrings,
    TwoVariables,
    CompatibleText,
    CompatibleReversed,
    OrderedText,
    NoVersion,
    ExtraOperator,
    EmptyExtra,
    ArbitraryInMarker,
    NoSpaceAfterKeyword,
    ArbitraryText,
    HugeNumber,
    EmptyClause,
    EmptyParentheses,
    FinalUnderscore,
    NamedLikeAFile,
    UrlOfNoArchive,
    Unknown,
}

impl Divergence {
    /// The message, which says what the value has and what each installer does with it.
    pub fn words(self) -> &'static str {
        match self {
            Self::LockVariable => {
                "has a marker variable that only lock files may use, on which pip fails"
            }
            Self::TwoStrings => "compares two strings: pip fails, and uv ignores the comparison",
            Self::TwoVariables => {
                "compares two variables: pip treats the second as a string, and uv ignores the comparison"
            }
            Self::CompatibleText => {
                "has `~=` on text: uv ignores the comparison, and pip fails unless both sides are versions"
            }
            Self::CompatibleReversed => {
                "has Python's version after `~=`, where uv swaps the two sides and pip does not"
            }
            Self::OrderedText => {
                "compares `platform_version` by order: uv compares alphabetically, and \
                 pip never treats one string as less than another"
            }
            Self::EmptyExtra => {
                "tests for an empty `extra`, which can be true for pip but never for uv"
            }
            Self::NoVersion => {
                "compares Python's version with a value that is not a version: uv \
                 ignores the comparison, and pip compares text"
            }
            Self::ExtraOperator => {
                "tests `extra` without `==` or `!=`: uv ignores the comparison, and pip does not"
            }
            Self::ArbitraryInMarker => "has `===` in its marker, which uv refuses",
            Self::NoSpaceAfterKeyword => {
                "has no space between `and` or `or` and a string, which uv refuses"
            }
            Self::ArbitraryText => "has no version after `===`, which uv refuses",
            Self::HugeNumber => "has a number that does not fit in 64 bits, which uv refuses",
            Self::EmptyClause => "has a comma with no clause before it, which uv refuses",
            Self::EmptyParentheses => "has empty parentheses, which uv refuses",
            Self::FinalUnderscore => "has a name that ends in `_`, which uv refuses",
            Self::NamedLikeAFile => "has a name that uv treats as a file name and refuses",
            Self::UrlOfNoArchive => {
                "has a URL that does not end in an archive extension, which uv refuses"
            }
            Self::Unknown => {
                "is a word that uv treats as a missing value, and pip as a package name"
            }
        }
    }
}

/// Checks the name of a project or an extra in a requirement.
pub(super) fn of_name(name: &str) -> Option<Divergence> {
    name.ends_with('_').then_some(Divergence::FinalUnderscore)
}

/// Checks a requirement that has neither a version clause nor a URL.
pub(super) fn of_bare_requirement(text: &str, name: &str) -> Option<Divergence> {
    if before(text, &[';']).contains('(') {
        Some(Divergence::EmptyParentheses)
    } else if text == "UNKNOWN" {
        Some(Divergence::Unknown)
    } else if FILE_SUFFIXES.iter().any(|suffix| name.ends_with(suffix)) {
        Some(Divergence::NamedLikeAFile)
    } else {
        None
    }
}

pub(super) fn of_url(url: &str) -> Option<Divergence> {
    let is_http = url.starts_with("https://") || url.starts_with("http://");
    let path = before(url, &['#', '?']);
    let mut suffixes = FILE_SUFFIXES.iter().chain(&OTHER_URL_SUFFIXES);
    let is_refused = is_http && !suffixes.any(|suffix| path.ends_with(suffix));
    is_refused.then_some(Divergence::UrlOfNoArchive)
}

pub(crate) fn of_specifiers(specifiers: &Specifiers) -> Option<Divergence> {
    let text = specifiers.as_str();
    // uv drops one comma at the end.
    let clauses = text.strip_suffix(',').unwrap_or(text);
    if !clauses.is_empty() && clauses.split(',').any(|clause| strip(clause).is_empty()) {
        return Some(Divergence::EmptyClause);
    }
    if text.contains("===") {
        let is_text = |clause: Clause<'_>| {
            clause.operator == Operator::Arbitrary && parse_version(clause.operand).is_none()
        };
        if specifiers.clauses().any(is_text) {
            return Some(Divergence::ArbitraryText);
        }
    }
    text.split(',').find_map(of_version)
}

/// Checks a version or a clause. A `+local` part is skipped, since uv reads a huge number there as
/// text.
pub(crate) fn of_version(text: &str) -> Option<Divergence> {
    let mut numbers = before(text, &['+']).split(|c: char| !c.is_ascii_digit());
    let is_huge = |digits: &str| !digits.is_empty() && digits.parse::<u64>().is_err();
    numbers.any(is_huge).then_some(Divergence::HugeNumber)
}

/// Checks the text of a valid marker for an `and` or `or` that touches a string.
pub(super) fn of_spacing(marker: &str) -> Option<Divergence> {
    let mut rest = marker;
    loop {
        let outside_strings = before(rest, &['"', '\'']);
        let mut words = outside_strings.split_inclusive(|c: char| is_space(c) || "()".contains(c));
        if words.any(|word| matches!(word, "and" | "or")) {
            return Some(Divergence::NoSpaceAfterKeyword);
        }
        let (quote, string) = rest[outside_strings.len()..].split_at_checked(1)?;
        (_, rest) = string.split_once(quote)?;
    }
}

pub(super) fn of_expression(expression: &BoolExpr<Comparison<'_>>) -> Option<Divergence> {
    of_operand(expression, Connective::And)
}

fn of_operand(expression: &BoolExpr<Comparison<'_>>, joined_by: Connective) -> Option<Divergence> {
    match expression {
        BoolExpr::Group(connective, operands) => operands
            .iter()
            .find_map(|operand| of_operand(operand, *connective)),
        BoolExpr::Term(comparison) => {
            let divergence = of_comparison(comparison)?;
            // uv drops these comparisons. Under `and`, that changes nothing if they hold for pip.
            let agree_by_chance = joined_by == Connective::And
                && matches!(
                    divergence,
                    Divergence::NoVersion | Divergence::ExtraOperator
                )
                && holds_for_pip(comparison);
            (!agree_by_chance).then_some(divergence)
        }
    }
}

/// Whether pip evaluates a comparison that uv ignores as true. pip does a substring test, so `not in` is
/// assumed true. With `extra` on the left it is `in` that is true, since `extra` is empty.
fn holds_for_pip(comparison: &Comparison<'_>) -> bool {
    let has_extra_first = comparison.left == Operand::Extra;
    match comparison.relation {
        Relation::Sign(_) => false,
        Relation::In => has_extra_first,
        Relation::NotIn => !has_extra_first,
    }
}

fn of_comparison(comparison: &Comparison<'_>) -> Option<Divergence> {
    use Operand::{DependencyGroups, Extra, Extras, Text, Variable};

    let relation = comparison.relation;
    match (&comparison.left, &comparison.right) {
        _ if relation == Relation::Sign(Operator::Arbitrary) => Some(Divergence::ArbitraryInMarker),
        (Extras | DependencyGroups, _) | (_, Extras | DependencyGroups) => {
            Some(Divergence::LockVariable)
        }
        (Text(_), Text(_)) => Some(Divergence::TwoStrings),
        (Variable(_) | Extra, Variable(_) | Extra) => Some(Divergence::TwoVariables),
        (Extra, Text(text)) | (Text(text), Extra) => of_extra(relation, text),
        (Variable(variable), Text(text)) if is_python_version(*variable) => {
            (!uv_reads_version_before(relation, text)).then_some(Divergence::NoVersion)
        }
        (Text(text), Variable(variable)) if is_python_version(*variable) => {
            of_version_after(text, relation)
        }
        (Variable(variable), Text(_)) | (Text(_), Variable(variable)) => {
            of_text_variable(*variable, relation)
        }
    }
}

/// Excludes `platform_release`, which uv reads as text, and pip as a version if it parses. Whether they agree
/// depends on the machine, so no divergence is reported for ordering it.
fn is_python_version(variable: MarkerVariable) -> bool {
    variable.is_version() && variable != MarkerVariable::PlatformRelease
}

fn of_extra(relation: Relation, text: &str) -> Option<Divergence> {
    match relation {
        Relation::Sign(Operator::Equal) if text.is_empty() => Some(Divergence::EmptyExtra),
        Relation::Sign(operator) if operator.is_equality() => None,
        _ => Some(Divergence::ExtraOperator),
    }
}

fn of_text_variable(variable: MarkerVariable, relation: Relation) -> Option<Divergence> {
    match relation {
        Relation::Sign(Operator::Compatible) => Some(Divergence::CompatibleText),
        Relation::Sign(operator)
            if !operator.is_equality() && variable == MarkerVariable::PlatformVersion =>
        {
            Some(Divergence::OrderedText)
        }
        _ => None,
    }
}

fn uv_reads_version_before(relation: Relation, text: &str) -> bool {
    match relation {
        Relation::Sign(operator) => {
            Clause::parse(&[operator.as_str(), strip(text)].concat()).is_ok()
        }
        Relation::In | Relation::NotIn => {
            let mut words = text.split_whitespace();
            words.all(|word| parse_version(word).is_some())
        }
    }
}

fn of_version_after(text: &str, relation: Relation) -> Option<Divergence> {
    match relation {
        Relation::Sign(Operator::Compatible) => Some(Divergence::CompatibleReversed),
        Relation::Sign(_) if parse_version(strip(text)).is_some() => None,
        _ => Some(Divergence::NoVersion),
    }
}
