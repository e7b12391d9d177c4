//! Reading the metadata folders of an environment.

use super::direct_url::DirectUrl;
use super::expected::ExpectedFiles;
use super::model::{Distribution, FileList, LockStatus, Origin};
use super::{completeness, egg_link, record};
use crate::audit::tally::Tally;
use crate::error::Result;
use crate::examine::Identity;
use crate::format::layout::{self, Stem};
use crate::format::{EntryPoints, Metadata, Record, lines};
use crate::installed::scripts::Commands;
use crate::installed::{Manager, Reader, Site, Sites, SystemFiles, names, resolve_row};
use crate::limits::Limit;
use crate::source::files;
use std::path::{Path, PathBuf};
use std::sync::Arc;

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
        linked_sources: None,
        linked_metadata: None,
        name: None,
        version: None,
        metadata: None,
        manager: manager_of(&place.path, system),
        direct_url: None,
        is_incomplete: false,
        commands: Arc::default(),
        lock_status: LockStatus::NoLock,
        file_list: FileList::Record,
        origin: Origin::Unknown,
        files: ExpectedFiles::default(),
        wheel_findings: Vec::new(),
        tally: Tally::new(reader.limits()),
    };
    egg_link::follow(&mut distribution, reader);
    distribution.metadata = read_metadata(&mut distribution, reader);
    let identity = Identity::of(distribution.metadata.as_ref(), Some(stem(&distribution)));
    distribution.name = identity.name;
    distribution.version = identity.version;

    let record = read_record(&mut distribution, reader);
    if let Some(finding) = completeness::check(&mut distribution, record.as_ref(), reader) {
        distribution.is_incomplete = true;
        distribution.tally.add(finding);
    }
    distribution.commands = Arc::new(read_commands(&mut distribution, reader));
    match record {
        Some(record) if !completeness::lists_nothing(&record) => {
            record::add_rows(&mut distribution, &record, reader)?;
        }
        _ => {
            read_egg_lists(&mut distribution, reader)?;
            expect_commands(&mut distribution, reader)?;
        }
    }
    if distribution.direct_url.is_none() {
        distribution.direct_url = read_direct_url(&mut distribution, reader);
    }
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
    } else if distribution.folder.ends_with(".egg") {
        "EGG-INFO/PKG-INFO"
    } else {
        "PKG-INFO"
    };
    // distutils wrote PKG-INFO itself under the name of the egg-info folder.
    let bytes = if distribution.folder.ends_with(".egg-info") && reader.is_file(&distribution.path)
    {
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
    // Where there is a list, a file that is not in it has no owner. An editable install has its
    // modules elsewhere, and a bare folder with an egg's name installed nothing.
    let has_list = distribution.manager.is_some() || !distribution.files.all().is_empty();
    let is_installed_here = distribution.editable_sources().is_none()
        && (distribution.is_dist_info() || distribution.metadata.is_some());
    if is_installed_here && !has_list {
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

fn read_direct_url(distribution: &mut Distribution<'_>, reader: &Reader<'_>) -> Option<DirectUrl> {
    let bytes = distribution.read_own("direct_url.json", Limit::MetadataSize, reader)?;
    serde_json::from_slice(&bytes).ok()
}

fn read_commands(distribution: &mut Distribution<'_>, reader: &Reader<'_>) -> Commands {
    const FILE: &str = "entry_points.txt";
    let bytes = distribution.read_own(FILE, Limit::MetadataSize, reader);
    let entry_points = EntryPoints::parse_owned(bytes.unwrap_or_default(), reader.limits());
    distribution.check_parsed_whole(FILE, entry_points.defects());
    Commands::of(&entry_points)
}

/// Without RECORD, only its entry points tell which commands are its own.
fn expect_commands(distribution: &mut Distribution<'_>, reader: &Reader<'_>) -> Result<()> {
    let scripts = distribution.site.scripts();
    // `setup.py develop` also wraps the project's plain scripts, which only its sources name.
    let mut sources = String::new();
    if distribution.linked_metadata.is_some() {
        sources = read_text(distribution, "SOURCES.txt", reader);
    }
    let mut names = Vec::from_iter(distribution.commands.names());
    names.extend(filled_lines(&sources).map(layout::file_name));
    names.sort_unstable();
    for name in names {
        reader.check()?;
        let path = scripts.join(name);
        if path.parent() == Some(&scripts) && reader.exists(&path) {
            distribution.files.entry(&path);
        }
    }
    Ok(())
}
