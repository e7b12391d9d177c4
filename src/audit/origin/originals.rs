//! Finding each distribution's original wheel: in the folder, or else through the provider.

use super::installed_as::Release;
use super::request::{Sought, locked_entry};
use super::wheelhouse::Wheelhouse;
use crate::audit::distribution::Distribution;
use crate::error::{ErrorKind, Result};
use crate::fetch::{Fetched, SharedProvider};
use crate::installed::Reader;
use crate::lock::Lock;
use crate::report::{Finding, Rule};
use crate::source::{Target, files};
use std::path::PathBuf;

pub(crate) struct Originals {
    pub wheelhouse: Option<Wheelhouse>,
    pub provider: Option<SharedProvider>,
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
            if !distribution.is_dist_info() {
                report_unknown(distribution, None);
            } else if let Some(path) = self
                .wheelhouse
                .as_ref()
                .and_then(|it| it.choose(distribution, reader))
            {
                targets[position] = Some(Target::new(path));
            } else if self.provider.is_none() {
                report_unknown(distribution, None);
            } else {
                match Sought::of(distribution, lock, reader) {
                    Ok(sought) => to_fetch.push((position, sought)),
                    Err(reason) => report_unknown(distribution, Some(&reason)),
                }
            }
        }

        if let Some(provider) = &self.provider {
            let requests =
                Vec::from_iter(to_fetch.iter().map(|(_, sought)| sought.request.clone()));
            for ((position, sought), result) in to_fetch.iter().zip(provider.fetch(&requests)) {
                let distribution = &mut distributions[*position];
                let target = take(result, sought, distribution);
                targets[*position] = distribution.tally.ok_or_fail(target).flatten();
            }
        }
        reader.check()?;
        Ok(targets)
    }
}

/// That there is no such wheel is a finding. That it could not be had is an error.
fn take(
    result: Result<Fetched>,
    sought: &Sought,
    distribution: &mut Distribution<'_>,
) -> Result<Option<Target>> {
    use ErrorKind::{NoFittingWheel, NotFound, NotFoundByPip, OnlySdist};
    let reason = match &result {
        Ok(fetched) if !sought.is_another_build(fetched)? => return Ok(Some(fetched.target())),
        Ok(_) => "it was installed from a local file that is not the published one",
        Err(error)
            if matches!(
                error.kind(),
                NotFound | NotFoundByPip | OnlySdist | NoFittingWheel
            ) =>
        {
            error.message()
        }
        Err(error) => return Err(error.clone()),
    };
    report_unknown(distribution, Some(reason));
    Ok(None)
}

fn report_unknown(distribution: &mut Distribution<'_>, reason: Option<&str>) {
    let mut words = "has no wheel to be compared with".to_owned();
    if let Some(reason) = reason {
        words += &format!(": {reason}");
    }
    let finding = Finding::about(Rule::OriginUnknown, &distribution.folder, words);
    distribution.tally.add(finding);
}
