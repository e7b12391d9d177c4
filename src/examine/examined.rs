//! A wheel after `examine`: each member with its hash, and methods to read it again.

use super::layout::Layout;
use crate::digest::{Hash, Sha256};
use crate::engine::Engine;
use crate::error::Result;
use crate::source::{Contents, Member, ReadBuffers, Wheel};
use crate::wording::Wording;

pub(crate) struct ExaminedWheel<'a> {
    pub contents: Contents<'a>,
    pub layout: Layout,
    pub hooks: Vec<StartupHook>,
    /// One result for each member, in the same order.
    pub(super) results: Vec<MemberResult>,
}

/// A member that runs at start-up.
pub(crate) struct StartupHook {
    /// The member's index in the wheel.
    pub member: usize,
    /// How the member runs. The text follows its name in a finding.
    pub description: Wording,
}

/// How a member compares with RECORD. If it has several rows, the greatest status counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RecordStatus {
    Unlisted,
    /// The member has a row without a digest, or could not be read.
    Unhashed,
    Matches,
    Differs,
}

/// What the pass found out about one member.
#[derive(Clone, Copy)]
pub(super) struct MemberResult {
    pub sha256: Option<Sha256>,
    pub record_status: RecordStatus,
}

impl MemberResult {
    pub const UNREAD: Self = Self {
        sha256: None,
        record_status: RecordStatus::Unlisted,
    };
}

/// A member with its digest and its status in RECORD.
#[derive(Clone, Copy)]
pub(crate) struct ExaminedFile<'a> {
    /// The member's index in the wheel.
    pub index: usize,
    pub member: &'a Member,
    /// The digest is `None` if the member could not be read, and a finding then says why, or if an
    /// excerpt leaves it out.
    pub sha256: Option<&'a Sha256>,
    pub record_status: RecordStatus,
}

impl ExaminedFile<'_> {
    pub fn hash(&self) -> Option<Hash> {
        self.sha256.map(Hash::from_sha256)
    }
}

impl<'a> ExaminedWheel<'a> {
    /// A wheel without members, which stands for the old side of a package that is new.
    pub fn empty(wheel: &'a Wheel, engine: &'a Engine) -> Self {
        Self {
            contents: Contents {
                wheel,
                engine,
                members: Vec::new(),
            },
            layout: Layout::default(),
            hooks: Vec::new(),
            results: Vec::new(),
        }
    }

    pub fn file(&self, index: usize) -> ExaminedFile<'_> {
        let result = &self.results[index];
        ExaminedFile {
            index,
            member: &self.contents.members[index],
            sha256: result.sha256.as_ref(),
            record_status: result.record_status,
        }
    }

    /// Every member, in order.
    pub fn members(&self) -> impl Iterator<Item = ExaminedFile<'_>> {
        (0..self.results.len()).map(|index| self.file(index))
    }

    /// The members that are not folders, in their order.
    pub fn files(&self) -> impl Iterator<Item = ExaminedFile<'_>> {
        self.members().filter(|file| !file.member.is_folder())
    }

    /// Reads a hashed file again, and fails if its digest has changed. The caller must limit its
    /// size.
    pub fn read(&self, file: ExaminedFile<'_>, buffers: &mut ReadBuffers) -> Result<Vec<u8>> {
        self.contents.reread(file.member, file.hash(), buffers)
    }

    /// The SHA-256 of a file with LF for each CRLF, since a wheel for Windows often differs only in that.
    /// A very large file is hashed as it is, and a damaged one has no digest.
    pub fn text_digest(&self, file: ExaminedFile<'_>) -> Result<Option<Hash>> {
        const LARGEST_TEXT: u64 = 8 << 20;
        if file.sha256.is_none() || file.member.size > LARGEST_TEXT {
            return Ok(file.hash());
        }
        let bytes = self.read(file, &mut ReadBuffers::default())?;
        Ok(Some(Hash::of_lines(&bytes, |_| true)))
    }

    /// Reads the first bytes of a hashed file again.
    pub fn head(
        &self,
        file: ExaminedFile<'_>,
        length: usize,
        buffers: &mut ReadBuffers,
    ) -> Result<Vec<u8>> {
        self.contents.reread_head(file.member, length, buffers)
    }
}
