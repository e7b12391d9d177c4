//! What does an upgrade of many packages change, and what will it break? This file has the settings
//! of a review and its steps.

mod accepted;
mod compare;
mod diff_size;
mod environment;
mod evidence;
mod fetching;
mod listed_files;
mod local_files;
mod other_files;
mod other_wheels;
mod pairing;
mod publishers;
mod release;
mod result;
mod roles;
mod side;
mod sources;
mod uses;
mod wheel_dir;
mod wheel_missing;
mod yanking;

pub use accepted::AcceptedAlerts;
pub use result::{PackageChange, PackageOutcome, PackageReview, Review};
pub use side::Packages;

use crate::diff::Differ;
use crate::engine::Phase;
use crate::error::Result;
use crate::fetch::{Fetched, Provider, SharedProvider, WheelChoice};
use crate::python::{Loader, ModuleCache};
use crate::sides::Sides;
use fetching::FetchedPackage;
use other_wheels::OtherWheels;
use result::ListedAt;
use side::ReviewSide;
use sources::SourceChanges;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use uses::{Project, ProjectSearch};

/// Settings for reviewing the upgrade between two locks, or two folders of wheels.
///
/// ```
/// use truewheel::diff::AlertKind;
/// use truewheel::{Limits, Packages, Reviewer};
///
/// let old = Packages::open("fixtures/later", &Limits::new())?;
/// let new = Packages::open("fixtures/good", &Limits::new())?;
/// let review = Reviewer::new().review(&old, &new)?;
/// assert!(review.alerts().any(|alert| alert.kind() == AlertKind::Downgrade));
/// # Ok::<(), truewheel::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Reviewer {
    differ: Differ,
    provider: Option<SharedProvider>,
    choice: WheelChoice,
    code: ProjectSearch,
    now: Option<SystemTime>,
}

impl Default for Reviewer {
    fn default() -> Self {
        Self::new()
    }
}

impl Reviewer {
    /// The defaults. Without a [provider](Self::provider), only folders can be compared.
    pub fn new() -> Self {
        Self {
            differ: Differ::new(),
            provider: None,
            choice: WheelChoice::new(),
            code: ProjectSearch::BesideTheLock,
            now: None,
        }
    }

    /// Sets how each pair is compared, and with that the rules, threads, limits, progress,
    /// cancellation and deadline of its [verifier](Differ::verifier).
    ///
    /// If that verifier has a [lock](crate::Verifier::lock), each compared wheel, old or new, must be
    /// in it or raises `integrity-failed`. If the differ keeps hunks, all packages share one
    /// [`Limit::DiffSize`](crate::Limit::DiffSize), and removed files get none.
    pub fn differ(mut self, differ: Differ) -> Self {
        self.differ = differ;
        self
    }

    /// Sets where the wheels of a lock come from. Whatever the provider gives, only a file with the
    /// lock's digest is compared.
    pub fn provider(mut self, provider: impl Provider + 'static) -> Self {
        self.provider = Some(SharedProvider::new(provider));
        self
    }

    /// Sets which of a release's wheels is compared. Of its other wheels, only those for the chosen
    /// platform and Python are then examined for risks.
    pub fn choice(mut self, choice: WheelChoice) -> Self {
        self.choice = choice;
        self
    }

    /// Adds a folder of the project's own code, which is searched for lines that the upgrade breaks.
    /// What git ignores is left out.
    ///
    /// The default is the folder of the new lock, if that was opened from a file and has Python source.
    pub fn code(mut self, folder: impl Into<PathBuf>) -> Self {
        match &mut self.code {
            ProjectSearch::Folders(folders) => folders.push(folder.into()),
            default => *default = ProjectSearch::Folders(vec![folder.into()]),
        }
        self
    }

    /// Searches none of the project's own code. Every removal is then `breaking`.
    pub fn no_code(mut self) -> Self {
        self.code = ProjectSearch::Folders(Vec::new());
        self
    }

    /// Sets the time that the age of a release counts up to, for a result that can be repeated.
    pub fn now(mut self, now: SystemTime) -> Self {
        self.now = Some(now);
        self
    }

    /// Compares each package that changed, and looks for the lines that this breaks.
    ///
    /// A package that fails is incomplete, and stops no other. `Err` means that a folder could not
    /// be read, or that the run was cancelled or out of time.
    pub fn review(&self, old: &Packages, new: &Packages) -> Result<Review> {
        let Self { differ, choice, .. } = self;
        let engine = &differ.verifier.engine;
        // The project's code is listed first, so that a mistyped folder fails before any download.
        let mut notes = Vec::new();
        let own_code = Project::find(&self.code, new.lock(), engine, &mut notes)?;

        // Pair the releases of both sides.
        let known_servers = side::known_servers(old);
        let open = |side| ReviewSide::new(side, self.provider.as_ref(), &known_servers, engine);
        let sides = Sides { old, new }.map(open).transpose()?;
        let releases = sides.as_ref().map(ReviewSide::releases);
        let mut packages = pairing::pair(&releases.old, &releases.new);
        let local_files_note = local_files::find_rebuilt(&mut packages, &sides, choice);

        // Fetch the wheels of the packages that changed, and compare each pair.
        engine.begin(Phase::Fetching, 0);
        let fetched = fetching::fetch_wheels(packages, &sides, choice);
        let cache = Arc::new(ModuleCache::for_uses());
        let mut differ = differ.clone();
        differ.keeps_removed_files = false;
        differ.module_cache = Some(Arc::clone(&cache));
        let mut reviews = compare::compare_all(&fetched, &sides, &differ);
        engine.interruption.check(Path::new("the review"))?;

        // Add what the locks and the indexes say.
        engine.begin(Phase::AskingIndexes, 0);
        let mut project = PackageReview::new(None, PackageChange::Unchanged);
        project.listed_at = new.listing_of(None, None);
        if let Some((old, new)) = old.lock().zip(new.lock()) {
            let sources = SourceChanges::new(old, new);
            for (review, fetched) in reviews.iter_mut().zip(&fetched) {
                sources.add_package_alerts(review, &fetched.package);
            }
            sources.add_project_alerts(&mut project);
        }
        let now = self.now.unwrap_or_else(SystemTime::now);
        let roles = Sides { old, new }.map(|it| it.roles(&engine.limits));
        for (review, fetched) in reviews.iter_mut().zip(&fetched) {
            other_files::add_alerts(review, fetched);
            add_age(review, fetched, now);
            let side = fetched.package.new.map_or(&roles.old, |_| &roles.new);
            review.role = side.of_package(fetched.package.name);
            let wheel = fetched.new_wheel().or(fetched.old_wheel());
            let in_a_folder = || {
                wheel.map(|it| ListedAt {
                    path: it.target().path().to_owned(),
                    line: None,
                })
            };
            review.listed_at = new
                .listing_of(review.name(), review.new_version())
                .or_else(in_a_folder);
        }
        wheel_missing::add_alerts(&mut reviews, &fetched, &sides, choice);
        let yanking_note = yanking::add_alerts(&mut reviews, &fetched, &sides.new);
        let listed = listed_files::list(&fetched, &reviews, &sides, self.provider.as_ref());
        let publishers_note = publishers::add_alerts(&mut reviews, &listed);

        // Look for risks in the wheels whose diff is not shown.
        let others = OtherWheels {
            sides: &sides,
            choice,
            differ: &differ,
        };
        let other_wheels = others.examine(&fetched, &listed, &mut reviews, &mut notes);

        // Look for overwritten modules, and for uses of what is gone.
        engine.begin(Phase::Searching, 0);
        let packages = environment::Packages {
            all: &fetched,
            sides: &sides,
            choice,
            verifier: &differ.verifier,
            loader: Loader {
                engine,
                cache: &cache,
            },
        };
        notes.extend(environment::examine(
            &packages,
            &other_wheels,
            own_code.as_ref(),
            &mut reviews,
            &mut project,
        )?);

        for ((review, fetched), listed) in reviews.iter_mut().zip(&fetched).zip(&listed) {
            if let Some(Ok(files)) = &listed.new {
                yanking::add_alert_for_other_files(review, files);
            }
            evidence::add_to_package(review, fetched, listed);
        }
        evidence::add_to_project(&mut project, new.lock());
        notes.extend(yanking_note);
        notes.extend(publishers_note);
        notes.extend(fetching::note_on_missing_digests(&fetched));
        notes.extend(local_files_note);
        engine.interruption.check(Path::new("the review"))?;
        Ok(Review::new(
            reviews,
            project,
            own_code.map(|it| it.file_count()),
            notes,
            Sides { old, new }.map(|side| Some(side.lock()?.path().to_owned())),
        ))
    }
}

fn add_age(review: &mut PackageReview, fetched: &FetchedPackage<'_>, now: SystemTime) {
    let Some(time) = fetched.new_wheel().and_then(Fetched::upload_time) else {
        return;
    };
    review.upload_time = Some(time.to_owned());
    if let Ok(uploaded) = time.parse::<jiff::Timestamp>()
        && let Ok(uploaded) = SystemTime::try_from(uploaded)
    {
        review.age = Some(now.duration_since(uploaded).unwrap_or_default());
    }
}
