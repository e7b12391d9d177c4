//! Downloading through pip, which brings the user's own settings and credentials.
//!
//! Many requests share one run of pip, and a request that fails stops no other.

mod options;
mod process;

use super::cache::{Cache, CacheKey, WheelInfo};
use super::download::{Download, ExpectedDigests};
use super::errors::fetch_error;
use super::link_filter::LinkFilter;
use super::listing::{Listing, release_files};
use crate::engine::Engine;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::provider::{FetchSource, Fetched, ReleaseFiles};
use crate::fetch::request::WheelRequest;
use crate::format::index_page::Link;
use crate::format::{Version, WheelName};
use crate::source::files;
use options::Options;
use process::{DOWNLOAD, LIST, PipRun};
use std::collections::VecDeque;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

/// What a cache key has in place of an index for the files that pip has downloaded.
pub(super) const KEY_LOCATION: &str = "pip";
/// More requirements might not fit in a command line on Windows.
const MAX_BATCH_SIZE: usize = 400;

pub(super) type PipCommand = Arc<dyn Fn() -> Command + Send + Sync>;

pub(super) struct Pip<'a> {
    pub command: &'a PipCommand,
    pub cache: &'a Cache,
    pub engine: &'a Engine,
}

/// The progress of one request.
struct Job<'a> {
    request: &'a WheelRequest,
    /// The options of the attempts that are still to be made.
    attempts: VecDeque<Options>,
    /// The version that pip is asked for. For `@latest` it is known only from a listing.
    version: Option<Version>,
    /// The project's files, once pip has been asked for them.
    links: Option<Vec<Link>>,
    release: Option<ReleaseFiles>,
    result: Result<Fetched>,
}

impl Pip<'_> {
    /// Returns one result for each request, in order.
    pub fn download(&self, requests: &[&WheelRequest]) -> Vec<Result<Fetched>> {
        let mut jobs = Vec::from_iter(requests.iter().map(|request| Job::new(request)));
        self.run_all(&mut jobs);

        // `pip download` does not say why it finds nothing, and for `@latest` it silently falls back to an
        // older release. So list the files of those projects, at the cost of one pip run each.
        let unsolved = Vec::from_iter(jobs.iter().filter(|job| job.needs_a_listing()));
        let listings = self.engine.threads.map(&unsolved, |job| {
            let options = options::for_listing(job.request);
            let project = [job.request.name().normalized().to_owned()];
            PipRun::run((self.command)(), LIST, &options, &project, self.engine)?.links()
        });
        let unsolved = jobs.iter_mut().filter(|job| job.needs_a_listing());
        for (job, links) in unsolved.zip(listings) {
            job.choose_among(links);
        }
        self.run_all(&mut jobs);
        jobs.into_iter().map(|job| job.result).collect()
    }

    fn run_all(&self, jobs: &mut [Job<'_>]) {
        while let Some((options, positions)) = next_batch(jobs) {
            self.run_batch(&options, positions, jobs);
        }
    }

    /// When pip fails, the batch is run again without the job at fault. If pip's output does not
    /// name that job, the batch is split in half.
    fn run_batch(&self, options: &Options, positions: Vec<usize>, jobs: &mut [Job<'_>]) {
        let mut pending = vec![positions];
        while let Some(mut positions) = pending.pop() {
            let asked = || positions.iter().map(|position| &jobs[*position]);
            let requirements = Vec::from_iter(asked().filter_map(Job::requirement));
            let command = (self.command)();
            let run = match PipRun::run(command, DOWNLOAD, options, &requirements, self.engine) {
                Ok(run) => run,
                Err(error) => return fail_all(jobs, &error),
            };
            let unmatched = run.unmatched_project();
            let culprit = asked().position(|job| Some(job.request.name()) == unmatched.as_ref());
            if run.has_succeeded {
                for position in positions {
                    let job = &mut jobs[position];
                    let result = self.collect_wheel(job, &run);
                    job.record(result);
                }
            } else if let Some(error) = run.error_for_all_requests() {
                return fail_all(jobs, &error);
            } else if let [only] = positions[..]
                && run.needs_another_python()
            {
                jobs[only].go_to_earlier_release();
            } else if let Some(culprit) = culprit {
                jobs[positions.remove(culprit)].record(Err(not_found()));
                pending.extend((!positions.is_empty()).then_some(positions));
            } else if let [only] = positions[..] {
                jobs[only].record(Err(run.error()));
            } else {
                let second_half = positions.split_off(positions.len() / 2);
                pending.extend([second_half, positions]);
            }
        }
    }

    /// Checks the wheel that pip has downloaded for a job, and copies it into the cache.
    fn collect_wheel(&self, job: &Job<'_>, run: &PipRun) -> Result<Fetched> {
        let request = job.request;
        let named = |path: PathBuf| Some((files::name_of(&path).parse::<WheelName>().ok()?, path));
        let mut wheels = run.files()?.into_iter().filter_map(named);
        let (file_name, path) = wheels
            .find(|(name, _)| request.admits(name))
            .ok_or_else(not_found)?;
        let only_found =
            |kind, why: &str| fetch_error(kind, format!("pip finds only {file_name}, which {why}"));
        if request.requires_tag_match() && request.choose([&file_name]).is_none() {
            return Err(only_found(ErrorKind::NoFittingWheel, "has different tags"));
        }
        let expected = ExpectedDigests::from_lock(request, &file_name)
            .ok_or_else(|| only_found(ErrorKind::DigestMismatch, "the lock does not have"))?;
        let download = Download {
            file_name: &file_name,
            expected: &[expected],
            cache: self.cache,
            excerpt_key: None,
        };
        let file = download.copy(&path, &self.engine.limits)?;
        if request.unwanted().contains(&file.sha256) {
            return Err(only_found(
                ErrorKind::NoFittingWheel,
                "is the same file as before",
            ));
        }

        let info = WheelInfo {
            yanked: run.yank_reason(request.name()),
            has_sdist: job.release.as_ref().is_some_and(|it| it.has_sdist),
            ..WheelInfo::downloaded(file_name.clone(), file.sha256)
        };
        let key = CacheKey::new(KEY_LOCATION, request);
        let mut wheels = self.cache.listing(&key);
        wheels.retain(|it| {
            it.file_name != file_name && it.file_name.version() == file_name.version()
        });
        wheels.push(info.clone());
        self.cache.save(&key, &wheels);
        let mut fetched = Fetched::new(file_name, file.path).with_source(FetchSource::Pip);
        fetched.release = job.release.clone();
        Ok(info.add_status(fetched))
    }
}

impl<'a> Job<'a> {
    fn new(request: &'a WheelRequest) -> Self {
        let version = request.version().cloned();
        let attempts = version.iter().flat_map(|_| options::attempts(request));
        Self {
            request,
            attempts: attempts.collect(),
            version,
            links: None,
            release: None,
            result: Err(not_found()),
        }
    }

    /// The requirement to pass to pip. A normalized name cannot be mistaken for an option, and the
    /// parentheses keep a version such as `1+a.zip` from looking like a file.
    fn requirement(&self) -> Option<String> {
        let version = self.version.as_ref()?.normalized();
        Some(format!("{}(=={version})", self.request.name().normalized()))
    }

    fn needs_a_listing(&self) -> bool {
        use ErrorKind::{DigestMismatch, NoFittingWheel, NotFoundByPip};
        let kind = self.result.as_ref().err().map(Error::kind);
        matches!(kind, Some(NotFoundByPip | NoFittingWheel | DigestMismatch))
    }

    /// Plans an attempt for the wheel that an index with these links would give, or records why
    /// there is none.
    fn choose_among(&mut self, links: Result<Vec<Link>>) {
        if let Err(error) = links.and_then(|links| self.plan_attempt(links)) {
            self.result = Err(error);
        }
    }

    fn plan_attempt(&mut self, links: Vec<Link>) -> Result<()> {
        let mut filter = LinkFilter::new(self.request);
        for link in &links {
            filter.add(link.clone(), 0, false);
        }
        self.links = Some(links);
        let listing = Listing::new("pip's index".into(), filter.finish()?, self.request)?;
        if !listing.is_empty() {
            let file_name = &listing.choose(self.request)?.info.file_name;
            self.version = Some(file_name.version().clone());
            self.attempts = [options::for_listed_wheel(file_name.tags(), self.request)].into();
            self.release = Some(release_files(&listing.wheel_infos(), self.request));
        }
        Ok(())
    }

    /// For `@latest`, tries an earlier release after pip has rejected this one's Requires-Python.
    fn go_to_earlier_release(&mut self) {
        let (Some(mut links), Some(refused)) = (self.links.take(), self.version.take()) else {
            return self.record(Err(not_found()));
        };
        let request = WheelRequest::new(self.request.name().clone(), refused.public());
        let of_refused = LinkFilter::new(&request);
        links.retain(|link| !of_refused.wants(&link.file_name));
        self.choose_among(Ok(links));
    }

    /// Records the result of an attempt. "Not found" never replaces a more specific error.
    fn record(&mut self, result: Result<Fetched>) {
        match &result {
            Err(error) if error.kind() == ErrorKind::NotFoundByPip => return,
            Err(error) if error.limit().is_none() => {}
            _ => self.attempts.clear(),
        }
        self.result = result;
    }
}

/// The options of the next run of pip, and the positions of its jobs. One run takes one set of
/// options, and one version of each project.
fn next_batch(jobs: &mut [Job<'_>]) -> Option<(Options, Vec<usize>)> {
    let options = jobs.iter().find_map(|job| job.attempts.front())?.clone();
    let mut names = Vec::new();
    let mut positions = Vec::new();
    for (position, job) in jobs.iter_mut().enumerate() {
        let name = job.request.name();
        if names.len() < MAX_BATCH_SIZE
            && job.attempts.front() == Some(&options)
            && !names.contains(&name)
        {
            job.attempts.pop_front();
            names.push(name);
            positions.push(position);
        }
    }
    Some((options, positions))
}

/// Fails all unfinished jobs, for an error that any further run would meet too.
fn fail_all(jobs: &mut [Job<'_>], error: &Error) {
    for job in jobs.iter_mut().filter(|job| job.result.is_err()) {
        job.attempts.clear();
        job.result = Err(error.clone());
    }
}

fn not_found() -> Error {
    let message =
        "pip finds no wheel for it: it is not on pip's index, or has no wheel for this platform";
    fetch_error(ErrorKind::NotFoundByPip, message)
}
