//! Which wheel a distribution says that it was installed from.

use crate::audit::distribution::Distribution;
use crate::format::layout::Stem;
use crate::format::{PackageName, Version, WheelFile};
use crate::installed::Reader;
use crate::limits::Limit;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Release {
    pub name: PackageName,
    pub version: Version,
}

impl Release {
    pub fn of_folder(folder: &str) -> Option<Self> {
        let stem = Stem::parse(folder);
        Some(Self {
            name: stem.name,
            version: stem.version?,
        })
    }

    /// The release in the name of its folder, and then the one in its METADATA. Python finds it by
    /// the first, which an edit to METADATA does not change.
    pub fn claimed_by(distribution: &Distribution<'_>) -> impl Iterator<Item = Self> + use<> {
        let releases = [
            Self::of_folder(&distribution.folder),
            Self::of_metadata(distribution),
        ];
        releases.into_iter().flatten()
    }

    fn of_metadata(distribution: &Distribution<'_>) -> Option<Self> {
        Some(Self {
            name: distribution.name.clone()?,
            version: distribution.version.clone()?,
        })
    }
}

/// It is empty if the file is absent.
pub(super) fn wheel_file(distribution: &mut Distribution<'_>, reader: &Reader<'_>) -> WheelFile {
    let bytes = distribution.read_own("WHEEL", Limit::MetadataSize, reader);
    let installed = WheelFile::parse_with(&bytes.unwrap_or_default(), reader.limits());
    distribution.check_parsed_whole("WHEEL", installed.defects());
    installed
}
