//! An editable install by `setup.py develop`, which leaves only a link to the sources in the site.

use super::direct_url::DirectUrl;
use super::model::Distribution;
use crate::format::PackageName;
use crate::installed::Reader;
use crate::limits::Limit;
use crate::source::files;
use std::path::Path;

/// If a distribution is an egg-link, finds its project and its metadata.
pub(super) fn follow(distribution: &mut Distribution<'_>, reader: &Reader<'_>) -> Option<()> {
    let name: PackageName = distribution
        .folder
        .strip_suffix(".egg-link")?
        .parse()
        .ok()?;
    let content = reader.read(&distribution.path, Limit::MetadataSize).ok()?;
    // The first line is the folder that is put on the path. The second leads from there to setup.py.
    let mut lines = str::from_utf8(&content).ok()?.lines();
    let sources = files::without_dots(&distribution.site.path.join(lines.next()?));
    let project = files::without_dots(&sources.join(lines.next().unwrap_or_default()));
    distribution.direct_url = Some(DirectUrl::editable(project.to_string_lossy().into_owned()));

    let is_its_metadata = |path: &Path| {
        let folder = files::name_of(path);
        let stem = folder.strip_suffix(".egg-info");
        stem.and_then(|stem| stem.parse().ok()).as_ref() == Some(&name)
    };
    let mut children = distribution
        .site
        .readings_of(&sources)
        .flat_map(|folder| reader.children(&folder).unwrap_or_default());
    distribution.linked_metadata = children.find(|child| is_its_metadata(child));
    distribution.linked_sources = Some(sources);
    Some(())
}
