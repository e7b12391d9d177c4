//! What a wheel's `.pth` files add to Python's path, and the hooks that this brings into reach.

use super::examined::{ExaminedFile, ExaminedWheel};
use super::hooks::{StartupHook, describe_added_archive, describe_added_module};
use crate::error::Result;
use crate::format::layout::{self, Scheme};
use crate::format::startup::{StartupFile, folder_that_would_run};
use crate::limits::{Excess, Limit, Limits};
use crate::report::{Finding, Findings};
use crate::source::{ReadBuffers, Wheel};
use crate::wording::Wording;
use std::collections::HashMap;

/// A folder or an archive in an environment.
#[derive(PartialEq, Eq, Hash)]
struct Place {
    scheme: Scheme,
    /// It ends in a slash, or is empty.
    path: String,
}

impl Place {
    fn new(scheme: Scheme, path: &str) -> Self {
        let (scheme, path) = match scheme {
            Scheme::Data => layout::in_prefix(path),
            _ => (scheme, path),
        };
        let path = path.to_owned();
        Self { scheme, path }
    }

    /// Where a line of a `.pth` file leads, if a wheel can put anything there.
    fn of_line(line: &str) -> Option<Self> {
        let mut steps_up = 0;
        let mut segments = Vec::new();
        for segment in line.split(['/', '\\']) {
            match segment {
                "" | "." => {}
                ".." if segments.is_empty() => steps_up += 1,
                ".." => _ = segments.pop(),
                name => segments.push(name),
            }
        }
        let path: String = segments.iter().flat_map(|name| [*name, "/"]).collect();
        let is_absolute = line.starts_with('/');
        match steps_up {
            0 if !is_absolute => Some(Self::new(Scheme::Site, &path)),
            // The prefix is two folders up on Windows, and three elsewhere.
            2 | 3 if !is_absolute => Some(Self::new(Scheme::Data, &path)),
            _ => {
                let (_, inside) = path.split_once("site-packages/")?;
                Some(Self::new(Scheme::Site, inside))
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct SearchPath {
    /// For each place, the first member that adds it.
    added_by: HashMap<Place, usize>,
    line_count: u64,
}

impl SearchPath {
    pub(super) fn add(
        &mut self,
        member: usize,
        path_file: &StartupFile<'_>,
        limits: &Limits,
    ) -> Result<(), Excess> {
        for line in path_file.added_paths() {
            // A long line is charged as the many short ones that would take its memory.
            self.line_count += 1 + line.len() as u64 / 256;
            limits.check(Limit::Entries, self.line_count)?;
            if let Some(place) = Place::of_line(line) {
                self.added_by.entry(place).or_insert(member);
            }
        }
        Ok(())
    }

    /// The hooks that run only because of what was added.
    pub(super) fn hooks(
        &self,
        wheel: &ExaminedWheel<'_>,
        findings: &mut Findings,
    ) -> Result<Vec<StartupHook>> {
        let mut hooks = Vec::new();
        if self.added_by.is_empty() {
            return Ok(hooks);
        }
        for file in wheel.files() {
            wheel.contents.check_interruption()?;
            if let Some(description) = self.describe(file, wheel, findings)? {
                hooks.push(StartupHook {
                    member: file.index,
                    description,
                });
            }
        }
        Ok(hooks)
    }

    fn describe(
        &self,
        file: ExaminedFile<'_>,
        wheel: &ExaminedWheel<'_>,
        findings: &mut Findings,
    ) -> Result<Option<Wording>> {
        let name = layout::tidy(&file.member.name);
        let Some((scheme, path)) = layout::destination(&name) else {
            return Ok(None);
        };
        let path_file_for = |place: &Place| {
            let member = self.added_by.get(place)?;
            Some(&*wheel.file(*member).member.name)
        };

        if let Some(folder) = folder_that_would_run(path) {
            let place = Place::new(scheme, folder);
            let runs_anyway = place == Place::new(Scheme::Site, "");
            if !runs_anyway {
                return Ok(path_file_for(&place).map(describe_added_module));
            }
        }
        match path_file_for(&Place::new(scheme, &format!("{path}/"))) {
            Some(path_file) if file.sha256.is_some() => {
                describe_archive(file, path_file, wheel, findings)
            }
            _ => Ok(None),
        }
    }
}

fn describe_archive(
    file: ExaminedFile<'_>,
    path_file: &str,
    wheel: &ExaminedWheel<'_>,
    findings: &mut Findings,
) -> Result<Option<Wording>> {
    let engine = wheel.contents.engine;
    if let Err(excess) = engine.limits.check(Limit::MetadataSize, file.member.size) {
        findings.push(Finding::excess_at(&file.member.name, excess));
        return Ok(None);
    }
    let bytes = wheel.read(file, &mut ReadBuffers::default())?;
    let archive = Wheel::from_bytes_at(wheel.contents.path().join(&*file.member.name), bytes);
    describe_added_archive(&archive, path_file, engine)
}
