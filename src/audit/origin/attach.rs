//! Giving each distribution what its original wheel says: the verdict, and the files to expect.

use super::original::{OriginalWheel, Payload};
use super::originals::Originals;
use super::placement::{Destinations, Placement};
use crate::audit::distribution::{Distribution, Origin, WheelFinding};
use crate::error::{Error, ErrorKind, Result};
use crate::format::layout;
use crate::installed::{Reader, Sites};
use crate::source::Target;
use crate::verify::Verifier;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A real wheel is installed once for each Python in a prefix. Planted dist-info folders could name
/// it thousands of times, and each would expect all of its files.
const MOST_INSTALLS: usize = 16;

/// One verdict to be drawn.
struct Request<'a> {
    wheel: &'a Target,
    /// A release that the lock lacks is reported or excused already, and not again for its wheel.
    is_locked: bool,
}

pub(crate) fn attach_wheels(
    distributions: &mut [Distribution<'_>],
    originals: &Originals,
    sites: &Sites,
    verifier: &Verifier,
    reader: &Reader<'_>,
) -> Result<()> {
    let wheels = originals.find(distributions, verifier.lock.as_deref(), reader)?;
    let mut installs = BTreeMap::new();
    for (distribution, wheel) in distributions.iter_mut().zip(&wheels) {
        let Some(wheel) = wheel else {
            continue;
        };
        let is_locked = distribution.is_locked();
        let (_, of_this_wheel) = installs
            .entry((wheel.key(), is_locked))
            .or_insert((Request { wheel, is_locked }, Vec::new()));
        if of_this_wheel.len() < MOST_INSTALLS {
            of_this_wheel.push(distribution);
        } else {
            let cause = format!("{MOST_INSTALLS} other distributions are compared with this wheel");
            let error = Error::new(ErrorKind::LimitExceeded, wheel.shown(), cause);
            distribution.tally.fail(&error);
        }
    }

    let requests: Vec<&Request<'_>> = installs.values().map(|(request, _)| request).collect();
    let originals = verify_each(&requests, verifier, reader)?;
    let mut destinations = Destinations::new(sites, reader);
    for ((_, of_this_wheel), original) in installs.into_values().zip(originals) {
        for distribution in of_this_wheel {
            attach(distribution, &original, &mut destinations, reader)?;
        }
    }
    Ok(())
}

fn verify_each(
    requests: &[&Request<'_>],
    verifier: &Verifier,
    reader: &Reader<'_>,
) -> Result<Vec<OriginalWheel>> {
    let mut without_lock = verifier.clone();
    without_lock.lock = None;
    let threads = &verifier.engine.threads;
    threads.try_map_with(requests, |(): &mut (), request| {
        let verifier = if request.is_locked {
            verifier
        } else {
            &without_lock
        };
        let original = OriginalWheel::verify(request.wheel, verifier);
        if let Err(error) = &original.payload {
            reader.notice(error);
        }
        reader.check()?;
        Ok(original)
    })
}

fn attach(
    distribution: &mut Distribution<'_>,
    original: &OriginalWheel,
    destinations: &mut Destinations<'_>,
    reader: &Reader<'_>,
) -> Result<()> {
    let mut placement = Placement::new(destinations);
    match &original.payload {
        Ok(payload) => {
            expect_members(distribution, payload, &mut placement, reader)?;
            distribution.origin = Origin::Wheel(original.target.clone());
        }
        Err(error) => distribution.tally.fail(error),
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

fn expect_members(
    distribution: &mut Distribution<'_>,
    payload: &Payload,
    placement: &mut Placement<'_, '_>,
    reader: &Reader<'_>,
) -> Result<()> {
    for member in &payload.members {
        reader.check()?;
        if let Some(path) = placement.path_of(&member.name, distribution) {
            distribution.files.entry(&path).member = Some(Arc::clone(member));
        }
    }
    distribution.commands = Arc::clone(&payload.commands);
    Ok(())
}

fn installed_label(
    member: &str,
    distribution: &Distribution<'_>,
    placement: &mut Placement<'_, '_>,
) -> Option<String> {
    if layout::unsafe_because(member).is_some() {
        return None;
    }
    let path = placement.path_of(&layout::tidy(member), distribution)?;
    Some(distribution.site.label(&path))
}
