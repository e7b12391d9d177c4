//! The fields of core metadata, and the format versions that introduced them.

use crate::error::ParseError;
use crate::serde_text::serde_as_text;
use std::fmt;
use std::str::FromStr;

const SINGLE: bool = false;
const MULTIPLE: bool = true;

/// Defines [`Field`] from a table. A row has the variant, its name, the metadata version that
/// introduced it, and whether it may be repeated.
macro_rules! fields {
    ($($variant:ident $name:literal ($major:literal, $minor:literal) $multiple:ident,)*) => {
        /// A field of core metadata 1.0 to 2.6. It displays and is serialized as its name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Field {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Field {
            /// Every field.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            /// The name as the specification spells it.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            /// The metadata version that introduced the field.
            pub const fn since(self) -> FormatVersion {
                match self { $(Self::$variant => FormatVersion::new($major, $minor)),* }
            }

            /// Whether the field may occur more than once.
            pub const fn is_multiple(self) -> bool {
                match self { $(Self::$variant => $multiple),* }
            }
        }
    };
}

fields! {
    MetadataVersion "Metadata-Version" (1, 0) SINGLE,
    Name "Name" (1, 0) SINGLE,
    Version "Version" (1, 0) SINGLE,
    Dynamic "Dynamic" (2, 2) MULTIPLE,
    Platform "Platform" (1, 0) MULTIPLE,
    SupportedPlatform "Supported-Platform" (1, 1) MULTIPLE,
    Summary "Summary" (1, 0) SINGLE,
    Description "Description" (1, 0) SINGLE,
    DescriptionContentType "Description-Content-Type" (2, 1) SINGLE,
    Keywords "Keywords" (1, 0) SINGLE,
    Author "Author" (1, 0) SINGLE,
    AuthorEmail "Author-email" (1, 0) SINGLE,
    Maintainer "Maintainer" (1, 2) SINGLE,
    MaintainerEmail "Maintainer-email" (1, 2) SINGLE,
    License "License" (1, 0) SINGLE,
    LicenseExpression "License-Expression" (2, 4) SINGLE,
    LicenseFile "License-File" (2, 4) MULTIPLE,
    Classifier "Classifier" (1, 1) MULTIPLE,
    RequiresDist "Requires-Dist" (1, 2) MULTIPLE,
    RequiresPython "Requires-Python" (1, 2) SINGLE,
    RequiresExternal "Requires-External" (1, 2) MULTIPLE,
    ProjectUrl "Project-URL" (1, 2) MULTIPLE,
    ProvidesExtra "Provides-Extra" (2, 1) MULTIPLE,
    ImportName "Import-Name" (2, 5) MULTIPLE,
    ImportNamespace "Import-Namespace" (2, 5) MULTIPLE,
    ProvidesDist "Provides-Dist" (1, 2) MULTIPLE,
    ObsoletesDist "Obsoletes-Dist" (1, 2) MULTIPLE,
    HomePage "Home-page" (1, 0) SINGLE,
    DownloadUrl "Download-URL" (1, 1) SINGLE,
    Requires "Requires" (1, 1) MULTIPLE,
    Provides "Provides" (1, 1) MULTIPLE,
    Obsoletes "Obsoletes" (1, 1) MULTIPLE,
}

impl Field {
    /// Finds a field by its name, in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|field| field.name().eq_ignore_ascii_case(name))
    }
}

serde_as_text!(Field);

impl FromStr for Field {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let reason = "core metadata has none of that name";
        Self::from_name(text).ok_or_else(|| ParseError::new("field", text, reason))
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The version of a file format, as in `Metadata-Version: 2.4` and `Wheel-Version: 1.0`. It is
/// serialized as such text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FormatVersion {
    major: u32,
    minor: u32,
}

serde_as_text!(FormatVersion);

impl FormatVersion {
    /// The version `major.minor`.
    pub const fn new(major: u32, minor: u32) -> Self {
        Self { major, minor }
    }

    /// The number before the dot.
    pub const fn major(self) -> u32 {
        self.major
    }

    /// The number after the dot.
    pub const fn minor(self) -> u32 {
        self.minor
    }
}

impl FromStr for FormatVersion {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        // `u32::from_str` would accept a leading `+`.
        if !text.contains('+')
            && let Some((major, minor)) = text.trim().split_once('.')
            && let (Ok(major), Ok(minor)) = (major.parse(), minor.parse())
        {
            return Ok(Self { major, minor });
        }
        let reason = "expected two numbers with a dot between";
        Err(ParseError::new("format version", text, reason))
    }
}

impl fmt::Display for FormatVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}
