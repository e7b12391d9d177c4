//! Words for the files that run whenever Python starts.

use crate::error::Result;
use crate::format::startup::{Hook, StartupFile};
use crate::report::Findings;
use crate::source::{Contents, Engine, ListFailure, Wheel};
use crate::wording::Wording;

const RUNS: &str = "runs whenever Python starts";

/// A member that runs at start-up.
pub(crate) struct StartupHook {
    /// Its index in the wheel.
    pub member: usize,
    /// How it runs, as said of the member.
    pub description: Wording,
}

/// How a file runs at start-up, or `None` if it does not. A module's content does not matter.
pub(crate) fn describe_hook(kind: Hook, content: &StartupFile<'_>) -> Option<Wording> {
    let runs = Wording::new(RUNS);
    match kind {
        Hook::Module => Some(runs),
        Hook::PathFile => Some(runs.words(": ").value(content.import_line()?)),
        Hook::StartFile => Some(runs.words(", from 3.15 on: ").value(content.entry_point()?)),
    }
}

/// How a customizing module runs that is not at the top of site-packages.
pub(crate) fn describe_added_module(path_file: &str) -> Wording {
    Wording::new(&format!("{RUNS}, since "))
        .name(path_file)
        .words(" adds its folder to the path")
}

/// How a file that a `.pth` file adds to the path runs, if it is a ZIP archive with a customizing
/// module in it.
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
    let description = Wording::new("holds ")
        .value(module)
        .words(&format!(", which {RUNS}, since "))
        .name(path_file)
        .words(" adds the archive to the path");
    Ok(Some(description))
}
