//! A module's text, but for what a build may change in it.

use crate::digest::{self, Algorithm, Hash, Hasher};

/// Builds write the release's version into such lines.
const VERSION_LINE: &[u8] = b"__version";

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct TextDigest(Hash);

impl TextDigest {
    /// Line ends and version lines do not count.
    pub fn of(content: &[u8]) -> Self {
        let mut hasher = Hasher::new(Algorithm::Sha256);
        for line in content.split_inclusive(|byte| *byte == b'\n') {
            match line.strip_suffix(b"\r\n") {
                _ if line.starts_with(VERSION_LINE) => {}
                Some(text) => {
                    hasher.update(text);
                    hasher.update(b"\n");
                }
                None => hasher.update(line),
            }
        }
        Self(hasher.finish())
    }

    /// True for most files with this text, so that they need not be read again.
    pub fn is_that_of_bytes(&self, sha256: &digest::Sha256) -> bool {
        self.0 == Hash::from_sha256(sha256)
    }
}
