//! Serving many requests with few runs of pip, where one that fails stops no other.

use super::flags::{self, Flags};
use super::process::{PipCommand, PipRun};
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::fetched::{Fetched, Way};
use crate::fetch::index::answer::{Listed, Question};
use crate::fetch::index::cache::Cache;
use crate::fetch::index::download::Download;
use crate::fetch::index::expected::Expected;
use crate::fetch::index::fault::fault;
use crate::fetch::request::WheelRequest;
use crate::format::WheelName;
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
        let mut jobs = Vec::from_iter(requests.iter().map(|request| Job {
            request,
            attempts: flags::attempts(request).into(),
            result: Err(not_found()),
        }));
        while let Some(batch) = next_batch(&mut jobs) {
            self.run(command, batch, &mut jobs);
        }
        jobs.into_iter().map(|job| job.result).collect()
    }

    fn run(&self, command: &PipCommand, batch: Batch, jobs: &mut [Job<'_>]) {
        let mut pending = vec![batch.jobs];
        while let Some(mut positions) = pending.pop() {
            let requests = Vec::from_iter(positions.iter().map(|it| jobs[*it].request));
            let run = match PipRun::of(command(), &batch.flags, &requests, self.engine) {
                Ok(run) => run,
                Err(error) => return end_all(jobs, &error),
            };
            if run.has_succeeded {
                for position in positions {
                    let job = &mut jobs[position];
                    job.settle(self.take(job.request, &run));
                }
            } else if let Some(error) = run.general_fault() {
                return end_all(jobs, &error);
            } else if let Some(name) = run.unmatched()
                && let Some(culprit) = requests.iter().position(|it| *it.name() == name)
            {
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

    fn take(&self, request: &WheelRequest, run: &PipRun) -> Result<Fetched> {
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
            ..Listed::downloaded(file_name.clone(), file.sha256)
        };
        let question = Question::new(PLACE, request);
        let mut answer = self.cache.answer(&question);
        answer.retain(|it| {
            it.file_name != file_name && it.file_name.version() == file_name.version()
        });
        answer.push(listed.clone());
        self.cache.keep_answer(&question, &answer);
        Ok(listed.add_status(Fetched::new(file_name, file.path).with_way(Way::Pip)))
    }
}

impl Job<'_> {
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
