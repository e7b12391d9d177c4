//! Finding each distribution's original wheel: in a folder of wheels, or else through a provider.

use super::query::{Answer, WheelQuery, locked_entry};
use crate::audit::distribution::{Distribution, LockStatus, Release};
use crate::engine::Engine;
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::fetch::SharedProvider;
use crate::format::WheelName;
use crate::installed::Reader;
use crate::lock::Lock;
use crate::report::{Finding, Rule};
use crate::source::{Target, discover, files};
use crate::text::hosts_only;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub(crate) struct OriginalSources {
    pub wheelhouse: Option<Wheelhouse>,
    pub provider: Option<SharedProvider>,
    /// Whether the provider is asked only for the releases in the lock.
    pub fetches_only_locked: bool,
}

impl OriginalSources {
    pub fn are_wanted(&self) -> bool {
        self.wheelhouse.is_some() || self.provider.is_some()
    }

    /// Whether to trust the file list of a system package that contains these distributions. The list is as
    /// easy to edit as RECORD, so if wheels are wanted, it is trusted only when none of them has one.
    pub fn trusts_package_manager(&self, distributions: &[PathBuf], lock: Option<&Lock>) -> bool {
        let has_wheel = |release: Release| {
            let is_locked = lock.is_some_and(|lock| locked_entry(&release, lock).is_some());
            self.wheelhouse
                .as_ref()
                .is_some_and(|it| it.0.contains_key(&release))
                || (self.provider.is_some() && is_locked)
        };
        let mut releases = distributions
            .iter()
            .filter_map(|path| Release::of_folder(&files::name_of(path)));
        !self.are_wanted() || (!distributions.is_empty() && !releases.any(has_wheel))
    }

    /// The wheel of each distribution, in their order. If one has none, its report says why.
    pub(super) fn find(
        &self,
        distributions: &mut [Distribution<'_>],
        lock: Option<&Lock>,
        reader: &Reader<'_>,
    ) -> Result<Vec<Option<Target>>> {
        let mut targets = vec![None; distributions.len()];
        let mut to_fetch = Vec::new();
        for (position, distribution) in distributions.iter_mut().enumerate() {
            reader.check()?;
            let wheelhouse = self.wheelhouse.as_ref();
            if let Some(path) = wheelhouse.and_then(|it| it.choose(distribution, reader)) {
                targets[position] = Some(Target::from(path));
            } else if let Some(query) = self.query_for(distribution, lock, reader) {
                to_fetch.push((position, query));
            }
        }

        while let Some(provider) = &self.provider
            && !to_fetch.is_empty()
        {
            let asked = std::mem::take(&mut to_fetch);
            let requests = Vec::from_iter(asked.iter().map(|(_, query)| query.request.clone()));
            for ((position, query), result) in asked.into_iter().zip(provider.fetch(&requests)) {
                let distribution = &mut distributions[position];

                match query.evaluate(result) {
                    Ok(Answer::Original(target)) => targets[position] = Some(target),
                    Ok(Answer::Retry(next)) => to_fetch.push((position, *next)),
                    Ok(Answer::NoOriginal(reason)) => {
                        report_no_wheel(distribution, Some(&hosts_only(&reason)));
                    }
                    Err(error) => distribution.report.fail(&without_url_paths(error)),
                }
            }
        }
        reader.check()?;
        Ok(targets)
    }

    /// The query for a distribution. If there is nothing to ask for, its report says why.
    fn query_for(
        &self,
        distribution: &mut Distribution<'_>,
        lock: Option<&Lock>,
        reader: &Reader<'_>,
    ) -> Option<WheelQuery> {
        if self.provider.is_some() {
            // An attacker can edit direct_url.json too, so the lock takes priority.
            if let Some(query) = lock.and_then(|it| WheelQuery::locked(distribution, it, reader)) {
                return Some(query);
            }
            if !self.fetches_only_locked {
                return WheelQuery::unlocked(distribution, reader)
                    .inspect_err(|reason| report_no_wheel(distribution, Some(reason)))
                    .ok();
            }
        }
        match distribution.lock_status {
            LockStatus::Unlisted => {}
            LockStatus::FromLockedSource => {
                report_no_wheel(
                    distribution,
                    Some("the lock file says to build it from source"),
                );
            }
            LockStatus::NoLock | LockStatus::Locked => report_no_wheel(distribution, None),
        }
        None
    }
}

/// Redacts URLs in a provider's error. The one from direct_url.json can have a token in its path or query.
fn without_url_paths(error: Error) -> Error {
    // Only the built-in fetcher reports a limit, and it hides the paths itself.
    if error.limit().is_some() || !error.to_string().contains("://") {
        return error;
    }
    Error::of_provider(error.kind(), error.path().display(), error.message())
}

fn report_no_wheel(distribution: &mut Distribution<'_>, reason: Option<&str>) {
    let mut words = "has no original wheel to compare with".to_owned();
    if let Some(reason) = reason {
        words += &format!(": {reason}");
    }
    let finding = Finding::about(Rule::OriginUnknown, &distribution.folder, words);
    distribution.report.add(finding);
}

/// A folder of original wheels, by release.
pub(crate) struct Wheelhouse(HashMap<Release, Vec<(WheelName, PathBuf)>>);

impl Wheelhouse {
    /// Lists the wheels under a folder. Finding none is an error, since nothing would be compared.
    pub fn find(folder: &Path, engine: &Engine) -> Result<Self> {
        folder.metadata().at(folder)?;
        let mut wheels: HashMap<Release, Vec<_>> = HashMap::new();
        for path in discover::wheels(folder, engine).wheels {
            let path = path?;
            let Ok(file_name) = files::name_of(&path).parse::<WheelName>() else {
                continue;
            };
            let release = Release {
                name: file_name.name().clone(),
                version: file_name.version().clone(),
            };
            wheels.entry(release).or_default().push((file_name, path));
        }
        if wheels.is_empty() {
            let cause = "there is no wheel file here to compare with";
            return Err(Error::new(ErrorKind::NoWheels, folder, cause));
        }
        Ok(Self(wheels))
    }

    /// The first of a release's wheels that match the installed WHEEL best. Even a poor match is
    /// taken, so that an edit to WHEEL or METADATA cannot avoid the comparison.
    fn choose(&self, distribution: &mut Distribution<'_>, reader: &Reader<'_>) -> Option<&Path> {
        let releases = distribution.claimed_releases();
        let candidates = releases.iter().find_map(|it| self.0.get(it))?;

        let installed = distribution.read_wheel_file(reader);
        let tags = installed.tags().unwrap_or_default();
        // Tuples compare in order, so earlier criteria take priority.
        let (_, best) = candidates.iter().rev().max_by_key(|(file_name, _)| {
            let has_same_tags = *file_name.tags() == tags;
            let shares_a_tag = file_name.tags().iter().any(|tag| tags.contains(tag));
            let has_same_build = file_name.build() == installed.build();
            (has_same_tags, shares_a_tag, has_same_build)
        })?;
        Some(best)
    }
}
