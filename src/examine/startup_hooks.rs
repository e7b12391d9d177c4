//! The files that run whenever Python starts, including those that run only because a `.pth` file
//! adds their folder or archive to Python's path.

use super::examined::{ExaminedFile, ExaminedWheel, StartupHook};
use crate::engine::Engine;
use crate::error::Result;
use crate::format::layout::{self, Scheme};
use crate::format::startup::{Hook, StartupFile, folder_that_would_run};
use crate::limits::{Excess, Limit, Limits};
use crate::report::{Finding, Findings};
use crate::source::{Contents, ListFailure, ReadBuffers, Wheel};
use crate::wording::Wording;
use std::collections::HashMap;

const RUNS: &str = "runs whenever Python starts";

/// Describes how a file runs at start-up, or returns `None` if it does not run. The content of a
/// module does not matter.
pub(crate) fn describe_hook(kind: Hook, content: &StartupFile<'_>) -> Option<Wording> {
    let runs = Wording::new(RUNS);
    match kind {
        Hook::Module => Some(runs),
        Hook::PathFile => Some(runs.words(": ").value(content.import_line()?)),
        Hook::StartFile => Some(
            runs.words(", on Python 3.15 and later: ")
                .value(content.entry_point()?),
        ),
    }
}

/// Describes a sitecustomize or usercustomize module in a folder that a `.pth` file adds.
pub(crate) fn describe_added_module(path_file: &str) -> Wording {
    Wording::new(&format!("{RUNS}, since "))
        .name(path_file)
        .words(" adds its directory to sys.path")
}

/// Describes a file that a `.pth` file adds to the path, if it is a ZIP archive that holds a
/// sitecustomize or usercustomize module.
pub(crate) fn describe_added_archive(
    archive: &Wheel,
    path_file: &str,
    engine: &Engine,
) -> Result<Option<Wording>> {
    let contents = match Contents::list(archive, engine, &mut Findings::new(&engine.limits)) {
        Ok(contents) => contents,
        Err(ListFailure::Refused(finding)) if finding.limit().is_none() => return Ok(None),
        Err(failure) => return Err(failure.into_error(archive.path())),
    };
    let mut names = contents.members.iter().map(|member| &*member.name);
    let Some(module) = names.find(|name| Hook::at(name) == Some(Hook::Module)) else {
        return Ok(None);
    };
    let description = Wording::new("contains ")
        .value(module)
        .words(&format!(", which {RUNS}, since "))
        .name(path_file)
        .words(" adds the archive to sys.path");
    Ok(Some(description))
}

/// A folder or an archive in an environment.
#[derive(PartialEq, Eq, Hash)]
struct PathEntry {
    scheme: Scheme,
    /// The path ends in a slash, or is empty.
    path: String,
}

impl PathEntry {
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

/// What the `.pth` files of a wheel add to `sys.path`.
#[derive(Default)]
pub(crate) struct SearchPath {
    /// The first `.pth` member that adds each entry.
    added_by: HashMap<PathEntry, usize>,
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
            // A long line counts as several, in proportion to the memory that it uses.
            self.line_count += 1 + line.len() as u64 / 256;
            limits.check(Limit::Entries, self.line_count)?;
            if let Some(entry) = PathEntry::of_line(line) {
                self.added_by.entry(entry).or_insert(member);
            }
        }
        Ok(())
    }

    /// Finds the hooks that run only because a `.pth` file adds their folder or archive.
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
        let path_file_for = |entry: &PathEntry| {
            let member = self.added_by.get(entry)?;
            Some(&*wheel.file(*member).member.name)
        };

        if let Some(folder) = folder_that_would_run(path) {
            let entry = PathEntry::new(scheme, folder);
            let runs_anyway = entry == PathEntry::new(Scheme::Site, "");
            if !runs_anyway {
                return Ok(path_file_for(&entry).map(describe_added_module));
            }
        }
        match path_file_for(&PathEntry::new(scheme, &format!("{path}/"))) {
            Some(path_file) if file.sha256.is_some() => {
                describe_archive(file, path_file, wheel, findings)
            }
            Some(path_file) if wheel.contents.wheel.is_excerpt() => {
                let start = Wording::new(&format!("may contain a module that {RUNS}, since "));
                Ok(Some(start.name(path_file).words(" adds it to sys.path")))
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
