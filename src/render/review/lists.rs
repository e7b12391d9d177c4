//! The lists around a review's table: open and accepted alerts, what was not examined, and notes.

use super::table::Row;
use super::verdict::Attention;
use crate::diff::{Acceptance, Alert, AlertGroup, AlertKind};
use crate::error::Error;
use crate::render::block::{Block, Body, Item};
use crate::render::delta::{self, words};
use crate::render::options::Options;
use crate::review::{PackageReview, Review};
use crate::wording::Wording;

/// The most alerts of one kind that are listed for one package, so that no package crowds out the others.
const LONGEST_RUN: usize = 6;
/// The project and the HTML page have room for more.
pub(super) const LONGEST_OWN_RUN: usize = 200;
/// The `info` alerts that are always listed. The table counts the others.
const LISTED_INFO: [AlertKind; 2] = [AlertKind::MaintainerChanged, AlertKind::LicenseChanged];

#[derive(Clone, Copy)]
pub(super) struct Lists<'a> {
    pub review: &'a Review,
    pub rows: &'a [Row<'a>],
    pub options: &'a Options,
    /// The command that repeats the review, if each open alert is to show how to accept it.
    pub command: Option<&'a str>,
}

impl<'a> Lists<'a> {
    /// The lines that break are what a reviewer asks for first, so they come before a table of any length.
    pub fn above_the_table(self) -> Vec<Block<'a>> {
        Vec::from_iter(
            self.alerts(AlertGroup::Breaking)
                .filter(|_| self.has_broken_lines()),
        )
    }

    /// The lists that follow the table, in the order that every view uses.
    pub fn below_the_table(self) -> Vec<Block<'a>> {
        let mut blocks = Vec::from_iter(self.not_compared());
        blocks.extend(self.unexamined_wheels());
        blocks.extend(self.alerts(AlertGroup::Risk));
        if !self.has_broken_lines() {
            blocks.extend(self.alerts(AlertGroup::Breaking));
        }
        blocks.extend(self.accepted());
        let mut modules = Vec::new();
        for row in self.rows {
            modules.extend(
                row.package
                    .unexamined()
                    .map(|module| (Some(row.name.as_str()), module)),
            );
        }
        delta::add_unexamined(&mut blocks, modules, self.options);
        blocks.extend(self.alerts(AlertGroup::Info));
        if !self.review.notes().is_empty() {
            blocks.push(Block::new("Notes", Body::Notes(self.review.notes())));
        }
        if self.options.verbose {
            blocks.extend(self.unused_changes());
        }
        blocks
    }

    /// Text has no room for links in its table.
    pub fn links(self) -> Option<Block<'a>> {
        let items = self.rows.iter().flat_map(|row| {
            row.links()
                .map(|(label, url)| item_of(row, Wording::new(label).words(" ").whole_value(&url)))
        });
        Block::list("Links", "link", items)
    }

    pub fn has_broken_lines(self) -> bool {
        self.review
            .open_alerts()
            .any(|alert| alert.broken_use().is_some())
    }

    fn alerts(self, group: AlertGroup) -> Option<Block<'a>> {
        let items = self.rows.iter().flat_map(move |row| {
            // Each broken line of the project's own is for the reader to mend.
            let longest_run = row.package.name().map_or(LONGEST_OWN_RUN, |_| LONGEST_RUN);
            let items = self.open_items(row, group, longest_run).into_iter();
            let package = Some(row.name.as_str());
            items
                .filter(move |it| {
                    it.kind
                        .is_none_or(|kind| is_listed(kind, group, self.options))
                })
                .map(move |item| Item { package, ..item })
        });
        Block::alerts(group, items)
    }

    /// The last item of each kind has the command that accepts them all.
    pub fn open_items(
        self,
        row: &'a Row<'a>,
        group: AlertGroup,
        longest_run: usize,
    ) -> Vec<Item<'a>> {
        let alerts = row.package.open_alerts();
        let mut items =
            Vec::from_iter(delta::alert_items(alerts, group, longest_run, self.options));
        let Some(command) = self.command else {
            return items;
        };
        let name = row.package.name().map_or(".", |it| it.normalized());
        for run in items.chunk_by_mut(|a, b| a.kind == b.kind) {
            let lead_in = if run.len() > 1 {
                "to accept all of this kind in the package: "
            } else {
                "to accept: "
            };
            if let [.., last] = run
                && let Some(kind) = last.kind.filter(|kind| *kind != AlertKind::IntegrityFailed)
                && (group != AlertGroup::Info || self.options.is_gated(kind))
            {
                let command =
                    format!("{command} --accept {name}:{kind} --reason \"why it is fine\"");
                last.details
                    .push(Wording::new(lead_in).whole_value(&command));
            }
        }
        items
    }

    /// What the change under review accepts comes first, since nobody else has seen that yet.
    fn accepted(self) -> Option<Block<'a>> {
        let mut all = Vec::new();
        for row in self.rows {
            all.extend(
                row.package
                    .alerts()
                    .iter()
                    .filter_map(|it| Some((row, it, it.acceptance()?))),
            );
        }
        all.sort_by_key(|(_, alert, acceptance)| (!acceptance.is_new(), Alert::group(alert)));
        let items = all.into_iter().map(|(row, alert, acceptance)| {
            let mut item = delta::alert_item(alert);
            item.details
                .push(Wording::new(acceptance_label(acceptance)).whole_value(acceptance.reason()));
            Item {
                package: Some(&row.name),
                location: None,
                ..item
            }
        });
        Block::list("Accepted alerts", "accepted alert", items)
    }

    fn unused_changes(self) -> Option<Block<'a>> {
        let items = self.rows.iter().flat_map(|row| {
            let changes = row.package.unused_changes();
            changes.map(|it| {
                item_of(
                    row,
                    Wording::of_name(&it.subject()).words(&format!(" ({})", it.kind())),
                )
            })
        });
        Block::list(
            "API changes that the searched code does not use",
            "unused change",
            items,
        )
    }

    fn not_compared(self) -> Option<Block<'a>> {
        let kept = self
            .rows
            .iter()
            .filter(|it| it.attention != Attention::Removed);
        let items = kept.filter_map(move |row| {
            Some(item_of(row, why_not_compared(row.package, self.options)?))
        });
        Block::list("Not compared", "reason", items)
    }

    fn unexamined_wheels(self) -> Option<Block<'a>> {
        let items = self.rows.iter().filter_map(move |row| {
            Some(item_of(
                row,
                describe(row.package.wheels_error()?, self.options),
            ))
        });
        Block::list("Other wheels that were not examined", "reason", items)
    }
}

/// The words that stand before the reason of an acceptance.
pub(crate) fn acceptance_label(acceptance: &Acceptance) -> &'static str {
    if acceptance.is_new() {
        "newly accepted by this change: "
    } else {
        "accepted: "
    }
}

/// Whether alerts of a kind are listed, and not only counted.
pub(crate) fn is_listed(kind: AlertKind, group: AlertGroup, options: &Options) -> bool {
    group != AlertGroup::Info
        || options.verbose
        || LISTED_INFO.contains(&kind)
        || options.is_gated(kind)
}

fn item_of<'a>(row: &'a Row<'_>, wording: Wording) -> Item<'a> {
    Item {
        package: Some(&row.name),
        wording,
        ..Item::default()
    }
}

pub(super) fn why_not_compared(package: &PackageReview, options: &Options) -> Option<Wording> {
    match package.error().or(package.search_error()) {
        Some(error) => Some(describe(error, options)),
        None => package.reason().map(Wording::of_name),
    }
}

fn describe(error: &Error, options: &Options) -> Wording {
    Wording::of_name(&error.path().to_string_lossy())
        .words(": ")
        .name(error.message())
        .words(&words::limit_advice(error.limit(), options))
}
