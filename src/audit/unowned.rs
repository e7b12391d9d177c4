//! The files in site-packages that nobody lists.

use super::observe::{Observed, peek};
use super::tally::Tally;
use super::{Known, bytecode, hooks};
use crate::error::Result;
use crate::format::layout::split_top;
use crate::format::startup::import_line;
use crate::installed::site::{Site, is_distribution};
use crate::limits::Limit;
use crate::report::{Finding, Rule};
use crate::source::files;
use foldhash::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use walkdir::FileType;

#[derive(Default)]
pub(super) struct Strays {
    pub tally: Tally,
    /// For each distribution without a list of files, how many files are probably its own.
    pub covered: HashMap<usize, u64>,
}

pub(super) fn search(
    site: &Site,
    entries: &[Result<(PathBuf, FileType)>],
    known: &Known<'_>,
) -> Strays {
    let (mut strays, guesses) = (Strays::default(), Guesses::of(site, known));
    entries
        .iter()
        .filter_map(|entry| entry.as_ref().err())
        .for_each(|error| strays.tally.fail(error));
    for (path, kind) in entries
        .iter()
        .flatten()
        .filter(|(path, _)| !known.has(path))
    {
        let (label, tally) = (site.label(path), &mut strays.tally);
        // If the source has no owner either, that is the one finding.
        if bytecode::sources(path)
            .iter()
            .any(|source| known.has(source) || source.is_file())
        {
            tally.unverified += 1;
            match peek(path, kind.is_file()) {
                Observed::File(seen) => {
                    tally.findings.extend(bytecode::check(|| label, &seen.head))
                }
                Observed::Unreadable(error) => tally.fail(&error),
                _ => {}
            }
        } else if let Some(origin) = came_with_environment(site, &label, known) {
            tally.unverified += 1;
            tally.findings.push(Finding::about(
                Rule::Unverifiable,
                &label,
                format_args!("is what {origin} leaves in an environment"),
            ));
        } else if let Some(words) = hooks::words(path, &label, known, tally) {
            tally.findings.push(Finding::about(
                Rule::StartupHookUnowned,
                &label,
                format_args!("belongs to no distribution, and {words}"),
            ));
        } else if let Some(owner) = guesses.owner(path, &label) {
            *strays.covered.entry(owner).or_default() += 1;
        } else {
            let kind = if kind.is_symlink() {
                "is a link that belongs"
            } else {
                "belongs"
            };
            tally.findings.push(Finding::about(
                Rule::FileUnowned,
                &label,
                format_args!("{kind} to no distribution"),
            ));
        }
    }
    strays
}

/// The tool that makes a file like this one along with an environment.
fn came_with_environment(site: &Site, label: &str, known: &Known<'_>) -> Option<&'static str> {
    let content = || files::read(&site.path.join(label), Limit::MetadataSize, known.limits).ok();
    let has_egg_link = || {
        known
            .distributions
            .iter()
            .any(|distribution| distribution.folder.contains(".egg"))
    };
    match label {
        "_virtualenv.py" => Some("virtualenv or uv"),
        "_virtualenv.pth" if content()?.trim_ascii() == b"import _virtualenv" => {
            Some("virtualenv or uv")
        }
        "README.txt" => Some("CPython"),
        ".lock" if content()?.is_empty() => Some("uv"),
        "easy-install.pth" if has_egg_link() && import_line(&content()?).is_none() => {
            Some("setuptools")
        }
        _ if label.ends_with(".virtualenv") && !label.contains('/') && content()?.is_empty() => {
            Some("virtualenv")
        }
        _ => None,
    }
}

/// Which distribution without a list of files a file probably belongs to.
struct Guesses<'a> {
    /// By a name at the top of the site.
    tops: HashMap<&'a str, usize>,
    /// Folders with a listed file in them. A planted egg-info must not excuse a file planted under one.
    listed_folders: HashSet<&'a Path>,
}

impl<'a> Guesses<'a> {
    fn of(site: &Site, known: &Known<'a>) -> Self {
        let mut tops = HashMap::default();
        for (index, distribution) in known
            .distributions
            .iter()
            .enumerate()
            .filter(|(_, distribution)| distribution.site.path == site.path)
        {
            if let Some(names) = &distribution.top_level {
                tops.extend(
                    names
                        .iter()
                        .chain([&distribution.folder])
                        .map(|name| (name.as_str(), index)),
                );
            }
        }
        let listed = known
            .listed()
            .filter(|_| !tops.is_empty())
            .filter_map(|path| path.parent());
        Self {
            listed_folders: listed.collect(),
            tops,
        }
    }

    fn owner(&self, path: &Path, label: &str) -> Option<usize> {
        let (top, inside) = split_top(label);
        if is_distribution(Path::new(top)) {
            return self.tops.get(top).copied();
        }
        let is_module = || {
            [".py", ".so", ".pyd"]
                .iter()
                .any(|suffix| top.ends_with(suffix))
        };
        let name = match inside {
            "" => top.split('.').next().filter(|_| is_module())?,
            _ => Some(top.trim_end_matches(".libs")).filter(|_| {
                !path
                    .ancestors()
                    .skip(1)
                    .take(label.matches('/').count())
                    .any(|folder| self.listed_folders.contains(folder))
            })?,
        };
        self.tops.get(name).copied()
    }
}
