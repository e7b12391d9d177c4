//! Reviewing whole upgrades.

#[cfg(feature = "cli")]
mod cli;
mod imports;
#[cfg(feature = "index")]
mod indexes;
mod installed_file;
mod locks;
mod pairing;
mod views;

use crate::scratch;
use crate::support::{Built, Project, project};
use sha2::Digest;
use std::sync::{Arc, Mutex};
use tempfile::TempDir;
use truewheel::{
    Error, ErrorKind, Fetched, Limits, Lock, Packages, Provider, Review, Reviewer, WheelName,
    WheelRequest,
};

const INDEX: &str = "https://index.test/simple";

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

fn package(name: &str, version: &str, code: &str) -> Project {
    project(name, version).file(&format!("{name}/__init__.py"), code)
}

fn plain(name: &str, version: &str) -> Built {
    project(name, version).build()
}

fn sha256(wheel: &Built) -> String {
    hex::encode(sha2::Sha256::digest(wheel.bytes()))
}

/// An entry of uv.lock for the wheels of one release.
fn entry(wheels: &[&Built], needs: &[&str]) -> String {
    let name: WheelName = wheels[0].file_name.parse().unwrap();
    let files = wheels.iter().map(|it| {
        format!(
            "{{url = 'https://files.test/{}', hash = 'sha256:{}'}},",
            it.file_name,
            sha256(it)
        )
    });
    let needs = needs.iter().map(|name| format!("{{name = '{name}'}},"));
    format!(
        "[[package]]\nname = '{}'\nversion = '{}'\nsource = {{registry = '{INDEX}'}}\ndependencies = [{}]\nwheels = [{}]\n",
        name.name(),
        name.version(),
        String::from_iter(needs),
        String::from_iter(files)
    )
}

/// A uv.lock with one wheel on this server.
#[cfg(feature = "index")]
fn lock_text_on(server: &crate::server::Server, wheel: &Built) -> String {
    let entry = entry(&[wheel], &[])
        .replace(INDEX, &server.index())
        .replace("https://files.test/", &server.url(""));
    format!("version = 1\n{entry}")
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
