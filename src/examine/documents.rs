//! The small files of a wheel that are parsed as well as hashed.

use super::hooks::{StartupHook, describe_hook};
use super::layout::{Layout, PossibleHook};
use super::search_path::SearchPath;
use crate::error::Result;
use crate::format::startup::{Hook, StartupFile};
use crate::format::{Defect, DefectKind, EntryPoints, Metadata, Record, WheelFile};
use crate::limits::{Limit, Limits};
use crate::report::Finding;
use crate::source::scan::{MemberVisitor, ScannedMember};
use crate::source::{Contents, ReadBuffers};

/// The documents that are there and could be read.
#[derive(Default)]
pub(crate) struct Documents {
    pub record: Option<Record>,
    pub metadata: Option<Metadata>,
    pub wheel_file: Option<WheelFile>,
    pub entry_points: Option<EntryPoints>,
    pub hooks: Vec<StartupHook>,
    pub search_path: SearchPath,
    /// The digests and the faults of the members that were read for all this.
    pub scanned: Vec<ScannedMember>,
}

impl Documents {
    /// Reads each document once, so that the bytes that are parsed are the bytes that are hashed.
    pub fn read(
        contents: &Contents<'_>,
        layout: &Layout,
        visitor: &dyn MemberVisitor,
    ) -> Result<Self> {
        let mut reader = Reader {
            contents,
            visitor,
            buffers: ReadBuffers::default(),
            scanned: Vec::new(),
        };
        let record = reader.parse(layout.record, Limit::RecordSize, |bytes, limits| {
            Record::parse_owned(bytes, limits, &contents.engine.interruption)
        })?;
        let metadata = reader.parse(layout.metadata, Limit::MetadataSize, Metadata::parse_owned)?;
        let wheel_file = reader.parse(
            layout.wheel_file,
            Limit::MetadataSize,
            WheelFile::parse_owned,
        )?;
        let entry_points = reader.parse(
            layout.entry_points,
            Limit::MetadataSize,
            EntryPoints::parse_owned,
        )?;

        let mut hooks = Vec::new();
        let mut search_path = SearchPath::default();
        for hook in &layout.possible_hooks {
            hooks.extend(reader.hook(hook, &mut search_path)?);
        }
        Ok(Self {
            record,
            metadata,
            wheel_file,
            entry_points,
            hooks,
            search_path,
            scanned: reader.scanned,
        })
    }
}

/// The defect for a limit at which a parser left some of a file unread. What seems to be missing from
/// such a file may well be there, so only its defects are reported.
pub(crate) fn passed_limit(defects: &[Defect]) -> Option<&Defect> {
    defects
        .iter()
        .find(|defect| matches!(defect.kind(), DefectKind::LimitExceeded(_)))
}

struct Reader<'a> {
    contents: &'a Contents<'a>,
    visitor: &'a dyn MemberVisitor,
    buffers: ReadBuffers,
    scanned: Vec<ScannedMember>,
}

impl Reader<'_> {
    fn parse<T>(
        &mut self,
        index: Option<usize>,
        limit: Limit,
        parser: impl FnOnce(Vec<u8>, &Limits) -> T,
    ) -> Result<Option<T>> {
        let Some(index) = index else {
            return Ok(None);
        };
        let content = self.read(index, limit)?;
        let document = content.map(|bytes| parser(bytes, &self.contents.engine.limits));
        self.contents.check_interruption()?;
        Ok(document)
    }

    /// `None` if the member does not run. What a `.pth` file adds goes into `search_path`.
    fn hook(
        &mut self,
        hook: &PossibleHook,
        search_path: &mut SearchPath,
    ) -> Result<Option<StartupHook>> {
        let PossibleHook { member, kind } = *hook;
        let content = match kind {
            Hook::Module => Vec::new(),
            _ => self.read(member, Limit::MetadataSize)?.unwrap_or_default(),
        };
        let file = StartupFile::parse(&content);
        if kind == Hook::PathFile
            && let Err(excess) = search_path.add(member, &file, &self.contents.engine.limits)
            && let Some(scanned) = self.scanned.last_mut()
        {
            let name = &self.contents.members[member].name;
            scanned.findings.push(Finding::excess_at(name, excess));
        }
        Ok(describe_hook(kind, &file).map(|description| StartupHook {
            member,
            description,
        }))
    }

    /// `None` if the member is faulty or past the limit, which is then a finding.
    fn read(&mut self, index: usize, limit: Limit) -> Result<Option<Vec<u8>>> {
        let member = &self.contents.members[index];
        let mut scanned = ScannedMember::unread(index);
        let mut content = None;
        match self.contents.engine.limits.check(limit, member.size) {
            Ok(()) => {
                content = self
                    .contents
                    .read(member, &mut self.buffers, &mut scanned.findings)?
            }
            Err(excess) => scanned
                .findings
                .push(Finding::excess_at(&member.name, excess)),
        }
        if let Some(bytes) = &content {
            let sha256 = self.contents.sha256(bytes)?;
            self.visitor.visit_whole(member, bytes, &sha256)?;
            scanned.sha256 = Some(sha256);
        }
        self.scanned.push(scanned);
        Ok(content)
    }
}
