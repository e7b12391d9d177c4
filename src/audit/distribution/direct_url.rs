//! direct_url.json (PEP 610): where a distribution came from, if not from an index.

use crate::digest::{Algorithm, Hash};
use crate::format::lock::wheel_at;
use crate::text::{host_only, without_credentials};
use serde::Deserialize;
use std::collections::HashMap;

#[derive(Deserialize)]
pub(crate) struct DirectUrl {
    /// The URL can have a token in its credentials, path or query, so messages use
    /// [`shown`](Self::shown).
    pub url: Option<String>,
    archive_info: Option<ArchiveInfo>,
    dir_info: Option<DirInfo>,
    vcs_info: Option<VcsInfo>,
}

#[derive(Deserialize)]
struct ArchiveInfo {
    hashes: Option<HashMap<String, String>>,
}

#[derive(Deserialize)]
struct DirInfo {
    #[serde(default)]
    editable: bool,
}

#[derive(Deserialize)]
struct VcsInfo {
    commit_id: Option<String>,
    requested_revision: Option<String>,
}

impl DirectUrl {
    /// What pip would write today for an editable install of this folder.
    pub(super) fn editable(folder: String) -> Self {
        Self {
            url: Some(folder),
            archive_info: None,
            dir_info: Some(DirInfo { editable: true }),
            vcs_info: None,
        }
    }

    /// The source, redacted for messages: a local path, or only the scheme, host and port.
    pub fn shown(&self) -> String {
        match &self.url {
            // Other text, such as `git@host:path`, cannot be split into a host and the rest.
            Some(url) if url.contains("://") || self.dir_info.is_some() => {
                without_credentials(&host_only(url))
            }
            _ => "an unknown place".to_owned(),
        }
    }

    pub fn is_editable(&self) -> bool {
        self.dir_info.as_ref().is_some_and(|info| info.editable)
    }

    /// Whether the source is a wheel file, and not a folder, a repository or an sdist.
    pub fn is_wheel(&self) -> bool {
        self.dir_info.is_none()
            && self.vcs_info.is_none()
            && self.url.as_deref().and_then(wheel_at).is_some()
    }

    /// The digest of the installed archive. uv records none for a local file.
    pub fn sha256(&self) -> Option<Hash> {
        let hex = self.archive_info.as_ref()?.hashes.as_ref()?.get("sha256")?;
        Hash::from_hex(Algorithm::Sha256, hex).ok()
    }

    /// The ways in which a requirements file may have written this source.
    pub fn possible_lock_urls(&self) -> Vec<String> {
        let Some(url) = &self.url else {
            return Vec::new();
        };
        let mut urls = vec![url.clone()];
        if let Some(vcs) = &self.vcs_info {
            for revision in vcs.commit_id.iter().chain(&vcs.requested_revision) {
                urls.push(format!("{url}@{revision}"));
            }
        }
        urls
    }
}
