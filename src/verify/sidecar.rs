//! The copy of METADATA that an index serves beside a wheel (PEP 658).

use crate::digest::{Algorithm, Hash};
use crate::error::Result;
use crate::examine::ExaminedWheel;
use crate::limits::Limit;
use crate::report::{Finding, Rule};
use crate::source::files;
use std::path::PathBuf;

pub(super) fn check(examined: &ExaminedWheel<'_>) -> Result<Option<Finding>> {
    let contents = &examined.contents;
    if !contents.wheel.is_at_its_path() {
        return Ok(None);
    }
    let Some(own_hash) = examined
        .layout
        .metadata
        .and_then(|index| examined.file(index).hash())
    else {
        return Ok(None);
    };
    let mut path = contents.path().as_os_str().to_owned();
    path.push(".metadata");
    let path = PathBuf::from(path);
    let Some(sidecar) =
        files::read_if_present(&path, Limit::MetadataSize, &contents.engine.limits)?
    else {
        return Ok(None);
    };
    let sidecar_hash = Hash::of_bytes(Algorithm::Sha256, &sidecar);
    if sidecar_hash == own_hash {
        return Ok(None);
    }
    let message = format!("{} is not the wheel's METADATA", files::name_of(&path));
    let finding = Finding::new(Rule::SidecarMismatch, message)
        .with_path(&examined.layout.path("METADATA"))
        .with_values(own_hash, sidecar_hash);
    Ok(Some(finding))
}
