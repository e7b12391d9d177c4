use crate::error::ParseError;
use crate::format::{PackageName, TagSet, Version};
use std::str::FromStr;

/// A wheel's file name: `name-version[-build]-python-abi-platform.whl`.
///
/// ```
/// let name: truewheel::WheelName = "Demo-1.0-py2.py3-none-any.whl".parse()?;
/// assert_eq!((name.name().normalized(), name.tags().len()), ("demo", 2));
/// # Ok::<(), truewheel::ParseError>(())
/// ```
#[derive(Clone, Debug)]
pub struct WheelName {
    text: String,
    name: PackageName,
    version: Version,
    build: Option<String>,
    tags: TagSet,
}

crate::format::compared_by_meaning!(WheelName, |file| (
    &file.name,
    &file.version,
    &file.build,
    &file.tags
));

impl WheelName {
    /// The project's name.
    pub fn name(&self) -> &PackageName {
        &self.name
    }

    /// The version.
    pub fn version(&self) -> &Version {
        &self.version
    }

    /// The build tag, which starts with a digit.
    pub fn build(&self) -> Option<&str> {
        self.build.as_deref()
    }

    /// The expanded tags.
    pub fn tags(&self) -> &TagSet {
        &self.tags
    }
}

impl FromStr for WheelName {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let invalid = |reason: &str| ParseError::new("wheel file name", text, reason);
        let because = |error: ParseError| invalid(&error.to_string());
        let stem = text
            .strip_suffix(".whl")
            .ok_or_else(|| invalid("it does not end in `.whl`"))?;
        let parts: Vec<&str> = stem.splitn(7, '-').collect();
        let build = match parts.len() {
            5 => None,
            6 if parts[2].starts_with(|c: char| c.is_ascii_digit()) => Some(parts[2].to_owned()),
            6 => {
                return Err(invalid(
                    "of six parts the third is a build tag, which must start with a digit",
                ));
            }
            _ => {
                return Err(invalid(
                    "expected `name-version[-build]-python-abi-platform.whl`",
                ));
            }
        };
        if stem.contains(|c: char| c.is_whitespace() || c.is_control()) {
            return Err(invalid("it has a space or a control character"));
        }
        if parts[0].contains("__") {
            return Err(invalid("the name holds `__`"));
        }
        Ok(Self {
            text: text.to_owned(),
            name: parts[0].parse().map_err(because)?,
            version: parts[1].parse().map_err(because)?,
            build,
            tags: parts[parts.len() - 3..]
                .join("-")
                .parse()
                .map_err(because)?,
        })
    }
}
