//! Reading the metadata folders of an environment.

use super::expected::ExpectedFiles;
use super::model::{Distribution, FileList, Origin};
use super::record;
use crate::audit::tally::Tally;
use crate::error::Result;
use crate::examine::Identity;
use crate::format::layout::Stem;
use crate::format::{Metadata, Record, lines};
use crate::installed::{Manager, Reader, Site, Sites, SystemFiles, names, resolve_row};
use crate::limits::Limit;
use crate::source::files;
use crate::text::shorten_path;
use serde::Deserialize;
use std::path::{Path, PathBuf};

/// A dist-info folder or an egg that is yet to be read.
struct Place<'a> {
    site: &'a Site,
    path: PathBuf,
}

/// Every distribution, by site and then by name.
pub(crate) fn read_all<'a>(
    sites: &'a Sites,
    system: &SystemFiles,
    reader: &Reader<'_>,
) -> Result<Vec<Distribution<'a>>> {
    let mut places = Vec::new();
    for site in sites.all() {
        reader.check()?;
        for path in files::children(&site.path)? {
            if names::is_distribution(&path) {
                places.push(Place { site, path });
            }
        }
    }
    let threads = &reader.engine.threads;
    threads.try_map_with(&places, |(): &mut (), place| read(place, system, reader))
}

fn read<'a>(
    place: &Place<'a>,
    system: &SystemFiles,
    reader: &Reader<'_>,
) -> Result<Distribution<'a>> {
    reader.check()?;
    let mut distribution = Distribution {
        site: place.site,
        path: place.path.clone(),
        folder: files::name_of(&place.path).into_owned(),
        name: None,
        version: None,
        metadata: None,
        manager: manager_of(&place.path, system),
        editable_sources: None,
        is_locked: false,
        file_list: FileList::Record,
        origin: Origin::Unknown,
        files: ExpectedFiles::default(),
        wheel_findings: Vec::new(),
        tally: Tally::new(reader.limits()),
    };
    distribution.metadata = read_metadata(&mut distribution, reader);
    let identity = Identity::of(distribution.metadata.as_ref(), Some(stem(&distribution)));
    distribution.name = identity.name;
    distribution.version = identity.version;

    match read_record(&mut distribution, reader) {
        Some(record) => record::add_rows(&mut distribution, &record, reader)?,
        None => read_egg_lists(&mut distribution, reader)?,
    }
    distribution.editable_sources = read_editable_sources(&mut distribution, reader);
    Ok(distribution)
}

fn manager_of(path: &Path, system: &SystemFiles) -> Option<Manager> {
    let signs = [
        path.join("METADATA"),
        path.join("PKG-INFO"),
        path.to_owned(),
    ];
    let listed = signs.iter().find_map(|sign| system.get(sign))?;
    Some(listed.manager)
}

fn read_metadata(distribution: &mut Distribution<'_>, reader: &Reader<'_>) -> Option<Metadata> {
    let file = if distribution.is_dist_info() {
        "METADATA"
    } else {
        "PKG-INFO"
    };
    // distutils wrote PKG-INFO itself under the name of the egg-info folder.
    let bytes = if distribution.folder.ends_with(".egg-info") && distribution.path.is_file() {
        let content = reader.read(&distribution.path, Limit::MetadataSize);
        distribution.tally.ok_or_fail(content)?
    } else {
        distribution.read_own(file, Limit::MetadataSize, reader)?
    };
    let metadata = Metadata::parse_with(&bytes, reader.limits());
    distribution.check_parsed_whole(file, metadata.defects());
    Some(metadata)
}

/// The name and version in the name of its folder.
fn stem(distribution: &Distribution<'_>) -> Stem {
    // An egg's name goes on after the version: demo-1.0-py3.11.egg-info.
    if !distribution.is_dist_info()
        && let Some((release, _)) = distribution.folder.split_once("-py")
    {
        return Stem::parse(&format!("{release}.egg-info"));
    }
    Stem::parse(&distribution.folder)
}

fn read_record(distribution: &mut Distribution<'_>, reader: &Reader<'_>) -> Option<Record> {
    if !distribution.is_dist_info() {
        return None;
    }
    let bytes = distribution.read_own("RECORD", Limit::RecordSize, reader)?;
    Some(Record::parse_with(&bytes, reader.limits()))
}

/// Without RECORD, its files can only be recognized, so that they do not drown what really has no
/// owner.
fn read_egg_lists(distribution: &mut Distribution<'_>, reader: &Reader<'_>) -> Result<()> {
    let installed_files = read_text(distribution, "installed-files.txt", reader);
    for line in filled_lines(&installed_files) {
        reader.check()?;
        // The lines are relative to the folder, whose name so goes into each path and finding.
        reader.charge_for_repetition(2 * distribution.folder.len() as u64);
        let row = format!("{}/{line}", distribution.folder);
        if let Some(path) = resolve_row(&row, distribution.site, reader) {
            distribution.files.entry(&path);
        }
    }

    let declared = read_text(distribution, "top_level.txt", reader);
    let mut top_level = Vec::new();
    // Where there is a list, a file that is not in it has no owner.
    if distribution.manager.is_none() && distribution.files.all().is_empty() {
        top_level.extend(filled_lines(&declared).map(str::to_owned));
        if let Some(name) = &distribution.name {
            top_level.push(name.normalized().replace('-', "_"));
        }
    }
    distribution.file_list = FileList::NoRecord { top_level };
    Ok(())
}

fn read_text(distribution: &mut Distribution<'_>, file: &str, reader: &Reader<'_>) -> String {
    let bytes = distribution.read_own(file, Limit::MetadataSize, reader);
    String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
}

fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    lines::without_ends(text)
        .map(str::trim)
        .filter(|line| !line.is_empty())
}

/// direct_url.json (PEP 610), if it is for a local folder.
#[derive(Deserialize)]
struct DirectUrl {
    url: Option<String>,
    dir_info: DirInfo,
}

#[derive(Deserialize)]
struct DirInfo {
    #[serde(default)]
    editable: bool,
}

fn read_editable_sources(
    distribution: &mut Distribution<'_>,
    reader: &Reader<'_>,
) -> Option<String> {
    let bytes = distribution.read_own("direct_url.json", Limit::MetadataSize, reader)?;
    let direct_url: DirectUrl = serde_json::from_slice(&bytes).ok()?;
    if !direct_url.dir_info.editable {
        return None;
    }
    let url = direct_url.url.as_deref().unwrap_or("an unknown place");
    Some(shorten_path(url).into_owned())
}
