//! The annotations of a review. A broken line of the project's own is marked where it is, and all else at the package's
//! line in the lock.

use super::{Annotation, INCOMPLETE, Topic, file_name};
use crate::diff::{Alert, AlertGroup, BrokenUse};
use crate::error::Error;
use crate::gate::Gate;
use crate::render::delta::alert_item;
use crate::render::options::Options;
use crate::render::review::is_listed;
use crate::report::Level;
use crate::review::{PackageReview, Review};
use std::collections::HashSet;
use std::path::Path;
use std::ptr;

/// What fails the gate is an error. Without that, an open risk or breaking alert is a warning, and so is a gap.
pub(super) fn annotations(
    review: &Review,
    gate: &Gate,
    root: Option<&Path>,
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
    let gated_modules =
        HashSet::<_>::from_iter(result.unexamined().iter().copied().map(ptr::from_ref));
    let options = &options.gate(gate);
    let mut all = Vec::new();
    for package in review.packages() {
        let place = Place::of_package(package, root);
        for error in errors_of(package) {
            let mut gated = result
                .errors()
                .iter()
                .copied()
                .chain(result.yanking_error());
            let level = level_of_gap(gated.any(|it| ptr::eq(it, error)));
            all.push(place.annotation(level, INCOMPLETE, vec![error.to_string()]));
        }
        for module in package.unexamined().filter(|it| it.could_run()) {
            let level = level_of_gap(gated_modules.contains(&ptr::from_ref(module)));
            all.push(place.annotation(level, INCOMPLETE, vec![module.to_string()]));
        }
        for alert in package.alerts() {
            if alert.acceptance().is_some() || is_listed(alert.kind(), alert.group(), options) {
                let own_lines = Place::in_own_code(alert, package, root);
                all.extend(own_lines.iter().map(|line| line.of_alert(alert, gate)));
                if own_lines.is_empty() {
                    all.push(place.of_alert(alert, gate));
                }
            }
        }
    }
    all
}

fn errors_of(package: &PackageReview) -> impl Iterator<Item = &Error> {
    let errors = [
        package.error(),
        package.search_error(),
        package.wheels_error(),
        package.status_error(),
        package.publisher_error(),
    ];
    errors.into_iter().flatten()
}

struct Place {
    file: Option<String>,
    line: Option<usize>,
    /// The start of each message, which names the package.
    lead_in: String,
}

impl Place {
    fn of_package(package: &PackageReview, root: Option<&Path>) -> Self {
        let listed_at = package.listed_at.as_ref();
        Self {
            file: listed_at.map(|it| file_name(&it.path, root)),
            line: listed_at.and_then(|it| it.line),
            lead_in: package
                .name()
                .map_or(String::new(), |it| format!("{}: ", it.normalized())),
        }
    }

    /// Each line of the project's own that an alert is about.
    fn in_own_code(alert: &Alert, package: &PackageReview, root: Option<&Path>) -> Vec<Self> {
        let Some(path) = alert.path().filter(|_| package.name().is_none()) else {
            return Vec::new();
        };
        let file = file_name(Path::new(path), root);
        let others = alert.broken_use().map_or(&[][..], BrokenUse::other_lines);
        let lines = [alert.line()]
            .into_iter()
            .chain(others.iter().copied().map(Some));
        Vec::from_iter(lines.map(|line| Self {
            file: Some(file.clone()),
            line,
            lead_in: String::new(),
        }))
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
                .details
                .iter()
                .map(|it| it.as_str().to_owned()),
        );
        message.push(match alert.acceptance() {
            Some(it) if it.is_new() => format!("newly accepted by this change: {}", it.reason()),
            Some(it) => format!("accepted: {}", it.reason()),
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
