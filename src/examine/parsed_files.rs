//! Reading the small files of a wheel that are parsed as well as hashed.

use super::examined::StartupHook;
use super::layout::Layout;
use super::startup_hooks::{SearchPath, describe_hook};
use crate::error::Result;
use crate::format::startup::{Hook, StartupFile};
use crate::format::{Defect, DefectKind, EntryPoints, Metadata, Record, WheelFile};
use crate::limits::{Limit, Limits};
use crate::report::Finding;
use crate::source::scan::{MemberVisitor, ScannedMember};
use crate::source::{Contents, ReadBuffers};

/// The metadata files that exist and could be read, and what the `.pth` and `.start` files do.
#[derive(Default)]
pub(crate) struct ParsedFiles {
    pub record: Option<Record>,
    pub metadata: Option<Metadata>,
    pub wheel_file: Option<WheelFile>,
    pub entry_points: Option<EntryPoints>,
    pub hooks: Vec<StartupHook>,
    pub search_path: SearchPath,
    /// The digests and findings of the members that were read here, which the scan skips.
    pub scanned: Vec<ScannedMember>,
}

impl ParsedFiles {
    /// Reads each file once, so that the bytes that are parsed are the bytes that are hashed.
    pub fn read(
        contents: &Contents<'_>,
        layout: &Layout,
        visitor: &dyn MemberVisitor,
    ) -> Result<Self> {
        let mut reader = Reader {
            contents,
            visitor,
            buffers: ReadBuffers::default(),
            files: Self::default(),
        };
        let record = reader.parse(layout.record, Limit::RecordSize, |bytes, limits| {
            Record::parse_owned(bytes, limits, &contents.engine.interruption)
        })?;
        let max_size = Limit::MetadataSize;
        let metadata = reader.parse(layout.metadata, max_size, Metadata::parse_owned)?;
        let wheel_file = reader.parse(layout.wheel_file, max_size, WheelFile::parse_owned)?;
        let entry_points = reader.parse(layout.entry_points, max_size, EntryPoints::parse_owned)?;

        for (&member, &kind) in &layout.possible_hooks {
            reader.add_hook(member, kind)?;
        }
        Ok(Self {
            record,
            metadata,
            wheel_file,
            entry_points,
            ..reader.files
        })
    }
}

/// The defect, if any, for a limit that stopped a parser. Fields or rows may then be in the unread
/// part of the file, so callers report only its defects, and nothing as missing.
pub(crate) fn limit_defect(defects: &[Defect]) -> Option<&Defect> {
    defects
        .iter()
        .find(|defect| matches!(defect.kind(), DefectKind::LimitExceeded(_)))
}

struct Reader<'a> {
    contents: &'a Contents<'a>,
    visitor: &'a dyn MemberVisitor,
    buffers: ReadBuffers,
    files: ParsedFiles,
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
        let parsed = content.map(|bytes| parser(bytes, &self.contents.engine.limits));
        self.contents.check_interruption()?;
        Ok(parsed)
    }

    /// Records a member as a hook if it runs at start-up, and what it adds to the path.
    fn add_hook(&mut self, member: usize, kind: Hook) -> Result<()> {
        let content = match kind {
            Hook::Module => Vec::new(),
            _ => self.read(member, Limit::MetadataSize)?.unwrap_or_default(),
        };
        let file = StartupFile::parse(&content);
        let files = &mut self.files;
        if kind == Hook::PathFile
            && let Err(excess) = files
                .search_path
                .add(member, &file, &self.contents.engine.limits)
            && let Some(scanned) = files.scanned.last_mut()
        {
            let name = &self.contents.members[member].name;
            scanned.findings.push(Finding::excess_at(name, excess));
        }
        if let Some(description) = describe_hook(kind, &file) {
            files.hooks.push(StartupHook {
                member,
                description,
            });
        }
        Ok(())
    }

    /// Reads and hashes a member. For one that is corrupt or past the limit, it keeps a finding and
    /// returns `None`.
    fn read(&mut self, index: usize, limit: Limit) -> Result<Option<Vec<u8>>> {
        let member = &self.contents.members[index];
        let mut scanned = ScannedMember::unread(index);
        let findings = &mut scanned.findings;
        let content = match self.contents.engine.limits.check(limit, member.size) {
            Ok(()) => self.contents.read(member, &mut self.buffers, findings)?,
            Err(excess) => {
                findings.push(Finding::excess_at(&member.name, excess));
                None
            }
        };
        if let Some(bytes) = &content {
            let sha256 = self.contents.sha256(bytes)?;
            self.visitor.visit_whole(member, bytes, &sha256)?;
            scanned.sha256 = Some(sha256);
        }
        self.files.scanned.push(scanned);
        Ok(content)
    }
}
