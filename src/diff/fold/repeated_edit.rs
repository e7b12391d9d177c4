//! The public form of a folded edit, with its sample and its literals.

use super::edit::{Edit, EditId, EditTable};
use super::explain::ExplainedFile;
use super::remainder;
use crate::diff::text::{AlignedLine, Hunk};
use serde::Serialize;
use std::collections::BTreeMap;

/// A substitution of tokens, or a whole inserted or removed line, that repeats across a wheel.
///
/// A repeated edit is not necessarily safe, so a reviewer should read each one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct RepeatedEdit {
    old: String,
    new: String,
    whole_line: bool,
    count: u64,
    files: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    literals: Vec<String>,
    #[serde(skip)]
    sample_path: String,
    #[serde(skip)]
    sample: Hunk,
}

impl RepeatedEdit {
    pub(super) fn new(
        id: EditId,
        count: u64,
        table: &EditTable<'_>,
        files: &[ExplainedFile<'_>],
    ) -> Option<Self> {
        let mut places = files.iter().filter_map(|file| {
            let mut hunks = file.hunks.iter();
            let hunk = hunks.find(|hunk| hunk.folded_edits().any(|other| other == id))?;
            Some((file.delta, hunk))
        });
        let (first_file, first_hunk) = places.next()?;
        let edit = table.edits[id as usize];
        let spell = |text: &str| match edit.after_literal {
            Some(after) if !text.is_empty() => format!("{text}…{after}"),
            _ => text.to_owned(),
        };
        Some(Self {
            old: spell(edit.old),
            new: spell(edit.new),
            literals: literals_of(edit, id, files),
            whole_line: edit.whole_line,
            count,
            files: 1 + places.count() as u64,
            sample_path: first_file.path().to_owned(),
            sample: remainder::sample(first_hunk, id)?,
        })
    }

    /// The text that is replaced, which is empty for an inserted line.
    pub fn old_text(&self) -> &str {
        &self.old
    }

    /// The text that takes its place, which is empty for a removed line.
    pub fn new_text(&self) -> &str {
        &self.new
    }

    /// Whether the edit inserts or removes a whole line, whose text then includes its line end.
    pub fn is_whole_line(&self) -> bool {
        self.whole_line
    }

    /// The distinct values, rarest first, if the edit's lines differ in one string or number. The edit's text then has
    /// `…` in place of the value.
    pub fn literals(&self) -> &[String] {
        &self.literals
    }

    /// How often the edit occurs in folded lines.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The number of files in which the edit is folded.
    pub fn files(&self) -> u64 {
        self.files
    }

    /// The file that the sample is from.
    pub fn sample_path(&self) -> &str {
        &self.sample_path
    }

    /// One occurrence, between its neighbouring lines.
    pub fn sample(&self) -> &Hunk {
        &self.sample
    }
}

/// The literals in an edit's lines. The rarest come first, since a suspicious value is likely to be rare.
fn literals_of(edit: Edit<'_>, id: EditId, files: &[ExplainedFile<'_>]) -> Vec<String> {
    let Some(after) = edit.after_literal else {
        return Vec::new();
    };
    let mut counts: BTreeMap<&[u8], u64> = BTreeMap::new();
    let hunks = files.iter().flat_map(|file| &file.hunks);
    for explained in hunks.flat_map(|hunk| hunk.lines()) {
        if let AlignedLine::Added(line) | AlignedLine::Removed(line) = explained.aligned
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
