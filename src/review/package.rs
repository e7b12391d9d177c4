//! The review of one package, and its JSON.

use super::words::{PackageChange, PackageOutcome};
use crate::diff::{Alert, Delta};
use crate::error::Error;
use crate::format::{PackageName, Version};
use crate::report::JSON_SCHEMA;
use serde::{Serialize, Serializer};
use std::time::Duration;

const SECONDS_PER_DAY: u64 = 24 * 60 * 60;

/// What an upgrade does to one package. It is serialized as a line of the command line's JSON.
///
/// ```
/// use truewheel::review::PackageChange;
/// use truewheel::{Limits, Packages, Reviewer};
///
/// let old = Packages::open("fixtures/good", &Limits::new())?;
/// let new = Packages::open("fixtures/later", &Limits::new())?;
/// let review = Reviewer::new().review(&old, &new)?;
/// let demo = &review.packages()[0];
/// assert_eq!(demo.change(), PackageChange::Upgraded);
/// assert_eq!(serde_json::to_value(demo)?["new"], "1.1");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct PackageReview {
    pub(super) name: Option<PackageName>,
    pub(super) change: PackageChange,
    pub(super) old: Option<Version>,
    pub(super) new: Option<Version>,
    pub(super) alerts: Vec<Alert>,
    pub(super) delta: Option<Delta>,
    pub(super) reason: Option<String>,
    pub(super) error: Option<Error>,
    pub(super) status_error: Option<Error>,
    pub(super) upload_time: Option<String>,
    pub(super) age: Option<Duration>,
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
            reason: None,
            error: None,
            status_error: None,
            upload_time: None,
            age: None,
        }
    }

    /// `None` for the project itself: its own code, and the lines of its lock that name no package.
    pub fn name(&self) -> Option<&PackageName> {
        self.name.as_ref()
    }

    /// What happened to it.
    pub fn change(&self) -> PackageChange {
        self.change
    }

    /// The version before, unless it is added or the lock pins none.
    pub fn old_version(&self) -> Option<&Version> {
        self.old.as_ref()
    }

    /// The version after, unless it is removed or the lock pins none.
    pub fn new_version(&self) -> Option<&Version> {
        self.new.as_ref()
    }

    /// How far its review got.
    pub fn outcome(&self) -> PackageOutcome {
        if self.error.is_some() {
            PackageOutcome::Incomplete
        } else if self.reason.is_some() {
            PackageOutcome::Skipped
        } else {
            PackageOutcome::Compared
        }
    }

    /// Why it is skipped. It may quote the lock's text unescaped.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// Why it is incomplete.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// Why its index has failed to say whether the new file is yanked. A gate on
    /// [`yanked`](crate::diff::AlertKind::Yanked) must not pass such a package.
    pub fn status_error(&self) -> Option<&Error> {
        self.status_error.as_ref()
    }

    /// Those of its delta that matter to this upgrade, and those that only a review can raise.
    pub fn alerts(&self) -> &[Alert] {
        &self.alerts
    }

    /// The comparison of its wheels. Without an old wheel, each file of the new one is added.
    pub fn delta(&self) -> Option<&Delta> {
        self.delta.as_ref()
    }

    /// When the new file was uploaded, as its lock or index spells it.
    pub fn upload_time(&self) -> Option<&str> {
        self.upload_time.as_deref()
    }

    /// How long before the review that was.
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
    upload_time: Option<&'a str>,
    age_days: Option<u64>,
    alerts: &'a [Alert],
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
            upload_time: self.upload_time(),
            age_days: self.age.map(|age| age.as_secs() / SECONDS_PER_DAY),
            alerts: &self.alerts,
            delta: self.delta(),
        };
        json.serialize(serializer)
    }
}
