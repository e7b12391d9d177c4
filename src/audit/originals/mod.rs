//! Finding and verifying the wheels that distributions were installed from, and adding each wheel's
//! findings and files to its distributions.

mod placement;
mod query;
mod sources;
mod wheel;

pub(super) use sources::{OriginalSources, Wheelhouse};

use crate::audit::distribution::{Distribution, WheelFinding};
use crate::engine::Phase;
use crate::error::{Error, ErrorKind, Result};
use crate::format::layout;
use crate::installed::Reader;
use crate::source::Target;
use crate::verify::Verifier;
use placement::{HeadersByBase, Placement};
use std::collections::BTreeMap;
use std::sync::Arc;
use wheel::OriginalWheel;

/// The most distributions compared with one wheel. A real wheel is installed once per Python in a prefix, but
/// thousands of planted dist-info folders could name it, and each would expect all of its files.
const MAX_INSTALLS: usize = 16;

/// One wheel, and the distributions that were installed from it.
struct Installs<'a> {
    wheel: &'a Target,
    /// Whether the lock has the release. If not, the lock check has handled that, so it is not repeated here.
    is_locked: bool,
    /// The indices of the distributions.
    positions: Vec<usize>,
}

pub(super) fn attach_wheels(
    distributions: &mut [Distribution<'_>],
    sources: &OriginalSources,
    verifier: &Verifier,
    reader: &Reader<'_>,
) -> Result<()> {
    reader.engine.begin(Phase::Fetching, 0);
    let wheels = sources.find(distributions, verifier.lock.as_deref(), reader)?;
    let all_installs = group_by_wheel(distributions, &wheels);
    reader.engine.begin(Phase::VerifyingOriginals, 0);
    let originals = verify_each(&all_installs, verifier, reader)?;
    let mut headers = HeadersByBase::default();
    for (installs, original) in all_installs.iter().zip(&originals) {
        for &position in &installs.positions {
            let distribution = &mut distributions[position];
            attach(distribution, installs.wheel, original, &mut headers, reader)?;
        }
    }
    Ok(())
}

/// `wheels` has the wheel of each distribution, in the same order.
fn group_by_wheel<'a>(
    distributions: &mut [Distribution<'_>],
    wheels: &'a [Option<Target>],
) -> Vec<Installs<'a>> {
    let mut by_wheel = BTreeMap::new();
    for (position, distribution) in distributions.iter_mut().enumerate() {
        let Some(wheel) = &wheels[position] else {
            continue;
        };
        let is_locked = distribution.is_locked();
        // Distributions with the same key share one verification of their wheel.
        let key = (wheel.path(), wheel.shown(), is_locked);
        let installs = by_wheel.entry(key).or_insert(Installs {
            wheel,
            is_locked,
            positions: Vec::new(),
        });
        if installs.positions.len() < MAX_INSTALLS {
            installs.positions.push(position);
        } else {
            let cause = format!(
                "{MAX_INSTALLS} other distributions are already compared \
                 with this wheel, which is the limit"
            );
            let error = Error::new(ErrorKind::LimitExceeded, wheel.shown(), cause);
            distribution.report.fail(&error);
        }
    }
    by_wheel.into_values().collect()
}

fn verify_each(
    all_installs: &[Installs<'_>],
    verifier: &Verifier,
    reader: &Reader<'_>,
) -> Result<Vec<OriginalWheel>> {
    let mut without_lock = verifier.clone();
    without_lock.lock = None;
    let threads = &verifier.engine.threads;
    threads.try_map_with(all_installs, |(): &mut (), installs| {
        let verifier = if installs.is_locked {
            verifier
        } else {
            &without_lock
        };
        let original = OriginalWheel::verify(installs.wheel, verifier);
        if let Err(error) = &original.contents {
            reader.fail_if_out_of_descriptors(error);
        }
        reader.check()?;
        Ok(original)
    })
}

/// Gives a distribution the files to expect, and the findings about its wheel.
fn attach(
    distribution: &mut Distribution<'_>,
    wheel: &Target,
    original: &OriginalWheel,
    headers: &mut HeadersByBase,
    reader: &Reader<'_>,
) -> Result<()> {
    let mut placement = Placement::new(headers, reader);
    match &original.contents {
        Ok(contents) => {
            for member in &contents.members {
                reader.check()?;
                if let Some(path) = placement.path_of(&member.name, distribution) {
                    distribution.files.entry(&path).member = Some(Arc::clone(member));
                }
            }
            distribution.commands = Arc::clone(&contents.commands);
            distribution.wheel = Some(wheel.clone());
        }
        Err(error) => distribution.report.fail(error),
    }
    for finding in &original.findings {
        reader.check()?;
        let installed_label = finding
            .path()
            .and_then(|member| installed_label(member, distribution, &mut placement));
        distribution.wheel_findings.push(WheelFinding {
            finding: finding.clone(),
            installed_label,
        });
    }
    Ok(())
}

fn installed_label(
    member: &str,
    distribution: &Distribution<'_>,
    placement: &mut Placement<'_>,
) -> Option<String> {
    if layout::unsafe_because(member).is_some() {
        return None;
    }
    let path = placement.path_of(&layout::tidy(member), distribution)?;
    Some(distribution.site.label(&path))
}
