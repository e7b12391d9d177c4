//! Finding each distribution's original wheel: in the folder, or else through the provider.

use super::installed_as::Release;
use super::request::{Answer, Sought, locked_entry};
use super::wheelhouse::Wheelhouse;
use crate::audit::distribution::{Distribution, LockStatus};
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::SharedProvider;
use crate::installed::Reader;
use crate::lock::Lock;
use crate::report::{Finding, Rule};
use crate::source::{Target, files};
use std::path::PathBuf;

pub(crate) struct Originals {
    pub wheelhouse: Option<Wheelhouse>,
    pub provider: Option<SharedProvider>,
    /// The provider is not asked for a release that the lock lacks.
    pub fetches_only_locked: bool,
}

impl Originals {
    pub fn are_wanted(&self) -> bool {
        self.wheelhouse.is_some() || self.provider.is_some()
    }

    /// Whether the list of a system package with these distributions is to count. It is as easy to
    /// edit as RECORD, so it counts only for distributions that are reported as having no wheel.
    pub fn leave_to_package_manager(&self, distributions: &[PathBuf], lock: Option<&Lock>) -> bool {
        let has_wheel = |release: Release| {
            let is_locked = lock.is_some_and(|lock| locked_entry(&release, lock).is_some());
            self.wheelhouse.as_ref().is_some_and(|it| it.has(&release))
                || (self.provider.is_some() && is_locked)
        };
        let mut releases = distributions
            .iter()
            .filter_map(|path| Release::of_folder(&files::name_of(path)));
        !self.are_wanted() || (!distributions.is_empty() && !releases.any(has_wheel))
    }

    /// One for each distribution. Where there is none, the distribution's report says why.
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
            } else if let Some(sought) = self.what_to_fetch(distribution, lock, reader) {
                to_fetch.push((position, sought));
            }
        }

        while let Some(provider) = &self.provider
            && !to_fetch.is_empty()
        {
            let asked = std::mem::take(&mut to_fetch);
            let requests = Vec::from_iter(asked.iter().map(|(_, sought)| sought.request.clone()));
            let mut results = provider.fetch(&requests).into_iter();
            for (position, sought) in asked {
                let distribution = &mut distributions[position];
                let result = results.next().unwrap_or_else(|| Err(unanswered(&sought)));
                match sought.judge(result) {
                    Ok(Answer::Original(target)) => targets[position] = Some(target),
                    Ok(Answer::AskAgain(next)) => to_fetch.push((position, *next)),
                    Ok(Answer::NoOriginal(reason)) => report_unknown(distribution, Some(&reason)),
                    Err(error) => distribution.tally.fail(&error),
                }
            }
        }
        reader.check()?;
        Ok(targets)
    }

    /// Where there is nothing to ask for, the distribution's report says why.
    fn what_to_fetch(
        &self,
        distribution: &mut Distribution<'_>,
        lock: Option<&Lock>,
        reader: &Reader<'_>,
    ) -> Option<Sought> {
        if self.provider.is_some() && !self.fetches_only_locked {
            return Sought::of(distribution, lock, reader)
                .inspect_err(|reason| report_unknown(distribution, Some(reason)))
                .ok();
        }
        if self.provider.is_some()
            && let Some(sought) = lock.and_then(|lock| Sought::locked(distribution, lock, reader))
        {
            return Some(sought);
        }
        match distribution.lock_status {
            LockStatus::Unlisted => {}
            LockStatus::FromLockedSource => {
                report_unknown(distribution, Some("the lock has it built from source"));
            }
            LockStatus::NoLock | LockStatus::Locked => report_unknown(distribution, None),
        }
        None
    }
}

fn unanswered(sought: &Sought) -> Error {
    let cause = "the provider gave no result for it";
    Error::of_provider(ErrorKind::Unavailable, &sought.request, cause)
}

fn report_unknown(distribution: &mut Distribution<'_>, reason: Option<&str>) {
    let mut words = "has no wheel to be compared with".to_owned();
    if let Some(reason) = reason {
        words += &format!(": {reason}");
    }
    let finding = Finding::about(Rule::OriginUnknown, &distribution.folder, words);
    distribution.tally.add(finding);
}
