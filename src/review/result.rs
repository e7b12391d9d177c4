//! The results of a review, for the whole upgrade and for each package, and their JSON.

use super::roles::Role;
use crate::diff::{Alert, AlertKind, ApiChange, Delta, Unexamined};
use crate::error::Error;
use crate::fetch::Publisher;
use crate::format::{Metadata, PackageName, Version, WheelName};
use crate::report::JSON_SCHEMA;
use crate::sides::Sides;
use crate::wording::Wording;
use serde::{Deserialize, Serialize, Serializer};
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

const SECONDS_PER_DAY: u64 = 24 * 60 * 60;

/// Everything that an upgrade changes. [`render`](crate::render) has its views.
#[derive(Clone, Debug, Serialize)]
#[must_use]
pub struct Review {
    schema: u32,
    pub(super) packages: Vec<PackageReview>,
    unchanged: usize,
    searched_files: Option<usize>,
    notes: Vec<String>,
    /// Every package of the new side, sorted.
    #[serde(skip)]
    locked: Vec<(PackageName, Option<Version>)>,
    /// The locks that were compared. A folder of wheels has none.
    #[serde(skip)]
    pub(super) lock_paths: Sides<Option<PathBuf>>,
    #[serde(skip)]
    command: Option<String>,
}

impl Review {
    /// Leaves out the unchanged packages that have nothing to report, and sorts the alerts.
    pub(super) fn new(
        mut packages: Vec<PackageReview>,
        project: PackageReview,
        searched_files: Option<usize>,
        notes: Vec<String>,
        lock_paths: Sides<Option<PathBuf>>,
    ) -> Self {
        let is_unchanged = |package: &PackageReview| package.change == PackageChange::Unchanged;
        let unchanged = packages.iter().filter(|it| is_unchanged(it)).count();
        let kept = packages
            .iter()
            .filter(|it| it.change != PackageChange::Removed);
        let mut locked =
            Vec::from_iter(kept.filter_map(|it| Some((it.name.clone()?, it.new.clone()))));
        locked.sort();
        packages.push(project);
        packages.retain(|it| {
            let has_news = !it.alerts.is_empty() || !it.unexamined.is_empty();
            !is_unchanged(it) || has_news || it.outcome() != PackageOutcome::Compared
        });
        packages.iter_mut().for_each(PackageReview::sort_alerts);
        Self {
            schema: JSON_SCHEMA,
            packages,
            unchanged,
            searched_files,
            notes,
            locked,
            lock_paths,
            command: None,
        }
    }

    /// Sets the shell command that repeats this review, such as `truewheel review --base origin/main`.
    /// Markdown and HTML then show the command that accepts each open alert.
    pub fn set_command(&mut self, command: impl Into<String>) {
        self.command = Some(command.into());
    }

    pub(crate) fn command(&self) -> Option<&str> {
        self.command.as_deref()
    }

    /// Whether the new side has this release.
    pub(super) fn locks(&self, name: &PackageName, version: Option<&Version>) -> bool {
        let found = self
            .locked
            .binary_search_by(|it| (&it.0, it.1.as_ref()).cmp(&(name, version)));
        found.is_ok()
    }

    /// Each package that changed, has an alert or an unexamined file, or is incomplete, by name and
    /// then by version. The project itself comes last, if it has alerts or unexamined files.
    pub fn packages(&self) -> &[PackageReview] {
        &self.packages
    }

    /// How many packages have the same files as before, listed or not.
    pub fn unchanged(&self) -> usize {
        self.unchanged
    }

    /// How many files of the project's own code were searched, or `None` if there was no such search.
    pub fn searched_files(&self) -> Option<usize> {
        self.searched_files
    }

    /// The alerts of all packages, accepted or not.
    pub fn alerts(&self) -> impl Iterator<Item = &Alert> {
        self.packages.iter().flat_map(PackageReview::alerts)
    }

    /// The alerts of all packages that are not accepted.
    pub fn open_alerts(&self) -> impl Iterator<Item = &Alert> {
        self.packages.iter().flat_map(PackageReview::open_alerts)
    }

    /// The Python files that the review had to pass over.
    pub fn unexamined(&self) -> impl Iterator<Item = &Unexamined> {
        self.packages.iter().flat_map(PackageReview::unexamined)
    }

    /// Whether no package is incomplete.
    pub fn is_complete(&self) -> bool {
        self.packages.iter().all(|it| it.error.is_none())
    }

    /// The packages whose index has [failed](PackageReview::status_error) to say whether they are
    /// yanked.
    pub fn of_unknown_status(&self) -> impl Iterator<Item = &PackageReview> {
        self.packages.iter().filter(|it| it.status_error.is_some())
    }

    /// Notes on what could not be found out, such as whether a file is yanked. The text is not escaped.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

/// A line of the new lock, that lock as a whole, or a wheel in a folder.
#[derive(Clone, Debug)]
pub(crate) struct ListedAt {
    pub path: PathBuf,
    pub line: Option<usize>,
}

/// What an upgrade does to one package. This serializes as a line of the command line's JSON.
#[derive(Clone, Debug)]
pub struct PackageReview {
    pub(super) name: Option<PackageName>,
    pub(super) change: PackageChange,
    pub(super) old: Option<Version>,
    pub(super) new: Option<Version>,
    pub(super) alerts: Vec<Alert>,
    pub(super) delta: Option<Delta>,
    /// Positions among the API changes of the delta.
    pub(super) unused_changes: Vec<usize>,
    /// The files that the search for broken uses could not examine, and that the delta does not list.
    pub(super) unexamined: Vec<Unexamined>,
    pub(super) reason: Option<String>,
    pub(super) error: Option<Error>,
    pub(super) status_error: Option<Error>,
    pub(super) search_error: Option<Error>,
    /// The examined wheels of the new release, other than that of the delta.
    pub(super) other_wheels: Vec<WheelName>,
    pub(super) wheels_error: Option<Error>,
    pub(super) publishers: Vec<Publisher>,
    pub(super) publisher_error: Option<Error>,
    pub(super) role: Role,
    pub(super) upload_time: Option<String>,
    pub(super) age: Option<Duration>,
    /// Where the user's own files have the package.
    pub(crate) listed_at: Option<ListedAt>,
}

impl PackageReview {
    pub(super) fn new(name: Option<PackageName>, change: PackageChange) -> Self {
        Self {
            name,
            change,
            old: None,
            new: None,
            alerts: Vec::new(),
            delta: None,
            unused_changes: Vec::new(),
            unexamined: Vec::new(),
            reason: None,
            error: None,
            status_error: None,
            search_error: None,
            other_wheels: Vec::new(),
            wheels_error: None,
            publishers: Vec::new(),
            publisher_error: None,
            role: Role::default(),
            upload_time: None,
            age: None,
            listed_at: None,
        }
    }

    pub(super) fn sort_alerts(&mut self) {
        self.alerts
            .sort_by_key(|it| (it.acceptance.is_some(), it.group(), it.kind()));
    }

    /// Adds an alert that points to no file.
    pub(super) fn raise(&mut self, kind: AlertKind, wording: Wording) {
        self.alerts.push(Alert::new(kind, None, wording));
    }

    /// The package's name, or `None` for the project itself: its own code, and the lines of its lock
    /// that name no package.
    pub fn name(&self) -> Option<&PackageName> {
        self.name.as_ref()
    }

    /// What happened to the package.
    pub fn change(&self) -> PackageChange {
        self.change
    }

    /// The version before, unless the package is added or the lock pins none.
    pub fn old_version(&self) -> Option<&Version> {
        self.old.as_ref()
    }

    /// The version after, unless the package is removed or the lock pins none.
    pub fn new_version(&self) -> Option<&Version> {
        self.new.as_ref()
    }

    /// How far the package's review got.
    pub fn outcome(&self) -> PackageOutcome {
        if self.error.is_some() {
            PackageOutcome::Incomplete
        } else if self.reason.is_some() {
            PackageOutcome::Skipped
        } else {
            PackageOutcome::Compared
        }
    }

    /// Why the package is skipped. The reason may quote the lock's text unescaped.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// Why the package is incomplete.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// Why the index has failed to say whether the new file is yanked. A gate on
    /// [`yanked`](crate::diff::AlertKind::Yanked) must not pass such a package.
    pub fn status_error(&self) -> Option<&Error> {
        self.status_error.as_ref()
    }

    /// Why the wheel of a removed package could not be had, so that imports of it were not searched for.
    /// A gate on broken uses must not pass such a package.
    pub fn search_error(&self) -> Option<&Error> {
        self.search_error.as_ref()
    }

    /// Why one of the release's other wheels was not examined. A gate on what wheels contain must not
    /// pass such a package.
    pub fn wheels_error(&self) -> Option<&Error> {
        self.wheels_error.as_ref()
    }

    /// Why the index has failed to say who published a release. A gate on
    /// [`publisher-changed`](crate::diff::AlertKind::PublisherChanged) must not pass such a package.
    pub fn publisher_error(&self) -> Option<&Error> {
        self.publisher_error.as_ref()
    }

    /// The alerts of the delta that matter to this upgrade, and those that only a review can raise.
    /// Those that are [accepted](Alert::acceptance) come last.
    pub fn alerts(&self) -> &[Alert] {
        &self.alerts
    }

    /// The alerts that are not accepted.
    pub fn open_alerts(&self) -> &[Alert] {
        &self.alerts[..self.alerts.partition_point(|it| it.acceptance.is_none())]
    }

    /// The new wheel whose [delta](Self::delta) is shown.
    pub fn shown_wheel(&self) -> Option<&WheelName> {
        self.delta()?.new_report().file_name()
    }

    /// How many wheels of the new release were examined for risk alerts, the shown one included.
    pub fn wheel_count(&self) -> usize {
        usize::from(self.delta.is_some()) + self.other_wheels.len()
    }

    /// Who published the new release, as far as its index has provenance (PEP 740).
    pub fn publishers(&self) -> &[Publisher] {
        &self.publishers
    }

    /// Whether the project asks for the package itself, if the lock or pyproject.toml tells.
    pub fn is_direct(&self) -> Option<bool> {
        self.role.is_direct
    }

    /// Whether only the project's development needs the package, if the lock or pyproject.toml tells.
    pub fn is_for_development(&self) -> Option<bool> {
        self.role.is_for_development
    }

    /// The http or https URL of the changelog, from the new wheel's Project-URL fields.
    pub fn changelog(&self) -> Option<String> {
        self.metadata()?.changelog_link()
    }

    /// The http or https URL of the repository, likewise.
    pub fn repository(&self) -> Option<String> {
        self.metadata()?.repository_link()
    }

    fn metadata(&self) -> Option<&Metadata> {
        self.delta()?.new_report().metadata()
    }

    /// The comparison of the package's wheels. Without an old wheel, each file of the new one is added.
    pub fn delta(&self) -> Option<&Delta> {
        self.delta.as_ref()
    }

    /// The breaking changes of the package's API that no searched line uses. There are none unless the
    /// project's own code was searched.
    pub fn unused_changes(&self) -> impl ExactSizeIterator<Item = &ApiChange> {
        let changes = self.delta().map_or(&[][..], Delta::api_changes);
        self.unused_changes
            .iter()
            .map(|position| &changes[*position])
    }

    /// The package's Python files that were not examined: those of its delta, and then those that the
    /// search for broken uses needed.
    pub fn unexamined(&self) -> impl Iterator<Item = &Unexamined> {
        let of_delta = self.delta.iter().flat_map(Delta::unexamined);
        of_delta.chain(&self.unexamined)
    }

    /// When the new file was uploaded, as its lock or index spells it.
    pub fn upload_time(&self) -> Option<&str> {
        self.upload_time.as_deref()
    }

    /// How long before the review the new file was uploaded.
    pub fn age(&self) -> Option<Duration> {
        self.age
    }
}

#[derive(Serialize)]
struct PackageJson<'a> {
    schema: u32,
    name: Option<&'a str>,
    change: PackageChange,
    old: Option<&'a str>,
    new: Option<&'a str>,
    outcome: PackageOutcome,
    reason: Option<&'a str>,
    error: Option<String>,
    status_error: Option<String>,
    search_error: Option<String>,
    wheels_error: Option<String>,
    publisher_error: Option<String>,
    wheel: Option<&'a WheelName>,
    wheels: usize,
    direct: Option<bool>,
    dev: Option<bool>,
    publishers: &'a [Publisher],
    changelog: Option<String>,
    repository: Option<String>,
    upload_time: Option<&'a str>,
    age_days: Option<u64>,
    alerts: &'a [Alert],
    unused_changes: Vec<String>,
    unexamined: &'a [Unexamined],
    delta: Option<&'a Delta>,
}

impl Serialize for PackageReview {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = PackageJson {
            schema: JSON_SCHEMA,
            name: self.name().map(PackageName::normalized),
            change: self.change,
            old: self.old_version().map(Version::as_str),
            new: self.new_version().map(Version::as_str),
            outcome: self.outcome(),
            reason: self.reason(),
            error: self.error().map(Error::to_string),
            status_error: self.status_error().map(Error::to_string),
            search_error: self.search_error().map(Error::to_string),
            wheels_error: self.wheels_error().map(Error::to_string),
            publisher_error: self.publisher_error().map(Error::to_string),
            wheel: self.shown_wheel(),
            wheels: self.wheel_count(),
            direct: self.is_direct(),
            dev: self.is_for_development(),
            publishers: &self.publishers,
            changelog: self.changelog(),
            repository: self.repository(),
            upload_time: self.upload_time(),
            age_days: self.age.map(|age| age.as_secs() / SECONDS_PER_DAY),
            alerts: &self.alerts,
            unused_changes: self.unused_changes().map(ApiChange::subject).collect(),
            unexamined: &self.unexamined,
            delta: self.delta(),
        };
        json.serialize(serializer)
    }
}

/// What an upgrade does to one package.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PackageChange {
    /// The package has a later version.
    Upgraded,
    /// The package has an earlier version.
    Downgraded,
    /// The package has other files, under the same version or where a side pins none.
    Rebuilt,
    /// The package is new.
    Added,
    /// The package is gone.
    Removed,
    /// The package's files are the same.
    Unchanged,
}

impl fmt::Display for PackageChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Upgraded => "upgraded",
            Self::Downgraded => "downgraded",
            Self::Rebuilt => "rebuilt",
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Unchanged => "unchanged",
        })
    }
}

/// How far the review of one package got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PackageOutcome {
    /// The wheels were compared, or are the same.
    Compared,
    /// A side has no wheel to compare.
    Skipped,
    /// A wheel could not be fetched or read, or is not the one in its lock.
    Incomplete,
}
