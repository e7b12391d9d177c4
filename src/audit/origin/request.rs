//! What a provider is asked for a distribution, and whether its answer is the original.

use super::installed_as::{self, Release};
use crate::audit::distribution::Distribution;
use crate::digest::Hash;
use crate::error::{AtPath, Result};
use crate::fetch::{Fetched, WheelRequest};
use crate::format::LockedPackage;
use crate::installed::Reader;
use crate::lock::Lock;
use crate::report::{Finding, Rule};
use crate::source::files;
use crate::text::quote;

pub(super) struct Sought {
    pub request: WheelRequest,
    /// That of the local file which it was installed from, and which need not be the index's.
    local_digest: Option<Hash>,
}

impl Sought {
    /// The error says why there is nothing to ask for.
    pub fn of(
        distribution: &mut Distribution<'_>,
        lock: Option<&Lock>,
        reader: &Reader<'_>,
    ) -> Result<Self, String> {
        // The folder spells the name in a way that Python finds, which an edit to METADATA does not change.
        let release = Release::of_folder(&distribution.folder);
        let Some(release) = release.or_else(|| Release::of_metadata(distribution)) else {
            return Err("it has no valid name and version".to_owned());
        };
        let installed = installed_as::wheel_file(distribution, reader);
        let by_name = WheelRequest::new(release.name.clone(), release.version.clone());
        let by_name = match installed.tags() {
            Ok(tags) if !tags.is_empty() => by_name.only_like(tags, installed.build()),
            _ => by_name,
        };
        let plain = |request| Self {
            request,
            local_digest: None,
        };

        // Whoever edits a file can edit direct_url.json too, so the lock comes first.
        if let Some(lock) = lock
            && let Some(entry) = locked_entry(&release, lock)
        {
            return Ok(plain(by_name.locked_by(lock, entry)));
        }
        if let Some(manager) = &distribution.manager {
            return Err(format!("{manager} installed it, and builds its own"));
        }
        let Some(direct_url) = &distribution.direct_url else {
            return Ok(plain(by_name));
        };
        let url = direct_url.url.as_deref().unwrap_or_default();
        if !direct_url.is_wheel() {
            return Err(format!("it was built from {}", quote(url)));
        }
        match url.parse::<WheelRequest>() {
            Ok(by_url) if by_url.url().is_some() && *by_url.name() == release.name => {
                let words = format!(
                    "is compared with {}, on the word of its own direct_url.json",
                    quote(url)
                );
                let note = Finding::about(Rule::Unverifiable, &distribution.folder, words);
                distribution.tally.add(note);
                Ok(plain(by_url))
            }
            _ => Ok(Self {
                request: by_name,
                local_digest: direct_url.sha256(),
            }),
        }
    }

    /// A project's own build often has the name and version of a published wheel.
    pub fn is_another_build(&self, fetched: &Fetched) -> Result<bool> {
        let Some(expected) = self.local_digest else {
            return Ok(false);
        };
        let target = fetched.target();
        let (file, _) = files::open(target.path()).at(target.path())?;
        let (actual, _) = Hash::of_reader(expected.algorithm(), file).at(target.path())?;
        Ok(actual != expected)
    }
}

/// Of several lines for one release, the one with digests.
pub(super) fn locked_entry<'a>(release: &Release, lock: &'a Lock) -> Option<&'a LockedPackage> {
    let entries = lock.entries(&release.name).iter();
    let admitting = entries.filter(|entry| entry.admits(&release.version));
    admitting.min_by_key(|entry| entry.files().is_empty())
}
