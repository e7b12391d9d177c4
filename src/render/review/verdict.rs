//! The words for a whole review. None of them comes from a wheel or a lock.

use super::table::Attention;
use crate::diff::{AlertGroup, AlertKind};
use crate::review::{PackageChange, PackageOutcome, Review};
use crate::text::{counted, grouped};

/// `2 of 44 packages need attention: 1 incomplete, 3 risk alerts, 1 breaking alert`.
pub(super) fn verdict(review: &Review) -> String {
    match review.of_unknown_status().count() {
        0 => alerts_found(review),
        count => format!(
            "{}; the index failed, so yanking is not checked for {}",
            alerts_found(review),
            counted(count, "package")
        ),
    }
}

fn alerts_found(review: &Review) -> String {
    let packages = review.packages();
    if packages.is_empty() {
        return "No package changes".to_owned();
    }
    let needing = packages
        .iter()
        .filter(|it| Attention::of(it).is_needed())
        .count();
    let all = counted(packages.len(), "package");
    if needing == 0 {
        return format!("No risk or breaking alert in {all}");
    }
    let mut causes = Vec::new();
    let incomplete = packages
        .iter()
        .filter(|it| it.outcome() == PackageOutcome::Incomplete)
        .count();
    if incomplete > 0 {
        causes.push(format!("{} incomplete", grouped(incomplete as u64)));
    }
    for group in [AlertGroup::Risk, AlertGroup::Breaking] {
        let count = review
            .alerts()
            .filter(|alert| alert.group() == group)
            .count();
        if count > 0 {
            causes.push(counted(count, &format!("{group} alert")));
        }
    }
    let broken = review
        .alerts()
        .filter(|alert| alert.kind() == AlertKind::ImportBroken)
        .count();
    if broken > 0 {
        causes.push(format!("among them {}", counted(broken, "broken import")));
    }
    let verb = if needing == 1 { "needs" } else { "need" };
    format!(
        "{} of {all} {verb} attention: {}",
        grouped(needing as u64),
        causes.join(", ")
    )
}

/// `42 upgraded, 2 added; 12 unchanged`.
pub(super) fn totals(review: &Review) -> String {
    use PackageChange::{Added, Downgraded, Rebuilt, Removed, Upgraded};
    let mut parts = Vec::new();
    for change in [Upgraded, Downgraded, Rebuilt, Added, Removed] {
        let count = review
            .packages()
            .iter()
            .filter(|it| it.change() == change)
            .count();
        if count > 0 {
            parts.push(format!("{} {change}", grouped(count as u64)));
        }
    }
    parts.push(format!("{} unchanged", grouped(review.unchanged() as u64)));
    parts.join(", ")
}
