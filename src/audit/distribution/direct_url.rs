//! direct_url.json (PEP 610): where a distribution came from, if not from an index.

use serde::Deserialize;

#[derive(Deserialize)]
pub(crate) struct DirectUrl {
    pub url: Option<String>,
    dir_info: Option<DirInfo>,
    vcs_info: Option<VcsInfo>,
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
    pub fn is_editable(&self) -> bool {
        self.dir_info.as_ref().is_some_and(|info| info.editable)
    }

    /// How a requirements file may have written the source.
    pub fn spellings(&self) -> Vec<String> {
        let Some(url) = &self.url else {
            return Vec::new();
        };
        let mut spellings = vec![url.clone()];
        if let Some(vcs) = &self.vcs_info {
            for revision in vcs.commit_id.iter().chain(&vcs.requested_revision) {
                spellings.push(format!("{url}@{revision}"));
            }
        }
        spellings
    }
}
