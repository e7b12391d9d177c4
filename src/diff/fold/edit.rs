//! Describing one changed line as edits.

use crate::diff::text::words::{changed_words, is_word, tokens};
use crate::diff::text::{Effort, Replacement, Unit};

/// An edit is shown in full, so a longer one is never folded.
const LONGEST_EDIT: usize = 200;
/// Each repeated edit keeps a copy of a few lines as its sample, so a longer one is never folded.
pub(super) const LONGEST_LINE: usize = 128 << 10;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Edit<'a> {
    pub old: &'a str,
    pub new: &'a str,
    pub whole_line: bool,
    /// If it stands for lines that differ in one literal, what follows that. `old` or `new` is then
    /// what comes before it, and is never empty.
    pub after_literal: Option<&'a str>,
}

impl<'a> Edit<'a> {
    /// `None` if it could not be shown as it is.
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

    /// The line that it inserts or removes, or that up to its literal.
    pub fn line(self) -> &'a str {
        if self.old.is_empty() {
            self.new
        } else {
            self.old
        }
    }

    /// The same insertion or removal, of any line that has a literal between these.
    pub fn around_literal(self, before: &'a str, after: &'a str) -> Self {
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

/// An edit's place in an [`EditTable`].
pub(super) type EditId = u32;

/// Numbers the distinct edits, so that a line needs only four bytes for each of its own.
#[derive(Default)]
pub(super) struct EditTable<'a> {
    pub edits: Vec<Edit<'a>>,
    ids: foldhash::HashMap<Edit<'a>, EditId>,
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

/// The edits that make up all of a unit's change, or `None` if it cannot be folded.
pub(super) fn edits_of<'a>(unit: Unit<'a>, effort: &mut Effort) -> Option<Vec<Edit<'a>>> {
    match unit {
        Unit::Unchanged(_) => None,
        Unit::Added(line) => Some(vec![Edit::new(b"", line.text(), true)?]),
        Unit::Removed(line) => Some(vec![Edit::new(line.text(), b"", true)?]),
        Unit::Pair { old, new } => substitutions(old.text(), new.text(), effort),
    }
}

fn substitutions<'a>(old: &'a [u8], new: &'a [u8], effort: &mut Effort) -> Option<Vec<Edit<'a>>> {
    if old.len().max(new.len()) > LONGEST_LINE {
        return None;
    }
    let mut edits = Vec::new();
    for mut words in changed_words(old, new, effort) {
        if words.old.is_empty() || words.new.is_empty() {
            words = with_neighbour(words, old)?;
        }
        edits.push(Edit::new(old.get(words.old)?, new.get(words.new)?, false)?);
    }
    Some(edits)
}

/// Widens an insertion or a deletion by one token, so that it tells where it applies:
/// `str` → `builtins.str` says more than nothing → `builtins.`.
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
