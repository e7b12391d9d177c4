//! Making one edit of inserted or removed lines that differ only in one string or number.

use super::edit::{Edit, EditId, EditTable};
use crate::diff::text::words::{is_word, tokens};
use foldhash::HashMap;
use std::ops::Range;

/// Of a line's literals, only the first few are tried.
const MOST_LITERALS: usize = 4;

/// For each edit, the id that it goes by from now on. An edit that repeats by itself keeps its own.
pub(super) fn merge_families(
    counts: &[u64],
    least_count: u64,
    table: &mut EditTable<'_>,
) -> Vec<EditId> {
    let is_rare = |id: usize| (1..least_count).contains(&counts[id]);
    let rare: Vec<usize> = (0..counts.len()).filter(|id| is_rare(*id)).collect();
    let mut sizes: HashMap<Edit<'_>, u64> = HashMap::default();
    for &id in &rare {
        for template in templates(table.edits[id]) {
            *sizes.entry(template).or_default() += counts[id];
        }
    }

    let mut ids: Vec<EditId> = (0..counts.len() as EditId).collect();
    for id in rare {
        let largest = templates(table.edits[id]).max_by_key(|template| sizes[template]);
        if let Some(template) = largest.filter(|template| sizes[template] >= least_count) {
            ids[id] = table.add(template);
        }
    }
    ids
}

/// A line that is nothing but its literal, as in a list of data, has none: it would say nothing.
fn templates(edit: Edit<'_>) -> impl Iterator<Item = Edit<'_>> {
    let line = if edit.whole_line { edit.line() } else { "" };
    let has_name =
        |text: &str| tokens(text.as_bytes()).any(|it| is_word(it) && !it[0].is_ascii_digit());
    let around = literals(line)
        .into_iter()
        .map(|it| (&line[..it.start], &line[it.end..]));
    let telling = around
        .filter(move |(before, after)| !before.is_empty() && (has_name(before) || has_name(after)));
    telling.map(move |(before, after)| edit.around_literal(before, after))
}

/// Numbers, and strings without their quotes.
fn literals(line: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut open: Option<(&[u8], usize)> = None;
    let mut is_escaped = false;
    let mut end = 0;
    for token in tokens(line.as_bytes()) {
        let start = end;
        end += token.len();
        match open {
            Some((quote, inside)) if token == quote && !is_escaped => {
                found.extend((inside < start).then_some(inside..start));
                open = None;
            }
            None if matches!(token, b"\"" | b"'") => open = Some((token, end)),
            None if token[0].is_ascii_digit() => found.push(start..end),
            _ => {}
        }
        is_escaped = token == b"\\" && !is_escaped;
    }
    found.truncate(MOST_LITERALS);
    found
}
