//! The diff between each changed file and its original in the wheel.

use super::distribution::{Distribution, WheelMember};
use super::report_builder::ReportBuilders;
use crate::diff::Hunk;
use crate::diff::text::{BINARY_PROBE_BYTES, HunkOutline, StepBudget, count_lines};
use crate::error::Result;
use crate::installed::Reader;
use crate::limits::Limit;
use crate::report::ChangedFile;
use crate::source::{Contents, ReadBuffers, Target};
use std::path::Path;

pub(super) fn add_diffs(
    distributions: &[Distribution<'_>],
    reports: &mut ReportBuilders,
    reader: &Reader<'_>,
) -> Result<()> {
    let mut differ = FileDiffer {
        reader,
        budget: StepBudget::new(StepBudget::FOR_A_STAGE, &reader.engine.interruption),
        bytes_left: reader.limits().get(Limit::DiffSize),
    };
    for distribution in distributions {
        let report = reports.of(&distribution.path);
        if let Some(wheel) = &distribution.wheel
            && !report.differing_files.is_empty()
        {
            let changes = differ.of_distribution(distribution, wheel, &report.differing_files);
            report.changes = report.ok_or_fail(changes).unwrap_or_default();
            reader.check()?;
        }
    }
    Ok(())
}

/// Diffs the changed files of an environment. They all share one step budget and one byte budget.
struct FileDiffer<'a> {
    reader: &'a Reader<'a>,
    budget: StepBudget,
    bytes_left: u64,
}

impl FileDiffer<'_> {
    fn of_distribution(
        &mut self,
        distribution: &Distribution<'_>,
        wheel: &Target,
        positions: &[usize],
    ) -> Result<Vec<ChangedFile>> {
        let engine = self.reader.engine;
        let wheel = wheel.open()?;
        let contents = Contents::list_unchecked(&wheel, engine)?;
        let mut changes = Vec::new();
        for &position in positions {
            let file = &distribution.files.all()[position];
            if let Some(member) = &file.member {
                let hunks = self.hunks(&contents, member, file.path())?;
                let path = distribution.site.label(file.path());
                changes.push(ChangedFile { path, hunks });
            }
        }
        Ok(changes)
    }

    /// The diff of one file, or `None` if the file is binary or past a limit.
    fn hunks(
        &mut self,
        contents: &Contents<'_>,
        member: &WheelMember,
        installed: &Path,
    ) -> Result<Option<String>> {
        let limits = self.reader.limits();
        let installed_size = self.reader.metadata(installed).map_or(0, |file| file.len());
        if member.size.max(installed_size) > limits.get(Limit::TextSize) {
            return Ok(None);
        }
        let old = read_original(contents, member)?;
        let new = self.reader.read_unparsed(installed, Limit::TextSize)?;
        let is_text = |content: &[u8]| {
            !content[..content.len().min(BINARY_PROBE_BYTES)].contains(&0)
                && count_lines(content) as u64 <= limits.get(Limit::TextLines)
        };
        if !is_text(&old) || !is_text(&new) {
            return Ok(None);
        }
        let outline = HunkOutline::of(&old, &new, &mut self.budget);
        let Some(bytes_left) = self.bytes_left.checked_sub(outline.size()) else {
            return Ok(None);
        };
        self.bytes_left = bytes_left;
        Ok(Some(unified_diff(&outline.into_hunks(old, new))))
    }
}

/// Reads a member again. The wheel was closed after it was verified, so the digest is checked anew.
fn read_original(contents: &Contents<'_>, original: &WheelMember) -> Result<Vec<u8>> {
    match contents.members.get(original.index) {
        Some(member) if member.size == original.size => {
            contents.reread(member, Some(original.hash), &mut ReadBuffers::default())
        }
        _ => Err(contents.changed()),
    }
}

fn unified_diff(hunks: &[Hunk]) -> String {
    let mut text = Vec::new();
    for hunk in hunks {
        // Writing to memory cannot fail.
        let _ = hunk.write_unified(&mut text);
    }
    String::from_utf8_lossy(&text).into_owned()
}
