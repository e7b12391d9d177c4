//! The words for the API deltas. Nothing here is escaped yet.

use crate::diff::{ApiChange, ApiDelta};
use crate::render::options::Options;
use crate::text::{counted, grouped, shorten_path};
use crate::wording::Wording;

const MOST_OTHER_PATHS: usize = 2;

/// `API: 3 breaking changes, 1 name possibly removed; 4 new names`.
pub(super) fn heading(api: &ApiDelta) -> String {
    let sure = api.changes().iter().filter(|it| it.is_sure()).count();
    let mut heading = match sure {
        0 => "API: no breaking change".to_owned(),
        _ => format!("API: {}", counted(sure, "breaking change")),
    };
    let possible = api.changes().len() - sure;
    if possible > 0 {
        heading += &format!(", {} possibly removed", counted(possible, "name"));
    }
    if api.added() > 0 {
        heading += &format!("; {}", counted(api.added(), "new name"));
    }
    heading
}

/// What is sure comes first.
pub(super) fn in_reading_order(api: &ApiDelta) -> Vec<&ApiChange> {
    let mut changes = Vec::from_iter(api.changes());
    changes.sort_by_key(|change| !change.is_sure());
    changes
}

pub(super) fn subject(change: &ApiChange) -> String {
    shorten_path(&change.subject()).into_owned()
}

/// Its detail and its other paths. It may be empty.
pub(super) fn remark(change: &ApiChange, options: &Options) -> Wording {
    let mut remark = Wording::new(change.detail());
    let (others, more) = options.abridge(change.also(), MOST_OTHER_PATHS, MOST_OTHER_PATHS);
    for (index, other) in others.iter().enumerate() {
        let lead_in = match index {
            0 if remark.is_empty() => "also ",
            0 => "; also ",
            _ => ", ",
        };
        remark = remark.words(lead_in).name(other);
    }
    if more > 0 {
        remark = remark.words(&format!(" and {} more", grouped(more as u64)));
    }
    remark
}

/// `demo/core.py:12`.
pub(super) fn place(change: &ApiChange) -> String {
    let path = shorten_path(change.path());
    match change.line() {
        Some(line) => format!("{path}:{line}"),
        None => path.into_owned(),
    }
}
