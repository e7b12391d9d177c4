use crate::error::ParseError;
use std::cmp::Ordering;
use std::str::FromStr;

/// The name of a project or of an extra. Names are equal when their normalized forms are.
///
/// ```
/// let name: truewheel::PackageName = "Zope.Interface".parse()?;
/// assert_eq!((name.as_str(), name.normalized()), ("Zope.Interface", "zope-interface"));
/// # Ok::<(), truewheel::ParseError>(())
/// ```
#[derive(Clone, Debug)]
pub struct PackageName {
    text: String,
    normalized: String,
}

crate::format::compared_by_meaning!(PackageName, |name| name.normalized());

impl PackageName {
    /// Takes any text as a name, for places where Python does.
    pub(crate) fn unchecked(text: &str) -> Self {
        let mut normalized = String::with_capacity(text.len());
        for character in text.chars() {
            if !matches!(character, '-' | '_' | '.') {
                normalized.extend(character.to_lowercase());
            } else if !normalized.ends_with('-') {
                normalized.push('-');
            }
        }
        Self {
            text: text.to_owned(),
            normalized,
        }
    }

    pub(crate) fn allows(character: char) -> bool {
        character.is_ascii_alphanumeric() || matches!(character, '-' | '_' | '.')
    }

    /// The name in lower case, with each run of `-`, `_` and `.` as one `-`.
    pub fn normalized(&self) -> &str {
        &self.normalized
    }
}

impl Ord for PackageName {
    fn cmp(&self, other: &Self) -> Ordering {
        self.normalized.cmp(&other.normalized)
    }
}

impl PartialOrd for PackageName {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl FromStr for PackageName {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let alphanumeric = |character: char| character.is_ascii_alphanumeric();
        if text.starts_with(alphanumeric)
            && text.ends_with(alphanumeric)
            && text.chars().all(Self::allows)
        {
            return Ok(Self::unchecked(text));
        }
        let reason =
            "use ASCII letters and digits, with only `-`, `_` or `.` between them and no spaces";
        Err(ParseError::new("name", text, reason))
    }
}
