//! PEP 508 environment markers.

use super::comparison::{Comparison, MarkerGrammar, STRING_END};
use super::divergence::{self, Divergence};
use super::evaluation::{self, MarkerError};
use super::marker_environment::MarkerEnvironment;
use crate::error::ParseError;
use crate::format::syntax::logic::{Logic, LogicError};
use crate::format::syntax::value::{
    SourceText, WIDEST_LIMITS, check_size, compared_by_meaning, parsed_under_limits,
};
use crate::limits::Limits;
use std::convert::Infallible;
use std::sync::Arc;

/// A PEP 508 environment marker, such as `os_name == "nt" and extra == "cli"`. It displays and is
/// serialized as it was written.
///
/// Markers are equal whatever their quotes, spacing, needless parentheses and order of operands.
///
/// ```
/// use truewheel::{Marker, MarkerEnvironment, MarkerVariable};
///
/// let marker: Marker = "python_version >= '3.9' and extra == 'cli'".parse()?;
/// let plain = MarkerEnvironment::new().with(MarkerVariable::PythonVersion, "3.12");
/// assert!(!marker.evaluate(&plain)?);
/// assert!(marker.evaluate(&plain.with_extra("cli".parse()?))?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Marker {
    text: SourceText,
    canonical: Arc<str>,
    /// The names of the extras, each followed by [`STRING_END`].
    extras: Box<str>,
    needs_extra: bool,
    pub(super) divergence: Option<Divergence>,
}

compared_by_meaning!(Marker, canonical);
parsed_under_limits!(Marker);

impl Marker {
    pub(crate) fn parse_with(text: &str, limits: &Limits) -> Result<Self, ParseError> {
        check_size(text, limits)?;
        Self::parse(&SourceText::new(text), limits).map_err(|error| error.about("marker", text))
    }

    pub(super) fn parse(text: &SourceText, limits: &Limits) -> Result<Self, LogicError> {
        let logic = Logic::parse(text, MarkerGrammar::VariableFirst, limits)?;
        let mut canonical = String::with_capacity(text.len());
        logic.spell(&mut canonical, Comparison::spell);
        let Ok(may_hold_without_extras) =
            logic.evaluate(&|comparison| Ok::<_, Infallible>(!comparison.needs_extra()));
        let divergence = divergence::of_spacing(text).or_else(|| divergence::of_logic(&logic));
        Ok(Self {
            text: text.part(text.trim()),
            canonical: canonical.into(),
            extras: list_extras(&logic),
            needs_extra: !may_hold_without_extras,
            divergence,
        })
    }

    /// The text that was parsed.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// A spelling that equal markers share.
    fn canonical(&self) -> &str {
        &self.canonical
    }

    /// The normalized names that `extra` is compared with, in order.
    pub fn extras(&self) -> Vec<&str> {
        self.extras.split_terminator(STRING_END).collect()
    }

    /// Whether it is false everywhere unless an extra is asked for.
    pub fn needs_extra(&self) -> bool {
        self.needs_extra
    }

    #[cfg(feature = "code")]
    pub(crate) fn means_the_same_to_uv(&self) -> bool {
        self.divergence.is_none()
    }

    /// Whether it holds in an environment, by the rules of Python's `packaging`.
    ///
    /// `python_version`, `python_full_version`, `implementation_version` and `platform_release` are
    /// compared as versions, and the other variables as text, which has no order. With several
    /// extras, `extra == "name"` holds if the name is among them and `!=` if it is not.
    ///
    /// # Errors
    ///
    /// If any comparison, even one that cannot change the result, needs a variable that the
    /// environment lacks, is undefined (`os_name ~= "nt"`, or two strings), or has a backslash.
    pub fn evaluate(&self, environment: &MarkerEnvironment) -> Result<bool, MarkerError> {
        let logic = Logic::parse(&self.text, MarkerGrammar::AsWritten, &WIDEST_LIMITS)
            .map_err(|error| MarkerError::new(error.about("marker", &self.text).to_string()))?;
        logic.evaluate(&|comparison| evaluation::evaluate(comparison, environment))
    }
}

fn list_extras(logic: &Logic<Comparison<'_>>) -> Box<str> {
    let mut names = Vec::new();
    logic.for_each_term(&mut |comparison| names.extend(comparison.extra()));
    names.sort_unstable();
    names.dedup();
    let mut list = String::new();
    for name in names {
        list.push_str(name);
        list.push(STRING_END);
    }
    list.into()
}
