//! Compares text files line by line, within the size limits.
//!
//! Files are read in batches. Whatever depends on earlier files, such as how much of the diff size limit is left, is
//! decided between batches and in order, so that the result does not depend on thread scheduling.

use super::file_delta::{ChangedLines, Comparison, FileDelta, FileState, NamedFile};
use super::wheel_pair::WheelPair;
use crate::diff::change::Change;
use crate::diff::text::{HunkOutline, LineKind, StepBudget, count_lines};
use crate::engine::Engine;
use crate::error::Result;
use crate::limits::{Limit, Limits};
use crate::sides::Sides;
use crate::source::ReadBuffers;

/// The bytes of text in one batch, across all threads. A larger file is a batch by itself.
const BATCH_BYTES: u64 = 16 << 20;
/// The bytes that each file adds to a batch's size, on top of its text.
const FILE_OVERHEAD: u64 = 1 << 10;
/// Each file's own step budget: a base, and more per byte. This is enough even for wholly reordered source code.
const STEPS_PER_FILE: u64 = 1 << 16;
const STEPS_PER_BYTE: u64 = 16;

/// Which files keep their hunks in memory. For the other files, changed lines are only counted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::diff) enum KeptHunks {
    All,
    Foldable,
    None,
}

/// The order in which files get their part of [`Limit::DiffSize`].
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    Free,
    Code,
    Data,
    Removed,
}

/// The limits for the files of one batch.
#[derive(Clone, Copy)]
struct BatchLimits {
    most_lines: u64,
    /// What is left of [`Limit::DiffSize`].
    bytes_left: u64,
    kept: KeptHunks,
    keeps_removed_files: bool,
}

impl BatchLimits {
    const UNLIMITED: Self = Self {
        most_lines: u64::MAX,
        bytes_left: u64::MAX,
        kept: KeptHunks::All,
        keeps_removed_files: true,
    };

    fn new(limits: &Limits, kept: KeptHunks) -> Self {
        Self {
            most_lines: limits.get(Limit::TextLines),
            bytes_left: limits.get(Limit::DiffSize),
            kept,
            keeps_removed_files: true,
        }
    }
}

enum LineResult {
    Compared { lines: ChangedLines, size: u64 },
    PastLimit(Limit),
}

impl LineResult {
    fn apply_to(self, file: &mut FileDelta) {
        match self {
            Self::Compared { lines, .. } => file.lines = lines,
            Self::PastLimit(limit) => file.set_past_limit(limit),
        }
    }
}

pub(in crate::diff) struct TextComparer<'a> {
    wheels: &'a WheelPair<'a>,
    /// A shared step budget for the files that exhaust their own.
    spare_effort: StepBudget,
}

impl<'a> TextComparer<'a> {
    pub fn new(wheels: &'a WheelPair<'a>) -> Self {
        Self {
            wheels,
            spare_effort: StepBudget::new(StepBudget::FOR_A_STAGE, &wheels.engine().interruption),
        }
    }

    /// Compares the text files until the diff size limit is reached: Python code and metadata first, then other files, then
    /// removed ones, and among each the smallest first. So data never crowds out code.
    ///
    /// Without `keeps_removed_files`, the lines of a removed file are only counted, and take nothing of the limit.
    pub fn compare_within_limits(
        mut self,
        files: &mut [FileDelta],
        kept: KeptHunks,
        keeps_removed_files: bool,
    ) -> Result<()> {
        let mut waiting: Vec<_> = files.iter_mut().filter(|file| has_lines(file)).collect();
        waiting.sort_by_key(|file| match file.change() {
            Change::Removed if !keeps_removed_files => (Priority::Free, 0),
            Change::Removed => (Priority::Removed, text_size(file)),
            _ if file.is_code_or_metadata() => (Priority::Code, text_size(file)),
            _ => (Priority::Data, text_size(file)),
        });

        let mut limits = BatchLimits {
            keeps_removed_files,
            ..BatchLimits::new(&self.wheels.engine().limits, kept)
        };
        let mut done = 0;
        'batches: while done < waiting.len() {
            let batch = next_batch(waiting[done..].iter().map(|file| &**file));
            for result in self.compare_batch(&batch, limits)? {
                match result {
                    LineResult::Compared { size, .. } if size <= limits.bytes_left => {
                        limits.bytes_left -= size
                    }
                    LineResult::Compared { .. } | LineResult::PastLimit(Limit::DiffSize) => {
                        break 'batches;
                    }
                    LineResult::PastLimit(_) => {}
                }
                result.apply_to(waiting[done]);
                done += 1;
            }
        }
        for file in &mut waiting[done..] {
            file.set_past_limit(Limit::DiffSize);
        }
        Ok(())
    }

    /// Compares the next batch, which has at least one file, and returns copies of its files with all their hunks.
    pub fn compare_next(&mut self, files: &[FileDelta]) -> Result<Vec<FileDelta>> {
        let batch = next_batch(files.iter());
        let results = self.compare_batch(&batch, BatchLimits::UNLIMITED)?;
        let mut compared: Vec<FileDelta> = batch.into_iter().cloned().collect();
        for (file, result) in compared.iter_mut().zip(results) {
            result.apply_to(file);
        }
        Ok(compared)
    }

    /// Compares the files in parallel, each with its own step budget. Files that exhaust that budget are then retried
    /// one at a time with the shared budget.
    fn compare_batch(
        &mut self,
        batch: &[&FileDelta],
        limits: BatchLimits,
    ) -> Result<Vec<LineResult>> {
        let wheels = self.wheels;
        let first_tries = wheels.map(batch, |buffers, file| {
            let steps = STEPS_PER_FILE + STEPS_PER_BYTE * text_size(file);
            let mut budget = StepBudget::new(steps, &wheels.engine().interruption);
            let result = read_and_compare(wheels, file, limits, &mut budget, buffers)?;
            Ok((result, budget.ran_short()))
        })?;

        let buffers = &mut ReadBuffers::default();
        let mut results = Vec::new();
        for (file, (first_try, needs_more_effort)) in batch.iter().zip(first_tries) {
            let budget = &mut self.spare_effort;
            if needs_more_effort && !budget.ran_short() {
                drop(first_try);
                results.push(read_and_compare(wheels, file, limits, budget, buffers)?);
            } else {
                results.push(first_try);
            }
        }
        wheels.check_interruption()?;
        Ok(results)
    }
}

/// Compares a file that is in no wheel. The result is unfinished if the run is interrupted.
pub(in crate::diff) fn compare_in_memory(
    path: &str,
    texts: Sides<&[u8]>,
    engine: &Engine,
    kept: KeptHunks,
) -> Option<FileDelta> {
    if texts.old == texts.new {
        return None;
    }
    let files = texts.map(|text| NamedFile {
        path,
        state: FileState::of_bytes(text),
    });
    let mut file = FileDelta::new(Change::Modified, Some(&files.old), Some(&files.new));
    if texts.old.len().max(texts.new.len()) as u64 > engine.limits.get(Limit::TextSize) {
        file.set_past_limit(Limit::TextSize);
        return Some(file);
    }
    file.comparison = Comparison::Text;
    let budget = &mut StepBudget::new(StepBudget::FOR_A_STAGE, &engine.interruption);
    compare(&file, texts, BatchLimits::new(&engine.limits, kept), budget).apply_to(&mut file);
    Some(file)
}

fn has_lines(file: &FileDelta) -> bool {
    file.comparison() == Comparison::Text && file.changes_content()
}

/// The bytes that have to be read to compare a file.
fn text_size(file: &FileDelta) -> u64 {
    if !has_lines(file) {
        return 0;
    }
    let sides = file.old.iter().chain(&file.new);
    sides.filter_map(FileState::size).sum()
}

fn next_batch<'a>(files: impl Iterator<Item = &'a FileDelta>) -> Vec<&'a FileDelta> {
    let mut batch = Vec::new();
    let mut bytes = 0;
    for file in files {
        bytes += FILE_OVERHEAD + text_size(file);
        if bytes > BATCH_BYTES && !batch.is_empty() {
            break;
        }
        batch.push(file);
    }
    batch
}

fn read_and_compare(
    wheels: &WheelPair<'_>,
    file: &FileDelta,
    limits: BatchLimits,
    budget: &mut StepBudget,
    buffers: &mut ReadBuffers,
) -> Result<LineResult> {
    let texts = if has_lines(file) {
        wheels.read(file, buffers)?
    } else {
        Sides::default()
    };
    Ok(compare(file, texts, limits, budget))
}

fn compare(
    file: &FileDelta,
    texts: Sides<impl AsRef<[u8]>>,
    limits: BatchLimits,
    budget: &mut StepBudget,
) -> LineResult {
    let old = texts.old.as_ref();
    let new = texts.new.as_ref();
    if count_lines(old).max(count_lines(new)) as u64 > limits.most_lines {
        return LineResult::PastLimit(Limit::TextLines);
    }
    // As in git, a symbolic link and a regular file have no line in common.
    let outline = if file.changes_type() {
        HunkOutline::replacing_all(old, new)
    } else {
        HunkOutline::of(old, new, budget)
    };
    let is_only_counted = file.change() == Change::Removed && !limits.keeps_removed_files;
    let size = if is_only_counted { 0 } else { outline.size() };
    if size > limits.bytes_left {
        return LineResult::PastLimit(Limit::DiffSize);
    }

    let mut lines = ChangedLines {
        insertions: outline.count(LineKind::Added),
        deletions: outline.count(LineKind::Removed),
        hunks: Vec::new(),
    };
    let is_kept = match limits.kept {
        KeptHunks::All => true,
        KeptHunks::Foldable => file.is_foldable(),
        KeptHunks::None => false,
    };
    if is_kept && !is_only_counted {
        lines.hunks = outline.into_hunks(texts.old, texts.new);
    }
    LineResult::Compared { lines, size }
}
