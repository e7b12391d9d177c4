//! The small files of a wheel that are parsed as well as hashed.

use crate::digest;
use crate::error::{Error, ErrorKind, Result};
use crate::format::layout::{self, DIST_INFO, Stem};
use crate::format::startup::{self, Hook};
use crate::format::{
    EntryPoints, Metadata, PackageName, Record, Version, WheelFile, WheelName, lines,
};
use crate::limits::{Excess, Limit, Limits};
use crate::report::{Finding, Rule};
use crate::source::scan::Scanned;
use crate::source::{Contents, Member};
use crate::text::quote;
use std::collections::BTreeSet;
use std::path::Path;

/// Which members are documents. Of several with one name it is the last, as for Python.
#[derive(Default)]
pub(crate) struct Layout {
    /// Every top-level dist-info folder.
    pub dist_infos: Vec<String>,
    /// The one that counts.
    pub dist_info: Option<String>,
    pub record: Option<usize>,
    pub metadata: Option<usize>,
    pub wheel_file: Option<usize>,
    pub entry_points: Option<usize>,
    /// Members that may run at start-up, in order.
    pub hooks: Vec<(usize, Hook)>,
}

impl Layout {
    pub fn of(members: &[Member], file_name: Option<&WheelName>) -> Self {
        let mut layout = Self::default();
        let mut folders = BTreeSet::new();
        for (index, member) in members.iter().enumerate() {
            let (top, _) = layout::split_top(member.name.trim_start_matches("./"));
            if top.ends_with(DIST_INFO) {
                folders.insert(top);
            } else if let Some(hook) = Hook::in_wheel(&member.name) {
                layout.hooks.push((index, hook));
            }
        }
        let fit = |folder: &&str| {
            let stem = Stem::parse(folder);
            file_name.map(|file| {
                (
                    stem.name == *file.name(),
                    stem.version.as_ref() == Some(file.version()),
                )
            })
        };
        if let Some(folder) = folders.iter().copied().rev().max_by_key(fit) {
            let find = |file: &str| {
                let path = format!("{folder}/{file}");
                members.iter().rposition(|member| {
                    member.name.ends_with(file) && layout::tidy(&member.name) == path
                })
            };
            (layout.record, layout.metadata) = (find("RECORD"), find("METADATA"));
            (layout.wheel_file, layout.entry_points) = (find("WHEEL"), find("entry_points.txt"));
            layout.dist_info = Some(folder.to_owned());
        }
        layout.dist_infos = folders.into_iter().map(str::to_owned).collect();
        layout
    }

    /// Whether [`Documents::read`] hashes this member, so that the scan must not.
    pub fn is_document(&self, index: usize) -> bool {
        let hook = self
            .hooks
            .binary_search_by_key(&index, |(member, _)| *member);
        [
            self.record,
            self.metadata,
            self.wheel_file,
            self.entry_points,
        ]
        .contains(&Some(index))
            || hook.is_ok_and(|found| self.hooks[found].1 == Hook::PathFile)
    }

    /// The path of a file in dist-info.
    pub fn path(&self, file: &str) -> String {
        format!("{}/{file}", self.dist_info.as_deref().unwrap_or_default())
    }
}

/// The documents that are there and could be read.
#[derive(Default)]
pub(crate) struct Documents {
    pub record: Option<Record>,
    pub metadata: Option<Metadata>,
    pub wheel_file: Option<WheelFile>,
    pub entry_points: Option<EntryPoints>,
    /// The members that do run at start-up, with words for how.
    pub hooks: Vec<(usize, String)>,
}

impl Documents {
    /// Reads each document once, so that the bytes that are parsed are the bytes that are hashed.
    pub fn read(contents: &Contents<'_>, layout: &Layout) -> Result<(Self, Vec<Scanned>)> {
        let mut scanned = Vec::new();
        let mut read = |index: Option<usize>, limit: Limit| {
            let Some(index) = index else { return Ok(None) };
            let (member, limits, mut findings) = (
                &contents.members[index],
                &contents.engine.limits,
                Vec::new(),
            );
            let exceeded =
                |excess: Excess| Finding::about(Rule::LimitExceeded, &member.name, excess);
            let content = match limits.check(limit, member.size) {
                Ok(()) => contents.read(member, &mut findings)?,
                Err(excess) => {
                    findings.push(exceeded(excess));
                    None
                }
            };
            let sha256 = content.as_deref().map(digest::sha256);
            let content = content.filter(|bytes| {
                check_lines(bytes, limits)
                    .map_err(|excess| findings.push(exceeded(excess)))
                    .is_ok()
            });
            scanned.push(Scanned {
                member: index,
                sha256,
                findings,
            });
            Result::<_>::Ok(content)
        };
        let mut documents = Self {
            record: read(layout.record, Limit::RecordSize)?.map(|bytes| Record::parse(&bytes)),
            metadata: read(layout.metadata, Limit::MetadataSize)?
                .map(|bytes| Metadata::parse(&bytes)),
            wheel_file: read(layout.wheel_file, Limit::MetadataSize)?
                .map(|bytes| WheelFile::parse(&bytes)),
            entry_points: read(layout.entry_points, Limit::MetadataSize)?
                .map(|bytes| EntryPoints::parse(&bytes)),
            hooks: Vec::new(),
        };
        for &(index, hook) in &layout.hooks {
            let words = hook_words(hook, || read(Some(index), Limit::MetadataSize))?;
            documents.hooks.extend(words.map(|words| (index, words)));
        }
        Ok((documents, scanned))
    }
}

/// Words for how a file runs at start-up, or `None` if it does not.
pub(crate) fn hook_words(
    hook: Hook,
    read: impl FnOnce() -> Result<Option<Vec<u8>>>,
) -> Result<Option<String>> {
    const RUNS: &str = "runs whenever Python starts";
    Ok(match hook {
        Hook::Module => Some(RUNS.to_owned()),
        Hook::PathFile => read()?
            .and_then(|bytes| startup::import_line(&bytes))
            .map(|line| format!("{RUNS}: {}", quote(line.trim()))),
    })
}

pub(crate) fn check_lines(bytes: &[u8], limits: &Limits) -> Result<(), Excess> {
    // A file cannot have more lines than bytes.
    limits
        .check(Limit::Lines, bytes.len() as u64)
        .or_else(|_| limits.check(Limit::Lines, lines::count_breaks(bytes) as u64))
}

/// The name and version from METADATA, or else from the fallbacks.
pub(crate) fn identify(
    metadata: Option<&Metadata>,
    fallback: Option<Stem>,
) -> (Option<PackageName>, Option<Version>) {
    let (name, version) = fallback.map(|stem| (stem.name, stem.version)).unzip();
    (
        metadata.and_then(|m| m.name()?.ok()).or(name),
        metadata
            .and_then(|m| m.version()?.ok())
            .or(version.flatten()),
    )
}

/// A finding that stops the examination, as an error, for operations that have no report to put it in.
pub(crate) fn unusable(path: &Path, finding: &Finding) -> Error {
    let kind = if finding.rule() == Rule::LimitExceeded {
        ErrorKind::LimitExceeded
    } else {
        ErrorKind::NotAWheel
    };
    Error::new(kind, path, finding.message())
}
