//! The annotations of a review. A broken line of the project's own is marked where it is, and all else at the package's
//! line in the lock.

use super::{Annotation, INCOMPLETE, Root, Topic};
use crate::diff::{Alert, AlertGroup, BrokenUse};
use crate::error::Error;
use crate::gate::Gate;
use crate::render::delta::alert_item;
use crate::render::options::Options;
use crate::render::review::{acceptance_label, is_listed};
use crate::report::Level;
use crate::review::{PackageReview, Review};
use std::collections::HashSet;
use std::path::Path;
use std::ptr;

/// What fails the gate is an error. Without that, an open risk or breaking alert is a warning, and so is a gap.
pub(super) fn annotations(
    review: &Review,
    gate: &Gate,
    root: &Root,
    options: &Options,
) -> Vec<Annotation> {
    let result = gate.check_review(review);
    let level_of_gap = |is_gated: bool| {
        if is_gated {
            Level::Error
        } else {
            Level::Warning
        }
    };
    let gated_errors = result.errors().iter().chain(result.yanking_errors());
    let gated_errors = HashSet::<_>::from_iter(gated_errors.copied().map(ptr::from_ref));
    let gated_modules =
        HashSet::<_>::from_iter(result.unexamined().iter().copied().map(ptr::from_ref));
    let options = &options.gate(gate);
    let mut all = Vec::new();
    for package in review.packages() {
        let place = Place::of_package(package, root);
        for gap in gaps_of(package, |it| gated_errors.contains(&ptr::from_ref(it))) {
            let message = vec![
                gap.cause,
                format!("not checked: {}", gap.unchecked.join(", ")),
            ];
            all.push(place.annotation(level_of_gap(gap.is_gated), INCOMPLETE, message));
        }
        for module in package.unexamined().filter(|it| it.could_run()) {
            let level = level_of_gap(gated_modules.contains(&ptr::from_ref(module)));
            all.push(place.annotation(level, INCOMPLETE, vec![module.to_string()]));
        }
        for alert in package.alerts() {
            if alert.acceptance().is_some() || is_listed(alert.kind(), alert.group(), options) {
                match Place::in_own_code(alert, package, root) {
                    Some(own) => all.extend(own.of_each_line(alert, gate)),
                    None => all.push(place.of_alert(alert, gate)),
                }
            }
        }
    }
    all
}

/// An error, with all that it kept from being checked in one package.
struct Gap {
    cause: String,
    unchecked: Vec<&'static str>,
    is_gated: bool,
}

/// An index that is down fails several checks, and gets only one annotation for them.
fn gaps_of(package: &PackageReview, is_gated: impl Fn(&Error) -> bool) -> Vec<Gap> {
    let errors = [
        (package.error(), "the package's changes"),
        (package.search_error(), "imports of the removed package"),
        (package.wheels_error(), "the release's other wheels"),
        (package.status_error(), "the yanked status"),
        (package.publisher_error(), "the publisher"),
    ];
    let mut gaps: Vec<Gap> = Vec::new();
    for (error, unchecked) in errors {
        let Some(error) = error else { continue };
        let cause = error.to_string();
        if let Some(gap) = gaps.iter_mut().find(|it| it.cause == cause) {
            gap.unchecked.push(unchecked);
            gap.is_gated |= is_gated(error);
        } else {
            gaps.push(Gap {
                cause,
                unchecked: vec![unchecked],
                is_gated: is_gated(error),
            });
        }
    }
    gaps
}

struct Place {
    file: Option<String>,
    line: Option<usize>,
    /// The start of each message, which names the package.
    lead_in: String,
}

impl Place {
    fn of_package(package: &PackageReview, root: &Root) -> Self {
        let listed_at = package.listed_at.as_ref();
        Self {
            file: listed_at.map(|it| root.file_name(&it.path)),
            line: listed_at.and_then(|it| it.line),
            lead_in: package
                .name()
                .map_or(String::new(), |it| format!("{}: ", it.normalized())),
        }
    }

    /// The line of the project's own that an alert is about.
    fn in_own_code(alert: &Alert, package: &PackageReview, root: &Root) -> Option<Self> {
        let path = alert.path().filter(|_| package.name().is_none())?;
        Some(Self {
            file: Some(root.file_name(Path::new(path))),
            line: alert.line(),
            lead_in: String::new(),
        })
    }

    /// An alert describes its first line. The other lines that break in the same way refer to that one.
    fn of_each_line(&self, alert: &Alert, gate: &Gate) -> Vec<Annotation> {
        let first = self.of_alert(alert, gate);
        let mut all = vec![first.clone()];
        for line in alert.broken_use().map_or(&[][..], BrokenUse::other_lines) {
            all.push(Annotation {
                line: Some(*line),
                message: vec![format!(
                    "line {line} has the same problem as an earlier line: {}",
                    alert.message()
                )],
                ..first.clone()
            });
        }
        all
    }

    fn annotation(&self, level: Level, topic: Topic, mut message: Vec<String>) -> Annotation {
        message[0].insert_str(0, &self.lead_in);
        Annotation {
            level,
            topic,
            file: self.file.clone(),
            line: self.line,
            message,
            acceptance: None,
        }
    }

    fn of_alert(&self, alert: &Alert, gate: &Gate) -> Annotation {
        let kind = alert.kind();
        let level = match alert.group() {
            _ if gate.stops(alert) => Level::Error,
            _ if alert.acceptance().is_some() => Level::Note,
            AlertGroup::Risk | AlertGroup::Breaking => Level::Warning,
            AlertGroup::Info => Level::Note,
        };
        let mut message = vec![alert.message().to_owned()];
        message.extend(
            alert_item(alert)
                .lines_below()
                .map(|it| it.as_str().to_owned()),
        );
        message.push(match alert.acceptance() {
            Some(it) => format!("{}{}", acceptance_label(it), it.reason()),
            None => format!("help: {}", kind.help()),
        });
        let topic = Topic {
            id: kind.id(),
            meaning: kind.meaning(),
            help: kind.help(),
        };
        Annotation {
            acceptance: alert.acceptance().map(|it| it.reason().to_owned()),
            ..self.annotation(level, topic, message)
        }
    }
}
