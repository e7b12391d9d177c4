//! What follows the table in text and Markdown. Nothing here is escaped yet.

use super::table::{Attention, Row};
use crate::diff::{AlertGroup, AlertKind};
use crate::render::delta::alerts;
use crate::render::delta::file_words::limit_name;
use crate::render::options::Options;
use crate::review::PackageReview;
use crate::wording::Wording;

pub(super) const NOT_COMPARED: &str = "Not compared";
pub(super) const NOTES: &str = "Notes";
/// Of one kind in one package, so that no package crowds out the others.
const LONGEST_RUN: usize = 6;
const SHOWN_OF_A_RUN: usize = 4;

/// A line about one package.
pub(super) struct Item<'a> {
    pub name: &'a str,
    pub kind: Option<AlertKind>,
    pub wording: Wording,
}

pub(super) fn of_group<'a>(
    rows: &'a [Row<'_>],
    group: AlertGroup,
    options: &Options,
) -> Vec<Item<'a>> {
    let mut items = Vec::new();
    for Row { name, package, .. } in rows {
        let groups = alerts::by_group(package.alerts(), options).into_iter();
        let shown = Vec::from_iter(
            groups
                .filter(|(its, _)| *its == group)
                .flat_map(|(_, shown)| shown),
        );
        for run in shown.chunk_by(|a, b| a.kind == b.kind) {
            let kind = Some(run[0].kind);
            let (first, more) = options.abridge(run, LONGEST_RUN, SHOWN_OF_A_RUN);
            items.extend(first.iter().map(|alert| Item {
                name,
                kind,
                wording: alert.wording.clone().into_owned(),
            }));
            if more > 0 {
                let wording = Wording::new(&options.more(more, ""));
                items.push(Item {
                    name,
                    kind,
                    wording,
                });
            }
        }
    }
    items
}

pub(super) fn not_compared<'a>(rows: &'a [Row<'_>], options: &Options) -> Vec<Item<'a>> {
    let kept = rows
        .iter()
        .filter(|row| row.attention != Attention::Removed);
    let item = |row: &'a Row<'_>| {
        let wording = why_not_compared(row.package, options)?;
        Some(Item {
            name: &row.name,
            kind: None,
            wording,
        })
    };
    kept.filter_map(item).collect()
}

pub(super) fn why_not_compared(package: &PackageReview, options: &Options) -> Option<Wording> {
    let Some(error) = package.error() else {
        return package.reason().map(Wording::of_name);
    };
    let mut wording = Wording::of_name(&error.path().to_string_lossy())
        .words(": ")
        .name(error.message());
    if let Some(limit) = error.limit() {
        wording = wording.words("; raise ").words(&limit_name(limit, options));
    }
    Some(wording)
}

pub(super) fn unexamined<'a>(rows: &'a [Row<'_>], options: &Options) -> Vec<Item<'a>> {
    let mut items = Vec::new();
    for Row { name, package, .. } in rows {
        for module in package.delta().iter().flat_map(|delta| delta.unexamined()) {
            let wording = alerts::unexamined(module, options);
            items.push(Item {
                name,
                kind: None,
                wording,
            });
        }
    }
    items
}
