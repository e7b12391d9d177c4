//! Folding: edits that repeat across a wheel are shown once, and the lines that they wholly explain are taken out.

mod explain;
mod remainder;

use super::{Change, FileDelta, Hunk};
use crate::threads::Threads;
use explain::{Edit, Explained};
use std::collections::HashMap;

/// An edit must recur this often in folded lines.
const LEAST_COUNT: u64 = 10;
/// And once for every so many changed lines: in a huge diff, one new parameter recurs dozens of times.
const LINES_PER_COUNT: u64 = 500;
/// A person must be able to read them all.
const MOST_EDITS: usize = 40;
/// Folding is done only if it takes out this many lines, and a fifth of all.
const LEAST_LINES: u64 = 40;

/// A substitution of tokens, or a whole inserted or removed line, that repeats across a wheel.
///
/// Repeated does not mean safe: read each one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RepeatedEdit {
    old: String,
    new: String,
    whole_line: bool,
    count: u64,
    files: u64,
    sample_path: String,
    sample: Hunk,
}

impl RepeatedEdit {
    /// The text that is replaced. It is empty for an inserted line.
    pub fn old_text(&self) -> &str {
        &self.old
    }

    /// The text that replaces it. It is empty for a removed line.
    pub fn new_text(&self) -> &str {
        &self.new
    }

    /// Whether it inserts or removes a whole line, whose text then includes its line end.
    pub fn is_whole_line(&self) -> bool {
        self.whole_line
    }

    /// How often it occurs in folded lines.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// In how many files it is folded.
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

fn is_foldable(file: &FileDelta) -> bool {
    file.change() == Change::Modified && file.in_dist_info().is_none()
}

pub(super) fn changed_lines(files: &[FileDelta]) -> u64 {
    files
        .iter()
        .filter(|file| is_foldable(file))
        .map(|file| file.insertions() + file.deletions())
        .sum()
}

/// Finds the repeated edits, and gives each file that has some its remaining hunks.
pub(super) fn fold(files: &mut [FileDelta], threads: &Threads) -> Vec<RepeatedEdit> {
    let mut explained = threads.map(files, |file| {
        Vec::from_iter(
            file.hunks()
                .iter()
                .filter(|_| is_foldable(file))
                .map(Explained::of),
        )
    });
    let changed = changed_lines(files);
    let counts = settle(&mut explained, LEAST_COUNT.max(changed / LINES_PER_COUNT));
    let folded: u64 = explained
        .iter()
        .flatten()
        .map(Explained::folded_lines)
        .sum();
    if folded < LEAST_LINES || folded * 5 < changed {
        return Vec::new();
    }
    let edits = counts
        .into_iter()
        .filter_map(|(edit, count)| describe(edit, count, files, &explained))
        .collect();
    let remainders = threads.map(&explained, |hunks| {
        let folded: u64 = hunks.iter().map(Explained::folded_lines).sum();
        (folded > 0).then(|| (hunks.iter().flat_map(remainder::hunks).collect(), folded))
    });
    files
        .iter_mut()
        .zip(remainders)
        .for_each(|(file, remainder)| file.folded = remainder);
    edits
}

/// Marks the lines to fold, and gives their edits, the most frequent first.
///
/// Dropping a rare edit unfolds lines, which can make another edit rare, so it repeats until nothing changes.
fn settle<'a>(files: &mut [Vec<Explained<'a>>], least_count: u64) -> Vec<(Edit<'a>, u64)> {
    loop {
        let mut counts: foldhash::HashMap<Edit<'a>, u64> = HashMap::default();
        for edit in files.iter().flatten().flat_map(Explained::folded_edits) {
            *counts.entry(edit).or_default() += 1;
        }
        let candidates = counts.len();
        // An edit that is undone about as often is noise between unrelated texts, or moved code.
        let undone = |edit: &Edit<'a>| {
            counts
                .get(&Edit {
                    old: edit.new,
                    new: edit.old,
                    ..*edit
                })
                .copied()
                .unwrap_or(0)
        };
        let is_pattern =
            |(edit, count): &(Edit<'a>, u64)| *count >= least_count && *count > 2 * undone(edit);
        let mut kept = Vec::from_iter(
            counts
                .iter()
                .map(|(edit, count)| (*edit, *count))
                .filter(is_pattern),
        );
        kept.sort_unstable_by_key(|(edit, count)| (std::cmp::Reverse(*count), *edit));
        kept.truncate(MOST_EDITS);
        if kept.len() == candidates {
            return kept;
        }
        let repeated: foldhash::HashSet<Edit<'a>> =
            kept.into_iter().map(|(edit, _)| edit).collect();
        files
            .iter_mut()
            .flatten()
            .for_each(|hunk| hunk.keep_folded(|edit| repeated.contains(edit)));
    }
}

fn describe(
    edit: Edit<'_>,
    count: u64,
    files: &[FileDelta],
    explained: &[Vec<Explained<'_>>],
) -> Option<RepeatedEdit> {
    let has_edit = |hunk: &&Explained<'_>| hunk.folded_edits().any(|other| other == edit);
    let mut places = files
        .iter()
        .zip(explained)
        .filter_map(|(file, hunks)| Some((file, hunks.iter().find(has_edit)?)));
    let (file, hunk) = places.next()?;
    Some(RepeatedEdit {
        old: edit.old.to_owned(),
        new: edit.new.to_owned(),
        whole_line: edit.whole_line,
        count,
        files: 1 + places.count() as u64,
        sample_path: file.path().to_owned(),
        sample: remainder::sample(hunk, edit)?,
    })
}
