//! Reviewing whole upgrades.

mod accepting;
mod annotations;
mod gate;
mod importers;
#[cfg(feature = "index")]
mod indexes;
mod installed_file;
mod locks;
#[cfg(feature = "index")]
mod other_wheels;
mod overwritten;
mod page;
mod pairing;
mod progress;
mod project;
#[cfg(feature = "index")]
mod publishers;
mod removals;
mod roles;
mod uses;
mod views;

use crate::scratch;
use crate::support::uv_lock::{INDEX, entry};
use crate::support::{Built, package, plain, sha256};
use std::sync::{Arc, Mutex};
use tempfile::TempDir;
use truewheel::{
    Error, ErrorKind, Fetched, Gate, Limits, Lock, Outcome, Packages, Provider, Review, Reviewer,
    WheelName, WheelRequest, render,
};

/// A provider that checks no digest, and knows what it was asked for.
struct Store {
    folder: TempDir,
    names: Vec<WheelName>,
    asked: Mutex<Vec<String>>,
}

impl Store {
    fn of<'a>(wheels: impl IntoIterator<Item = &'a Built>) -> Arc<Self> {
        let folder = scratch();
        let write = |wheel: &Built| {
            wheel.write(folder.path());
            wheel.file_name.parse().unwrap()
        };
        let names = wheels.into_iter().map(write).collect();
        Arc::new(Self {
            folder,
            names,
            asked: Mutex::default(),
        })
    }

    fn was_asked_for(&self, name: &str) -> bool {
        self.asked.lock().unwrap().iter().any(|it| it == name)
    }
}

impl Provider for Store {
    fn fetch(&self, requests: &[WheelRequest]) -> Vec<truewheel::Result<Fetched>> {
        let find = |request: &WheelRequest| {
            self.asked.lock().unwrap().push(request.name().to_string());
            let name = request.choose(&self.names).ok_or_else(|| {
                Error::of_provider(ErrorKind::NotFound, request, "not in the store")
            })?;
            let fetched = Fetched::new(name.clone(), self.folder.path().join(name.as_str()));
            Ok(fetched.with_upload_time("2024-01-02T03:04:05Z"))
        };
        requests.iter().map(find).collect()
    }
}

fn lock(text: &str) -> Packages {
    Lock::from_bytes("lock", text.as_bytes()).unwrap().into()
}

fn uv_lock(entries: &[String]) -> Packages {
    lock(&format!(
        "version = 1\nrequires-python = '>=3.10'\n{}",
        entries.concat()
    ))
}

fn of_folders(old: &[Built], new: &[Built], reviewer: &Reviewer) -> Review {
    let (old, new) = (Store::of(old), Store::of(new));
    let open = |store: &Store| Packages::open(&store.folder, &Limits::new()).unwrap();
    reviewer.review(&open(&old), &open(&new)).unwrap()
}

/// The outcome of a gate on one alert or group.
fn outcome(review: &Review, filter: &str) -> Outcome {
    Gate::new([filter.parse().unwrap()])
        .check_review(review)
        .outcome()
}

fn markdown(review: &Review) -> String {
    crate::written(|out| render::review_markdown(out, review, &render::Options::new()))
}

/// `name old new change outcome alert…`, with `-` for what is not there.
fn facts(review: &Review) -> Vec<String> {
    let spell = |package| {
        let json = serde_json::to_value(package).unwrap();
        let alerts = json["alerts"]
            .as_array()
            .unwrap()
            .iter()
            .map(|alert| &alert["alert"]);
        let values = ["name", "old", "new", "change", "outcome"]
            .map(|key| &json[key])
            .into_iter()
            .chain(alerts);
        Vec::from_iter(values.map(|value| value.as_str().unwrap_or("-"))).join(" ")
    };
    review.packages().iter().map(spell).collect()
}
