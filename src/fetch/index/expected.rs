//! The digests that a lock, an index or a URL gives for a file.

use super::fault::fault;
use crate::digest::{Algorithm, Hash};
use crate::error::{ErrorKind, Result};
use crate::fetch::request::WheelRequest;
use crate::format::{LockedFile, WheelName};
use crate::source::files;
use std::path::PathBuf;

/// A file whose SHA-256 has just been taken.
pub(super) struct HashedFile {
    pub path: PathBuf,
    pub sha256: Hash,
}

#[derive(Clone)]
pub(super) struct Expected {
    giver: &'static str,
    /// Without any, every file will do.
    hashes: Vec<Hash>,
    /// As in a requirements file. Otherwise all must hold.
    are_alternatives: bool,
}

impl Expected {
    pub fn all(giver: &'static str, hashes: &[Hash]) -> Self {
        Self {
            giver,
            hashes: hashes.to_vec(),
            are_alternatives: false,
        }
    }

    /// `None` if the lock names files, and not this one.
    pub fn of_lock(request: &WheelRequest, file_name: &WheelName) -> Option<Self> {
        let files = request.locked().map_or(&[][..], |entry| entry.files());
        if files.iter().all(|file| file.name().is_none()) {
            return Some(Self {
                giver: "the lock",
                hashes: files.iter().flat_map(LockedFile::hashes).copied().collect(),
                are_alternatives: true,
            });
        }
        let name = file_name.parts().canonical();
        let file = files.iter().find(|it| it.canonical_name() == Some(&name))?;
        Some(Self::all("the lock", file.hashes()))
    }

    /// The file's SHA-256, if only one will do.
    pub fn sha256(&self) -> Option<Hash> {
        if self.are_alternatives && self.hashes.len() > 1 {
            return None;
        }
        sha256_among(&self.hashes)
    }

    pub fn may_be(&self, sha256: &Hash) -> bool {
        let may_hold = |hash: &Hash| hash.algorithm() != Algorithm::Sha256 || hash == sha256;
        self.is_met(may_hold)
    }

    fn is_met(&self, holds: impl Fn(&Hash) -> bool) -> bool {
        if self.are_alternatives && !self.hashes.is_empty() {
            self.hashes.iter().any(holds)
        } else {
            self.hashes.iter().all(holds)
        }
    }

    pub fn check(&self, file_name: &WheelName, file: &HashedFile) -> Result<()> {
        let mut actual = vec![file.sha256];
        for algorithm in self.hashes.iter().map(Hash::algorithm) {
            if !actual.iter().any(|hash| hash.algorithm() == algorithm) {
                actual.push(files::hash(&file.path, algorithm)?);
            }
        }
        if self.is_met(|hash| actual.contains(hash)) {
            return Ok(());
        }
        let sha256 = file.sha256.to_hex();
        let message = format!(
            "{file_name} does not have the digest that {} gives; it has sha256:{sha256}",
            self.giver
        );
        Err(fault(ErrorKind::DigestMismatch, message))
    }
}

pub(super) fn sha256_among(hashes: &[Hash]) -> Option<Hash> {
    let is_sha256 = |hash: &&Hash| hash.algorithm() == Algorithm::Sha256;
    hashes.iter().find(is_sha256).copied()
}
