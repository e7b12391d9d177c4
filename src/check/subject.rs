//! A verified wheel, with the derived data that the checks share.

use super::pythons::Pythons;
use crate::examine::{ExaminedFile, ExaminedWheel};
use crate::format::layout::{self, DIST_INFO};
use crate::format::{Metadata, Requirement, TagSet};
use crate::limits::Limits;
use crate::report::Report;
use crate::verify::VerifiedWheel;
use std::collections::BTreeMap;

pub(super) struct Subject<'a> {
    pub wheel: &'a ExaminedWheel<'a>,
    /// The report from `verify`.
    pub report: &'a Report,
    /// The files by their paths in site-packages, without dist-info.
    pub site: BTreeMap<String, ExaminedFile<'a>>,
    /// The tags of the file name, or else those of WHEEL.
    pub tags: Option<TagSet>,
    pub pythons: Pythons,
}

impl<'a> Subject<'a> {
    pub fn of(verified: &'a VerifiedWheel<'a>) -> Self {
        let VerifiedWheel { report, wheel } = verified;
        let mut site = BTreeMap::new();
        for file in wheel.files() {
            let name = layout::tidy(&file.member.name);
            if let Some(path) = layout::in_site_packages(&name)
                && !layout::split_top(path).0.ends_with(DIST_INFO)
            {
                site.insert(path.to_owned(), file);
            }
        }
        let tags = match report.file_name() {
            Some(name) => Some(name.tags().clone()),
            None => report.wheel_file().and_then(|file| file.tags().ok()),
        };
        let required = report.metadata().and_then(Metadata::requires_python);
        Self {
            wheel,
            report,
            site,
            pythons: Pythons::of(required.and_then(Result::ok).as_ref(), tags.as_ref()),
            tags,
        }
    }

    pub fn limits(&self) -> &'a Limits {
        &self.wheel.contents.engine.limits
    }

    /// Whether the tags promise every platform.
    pub fn is_pure(&self) -> bool {
        let mut tags = self.tags.iter().flat_map(TagSet::iter);
        tags.all(|tag| tag.platform() == "any")
    }

    /// The valid Requires-Dist fields, whatever their markers.
    pub fn requirements(&self) -> impl Iterator<Item = Requirement> {
        let metadata = self.report.metadata().into_iter();
        metadata.flat_map(Metadata::requires_dist).flatten()
    }

    /// Whether the wheel installs this module, as source or compiled. `stem` is its path without a suffix.
    pub fn has_module(&self, stem: &str) -> bool {
        let start = format!("{stem}.");
        let paths = self.site.range(start.clone()..).map(|(path, _)| path);
        let mut alike = paths.take_while(|path| path.starts_with(&start));
        alike.any(|path| layout::module_name(layout::file_name(path)).is_some())
    }
}
