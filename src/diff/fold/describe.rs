//! A chosen edit as users get it, with its sample and its literals.

use super::edit::{Edit, EditId, EditTable};
use super::explain::ExplainedFile;
use super::remainder;
use super::repeated_edit::RepeatedEdit;
use crate::diff::files::FileDelta;
use crate::diff::text::Unit;
use std::collections::BTreeMap;

pub(super) fn describe(
    id: EditId,
    count: u64,
    table: &EditTable<'_>,
    files: &[&mut FileDelta],
    explained: &[ExplainedFile<'_>],
) -> Option<RepeatedEdit> {
    let mut places = files.iter().zip(explained).filter_map(|(file, explained)| {
        let mut hunks = explained.hunks.iter();
        let hunk = hunks.find(|hunk| hunk.folded_edits().any(|other| other == id))?;
        Some((file, hunk))
    });
    let (first_file, first_hunk) = places.next()?;
    let edit = table.edits[id as usize];
    let spell = |text: &str| match edit.after_literal {
        Some(after) if !text.is_empty() => format!("{text}…{after}"),
        _ => text.to_owned(),
    };
    Some(RepeatedEdit {
        old: spell(edit.old),
        new: spell(edit.new),
        literals: literals_of(edit, id, explained),
        whole_line: edit.whole_line,
        count,
        files: 1 + places.count() as u64,
        sample_path: first_file.path().to_owned(),
        sample: remainder::sample(first_hunk, id)?,
    })
}

/// The rarest first, since that is where an odd one would be.
fn literals_of(edit: Edit<'_>, id: EditId, files: &[ExplainedFile<'_>]) -> Vec<String> {
    let Some(after) = edit.after_literal else {
        return Vec::new();
    };
    let mut counts: BTreeMap<&[u8], u64> = BTreeMap::new();
    let hunks = files.iter().flat_map(|file| &file.hunks);
    for explained in hunks.flat_map(|hunk| hunk.units()) {
        if let Unit::Added(line) | Unit::Removed(line) = explained.unit
            && explained.edit_ids == [id]
        {
            let literal = &line.text()[edit.line().len()..line.text().len() - after.len()];
            *counts.entry(literal).or_default() += 1;
        }
    }
    let mut literals = Vec::from_iter(counts);
    literals.sort_by_key(|(_, count)| *count);
    let texts = literals
        .into_iter()
        .map(|(text, _)| String::from_utf8_lossy(text));
    texts.map(String::from).collect()
}
