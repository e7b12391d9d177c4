//! Reading the dist-info folders and eggs of an environment.

mod direct_url;
mod expected;
mod model;
mod record;

pub(super) use expected::{ExpectedFile, WheelMember};
pub(super) use model::{Distribution, FileList, LockStatus, Release, WheelFinding};

use crate::audit::report_builder::ReportBuilder;
use crate::error::Result;
use crate::examine::name_and_version;
use crate::format::layout::{self, NameAndVersion};
use crate::format::{EntryPoints, Metadata, PackageName, Record, lines};
use crate::installed::scripts::Commands;
use crate::installed::{Manager, Reader, Site, SystemFiles, names};
use crate::limits::Limit;
use crate::report::{Finding, Rule};
use crate::source::files;
use direct_url::DirectUrl;
use expected::ExpectedFiles;
use foldhash::HashMap;
use std::path::Path;
use std::sync::Arc;

/// These installers always write RECORD. Debian and Fedora remove it to keep pip from uninstalling.
const ALWAYS_WRITE_RECORD: [&str; 2] = ["pip", "uv"];

/// Reads every distribution, sorted by site and then by name.
pub(crate) fn read_all<'a>(
    system: &SystemFiles,
    reader: &Reader<'a>,
) -> Result<Vec<Distribution<'a>>> {
    let mut places = Vec::new();
    for site in reader.sites.all() {
        reader.check()?;
        for path in files::children(&site.path)? {
            if names::is_distribution(&path) {
                places.push((site, path));
            }
        }
    }
    let threads = &reader.engine.threads;
    let mut distributions = threads.try_map_with(&places, |(): &mut (), (site, path)| {
        read(site, path, system, reader)
    })?;
    check_duplicates(&mut distributions);
    Ok(distributions)
}

fn read<'a>(
    site: &'a Site,
    path: &Path,
    system: &SystemFiles,
    reader: &Reader<'_>,
) -> Result<Distribution<'a>> {
    reader.check()?;
    let mut distribution = Distribution {
        site,
        path: path.to_owned(),
        folder: files::name_of(path).into_owned(),
        linked_sources: None,
        linked_metadata: None,
        name: None,
        version: None,
        metadata: None,
        manager: manager_of(path, system),
        direct_url: None,
        is_incomplete: false,
        commands: Arc::default(),
        lock_status: LockStatus::NoLock,
        file_list: FileList::Record,
        wheel: None,
        files: ExpectedFiles::default(),
        wheel_findings: Vec::new(),
        report: ReportBuilder::new(reader.limits()),
    };
    follow_egg_link(&mut distribution, reader);
    distribution.metadata = read_metadata(&mut distribution, reader);
    (distribution.name, distribution.version) =
        name_and_version(distribution.metadata.as_ref(), Some(stem(&distribution)));

    let record = read_record(&mut distribution, reader);
    if let Some(finding) = incomplete_finding(&mut distribution, record.as_ref(), reader) {
        distribution.is_incomplete = true;
        distribution.report.add(finding);
    }
    distribution.commands = Arc::new(read_commands(&mut distribution, reader));
    match record {
        Some(record) if !lists_nothing(&record) => {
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
        distribution.report.ok_or_fail(content)?
    } else {
        distribution.read_metadata_file(file, reader)?
    };
    let metadata = Metadata::parse_with(&bytes, reader.limits());
    distribution.check_parsed_whole(file, metadata.defects());
    Some(metadata)
}

/// The name and version that the name of the folder gives.
fn stem(distribution: &Distribution<'_>) -> NameAndVersion {
    // An egg's name goes on after the version: demo-1.0-py3.11.egg-info.
    if !distribution.is_dist_info()
        && let Some((release, _)) = distribution.folder.split_once("-py")
    {
        return NameAndVersion::parse(&format!("{release}.egg-info"));
    }
    NameAndVersion::parse(&distribution.folder)
}

fn read_record(distribution: &mut Distribution<'_>, reader: &Reader<'_>) -> Option<Record> {
    if !distribution.is_dist_info() {
        return None;
    }
    let bytes = distribution.read_metadata_file("RECORD", reader)?;
    Some(Record::parse_with(&bytes, reader.limits()))
}

/// Reads installed-files.txt and top_level.txt of a distribution without RECORD. Its files cannot
/// be verified, but recognizing them keeps them from being reported as unowned.
fn read_egg_lists(distribution: &mut Distribution<'_>, reader: &Reader<'_>) -> Result<()> {
    let installed_files = read_text(distribution, "installed-files.txt", reader);
    for line in non_empty_lines(&installed_files) {
        reader.check()?;
        // The lines are relative to the folder, so its name is repeated in each path and finding.
        reader.count_repeated_work(2 * distribution.folder.len() as u64);
        let row = format!("{}/{line}", distribution.folder);
        if let Some(path) = record::resolve_row(&row, distribution.site, reader) {
            distribution.files.entry(&path);
        }
    }

    let declared = read_text(distribution, "top_level.txt", reader);
    let mut top_level = Vec::new();
    // Guess ownership from top-level names only if there is no file list. Editable installs have
    // their modules elsewhere, and an egg without metadata installed nothing.
    let has_list = distribution.manager.is_some() || !distribution.files.all().is_empty();
    let is_installed_here = distribution.editable_sources().is_none()
        && (distribution.is_dist_info() || distribution.metadata.is_some());
    if is_installed_here && !has_list {
        top_level.extend(non_empty_lines(&declared).map(str::to_owned));
        if let Some(name) = &distribution.name {
            top_level.push(name.normalized().replace('-', "_"));
        }
    }
    distribution.file_list = FileList::NoRecord { top_level };
    Ok(())
}

fn read_text(distribution: &mut Distribution<'_>, file: &str, reader: &Reader<'_>) -> String {
    let bytes = distribution.read_metadata_file(file, reader);
    String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
}

fn non_empty_lines(text: &str) -> impl Iterator<Item = &str> {
    lines::without_ends(text)
        .map(str::trim)
        .filter(|line| !line.is_empty())
}

fn read_direct_url(distribution: &mut Distribution<'_>, reader: &Reader<'_>) -> Option<DirectUrl> {
    let bytes = distribution.read_metadata_file("direct_url.json", reader)?;
    serde_json::from_slice(&bytes).ok()
}

fn read_commands(distribution: &mut Distribution<'_>, reader: &Reader<'_>) -> Commands {
    const FILE: &str = "entry_points.txt";
    let bytes = distribution.read_metadata_file(FILE, reader);
    let entry_points = EntryPoints::parse_owned(bytes.unwrap_or_default(), reader.limits());
    distribution.check_parsed_whole(FILE, entry_points.defects());
    Commands::of(&entry_points)
}

/// Adds the commands of a distribution without RECORD to its expected files, going by its entry points.
fn expect_commands(distribution: &mut Distribution<'_>, reader: &Reader<'_>) -> Result<()> {
    let scripts = distribution.site.scripts();
    // `setup.py develop` also wraps the project's plain scripts, which only SOURCES.txt lists.
    let mut sources = String::new();
    if distribution.linked_metadata.is_some() {
        sources = read_text(distribution, "SOURCES.txt", reader);
    }
    let mut names = Vec::from_iter(distribution.commands.names());
    names.extend(non_empty_lines(&sources).map(layout::file_name));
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

/// Whether RECORD has no rows, apart from its own.
fn lists_nothing(record: &Record) -> bool {
    let mut rows = record.entries().iter();
    record.defects().is_empty() && rows.all(|row| layout::file_name(row.path()) == "RECORD")
}

/// One finding with all the signs that an install was cut short or damaged.
fn incomplete_finding(
    distribution: &mut Distribution<'_>,
    record: Option<&Record>,
    reader: &Reader<'_>,
) -> Option<Finding> {
    if !distribution.is_dist_info() || distribution.manager.is_some() {
        return None;
    }
    // A file that could not be read may well exist, and has already made the report incomplete.
    if distribution.report.has_failed() {
        return None;
    }
    let mut signs = Vec::new();
    if distribution.metadata.is_none() {
        signs.push("no METADATA".to_owned());
    }
    match record {
        Some(record) if lists_nothing(record) => signs.push("an empty RECORD".to_owned()),
        Some(_) => {}
        None => {
            let installer = read_text(distribution, "INSTALLER", reader);
            let installer = installer.trim();
            if ALWAYS_WRITE_RECORD.contains(&installer) {
                signs.push(format!("no RECORD, although {installer} installed it"));
            }
        }
    }
    if signs.is_empty() {
        return None;
    }
    let fault = format!("has {}", signs.join(", and "));
    let folder = &distribution.folder;
    Some(Finding::about(Rule::DistributionIncomplete, folder, fault))
}

/// Finds the sources and the metadata of an egg-link, which `setup.py develop` leaves in the site.
fn follow_egg_link(distribution: &mut Distribution<'_>, reader: &Reader<'_>) -> Option<()> {
    let name = distribution.folder.strip_suffix(".egg-link")?;
    let name: PackageName = name.parse().ok()?;
    let content = reader.read(&distribution.path, Limit::MetadataSize).ok()?;
    // The first line is the folder for `sys.path`. The second leads from there to setup.py.
    let mut lines = str::from_utf8(&content).ok()?.lines();
    let sources = files::normalize_path(&distribution.site.path.join(lines.next()?));
    let project = files::normalize_path(&sources.join(lines.next().unwrap_or_default()));
    distribution.direct_url = Some(DirectUrl::editable(project.to_string_lossy().into_owned()));

    let is_its_metadata = |path: &Path| {
        let folder = files::name_of(path);
        let stem = folder.strip_suffix(".egg-info");
        stem.and_then(|stem| stem.parse().ok()).as_ref() == Some(&name)
    };
    let mut children = distribution
        .site
        .possible_paths(&sources)
        .flat_map(|folder| reader.children(&folder).unwrap_or_default());
    distribution.linked_metadata = children.find(|child| is_its_metadata(child));
    distribution.linked_sources = Some(sources);
    Some(())
}

/// Reports each dist-info folder after the first that a project has in one site.
fn check_duplicates(distributions: &mut [Distribution<'_>]) {
    for in_one_site in distributions.chunk_by_mut(|a, b| a.site.path == b.site.path) {
        let mut first_folders = HashMap::default();
        for distribution in in_one_site.iter_mut().filter(|one| one.is_dist_info()) {
            let folder = &distribution.folder;
            if let Some(first) = first_folders.get(&distribution.name) {
                let fault = format!("belongs to the same project as {first}");
                let finding = Finding::about(Rule::DistributionDuplicate, folder, fault);
                distribution.report.add(finding);
            } else {
                first_folders.insert(&distribution.name, folder);
            }
        }
    }
}
