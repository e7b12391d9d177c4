//! Where the bytes of Python files come from.

use super::notebook::Notebook;
use crate::digest::{Algorithm, Hash, Hasher};
use crate::engine::Engine;
use crate::error::Result;
use crate::examine::ExaminedWheel;
use crate::limits::Limit;
use crate::source::{Contents, Member, ReadBuffers, Target, Wheel, files};
use pysource::FileId;
use std::path::PathBuf;

#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    /// The members are hashed, and are read again against their digests.
    Examined(&'a ExaminedWheel<'a>),
    Listed(&'a Listing),
    Project(&'a [ProjectFile]),
}

/// The members of a wheel. The file is opened anew for each read, since a lock can have more wheels
/// than a process may keep open.
pub(crate) struct Listing {
    target: Target,
    pub(super) members: Vec<Member>,
}

pub(crate) struct ProjectFile {
    pub on_disk: PathBuf,
    /// The path that results show.
    pub shown: String,
    /// The path that the file would have in site-packages.
    pub import_path: String,
    pub size: u64,
    pub notebook: Option<Notebook>,
}

impl Listing {
    /// Lists a wheel that was opened from `target`.
    pub fn of(target: &Target, wheel: &Wheel, engine: &Engine) -> Result<Self> {
        Ok(Self {
            target: target.clone(),
            members: Contents::list_unchecked(wheel, engine)?.members,
        })
    }

    pub fn open(&self) -> Result<Wheel> {
        self.target.open()
    }

    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// The digest of a member, or `None` if that is damaged or an excerpt leaves it out.
    pub fn sha256(&self, member: &Member, engine: &Engine) -> Result<Option<Hash>> {
        let (wheel, members) = (&self.open()?, Vec::new());
        let mut hasher = Hasher::new(Algorithm::Sha256);
        let mut update = |piece: &[u8]| {
            hasher.update(piece);
            Ok(())
        };
        let contents = Contents {
            wheel,
            engine,
            members,
        };
        let is_intact = contents.read_chunks(
            member,
            &mut ReadBuffers::default(),
            &mut Vec::new(),
            &mut update,
        )?;
        Ok(is_intact.then(|| hasher.finish()))
    }
}

impl Origin<'_> {
    /// Gives `None` for a damaged member.
    pub fn read(
        self,
        file: FileId,
        engine: &Engine,
        buffers: &mut ReadBuffers,
    ) -> Result<Option<Vec<u8>>> {
        match self {
            Self::Examined(wheel) => {
                let file = wheel.file(file);
                file.sha256.map(|_| wheel.read(file, buffers)).transpose()
            }
            Self::Listed(listing) => {
                let (wheel, members) = (&listing.open()?, Vec::new());
                let contents = Contents {
                    wheel,
                    engine,
                    members,
                };
                contents.read(&listing.members[file], buffers, &mut Vec::new())
            }
            Self::Project(all) => {
                let ProjectFile {
                    on_disk, notebook, ..
                } = &all[file];
                engine.interruption.check(on_disk)?;
                match notebook {
                    Some(notebook) => Ok(Some(notebook.source.clone().into_bytes())),
                    None => files::read(on_disk, Limit::SourceSize, &engine.limits).map(Some),
                }
            }
        }
    }
}
