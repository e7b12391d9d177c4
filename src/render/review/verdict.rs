//! The verdict on a review, and how much attention each package needs.
//!
//! A verdict never suggests that all is well if anything that a [`Gate`](crate::Gate) depends on was not examined.

use crate::diff::{Alert, AlertGroup, AlertKind, BrokenUse, Unexamined};
use crate::format::{PackageName, Version};
use crate::render::delta::words::tally;
use crate::review::{PackageChange, PackageOutcome, PackageReview, Review};
use crate::text::{counted, grouped, shorten};
use crate::wording::Wording;
use std::collections::BTreeMap;

/// The most broken packages that a verdict names, and the most causes of each.
const MOST_NAMED: usize = 2;
/// The most characters of a name with its version.
const LONGEST_RELEASE: usize = 80;

/// Why a package needs attention, or does not. The most urgent comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Attention {
    Incomplete,
    UnexaminedCode,
    /// Unlike the other breaking alerts, these name lines that fail. The project's own come first.
    BrokenProject,
    BrokenUse,
    Risk,
    Breaking,
    /// This ranks below the alerts, since a failing index affects all its packages and would hide which have alerts.
    IndexFailed,
    Accepted,
    Skipped,
    Info,
    None,
    Removed,
}

impl Attention {
    pub fn of(package: &PackageReview) -> Self {
        let alerts = package.open_alerts();
        match alerts.iter().map(Alert::group).min() {
            _ if is_incomplete(package) => Self::Incomplete,
            _ if lacks_code(package) || package.unexamined().any(Unexamined::could_run) => {
                Self::UnexaminedCode
            }
            _ if package.wheels_error().is_some() => Self::UnexaminedCode,
            _ if alerts.iter().any(is_about_a_use) && package.name().is_none() => {
                Self::BrokenProject
            }
            _ if alerts.iter().any(is_about_a_use) => Self::BrokenUse,
            Some(AlertGroup::Risk) => Self::Risk,
            Some(AlertGroup::Breaking) => Self::Breaking,
            _ if package.search_error().is_some() => Self::Breaking,
            _ if package
                .status_error()
                .or(package.publisher_error())
                .is_some() =>
            {
                Self::IndexFailed
            }
            _ if alerts.len() < package.alerts().len() => Self::Accepted,
            _ if package.change() == PackageChange::Removed => Self::Removed,
            _ if package.outcome() == PackageOutcome::Skipped => Self::Skipped,
            Some(AlertGroup::Info) => Self::Info,
            None => Self::None,
        }
    }

    pub fn is_needed(self) -> bool {
        self < Self::Accepted
    }
}

fn is_skipped(package: &PackageReview) -> bool {
    package.outcome() == PackageOutcome::Skipped && package.change() != PackageChange::Removed
}

fn is_incomplete(package: &PackageReview) -> bool {
    package.outcome() == PackageOutcome::Incomplete
}

/// Whether a package's wheels were compared without parsing any Python source.
fn lacks_code(package: &PackageReview) -> bool {
    package.delta().is_some_and(|delta| delta.api().is_none())
}

fn is_about_a_use(alert: &Alert) -> bool {
    alert.kind().is_about_a_use()
}

/// Whether an alert is of a kind that a search of the project's code makes `info`.
pub(super) fn is_a_removal(alert: &Alert) -> bool {
    alert.kind().group_after_search() != alert.kind().group()
}

/// What was not examined in one package, as short phrases.
pub(super) fn package_gaps(package: &PackageReview) -> Vec<String> {
    let mut gaps = Vec::new();
    if is_incomplete(package) {
        gaps.push("incomplete".to_owned());
    }
    if lacks_code(package) {
        gaps.push("code not examined".to_owned());
    }
    gaps.extend(module_gap(package.unexamined()));
    if package.wheels_error().is_some() {
        gaps.push("a wheel not examined".to_owned());
    }
    if package.status_error().is_some() {
        gaps.push("yanked status not checked".to_owned());
    }
    if package.publisher_error().is_some() {
        gaps.push("publisher not checked".to_owned());
    }
    if package.search_error().is_some() {
        gaps.push("imports not searched for".to_owned());
    }
    gaps
}

fn module_gap<'a>(modules: impl Iterator<Item = &'a Unexamined>) -> Option<String> {
    let count = modules.filter(|module| module.could_run()).count();
    (count > 0).then(|| format!("{} not examined", counted(count, "module")))
}

/// What was not examined in a whole review, as clauses of its verdict.
fn review_gaps(review: &Review) -> Vec<String> {
    let mut gaps = Vec::new();
    if let Some(packages) = count_packages(review, |it| it.status_error().is_some()) {
        let gap =
            format!("the index lookup failed, so yanked status was not checked for {packages}");
        gaps.push(gap);
    }
    let lacks_only_publisher =
        |it: &PackageReview| it.publisher_error().is_some() && it.status_error().is_none();
    if let Some(packages) = count_packages(review, lacks_only_publisher) {
        gaps.push(format!("{packages} whose publisher is not checked"));
    }
    if let Some(packages) = count_packages(review, is_incomplete) {
        gaps.push(format!("{packages} incomplete"));
    }
    if let Some(packages) = count_packages(review, lacks_code) {
        gaps.push(format!("{packages} whose code was not examined"));
    }
    gaps.extend(module_gap(review.unexamined()));
    if let Some(packages) = count_packages(review, |it| it.wheels_error().is_some()) {
        gaps.push(format!("{packages} with a wheel that was not examined"));
    }
    if let Some(packages) = count_packages(review, |it| it.search_error().is_some()) {
        gaps.push(format!("{packages} removed without a search for imports"));
    }
    gaps
}

/// A phrase such as `3 packages`, unless no package matches.
fn count_packages(review: &Review, matches: impl Fn(&PackageReview) -> bool) -> Option<String> {
    let count = review.packages().iter().filter(|it| matches(it)).count();
    (count > 0).then(|| counted(count, "package"))
}

/// The first line of every view. It reads like `flask 2.2.2 breaks at 4 places with werkzeug 3.1.3;
/// your code is not affected; 2 of 44 packages need attention: 3 risk alerts`.
pub(super) fn verdict(review: &Review) -> Wording {
    let gaps = review_gaps(review);
    let is_whole = gaps.is_empty() && !review.packages().iter().any(is_skipped);
    let mut clauses = Vec::from_iter(gaps.iter().map(|gap| Wording::new(gap)));
    let (own, dependencies): (Vec<_>, Vec<_>) = (review.packages().iter())
        .filter(|package| package.open_alerts().iter().any(is_about_a_use))
        .partition(|package| package.name().is_none());
    let broken = own.iter().chain(dependencies.iter().take(MOST_NAMED));
    clauses.extend(broken.map(|package| what_breaks(package)));
    if dependencies.len() > MOST_NAMED {
        let more = counted(dependencies.len() - MOST_NAMED, "more package");
        clauses.push(Wording::new(&format!("code breaks in {more}")));
    }

    let attention = packages_needing_attention(review);
    if clauses.is_empty() && attention.is_none() {
        clauses.push(Wording::new(&all_clear(review)));
    }
    let has_own_breaks =
        |it: &PackageReview| it.name().is_none() && it.alerts().iter().any(is_about_a_use);
    let is_all_new = has_only_new_packages(review);
    if review.searched_files().is_some()
        && !review.packages().is_empty()
        && !review.packages().iter().any(has_own_breaks)
        && is_whole
        && !is_all_new
    {
        clauses.push(Wording::new("your code is not affected"));
    }
    clauses.extend(attention.map(|clause| Wording::new(&clause)));
    if is_all_new {
        clauses.push(Wording::new(
            "every package is new, so broken lines cannot be found",
        ));
    }
    clauses.extend(accepted_alerts(review).map(|clause| Wording::new(&clause)));
    joined(&clauses, "; ").capitalized()
}

/// A line counts as broken only if it worked with the old versions, and such a review has none.
fn has_only_new_packages(review: &Review) -> bool {
    let packages = review.packages().iter().filter(|it| it.name().is_some());
    let changes = Vec::from_iter(packages.map(PackageReview::change));
    review.unchanged() == 0
        && !changes.is_empty()
        && changes.iter().all(|it| *it == PackageChange::Added)
}

/// A clause such as `3 alerts accepted, 1 of them by this change`.
fn accepted_alerts(review: &Review) -> Option<String> {
    let all = Vec::from_iter(review.alerts().filter_map(Alert::acceptance));
    let accepted = format!("{} accepted", counted(all.len(), "alert"));
    match all.iter().filter(|it| it.is_new()).count() {
        _ if all.is_empty() => None,
        0 => Some(accepted),
        new if new == all.len() => Some(format!("{accepted} by this change")),
        new => Some(format!(
            "{accepted}, {} of them by this change",
            grouped(new as u64)
        )),
    }
}

fn joined(parts: &[Wording], separator: &str) -> Wording {
    let mut whole = Wording::default();
    for part in parts {
        let separator = if whole.is_empty() { "" } else { separator };
        whole = whole.words(separator).then(part);
    }
    whole
}

fn all_clear(review: &Review) -> String {
    if review.packages().is_empty() {
        return "no package changes".to_owned();
    }
    let packages = review.packages().iter().filter(|it| it.name().is_some());
    let all = counted(packages.count(), "package");
    let open = if review.alerts().any(|it| it.acceptance().is_some()) {
        "open "
    } else {
        ""
    };
    match count_packages(review, is_skipped) {
        Some(skipped) => format!("{skipped} skipped; no {open}risk or breaking alert in {all}"),
        None => format!("no {open}risk or breaking alert in {all}"),
    }
}

/// One alert stands for all lines of a file that break on the same name.
pub(super) fn count_places(broken: &BrokenUse) -> usize {
    1 + broken.other_lines().len()
}

/// A clause such as `flask 2.2.2 breaks at 4 places with werkzeug 3.1.3`.
fn what_breaks(package: &PackageReview) -> Wording {
    let release = |name: &PackageName, version: Option<&Version>| {
        let version = version.map_or("", |it| it.as_str().trim());
        Wording::of_name(
            shorten(&format!("{} {version}", name.normalized()), LONGEST_RELEASE).trim_end(),
        )
    };
    let alerts = Vec::from_iter(package.open_alerts().iter().filter(|it| is_about_a_use(it)));
    let (mut sure, mut unsure) = (0, 0);
    for alert in &alerts {
        let places = alert.broken_use().map_or(1, count_places);
        if alert.kind() == AlertKind::UseUncertain {
            unsure += places;
        } else {
            sure += places;
        }
    }
    let (verb, places) = match sure {
        0 => ("may break", unsure),
        _ => ("breaks", sure),
    };
    let more = match sure + unsure - places {
        0 => String::new(),
        more => format!(", and possibly at {} more,", grouped(more as u64)),
    };

    let causes = alerts.iter().filter_map(|it| it.broken_use());
    let causes = BTreeMap::from_iter(causes.map(|it| (it.package(), it.version())));
    let mut named = Vec::from_iter(causes.iter().take(MOST_NAMED).map(|(name, version)| {
        let link = if version.is_some() {
            "with "
        } else {
            "without "
        };
        Wording::new(link).then(&release(name, *version))
    }));
    if causes.len() > MOST_NAMED {
        named = vec![Wording::new(&format!(
            "with the changes of {} packages",
            causes.len()
        ))];
    }
    let subject = package.name().map_or(Wording::new("your code"), |it| {
        release(it, package.new_version())
    });
    let predicate = format!(" {verb} at {}{more} ", counted(places, "place"));
    subject.words(&predicate).then(&joined(&named, " and "))
}

/// The clause on all that needs attention beside broken lines.
fn packages_needing_attention(review: &Review) -> Option<String> {
    let is_urgent = |alert: &Alert| alert.group() != AlertGroup::Info && !is_about_a_use(alert);
    let needs_it = |it: &&PackageReview| {
        it.open_alerts().iter().any(is_urgent) || !package_gaps(it).is_empty()
    };
    let (packages, project): (Vec<_>, Vec<_>) =
        review.packages().iter().partition(|it| it.name().is_some());
    let all = counted(packages.len(), "package");
    let needing = packages.into_iter().filter(needs_it).count();
    let some = format!("{} of {all}", grouped(needing as u64));
    let clause = match (needing, project.iter().any(needs_it)) {
        (0, false) => return None,
        (0, true) => "this project needs attention".to_owned(),
        (1, false) => format!("{some} needs attention"),
        (_, false) => format!("{some} need attention"),
        (_, true) => format!("{some} and this project need attention"),
    };
    let mut causes = Vec::new();
    for group in [AlertGroup::Risk, AlertGroup::Breaking] {
        let alerts = review
            .open_alerts()
            .filter(|it| is_urgent(it) && it.group() == group);
        match alerts.count() {
            0 => {}
            count if group == AlertGroup::Breaking && review.open_alerts().any(is_about_a_use) => {
                causes.push(counted(count, "other breaking alert"));
            }
            count => causes.push(counted(count, &format!("{group} alert"))),
        }
    }
    if causes.is_empty() {
        return Some(clause);
    }
    Some(format!("{clause}: {}", causes.join(", ")))
}

/// The line under the verdict, such as `42 upgraded, 2 added, 12 unchanged`.
pub(super) fn totals(review: &Review) -> String {
    use PackageChange::{Added, Downgraded, Rebuilt, Removed, Upgraded};
    let packages = review.packages();
    let count = |change| packages.iter().filter(|it| it.change() == change).count();
    let mut parts = tally([Upgraded, Downgraded, Rebuilt, Added, Removed], count);
    parts.push(format!("{} unchanged", grouped(review.unchanged() as u64)));
    let mut totals = parts.join(", ");
    let wheels: usize = packages.iter().map(PackageReview::wheel_count).sum();
    if wheels > 0 {
        totals += &format!("; {} examined", counted(wheels, "new wheel"));
    }
    if let Some(files) = review.searched_files() {
        totals += &format!("; {} of your code searched", counted(files, "file"));
    }
    totals
}
