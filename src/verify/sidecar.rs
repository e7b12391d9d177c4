//! The copy of METADATA that an index serves beside a wheel (PEP 658).

use crate::digest::{self, Hash};
use crate::error::Result;
use crate::examine::pass::Examined;
use crate::limits::Limit;
use crate::report::{Finding, Rule};
use crate::source::files;
use std::path::PathBuf;

pub(super) fn check(examined: &Examined<'_>) -> Result<Option<Finding>> {
    let wheel = examined.contents.wheel;
    let own = examined
        .layout
        .metadata
        .and_then(|member| examined.digests[member]);
    let Some(own) = own.filter(|_| wheel.is_file()) else {
        return Ok(None);
    };
    let mut path = wheel.path().as_os_str().to_owned();
    path.push(".metadata");
    let path = PathBuf::from(path);
    let sidecar =
        files::read_if_present(&path, Limit::MetadataSize, &examined.contents.engine.limits)?;
    Ok(sidecar
        .map(|bytes| digest::sha256(&bytes))
        .filter(|sidecar| *sidecar != own)
        .map(|sidecar| {
            Finding::new(
                Rule::SidecarMismatch,
                format_args!("{} is not the wheel's METADATA", files::name_of(&path)),
            )
            .with_path(&examined.layout.path("METADATA"))
            .with_values(Hash::from_sha256(&own), Hash::from_sha256(&sidecar))
        }))
}
