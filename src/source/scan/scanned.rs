//! What reading one member gave.

use crate::digest::Sha256;
use crate::report::Finding;

pub(crate) struct ScannedMember {
    /// Its place among the wheel's members.
    pub index: usize,
    /// `None` if it could not be read, which is then a finding.
    pub sha256: Option<Sha256>,
    pub findings: Vec<Finding>,
}

impl ScannedMember {
    pub fn unread(index: usize) -> Self {
        Self {
            index,
            sha256: None,
            findings: Vec::new(),
        }
    }
}
