//! The verdict on a review, and how much attention each package needs.
//!
//! A verdict never suggests that all is well if anything that a [`Gate`](crate::Gate) depends on was not examined.

use crate::diff::{Alert, AlertGroup, AlertKind, Unexamined};
use crate::render::delta::words::tally;
use crate::review::{PackageChange, PackageOutcome, PackageReview, Review};
use crate::text::{counted, grouped};

/// Why a package needs attention, or does not. The most urgent comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Attention {
    Incomplete,
    UnexaminedCode,
    /// Unlike the other breaking alerts, a broken import is sure to break something.
    BrokenImport,
    Risk,
    Breaking,
    /// This ranks below the alerts, since a failing index affects all its packages and would hide which have alerts.
    YankingUnchecked,
    Skipped,
    Info,
    None,
    Removed,
}

impl Attention {
    pub fn of(package: &PackageReview) -> Self {
        let alerts = package.alerts();
        match alerts.iter().map(Alert::group).min() {
            _ if is_incomplete(package) => Self::Incomplete,
            _ if lacks_code(package) || package.unexamined().any(Unexamined::could_run) => {
                Self::UnexaminedCode
            }
            _ if alerts.iter().any(is_broken_import) => Self::BrokenImport,
            Some(AlertGroup::Risk) => Self::Risk,
            Some(AlertGroup::Breaking) => Self::Breaking,
            _ if package.status_error().is_some() => Self::YankingUnchecked,
            _ if package.change() == PackageChange::Removed => Self::Removed,
            _ if package.outcome() == PackageOutcome::Skipped => Self::Skipped,
            Some(AlertGroup::Info) => Self::Info,
            None => Self::None,
        }
    }

    pub fn is_needed(self) -> bool {
        self < Self::Skipped
    }
}

fn is_incomplete(package: &PackageReview) -> bool {
    package.outcome() == PackageOutcome::Incomplete
}

/// Whether a package's wheels were compared without parsing any Python source.
fn lacks_code(package: &PackageReview) -> bool {
    package.delta().is_some_and(|delta| delta.api().is_none())
}

fn is_broken_import(alert: &Alert) -> bool {
    alert.kind() == AlertKind::ImportBroken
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
    if package.status_error().is_some() {
        gaps.push("yanking not checked".to_owned());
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
        let gap = format!("The index failed, so yanking is not checked for {packages}");
        gaps.push(gap);
    }
    if let Some(packages) = count_packages(review, is_incomplete) {
        gaps.push(format!("{packages} incomplete"));
    }
    if let Some(packages) = count_packages(review, lacks_code) {
        gaps.push(format!("{packages} whose code was not examined"));
    }
    gaps.extend(module_gap(review.unexamined()));
    gaps
}

/// A phrase such as `3 packages`, unless no package matches.
fn count_packages(review: &Review, matches: impl Fn(&PackageReview) -> bool) -> Option<String> {
    let count = review.packages().iter().filter(|it| matches(it)).count();
    (count > 0).then(|| counted(count, "package"))
}

/// The first line of every view, which has no text from a wheel or a lock. It reads like
/// `1 module not examined; 2 of 44 packages need attention: 3 risk alerts`.
pub(super) fn verdict(review: &Review) -> String {
    let mut clauses = review_gaps(review);
    clauses.extend(packages_needing_attention(review));
    if !clauses.is_empty() {
        return clauses.join("; ");
    }
    if review.packages().is_empty() {
        return "No package changes".to_owned();
    }
    let all = counted(review.packages().len(), "package");
    let is_skipped = |it: &PackageReview| Attention::of(it) == Attention::Skipped;
    match count_packages(review, is_skipped) {
        Some(skipped) => format!("{skipped} skipped; no risk or breaking alert in {all}"),
        None => format!("No risk or breaking alert in {all}"),
    }
}

fn packages_needing_attention(review: &Review) -> Option<String> {
    let attentions = review.packages().iter().map(Attention::of);
    let needing = attentions.filter(|it| it.is_needed()).count();
    let all = counted(review.packages().len(), "package");
    let clause = match needing {
        0 => return None,
        1 => format!("1 of {all} needs attention"),
        _ => format!("{} of {all} need attention", grouped(needing as u64)),
    };
    let mut causes = Vec::new();
    for group in [AlertGroup::Risk, AlertGroup::Breaking] {
        let count = review.alerts().filter(|it| it.group() == group).count();
        if count > 0 {
            causes.push(counted(count, &format!("{group} alert")));
        }
    }
    let broken = review.alerts().filter(|it| is_broken_import(it)).count();
    if broken > 0 {
        causes.push(format!("among them {}", counted(broken, "broken import")));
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
    parts.join(", ")
}
