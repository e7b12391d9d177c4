//! A wheel after the pass: each file with its digest, and the way to read it again.

use super::hooks::StartupHook;
use super::layout::Layout;
use super::row::RecordStatus;
use crate::digest::{Hash, Sha256};
use crate::error::Result;
use crate::source::{Contents, Engine, Member, ReadBuffers, Wheel};

pub(crate) struct ExaminedWheel<'a> {
    pub contents: Contents<'a>,
    pub layout: Layout,
    pub hooks: Vec<StartupHook>,
    /// One for each member, in their order.
    pub(super) results: Vec<MemberResult>,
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

/// A member with what is known of it.
#[derive(Clone, Copy)]
pub(crate) struct ExaminedFile<'a> {
    /// Its place in the wheel.
    pub index: usize,
    pub member: &'a Member,
    /// `None` if it could not be read, which is then a finding.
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
    #[allow(dead_code)]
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

    /// The content of a file that has a digest, which it must still have. The caller bounds its size.
    pub fn read(&self, file: ExaminedFile<'_>, buffers: &mut ReadBuffers) -> Result<Vec<u8>> {
        match self.contents.read(file.member, buffers, &mut Vec::new())? {
            Some(content) if file.sha256 == Some(&self.contents.sha256(&content)?) => Ok(content),
            _ => Err(self.contents.changed()),
        }
    }

    /// The first bytes of a file that has a digest.
    pub fn head(
        &self,
        file: ExaminedFile<'_>,
        length: usize,
        buffers: &mut ReadBuffers,
    ) -> Result<Vec<u8>> {
        self.contents.head_again(file.member, length, buffers)
    }
}
