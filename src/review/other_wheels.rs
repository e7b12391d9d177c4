//! The risk alerts of the wheels whose diff is not shown. Developers install other wheels than the
//! machine that reviews.
//!
//! The wheels of one release mostly have the same Python code. So each is first compared with one
//! whose alerts are known, and only one that has more is compared with its counterpart in the old release.

use super::fetching::FetchedPackage;
use super::listed_files::{ListedFiles, has_nobody_to_ask};
use super::release::{MOST_WHEELS, Release};
use super::result::{PackageChange, PackageReview};
use super::side::ReviewSide;
use crate::diff::{Alert, AlertKind, Comparable, Differ, Purpose, Unexamined};
use crate::engine::Phase;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::{Fetched, IndexFile, WheelChoice, WheelRequest, counterpart};
use crate::format::WheelName;
use crate::python::ModuleCache;
use crate::sides::Sides;
use crate::source::Wheel;
use crate::text::some_of;
use crate::wording::Wording;
use std::cell::OnceCell;
use std::collections::HashSet;

/// The most wheels of a release that the others are compared with. Each keeps a file open.
const MOST_SETTLED: usize = 4;

pub(super) struct OtherWheels<'a> {
    pub sides: &'a Sides<ReviewSide<'a>>,
    pub choice: &'a WheelChoice,
    pub differ: &'a Differ,
}

/// One package with its other wheels.
struct Job<'a> {
    position: usize,
    package: &'a FetchedPackage<'a>,
    listed: &'a ListedFiles,
    is_shown_compared: bool,
    shown_alerts: Vec<Alert>,
    wheels: Vec<Result<Fetched>>,
}

#[derive(Default)]
struct Findings {
    examined: Vec<Fetched>,
    alerts: Vec<Alert>,
    unexamined: Vec<Unexamined>,
    errors: Vec<Error>,
}

impl OtherWheels<'_> {
    /// Adds to `reviews`, which like `listed` has one item for each package, and gives each package's
    /// other wheels as far as they were examined. Adds a note on the releases whose wheels are not known.
    pub fn examine(
        &self,
        fetched: &[FetchedPackage<'_>],
        listed: &[ListedFiles],
        reviews: &mut [PackageReview],
        notes: &mut Vec<String>,
    ) -> Vec<Vec<Fetched>> {
        let mut requests = Vec::new();
        let mut unknown = Vec::new();
        for ((package, listed), review) in fetched.iter().zip(listed).zip(&mut *reviews) {
            let result = self.requests(package, listed, review);
            match &result {
                Ok(None) => unknown.push(package.package.name),
                Err(error) => review.wheels_error = Some(error.clone()),
                Ok(Some(_)) => {}
            }
            requests.push(result.ok().flatten().unwrap_or_default());
        }
        if !unknown.is_empty() {
            let names = some_of(unknown);
            notes.push(format!(
                "no index lists the wheels of {names}, so only the wheel in the diff is examined"
            ));
        }

        let engine = &self.differ.verifier.engine;
        engine.begin(Phase::Fetching, 0);
        let mut results = self.sides.new.fetch(&requests.concat()).into_iter();
        let mut jobs = Vec::new();
        for (position, requests) in requests.iter().enumerate().filter(|it| !it.1.is_empty()) {
            jobs.push(Job {
                position,
                package: &fetched[position],
                listed: &listed[position],
                is_shown_compared: reviews[position].delta.is_some(),
                shown_alerts: reviews[position].alerts.clone(),
                wheels: requests
                    .iter()
                    .zip(results.by_ref())
                    .map(|(request, result)| {
                        result.map_err(|error| naming_the_file(error, request))
                    })
                    .collect(),
            });
        }
        engine.begin(Phase::ExaminingOtherWheels, jobs.len());
        let findings = engine
            .threads
            .map(&jobs, |job| engine.step(|| self.run(job)));
        let mut examined = vec![Vec::new(); fetched.len()];
        for (job, findings) in jobs.iter().zip(findings) {
            examined[job.position] = findings.add_to(&mut reviews[job.position]);
        }
        examined
    }

    /// The requests for a package's other wheels, or `None` if nothing tells which there are.
    fn requests(
        &self,
        fetched: &FetchedPackage<'_>,
        listed: &ListedFiles,
        review: &PackageReview,
    ) -> Result<Option<Vec<WheelRequest>>> {
        let package = &fetched.package;
        let is_wanted = package.change != PackageChange::Unchanged && review.error.is_none();
        let Some((new, Ok(request))) = package
            .new
            .filter(|_| is_wanted)
            .map(|it| (it, self.sides.new.request(it)))
        else {
            return Ok(Some(Vec::new()));
        };
        let Some(mut names) = wheel_names(new, fetched.new_wheel(), listed.new.as_ref())? else {
            return Ok((!request.is_from_index()).then(Vec::new));
        };
        let canonical = |name: &WheelName| name.parts().canonical();
        let mut seen =
            HashSet::<_>::from_iter(fetched.new_wheel().map(|it| canonical(it.file_name())));
        if let Some(old) = package.old.filter(|old| old.version == new.version) {
            seen.extend(names_of_kept_files(old, new, listed));
        }
        names.retain(|name| self.choice.admits(name) && seen.insert(canonical(name)));
        names.sort_by(|a, b| a.as_str().cmp(b.as_str()));
        Ok(Some(
            names
                .iter()
                .map(|name| request.clone().only_file(name).or_an_excerpt())
                .collect(),
        ))
    }

    fn run(&self, job: &Job<'_>) -> Findings {
        let (differ, package) = (self.differ, &job.package.package);
        let open = |fetched| {
            self.sides
                .new
                .open(package.new, fetched, &differ.verifier.engine)
        };
        let cache = ModuleCache::for_definitions();
        let kept: [OnceCell<Wheel>; MOST_SETTLED] = Default::default();
        let mut settled = Vec::new();
        // A wheel that cannot be opened again only leaves more work for the others.
        let settle = |fetched, count: usize| {
            let slot = kept.get(count)?;
            let wheel = open(fetched).ok()?;
            Comparable::verify(&differ.verifier, slot.get_or_init(|| wheel)).ok()
        };
        if job.is_shown_compared {
            settled.extend(job.package.new_wheel().and_then(|it| settle(it, 0)));
        }

        let mut findings = Findings::default();
        for result in &job.wheels {
            let fetched = match result {
                Ok(fetched) => fetched,
                Err(error) => {
                    findings.errors.push(error.clone());
                    continue;
                }
            };
            let raised = Vec::from_iter(job.shown_alerts.iter().chain(&findings.alerts));
            let risks = open(fetched).and_then(|wheel| {
                let new = Comparable::verify(&differ.verifier, &wheel)?;
                if !new.needs_its_counterpart(&raised)?
                    && self.is_covered(&new, &settled, &cache)?
                {
                    return Ok(None);
                }
                self.risks(new, fetched, job, &cache).map(Some)
            });
            match risks {
                Ok(None) => findings.examined.push(fetched.clone()),
                Ok(Some((alerts, unexamined))) => {
                    findings.add(fetched, alerts, unexamined);
                    settled.extend(settle(fetched, settled.len()));
                }
                Err(error) => findings.errors.push(error),
            }
        }
        findings
    }

    /// Whether one of the `settled` wheels can do all that `new` can.
    fn is_covered(
        &self,
        new: &Comparable<'_>,
        settled: &[Comparable<'_>],
        cache: &ModuleCache,
    ) -> Result<bool> {
        for other in settled.iter().rev() {
            let (alerts, unexamined) =
                self.differ
                    .diff_risks(Some(other.clone()), new.clone(), cache)?;
            if alerts.is_empty() && !unexamined.iter().any(Unexamined::could_run) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Compares a wheel with its counterpart in the old release.
    fn risks(
        &self,
        new: Comparable<'_>,
        fetched: &Fetched,
        job: &Job<'_>,
        cache: &ModuleCache,
    ) -> Result<(Vec<Alert>, Vec<Unexamined>)> {
        let Self { differ, sides, .. } = *self;
        let open = |old| {
            sides
                .old
                .open(job.package.package.old, &old, &differ.verifier.engine)
        };
        let old = self
            .fetch_counterpart(fetched, job)?
            .map(open)
            .transpose()?;
        let old = old
            .as_ref()
            .map(|it| Comparable::verify(&differ.verifier, it));
        differ.diff_risks(old.transpose()?, new, cache)
    }

    /// Gives `None` if there was no wheel before.
    fn fetch_counterpart(&self, new: &Fetched, job: &Job<'_>) -> Result<Option<Fetched>> {
        let side = &self.sides.old;
        let Some((old, Ok(request))) = job.package.package.old.map(|it| (it, side.request(it)))
        else {
            return Ok(None);
        };
        let shown = job.package.old_wheel();
        let names = wheel_names(old, shown, job.listed.old.as_ref())?.unwrap_or_default();
        let Some(name) = counterpart(new.file_name(), &names) else {
            return Ok(shown.cloned());
        };
        let mut request = request.only_file(name);
        if new.is_excerpt() {
            request = request.or_an_excerpt();
        }
        side.fetch(&[request]).pop().transpose()
    }
}

/// An error names the release, which has many wheels.
fn naming_the_file(error: Error, request: &WheelRequest) -> Error {
    match request.file_name() {
        Some(name) if !error.message().contains(name.as_str()) => {
            error.with_remark(&format!(" ({name})"))
        }
        _ => error,
    }
}

/// All wheels that an installer may take for a release, or `None` if they are not known.
fn wheel_names(
    release: &Release<'_>,
    shown: Option<&Fetched>,
    listed: Option<&Result<Vec<IndexFile>>>,
) -> Result<Option<Vec<WheelName>>> {
    let (count, names) = if release.names_a_wheel() {
        (
            release
                .files
                .iter()
                .filter(|it| it.wheel_name.is_some())
                .count(),
            release.wheel_names(),
        )
    } else {
        let mut names = match (listed, shown.and_then(|it| it.release.as_ref())) {
            (Some(Ok(files)), _) => Vec::from_iter(files.iter().filter_map(IndexFile::wheel_name)),
            (Some(Err(error)), _) if !has_nobody_to_ask(error) => return Err(error.clone()),
            (_, Some(_)) => Vec::new(),
            (_, None) => return Ok(None),
        };
        // The search for the shown wheel has also seen the `--find-links`.
        let found = shown
            .iter()
            .flat_map(|it| &it.release)
            .flat_map(|it| &it.wheels);
        let more = Vec::from_iter(found.filter(|it| !names.contains(it)).cloned());
        names.extend(more);
        (names.len(), names)
    };
    if count > MOST_WHEELS {
        let message = format!("the release has more than {MOST_WHEELS} wheels");
        return Err(Error::of_provider(
            ErrorKind::LimitExceeded,
            &release.name,
            message,
        ));
    }
    Ok(Some(names))
}

/// The canonical names of the wheels that the old side admitted too, under the same version.
fn names_of_kept_files(old: &Release<'_>, new: &Release<'_>, listed: &ListedFiles) -> Vec<String> {
    if new.names_a_wheel() {
        let kept = new
            .files
            .iter()
            .filter(|file| old.files.iter().any(|it| it.is_same_as(file)));
        let names = kept.filter_map(|it| it.wheel_name.as_ref()?.parse::<WheelName>().ok());
        return names.map(|it| it.parts().canonical()).collect();
    }
    let known = HashSet::<_>::from_iter(old.digests());
    let files = listed.new.iter().flatten().flatten();
    let kept = files.filter(|file| file.sha256.is_some_and(|it| known.contains(&it)));
    kept.filter_map(|it| Some(it.wheel_name()?.parts().canonical()))
        .collect()
}

impl Findings {
    fn add(&mut self, wheel: &Fetched, alerts: Vec<Alert>, unexamined: Vec<Unexamined>) {
        let name = Some(wheel.file_name().to_string());
        for mut alert in alerts {
            alert.wheel = name.clone();
            self.alerts.push(alert);
        }
        for mut module in unexamined.into_iter().filter(Unexamined::could_run) {
            (module.wheel, module.purpose) = (name.clone(), Purpose::Risks);
            self.unexamined.push(module);
        }
        self.examined.push(wheel.clone());
    }

    /// Adds what the review does not say yet, and returns the examined wheels.
    fn add_to(self, review: &mut PackageReview) -> Vec<Fetched> {
        // One alert for a package says all about its native code.
        let key = |alert: &Alert| {
            let message =
                (alert.kind() != AlertKind::NativeCodeAdded).then(|| alert.message().to_owned());
            (alert.kind(), message, alert.text_digest)
        };
        let mut raised = HashSet::<_>::from_iter(review.alerts.iter().map(key));
        review
            .alerts
            .extend(self.alerts.into_iter().filter(|it| raised.insert(key(it))));
        let mut listed = HashSet::<_>::from_iter(
            review
                .unexamined()
                .filter(|it| it.could_run())
                .map(|it| it.path().to_owned()),
        );
        review.unexamined.extend(
            self.unexamined
                .into_iter()
                .filter(|it| listed.insert(it.path().to_owned())),
        );

        if let Some(error) = self
            .errors
            .iter()
            .find(|it| it.kind() == ErrorKind::DigestMismatch)
        {
            let wording = Wording::new("a wheel is not examined, since ").name(error.message());
            review.raise(AlertKind::IntegrityFailed, wording);
        }
        review.wheels_error = self.errors.into_iter().next();
        review.other_wheels = self
            .examined
            .iter()
            .map(|it| it.file_name().clone())
            .collect();
        self.examined
    }
}
