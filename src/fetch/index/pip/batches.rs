//! Serving many requests with few runs of pip, where one that fails stops no other.

use super::flags::{self, Flags};
use super::process::{PipCommand, PipRun, requirement};
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::fetched::{FetchSource, Fetched, ReleaseFiles};
use crate::fetch::index::answer::{self, Listed, Question};
use crate::fetch::index::cache::Cache;
use crate::fetch::index::download::Download;
use crate::fetch::index::expected::Expected;
use crate::fetch::index::fault::fault;
use crate::fetch::index::listing::Listing;
use crate::fetch::index::selection::Selection;
use crate::fetch::request::WheelRequest;
use crate::format::index_page::Link;
use crate::format::{Version, WheelName};
use crate::source::{Engine, files};
use std::collections::VecDeque;
use std::path::PathBuf;

/// Stands for pip where the cache would have an index.
pub(in crate::fetch::index) const PLACE: &str = "pip";
/// More might not fit in a command line on Windows.
const MOST_IN_A_RUN: usize = 400;

pub(in crate::fetch::index) struct Downloader<'a> {
    pub command: Option<&'a PipCommand>,
    pub cache: &'a Cache,
    pub engine: &'a Engine,
}

struct Job<'a> {
    request: &'a WheelRequest,
    /// Those that are left.
    attempts: VecDeque<Flags>,
    /// The version that pip is asked for. For `@latest` it is known only from a listing.
    version: Option<Version>,
    /// The project's files, once pip has been asked for them.
    links: Option<Vec<Link>>,
    release: Option<ReleaseFiles>,
    result: Result<Fetched>,
}

/// The jobs for one run, by their positions.
struct Batch {
    flags: Flags,
    jobs: Vec<usize>,
}

impl Downloader<'_> {
    /// One result for each request, in their order.
    pub fn download(&self, requests: &[&WheelRequest]) -> Vec<Result<Fetched>> {
        let Some(command) = self.command else {
            let message = "no index is set for it, and there is no pip to ask";
            return vec![Err(fault(ErrorKind::NoIndex, message)); requests.len()];
        };
        let mut jobs = Vec::from_iter(requests.iter().map(|request| Job::new(request)));
        self.run_all(command, &mut jobs);

        // `pip download` does not tell why it finds nothing, and for `@latest` it would quietly go
        // back to a release that it can use. A listing tells, at the cost of a run for each project.
        let unsolved = Vec::from_iter(jobs.iter().filter(|job| job.needs_a_listing()));
        let listings = self.engine.threads.map(&unsolved, |job| {
            let flags = flags::for_listing(job.request);
            let run = PipRun::list(command(), &flags, job.request.name(), self.engine)?;
            match (run.links(), run.unreachable_index()) {
                (links, Some(error)) if links.is_empty() => Err(error),
                (links, _) => Ok(links),
            }
        });
        let unsolved = jobs.iter_mut().filter(|job| job.needs_a_listing());
        for (job, listing) in unsolved.zip(listings) {
            match listing {
                Ok(links) => job.choose_among(links),
                Err(error) => job.result = Err(error),
            }
        }
        self.run_all(command, &mut jobs);
        jobs.into_iter().map(Job::into_result).collect()
    }

    fn run_all(&self, command: &PipCommand, jobs: &mut [Job<'_>]) {
        while let Some(batch) = next_batch(jobs) {
            self.run(command, batch, jobs);
        }
    }

    fn run(&self, command: &PipCommand, batch: Batch, jobs: &mut [Job<'_>]) {
        let mut pending = vec![batch.jobs];
        while let Some(mut positions) = pending.pop() {
            let asked = || positions.iter().map(|position| &jobs[*position]);
            let requirements = Vec::from_iter(asked().filter_map(Job::requirement));
            let run = match PipRun::download(command(), &batch.flags, &requirements, self.engine) {
                Ok(run) => run,
                Err(error) => return end_all(jobs, &error),
            };
            let unmatched = run.unmatched();
            let culprit = asked().position(|job| Some(job.request.name()) == unmatched.as_ref());
            if run.has_succeeded {
                for position in positions {
                    let job = &mut jobs[position];
                    let result = self.take(job, &run);
                    job.settle(result);
                }
            } else if let Some(error) = run.general_fault() {
                return end_all(jobs, &error);
            } else if let [only] = positions[..]
                && run.needs_another_python()
            {
                jobs[only].go_to_earlier_release();
            } else if let Some(culprit) = culprit {
                jobs[positions.remove(culprit)].settle(Err(not_found()));
                pending.extend((!positions.is_empty()).then_some(positions));
            } else if let [only] = positions[..] {
                jobs[only].settle(Err(run.fault()));
            } else {
                let second_half = positions.split_off(positions.len() / 2);
                pending.extend([second_half, positions]);
            }
        }
    }

    fn take(&self, job: &Job<'_>, run: &PipRun) -> Result<Fetched> {
        let request = job.request;
        let named = |path: PathBuf| Some((files::name_of(&path).parse::<WheelName>().ok()?, path));
        let mut wheels = run.files()?.into_iter().filter_map(named);
        let (file_name, path) = wheels
            .find(|(name, _)| request.admits(name))
            .ok_or_else(not_found)?;
        let unfit = |why: &str| {
            fault(
                ErrorKind::NoFittingWheel,
                format!("pip finds only {file_name}, which {why}"),
            )
        };
        if request.requires_likeness() && request.choose([&file_name]).is_none() {
            return Err(unfit("has other tags"));
        }
        let expected = Expected::of_lock(request, &file_name).ok_or_else(|| {
            let message = format!("pip finds only {file_name}, which the lock does not have");
            fault(ErrorKind::DigestMismatch, message)
        })?;
        let download = Download {
            file_name: &file_name,
            expected: &[expected],
            cache: self.cache,
        };
        let file = download.copy(&path, &self.engine.limits)?;
        if request.unwanted().contains(&file.sha256) {
            return Err(unfit("is not new"));
        }

        let listed = Listed {
            yanked: run.yanked(request.name()),
            has_sdist: job.release.as_ref().is_some_and(|it| it.has_sdist),
            ..Listed::downloaded(file_name.clone(), file.sha256)
        };
        let question = Question::new(PLACE, request);
        let mut answer = self.cache.answer(&question);
        answer.retain(|it| {
            it.file_name != file_name && it.file_name.version() == file_name.version()
        });
        answer.push(listed.clone());
        self.cache.keep_answer(&question, &answer);
        Ok(listed.add_status(Fetched::new(file_name, file.path).with_source(FetchSource::Pip)))
    }
}

impl<'a> Job<'a> {
    fn new(request: &'a WheelRequest) -> Self {
        let version = request.version().cloned();
        let attempts = version.iter().flat_map(|_| flags::attempts(request));
        Self {
            request,
            attempts: attempts.collect(),
            version,
            links: None,
            release: None,
            result: Err(not_found()),
        }
    }

    fn requirement(&self) -> Option<String> {
        Some(requirement(self.request.name(), self.version.as_ref()?))
    }

    fn needs_a_listing(&self) -> bool {
        use ErrorKind::{DigestMismatch, NoFittingWheel, NotFoundByPip};
        let kind = self.result.as_ref().err().map(Error::kind);
        matches!(kind, Some(NotFoundByPip | NoFittingWheel | DigestMismatch))
    }

    /// Plans an attempt for the wheel that an index with these links would give, or learns why
    /// there is none.
    fn choose_among(&mut self, links: Vec<Link>) {
        let mut selection = Selection::new(self.request);
        for link in &links {
            selection.add(link.clone(), 0);
        }
        self.links = Some(links);
        let found = selection.finish();
        let listing = found.and_then(|it| Listing::new("pip's index".into(), it, self.request));
        let chosen = match listing {
            Ok(listing) if listing.is_empty() => return,
            listing => listing.and_then(|it| Ok((it.choose(self.request)?, it))),
        };
        match chosen {
            Ok((position, listing)) => {
                let file_name = &listing.wheels[position].file_name;
                self.version = Some(file_name.version().clone());
                self.attempts = [flags::for_listed(file_name.tags(), self.request)].into();
                self.release = Some(answer::release_files(&listing.wheels, self.request));
            }
            Err(error) => self.result = Err(error),
        }
    }

    /// For `@latest`, when a release's Requires-Python shows only once its wheel is there.
    fn go_to_earlier_release(&mut self) {
        let (Some(mut links), Some(refused)) = (self.links.take(), self.version.take()) else {
            return self.settle(Err(not_found()));
        };
        let request = WheelRequest::new(self.request.name().clone(), refused.public());
        let of_refused = Selection::new(&request);
        links.retain(|link| !of_refused.wants(&link.file_name));
        self.choose_among(links);
    }

    fn into_result(self) -> Result<Fetched> {
        let mut fetched = self.result?;
        fetched.release = self.release;
        Ok(fetched)
    }

    /// Of several failures, one that says more than "not found" stays.
    fn settle(&mut self, result: Result<Fetched>) {
        match &result {
            Err(error) if error.kind() == ErrorKind::NotFoundByPip => return,
            Err(error) if error.limit().is_none() => {}
            _ => self.attempts.clear(),
        }
        self.result = result;
    }
}

/// pip takes one set of options and one version of a project in a run.
fn next_batch(jobs: &mut [Job<'_>]) -> Option<Batch> {
    let flags = jobs.iter().find_map(|job| job.attempts.front())?.clone();
    let mut names = Vec::new();
    let mut batch = Batch {
        flags,
        jobs: Vec::new(),
    };
    for (position, job) in jobs.iter_mut().enumerate() {
        let name = job.request.name();
        if names.len() < MOST_IN_A_RUN
            && job.attempts.front() == Some(&batch.flags)
            && !names.contains(&name)
        {
            job.attempts.pop_front();
            names.push(name);
            batch.jobs.push(position);
        }
    }
    Some(batch)
}

/// For a fault that another run would meet too.
fn end_all(jobs: &mut [Job<'_>], error: &Error) {
    for job in jobs.iter_mut().filter(|job| job.result.is_err()) {
        job.attempts.clear();
        job.result = Err(error.clone());
    }
}

fn not_found() -> Error {
    let message =
        "pip finds no wheel of it: it is not on pip's index, or has no wheel for this platform";
    fault(ErrorKind::NotFoundByPip, message)
}
