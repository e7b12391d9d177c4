//! Describes changed lines as edits, so that identical edits can be counted across files.

use crate::diff::text::words::{changed_words, is_word, tokens};
use crate::diff::text::{AlignedLine, Replacement, StepBudget};
use foldhash::HashMap;
use std::ops::Range;

/// An edit with more bytes than this is never folded, because a folded edit is always shown in full.
const LONGEST_EDIT: usize = 200;
/// A line with more bytes than this is never folded, because each repeated edit copies a few lines as its sample.
pub(super) const LONGEST_LINE: usize = 128 << 10;
/// The most literals in one line that are tried as the variable part of a template.
const MOST_LITERALS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Edit<'a> {
    pub old: &'a str,
    pub new: &'a str,
    pub whole_line: bool,
    /// Set for a template, an edit that matches lines that differ in one literal. This is the text after the literal;
    /// `old` or `new` is then the text before the literal, and is never empty.
    pub after_literal: Option<&'a str>,
}

impl<'a> Edit<'a> {
    /// Returns `None` for an edit that is too long to show in full, or is not UTF-8.
    fn new(old: &'a [u8], new: &'a [u8], whole_line: bool) -> Option<Self> {
        if old.len().max(new.len()) > LONGEST_EDIT {
            return None;
        }
        Some(Self {
            old: str::from_utf8(old).ok()?,
            new: str::from_utf8(new).ok()?,
            whole_line,
            after_literal: None,
        })
    }

    /// The line that the edit inserts or removes, up to its literal if it has one.
    pub fn line(self) -> &'a str {
        if self.old.is_empty() {
            self.new
        } else {
            self.old
        }
    }

    /// Turns this insertion or removal into a template for any line with a literal between `before` and `after`.
    fn around_literal(self, before: &'a str, after: &'a str) -> Self {
        let side = |text: &str| if text.is_empty() { "" } else { before };
        Self {
            old: side(self.old),
            new: side(self.new),
            whole_line: true,
            after_literal: Some(after),
        }
    }

    pub fn reversed(self) -> Self {
        Self {
            old: self.new,
            new: self.old,
            ..self
        }
    }
}

/// An edit's index in an [`EditTable`].
pub(super) type EditId = u32;

/// Interns edits, so that a line stores only a four-byte id for each of its edits.
#[derive(Default)]
pub(super) struct EditTable<'a> {
    pub edits: Vec<Edit<'a>>,
    ids: HashMap<Edit<'a>, EditId>,
}

impl<'a> EditTable<'a> {
    pub fn id_of(&self, edit: Edit<'a>) -> Option<EditId> {
        self.ids.get(&edit).copied()
    }

    pub fn add(&mut self, edit: Edit<'a>) -> EditId {
        *self.ids.entry(edit).or_insert_with(|| {
            self.edits.push(edit);
            (self.edits.len() - 1) as EditId
        })
    }
}

/// The edits that make up all of a line's change, or `None` if it cannot be folded.
pub(super) fn edits_of<'a>(
    aligned: AlignedLine<'a>,
    budget: &mut StepBudget,
) -> Option<Vec<Edit<'a>>> {
    match aligned {
        AlignedLine::Unchanged(_) => None,
        AlignedLine::Added(line) => Some(vec![Edit::new(b"", line.text(), true)?]),
        AlignedLine::Removed(line) => Some(vec![Edit::new(line.text(), b"", true)?]),
        AlignedLine::Pair { old, new } => substitutions(old.text(), new.text(), budget),
    }
}

fn substitutions<'a>(
    old: &'a [u8],
    new: &'a [u8],
    budget: &mut StepBudget,
) -> Option<Vec<Edit<'a>>> {
    if old.len().max(new.len()) > LONGEST_LINE {
        return None;
    }
    let mut edits = Vec::new();
    for mut words in changed_words(old, new, budget) {
        if words.old.is_empty() || words.new.is_empty() {
            words = with_neighbour(words, old)?;
        }
        edits.push(Edit::new(old.get(words.old)?, new.get(words.new)?, false)?);
    }
    Some(edits)
}

/// Widens an insertion or a deletion by one token, to show where it applies: `str` → `builtins.str` says more than an
/// empty string → `builtins.`.
fn with_neighbour(mut words: Replacement, old_line: &[u8]) -> Option<Replacement> {
    let previous = tokens(&old_line[..words.old.start]).next_back();
    let next = tokens(&old_line[words.old.end..])
        .next()
        .unwrap_or_default();
    match previous {
        Some(previous) if !is_word(next) => {
            words.old.start -= previous.len();
            words.new.start = words.new.start.checked_sub(previous.len())?;
        }
        _ => {
            words.old.end += next.len();
            words.new.end += next.len();
        }
    }
    Some(words)
}

/// Merges inserted or removed lines that differ only in one string or number into one template edit. Returns the new id
/// of each edit. An edit that repeats often enough by itself keeps its id.
pub(super) fn merge_by_literal(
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

/// The templates of an edit, with each literal as the variable part in turn. A line that has only a literal, as in a
/// list of data, gets no template, since such a template would tell the reader nothing.
fn templates(edit: Edit<'_>) -> impl Iterator<Item = Edit<'_>> {
    let line = if edit.whole_line { edit.line() } else { "" };
    let has_name =
        |text: &str| tokens(text.as_bytes()).any(|it| is_word(it) && !it[0].is_ascii_digit());
    let around = literals(line)
        .into_iter()
        .map(|it| (&line[..it.start], &line[it.end..]));
    let with_names = around
        .filter(move |(before, after)| !before.is_empty() && (has_name(before) || has_name(after)));
    with_names.map(move |(before, after)| edit.around_literal(before, after))
}

/// The byte ranges of a line's numbers, and of its strings without their quotes.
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
