//! The file of accepted alerts: reading it, adding to it, and writing it. docs/risk.md has its format.

use super::result::{PackageReview, Review};
use crate::diff::{Acceptance, Alert, AlertKind};
use crate::digest::{Algorithm, Hash};
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::format::lines::line_at;
use crate::format::lock::has_too_many_tables;
use crate::format::{PackageName, Version};
use crate::limits::{Limit, Limits};
use crate::sides::Sides;
use crate::source::files;
use serde::Deserialize;
use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, value};

const FORMAT_VERSION: i64 = 1;
const ENTRIES: &str = "accepted";
const HEADER: &str = "# Alerts of `truewheel review` that a reviewer has read. `--accept` adds to this file.\nversion = 1\n";
const DIGEST_PREFIX: &str = "sha256:";

/// The alerts that reviewers have accepted. An entry holds for one alert of one release, and only
/// for the bytes that raised it.
///
/// ```
/// use truewheel::review::AcceptedAlerts;
/// use truewheel::{Gate, Limits, Outcome, Packages, Reviewer};
///
/// let old = Packages::open("fixtures/later", &Limits::new())?;
/// let new = Packages::open("fixtures/good", &Limits::new())?;
/// let mut review = Reviewer::new().review(&old, &new)?;
///
/// let folder = tempfile::tempdir()?;
/// let before = AcceptedAlerts::open(folder.path().join(AcceptedAlerts::FILE_NAME))?;
/// let mut accepted = before.clone();
/// accepted.accept(&review, Some(&"demo".parse()?), None, "1.1 was withdrawn")?;
/// accepted.save()?;
///
/// review.apply(&accepted, Some(&before));
/// assert_eq!(Gate::new(["any".parse()?]).check_review(&review).outcome(), Outcome::Passed);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct AcceptedAlerts {
    path: PathBuf,
    /// The file with its comments. Its entries are in the order of `entries`.
    document: DocumentMut,
    entries: Vec<Entry>,
    has_crlf: bool,
}

#[derive(Clone, Debug, Deserialize)]
struct Entry {
    /// An alert of the project itself has no package.
    package: Option<PackageName>,
    version: Option<Version>,
    /// This may be the id of an alert that only a later truewheel knows.
    alert: String,
    digest: String,
    reason: String,
    /// The file name of the lock that was reviewed.
    lock: Option<String>,
}

/// What an entry and its alert have in common.
type Key<'a> = (Option<&'a PackageName>, Option<&'a Version>, String, String);

impl Entry {
    fn key(&self) -> Key<'_> {
        let [alert, digest] = [&self.alert, &self.digest].map(|it| it.trim().to_ascii_lowercase());
        (self.package.as_ref(), self.version.as_ref(), alert, digest)
    }

    /// Whether the entry's version has left its lock. Locks in one folder share the file, and a review
    /// of one says nothing about the others.
    fn is_stale(&self, review: &Review) -> bool {
        let Sides { old, new } = &review.lock_paths;
        let is_of_another_lock = self
            .lock
            .as_ref()
            .zip(new.as_ref())
            .is_some_and(|(own, new)| {
                let is_reviewed = old.iter().chain([new]).any(|path| path.ends_with(own));
                !is_reviewed && new.with_file_name(own).is_file()
            });
        let has_left = |name| !review.locks(name, self.version.as_ref());
        !is_of_another_lock && self.package.as_ref().is_some_and(has_left)
    }
}

/// `integrity-failed` has no key, since bytes that are not what they claim to be cannot have been read.
fn key_of<'a>(package: &'a PackageReview, alert: &Alert) -> Option<Key<'a>> {
    let digest = alert
        .digest
        .filter(|_| alert.kind() != AlertKind::IntegrityFailed)?;
    let digest = format!("{DIGEST_PREFIX}{}", digest.to_hex());
    Some((
        package.name(),
        package.new_version(),
        alert.kind().id().to_owned(),
        digest,
    ))
}

impl AcceptedAlerts {
    /// The name that the command looks for beside the new lock.
    pub const FILE_NAME: &str = "truewheel-accepted.toml";

    /// Reads a file. One that does not exist has no entries. A symbolic link is an error, since a pull
    /// request could have it lead to a file that [`save`](Self::save) must not replace.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if path.is_symlink() {
            return Err(invalid(
                path,
                "the file of accepted alerts must not be a symbolic link",
            ));
        }
        let bytes = files::if_present(files::read(path, Limit::MetadataSize, &Limits::new()))?;
        Self::from_bytes(path, &bytes.unwrap_or_default())
    }

    /// Parses a file that is in memory. `path` is for messages and for [`save`](Self::save).
    pub fn from_bytes(path: impl AsRef<Path>, bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Head {
            version: i64,
        }
        #[derive(Deserialize)]
        struct Body {
            #[serde(default)]
            accepted: Vec<Entry>,
        }

        let path = path.as_ref();
        let text = str::from_utf8(bytes).map_err(|_| invalid(path, "the file is not in UTF-8"))?;
        let text = if text.trim().is_empty() { HEADER } else { text };
        if has_too_many_tables(text) {
            return Err(invalid(
                path,
                "the file has more `{`, `[` and `.` than the limit for its size",
            ));
        }
        let at_its_line = |error: toml::de::Error| {
            let line = line_at(text.as_bytes(), error.span().map_or(0, |it| it.start));
            invalid(
                path,
                format!(
                    "this is not a valid file of accepted alerts: {}",
                    error.message()
                ),
            )
            .at_line(line)
        };
        let Head { version } = toml::from_str(text).map_err(at_its_line)?;
        if version != FORMAT_VERSION {
            return Err(invalid(
                path,
                format!(
                    "the file has version {version}, but this version of \
                     truewheel supports only {FORMAT_VERSION}"
                ),
            ));
        }
        let Body { accepted } = toml::from_str(text).map_err(at_its_line)?;
        for entry in &accepted {
            let (.., digest) = entry.key();
            let hex = digest.strip_prefix(DIGEST_PREFIX).unwrap_or_default();
            let fault = if Hash::from_hex(Algorithm::Sha256, hex).is_err() {
                "a digest is not `sha256:` with 64 hex digits"
            } else if entry.reason.trim().is_empty() {
                "an entry has an empty reason"
            } else {
                continue;
            };
            let line = line_at(text.as_bytes(), text.find(&entry.digest).unwrap_or(0));
            return Err(invalid(path, fault).at_line(line));
        }
        Ok(Self {
            path: path.to_owned(),
            document: text
                .parse()
                .map_err(|error: toml_edit::TomlError| invalid(path, error.message()))?,
            entries: accepted,
            has_crlf: text.contains("\r\n"),
        })
    }

    /// Adds an entry for each present alert of a package, or only for those of one `kind`, and returns
    /// their number. The package `None` is the project itself. An entry that exists gets the new reason.
    /// Entries for versions that have left the reviewed lock are dropped.
    ///
    /// It is an error, and nothing is changed, if no alert matches or the reason is empty.
    /// `integrity-failed` never matches.
    pub fn accept(
        &mut self,
        review: &Review,
        name: Option<&PackageName>,
        kind: Option<AlertKind>,
        reason: &str,
    ) -> Result<usize> {
        let mut keys = Vec::new();
        let mut has_failed_integrity = kind == Some(AlertKind::IntegrityFailed);
        for package in review.packages().iter().filter(|it| it.name() == name) {
            for alert in package
                .alerts()
                .iter()
                .filter(|it| kind.is_none_or(|kind| it.kind() == kind))
            {
                has_failed_integrity |= alert.kind() == AlertKind::IntegrityFailed;
                keys.extend(key_of(package, alert));
            }
        }
        let subject = Path::new(name.map_or("this project", PackageName::normalized));
        let refusal = |message: &str| Err(Error::new(ErrorKind::NotWritten, subject, message));
        match kind {
            _ if reason.trim().is_empty() => {
                return refusal("a reason is required to accept an alert");
            }
            _ if !keys.is_empty() => {}
            _ if has_failed_integrity => return refusal("`integrity-failed` cannot be accepted"),
            Some(kind) => return refusal(&format!("the review has no alert `{kind}` for it")),
            None => return refusal("the review has no alert for it"),
        }

        let lock = review
            .lock_paths
            .new
            .as_deref()
            .map(|it| files::name_of(it).to_string());
        let entries = keys.iter().map(|(package, version, alert, digest)| Entry {
            package: package.cloned(),
            version: version.cloned(),
            alert: alert.clone(),
            digest: digest.clone(),
            reason: reason.trim().to_owned(),
            lock: lock.clone(),
        });
        self.add_entries(entries.collect());
        self.drop_entries(|entry| entry.is_stale(review));
        Ok(keys.len())
    }

    /// Appends the entries that are new, and gives the others their new reason.
    fn add_entries(&mut self, added: Vec<Entry>) {
        let mut known = HashSet::<_>::from_iter(self.entries.iter().map(Entry::key));
        let reasons = HashMap::<_, _>::from_iter(added.iter().map(|it| (it.key(), &it.reason)));
        let mut entries = Vec::new();
        for entry in &self.entries {
            let reason = reasons
                .get(&entry.key())
                .map_or(&entry.reason, |it| it)
                .clone();
            entries.push(Entry {
                reason,
                ..entry.clone()
            });
        }
        entries.extend(added.iter().filter(|it| known.insert(it.key())).cloned());
        self.edit_tables(|tables| {
            for (position, entry) in entries.iter().enumerate() {
                match tables.get_mut(position) {
                    None => tables.push(table_of(entry)),
                    Some(table) if table["reason"].as_str() != Some(&entry.reason) => {
                        table["reason"] = value(&entry.reason);
                    }
                    Some(_) => {}
                }
            }
        });
        self.entries = entries;
    }

    /// Drops entries with the comments right above them. A comment before an empty line stays.
    fn drop_entries(&mut self, is_stale: impl Fn(&Entry) -> bool) {
        let mut stale = Vec::from_iter(self.entries.iter().map(&is_stale)).into_iter();
        self.entries.retain(|entry| !is_stale(entry));
        let mut comments = String::new();
        self.edit_tables(|tables| {
            for mut table in std::mem::take(tables) {
                let above = table
                    .decor()
                    .prefix()
                    .and_then(|it| it.as_str())
                    .unwrap_or("\n")
                    .replace("\r\n", "\n");
                if stale.next() == Some(true) {
                    comments += above.rfind("\n\n").map_or("", |end| &above[..=end]);
                } else {
                    table
                        .decor_mut()
                        .set_prefix(std::mem::take(&mut comments) + &above);
                    tables.push(table);
                }
            }
        });
        comments += self.document.trailing().as_str().unwrap_or_default();
        self.document.set_trailing(comments);
    }

    fn edit_tables(&mut self, edit: impl FnOnce(&mut ArrayOfTables)) {
        let item = self.document.entry(ENTRIES).or_insert(Item::None);
        // Someone may have written the entries as an inline array.
        let mut tables = std::mem::take(item)
            .into_array_of_tables()
            .unwrap_or_default();
        edit(&mut tables);
        *item = Item::ArrayOfTables(tables);
    }

    /// Replaces the file in one step, so that it is never left half written.
    pub fn save(&self) -> Result<()> {
        let path = &self.path;
        let mut text = self.document.to_string().replace("\r\n", "\n");
        if self.has_crlf {
            text = text.replace('\n', "\r\n");
        }
        let mut builder = tempfile::Builder::new();
        // The default would let only the owner read a file that is to be committed.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        // The error of tempfile would name a file that the user has never heard of.
        let file = builder.tempfile_in(path.with_file_name("."));
        let mut file = file.map_err(|error| Error::io(path, error.kind().into()))?;
        if let Ok(metadata) = path.metadata() {
            file.as_file()
                .set_permissions(metadata.permissions())
                .at(path)?;
        }
        file.write_all(text.as_bytes()).at(path)?;
        file.as_file().sync_all().at(path)?;
        file.persist(path)
            .map_err(|failure| Error::io(path, failure.error))?;
        Ok(())
    }

    /// The path that the file was read from, and is saved to.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Review {
    /// Marks the alerts that `accepted` has an entry for, so that they fail no gate. `base` is that file
    /// before the change under review. An entry is shown as new unless `base` has it with the same reason.
    pub fn apply(&mut self, accepted: &AcceptedAlerts, base: Option<&AcceptedAlerts>) {
        let [own, earlier] = [Some(accepted), base].map(|file| {
            let entries = file.into_iter().flat_map(|it| &it.entries);
            HashMap::<_, _>::from_iter(entries.map(|it| (it.key(), &it.reason)))
        });
        for package in &mut self.packages {
            let acceptances = Vec::from_iter(package.alerts.iter().map(|alert| {
                let key = key_of(package, alert)?;
                let reason = own.get(&key)?;
                Some(Acceptance {
                    reason: (*reason).clone(),
                    is_new: earlier.get(&key) != Some(reason),
                })
            }));
            for (alert, acceptance) in package.alerts.iter_mut().zip(acceptances) {
                alert.acceptance = acceptance;
            }
            if let Some(delta) = &mut package.delta {
                copy_acceptances(&package.alerts, &mut delta.alerts);
            }
            package.sort_alerts();
        }
    }
}

/// A package's delta has its own copy of most alerts.
fn copy_acceptances(alerts: &[Alert], copies: &mut [Alert]) {
    let of_shown_wheel = alerts.iter().filter(|it| it.wheel.is_none());
    let acceptances =
        HashMap::<_, _>::from_iter(of_shown_wheel.map(|it| (it.message(), &it.acceptance)));
    for copy in copies {
        copy.acceptance = acceptances.get(copy.message()).and_then(|it| (*it).clone());
    }
}

fn table_of(entry: &Entry) -> Table {
    let fields = [
        (
            "package",
            entry.package.as_ref().map(PackageName::normalized),
        ),
        (
            "version",
            entry.version.as_ref().map(|it| it.as_str().trim()),
        ),
        ("alert", Some(&entry.alert)),
        ("digest", Some(&entry.digest)),
        ("reason", Some(&entry.reason)),
        ("lock", entry.lock.as_deref()),
    ];
    let present = fields
        .into_iter()
        .filter_map(|(key, text)| Some((key, value(text?))));
    present.collect()
}

fn invalid(path: &Path, message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::InvalidAcceptances, path, message)
}
