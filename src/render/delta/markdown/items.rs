//! The items of the lists.

use super::syntax::code;
use crate::diff::{ApiChange, FileDelta};
use crate::render::delta::alerts::ShownAlert;
use crate::render::delta::sections::Row;
use crate::render::delta::{api, file_words};
use crate::render::options::Options;
use std::borrow::Cow;

/// A row with more would not fit in any case.
const MOST_VALUES: usize = 4_000;

pub(super) fn alert_item(alert: &ShownAlert<'_>) -> String {
    format!("- **{}** {}\n", alert.kind, alert.wording.spell(code))
}

pub(super) fn api_item(change: &ApiChange, options: &Options) -> String {
    let item = format!("- {} {}", change.kind(), code(&api::subject(change)));
    let place = code(&api::place(change));
    match api::remark(change, options).spell(code) {
        remark if remark.is_empty() => format!("{item} ({place})\n"),
        remark => format!("{item} ({remark}; {place})\n"),
    }
}

pub(super) fn row_item(row: &Row<'_>) -> String {
    let removed = code_list(&row.removed);
    let added = code_list(&row.added);
    let mut item = format!("- {}", code(&row.label));
    if !row.remark.is_empty() {
        item += &format!(" ({})", code(&row.remark));
    }
    match (row.removed.len(), row.added.len()) {
        (0, 0) => format!("{item}\n"),
        (0, _) => format!("{item}: added {added}\n"),
        (_, 0) => format!("{item}: removed {removed}\n"),
        (1, 1) => format!("{item}: {removed} → {added}\n"),
        _ => format!("{item}: removed {removed}; added {added}\n"),
    }
}

fn code_list(values: &[Cow<'_, str>]) -> String {
    let values = values.iter().take(MOST_VALUES);
    let spans: Vec<String> = values.map(|value| code(value)).collect();
    spans.join(", ")
}

pub(super) fn file_item(file: &FileDelta, options: &Options) -> String {
    format!(
        "- {} {} {} ({})\n",
        file.change(),
        code(&file_words::list_title(file)),
        file_words::line_counts(file),
        file_words::remark(file, options)
    )
}
