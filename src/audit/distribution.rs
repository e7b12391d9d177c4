//! One installed distribution, and the files that it accounts for.

use super::help::{PACKAGED, REINSTALL};
use super::origin::Original;
use super::tally::Tally;
use crate::error::Error;
use crate::examine::{Identity, RecordRow as Claim, respell, row_finding};

use crate::format::layout::{self, DIST_INFO, Stem};
use crate::format::{Metadata, PackageName, Record, Version, lines};
use crate::installed::site::Site;
use crate::installed::system::SystemFiles;
use crate::limits::{Limit, Limits};
use crate::report::{Finding, Rule};
use crate::source::files;
use foldhash::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// A file that a distribution lists, or that its wheel has.
pub(super) struct Expected {
    pub path: PathBuf,
    /// The rows of the installed RECORD.
    pub claims: Vec<Claim>,
    pub original: Option<Box<Original>>,
    /// A row names it with a final slash.
    pub is_folder: bool,
}

pub(super) struct Distribution<'a> {
    pub site: &'a Site,
    /// The name of its dist-info folder or egg.
    pub folder: String,
    pub name: Option<PackageName>,
    pub version: Option<Version>,
    pub metadata: Option<Metadata>,
    pub files: Vec<Expected>,
    positions: HashMap<OsString, usize>,
    /// dpkg or conda, if one of them installed it.
    pub manager: Option<&'static str>,
    /// If it has no list of files: the modules and folders at the top of the site that are probably its own.
    pub top_level: Option<Vec<String>>,
    /// If it has an original wheel: the names of the commands that installers make for that.
    pub commands: Option<Vec<String>>,
    pub tally: Tally,
}

impl<'a> Distribution<'a> {
    pub fn read(site: &'a Site, path: &Path, system: &SystemFiles, limits: &Limits) -> Self {
        let manager = ["METADATA", "PKG-INFO", ""]
            .iter()
            .find_map(|file| system.get(&path.join(file)))
            .map(|file| file.manager);
        let mut distribution = Self {
            site,
            folder: files::name_of(path).into_owned(),
            name: None,
            version: None,
            metadata: None,
            files: Vec::new(),
            positions: HashMap::default(),
            manager,
            top_level: None,
            commands: None,
            tally: Tally::default(),
        };
        let metadata = match () {
            _ if distribution.is_dist_info() => {
                distribution.own_file("METADATA", Limit::MetadataSize, limits)
            }
            _ if path.is_file() && distribution.folder.ends_with("info") => distribution
                .tally
                .ok(files::read(path, Limit::MetadataSize, limits)),
            _ => distribution.own_file("PKG-INFO", Limit::MetadataSize, limits),
        };
        distribution.metadata = metadata.map(|bytes| Metadata::parse(&bytes));
        // An egg's name goes on after the version: demo-1.0-py3.11.egg-info.
        let stem = distribution
            .folder
            .split_once("-py")
            .filter(|_| !distribution.is_dist_info())
            .map(|(stem, _)| format!("{stem}."));
        let stem = Stem::parse(stem.as_ref().unwrap_or(&distribution.folder));
        let identity = Identity::of(distribution.metadata.as_ref(), Some(stem));
        distribution.name = identity.name;
        distribution.version = identity.version;
        match distribution
            .own_file("RECORD", Limit::RecordSize, limits)
            .filter(|_| distribution.is_dist_info())
        {
            Some(bytes) => distribution.add_rows(&Record::parse(&bytes)),
            None => distribution.guess_files(limits),
        }
        distribution.note_editable(limits);
        distribution
    }

    pub fn is_dist_info(&self) -> bool {
        self.folder.ends_with(DIST_INFO)
    }

    /// Whether it is compared with an original wheel.
    pub fn has_wheel(&self) -> bool {
        self.commands.is_some()
    }

    /// The path of a file in its metadata folder.
    pub fn own_path(&self, file: &str) -> PathBuf {
        self.site.path.join(&self.folder).join(file)
    }

    pub fn own_file(&mut self, file: &str, limit: Limit, limits: &Limits) -> Option<Vec<u8>> {
        let path = self.own_path(file);
        let bytes = self
            .tally
            .ok(files::read_if_present(&path, limit, limits))??;
        self.tally.ok(limits
            .check(Limit::Lines, lines::count_breaks(&bytes) as u64)
            .map_err(|excess| Error::excess(&path, excess)))?;
        Some(bytes)
    }

    fn own_lines(&mut self, file: &str, limits: &Limits) -> Vec<String> {
        let bytes = self
            .own_file(file, Limit::MetadataSize, limits)
            .unwrap_or_default();
        lines::without_ends(&String::from_utf8_lossy(&bytes))
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .map(str::to_owned)
            .collect()
    }

    pub fn lists(&self, path: &Path) -> bool {
        self.positions.contains_key(path.as_os_str())
    }

    pub fn expect(&mut self, path: PathBuf) -> &mut Expected {
        let position = *self
            .positions
            .entry(path.into())
            .or_insert_with_key(|path| {
                self.files.push(Expected {
                    path: path.into(),
                    claims: Vec::new(),
                    original: None,
                    is_folder: false,
                });
                self.files.len() - 1
            });
        &mut self.files[position]
    }

    fn add_rows(&mut self, record: &Record) {
        let own_path = format!("{}/RECORD", self.folder);
        let defects = record.defects().iter().map(|defect| {
            Finding::from_defect(Rule::RecordSyntax, &own_path, defect).with_help(REINSTALL)
        });
        self.tally.findings.extend(defects);
        for row in record.entries() {
            // pip keeps a wheel's misspelled rows, and installs their files where they belong.
            let respelled = Some(row.path())
                .filter(|path| path.starts_with('/') || path.contains('\\'))
                .and_then(|path| self.site.resolve(&respell(path)));
            let literal = self.site.resolve(row.path());
            let respelled = respelled
                .filter(|path| path.exists() && !literal.as_deref().is_some_and(Path::exists));
            let Some(path) = respelled.or(literal) else {
                // Debian's rows lead to where the scripts were when the package was built.
                if self.manager.is_none() {
                    self.tally.findings.push(row_finding(
                        Rule::PathOutsideEnvironment,
                        row.path(),
                        row.line(),
                        "is outside the environment",
                    ));
                }
                continue;
            };
            let hash = row.hash().and_then(|hash| {
                let invalid = |error| {
                    row_finding(
                        Rule::HashInvalid,
                        row.path(),
                        row.line(),
                        format_args!("cannot be checked: {error}"),
                    )
                };
                hash.map_err(|error| {
                    self.tally
                        .findings
                        .extend((!row.is_damaged()).then(|| invalid(error).with_help(REINSTALL)))
                })
                .ok()
            });
            if !row.is_damaged() || path.exists() {
                let file = self.expect(path);
                file.is_folder |= row.path().ends_with('/');
                file.claims
                    .reserve_exact(usize::from(file.claims.is_empty()));
                file.claims.push(Claim {
                    hash,
                    size: row.size(),
                    line: row.line(),
                });
            }
        }
        // RECORD cannot hash itself, and uv does not list a signature.
        for path in ["RECORD"]
            .into_iter()
            .chain(layout::SIGNATURES)
            .map(|file| self.own_path(file))
            .collect::<Vec<_>>()
        {
            if path.exists() {
                self.expect(path);
            }
        }
    }

    /// Without RECORD, its files can only be recognized, so that they do not drown what really has no owner.
    fn guess_files(&mut self, limits: &Limits) {
        let what = if self.is_dist_info() {
            "has no RECORD"
        } else {
            "is an egg, which has no digests"
        };
        let finding = Finding::about(Rule::Unverifiable, &self.folder, what);
        self.tally.findings.push(match self.manager {
            Some(manager) => finding
                .with_remark(&format!("; its files are compared with {manager}'s list"))
                .with_help(PACKAGED),
            None => finding,
        });
        let installed = self.own_lines("installed-files.txt", limits).into_iter();
        for path in installed
            .filter_map(|line| self.site.resolve(&format!("{}/{line}", self.folder)))
            .collect::<Vec<_>>()
        {
            self.expect(path);
        }
        let mut top_level = self.own_lines("top_level.txt", limits);
        top_level.extend(
            self.name
                .iter()
                .map(|name| name.normalized().replace('-', "_")),
        );
        // Where there is a list, a file that is not in it has no owner.
        top_level.retain(|_| self.manager.is_none() && self.files.is_empty());
        self.top_level = Some(top_level);
    }

    fn note_editable(&mut self, limits: &Limits) {
        let bytes = self
            .own_file("direct_url.json", Limit::MetadataSize, limits)
            .unwrap_or_default();
        let origin: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if origin["dir_info"]["editable"] == true {
            let fault = format!(
                "is editable: its sources at {} are not covered",
                origin["url"].as_str().unwrap_or("an unknown place")
            );
            self.tally
                .findings
                .push(Finding::about(Rule::Unverifiable, &self.folder, fault));
        }
    }
}
